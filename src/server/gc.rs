//! Garbage collections.

use jheft_analysis::query::Filter;
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::question::Question;
use super::session::Session;

pub fn overview(session: &Session, question: &Question) -> Answer {
    let report = session.explorer()?.gc(&question.filter()?)?;
    json(json!({ "runs": report.runs, "totalPauseNanos": report.total_pause_nanos, "series": report.overview() }))
}

pub fn collections(session: &Session, question: &Question) -> Answer {
    json(session.explorer()?.gc(&question.filter()?)?.page(&question.window()?))
}

pub fn collection(session: &Session, question: &Question) -> Answer {
    let id = question.number("id")?.ok_or_else(|| Failure::Invalid("`id` is missing".into()))?;
    let filter = Filter { run: question.number("run")?, ..Filter::default() };
    let mut detail = session.explorer()?.recordings.gc_detail(id, &filter)?.swap_remove(0);
    // The page leads to the list of events for these.
    detail.events.clear();
    json(detail)
}
