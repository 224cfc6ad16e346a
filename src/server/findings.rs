//! The findings, for any range and threads.

use std::sync::Arc;

use jheft_analysis::ProfileRequest;
use jheft_analysis::findings::{self, HeapFacts, Profiler, Report, Request, Sources};
use jheft_analysis::query::Filter;
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::question::Question;
use super::session::Session;

/// One pass over the events is the quickest way to the first report, and ledgers are to all later ones.
fn judge(session: &Session, filter: Filter, from_ledgers: bool) -> Result<Report, Failure> {
    let facts = || session.heaps.iter().map(|heap| heap.ask(|explorer| Ok(HeapFacts::of(explorer.heap)))).collect();
    let (heaps, explorer) = (session.heap_facts.get((), facts)?, session.explorer().ok());
    let profiler = explorer.filter(|_| from_ledgers).map(|explorer| |request: &ProfileRequest| explorer.weigh(request));
    let sources = Sources {
        recordings: explorer.map(|explorer| explorer.recordings),
        threads: session.dumps,
        heaps: &heaps,
        profiler: profiler.as_ref().map(|profiler| profiler as Profiler),
    };
    Ok(findings::report(&sources, &Request { filter, app: session.app.clone() })?)
}

/// Filters apply to recordings, not to dumps.
pub fn report(session: &Session, filter: Filter) -> Result<Arc<Report>, Failure> {
    let filter = if session.explorer().is_ok() { filter } else { Filter::default() };
    session.reports.get(&filter, || judge(session, filter.clone(), !filter.is_empty()))
}

/// Writes the ledgers that a report for a range will need.
pub fn prepare(session: &Session) -> Result<(), Failure> {
    if session.explorer()?.recordings.run_count() == 1 {
        judge(session, Filter::default(), true)?;
    }
    Ok(())
}

pub fn list(session: &Session, question: &Question) -> Answer {
    let Report { about, findings, caveats, charts, .. } = &*report(session, question.filter()?)?;
    json(json!({ "about": about, "findings": findings, "caveats": caveats, "charts": charts }))
}
