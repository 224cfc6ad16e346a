//! A heap dump's retainer as a finding tells of it.

use super::case::Case;
use super::code::Owner;
use super::finding::Finding;
use super::words::{bytes, class, code, method, number};
use crate::heap::{Retainer, Step};
use crate::names::simple_name;

fn step_text(step: &Step, class: &str) -> String {
    let repeats = if step.repeats > 1 { format!(" (×{})", number(step.repeats as f64)) } else { String::new() };
    match &step.field {
        Some(field) if field.starts_with(['[', '<']) => format!("{class}{repeats} {field}"),
        Some(field) => format!("{class}.{field}{repeats}"),
        None => format!("{class}{repeats}"),
    }
}

/// The application's field, or the local variable, that is nearest to the retainer on its path.
pub(super) fn holder(case: &Case, retainer: &Retainer) -> String {
    let steps = || retainer.chain.path_to_root.iter().rev().filter(|step| step.field.is_some());
    let is_ours = |step: &&Step| {
        case.code.owner(&format!("{}.", step.class)) == Owner::Application && !step.class.ends_with("[]")
    };
    let local = steps().find_map(|step| step.local_in.as_deref());
    match (steps().find(is_ours), local) {
        (None, Some(frame)) => format!("a local variable in {}", method(frame)),
        (None, None) if steps().any(|step| step.class.ends_with("ThreadLocalMap")) => "a `ThreadLocal`".into(),
        (step, _) => step
            .or(steps().next())
            .map_or(class(&retainer.class), |step| code(&step_text(step, simple_name(&step.class)))),
    }
}

impl Case<'_> {
    /// In the last heap dump.
    pub fn largest_retainer(&self) -> Option<&Retainer> {
        self.heaps.last()?.report.retainers.as_ref()?.first()
    }
}

impl Finding {
    /// Shows its path and what it holds.
    pub(super) fn with_retainer(self, retainer: &Retainer) -> Finding {
        let mut path: Vec<_> = retainer.chain.path_to_root.iter().map(|step| step_text(step, &step.class)).collect();
        path.reverse();
        let root = if retainer.chain.path_to_root.iter().any(|step| step.is_static) {
            "static field"
        } else {
            retainer.chain.root.unwrap_or("unknown")
        };
        let holds = retainer
            .holds
            .iter()
            .map(|row| [row.class.clone(), number(row.instances as f64), bytes(row.shallow_bytes as f64)]);
        self.stack(format!("Path to its root ({root})"), &path).table(
            "What it holds",
            ["Class", "Objects", "Size"],
            holds,
        )
    }
}
