//! The findings, for any range and threads.

use std::sync::Arc;

use jheft_analysis::findings::{self, HeapFacts, Report, Request, Sources};
use jheft_analysis::query::Filter;
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::question::Question;
use super::session::Session;

/// Filters apply to recordings, not to dumps.
pub fn report(session: &Session, filter: Filter) -> Result<Arc<Report>, Failure> {
    let recordings = session.explorer().ok().map(|explorer| explorer.recordings);
    let request = Request { filter: recordings.map(|_| filter).unwrap_or_default(), app: session.app.clone() };
    session.reports.get(&request.filter, || {
        let facts = || session.heaps.iter().map(|heap| heap.ask(|explorer| Ok(HeapFacts::of(explorer.heap)))).collect();
        let heaps = session.heap_facts.get((), facts)?;
        Ok(findings::report(&Sources { recordings, threads: session.dumps, heaps: &heaps, profiler: None }, &request)?)
    })
}

pub fn list(session: &Session, question: &Question) -> Answer {
    let Report { about, findings, caveats, charts, .. } = &*report(session, question.filter()?)?;
    json(json!({ "about": about, "findings": findings, "caveats": caveats, "charts": charts }))
}
