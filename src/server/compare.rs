//! Before and after.

use jheft_analysis::compare::Comparison;
use jheft_analysis::explore::CutTree;
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::profiles::FlameArgs;
use super::question::Question;
use super::session::Session;

fn comparison(session: &Session) -> Result<&Comparison, Failure> {
    session.comparison.as_ref().ok_or_else(|| Failure::Empty("to compare runs, give --before and --after".into()))
}

pub fn verdict(session: &Session, _: &Question) -> Answer {
    let comparison = comparison(session)?;
    let profiles: Vec<_> = comparison.differences.iter().map(|difference| difference.profile).collect();
    json(json!({ "comparison": comparison, "profiles": profiles }))
}

pub fn flame(session: &Session, question: &Question) -> Answer {
    let (name, (neighbours, view)) = (question.required("profile")?, question.read::<FlameArgs>()?.split());
    let difference = comparison(session)?.differences.iter().find(|difference| difference.profile == name);
    let difference = difference.ok_or_else(|| Failure::Empty(format!("these runs have no {name} profile")))?;
    let (both, step) = difference.differential.both();
    let rearranged = session.rearrange(name, both, neighbours)?;
    json(CutTree::of_difference(rearranged.as_deref().unwrap_or(both), step, &view))
}
