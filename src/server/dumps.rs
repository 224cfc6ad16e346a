//! Thread dumps.

use serde_json::json;

use super::answer::{Answer, json};
use super::question::Question;
use super::session::Session;

/// Without each dump's list of threads, which may hold millions.
pub fn report(session: &Session, _: &Question) -> Answer {
    let explorer = session.dump_explorer()?;
    let mut report = serde_json::to_value(&explorer.report)?;
    report["dumps"] = json!(explorer.dumps);
    json(report)
}

pub fn graph(session: &Session, question: &Question) -> Answer {
    json(session.dump_explorer()?.waits(question.number("dump")?)?)
}

pub fn threads(session: &Session, question: &Question) -> Answer {
    json(session.dump_explorer()?.threads(&question.filter()?, &question.window()?))
}

pub fn thread(session: &Session, question: &Question) -> Answer {
    json(session.dump_explorer()?.thread(question.number("row")?.unwrap_or(0))?)
}
