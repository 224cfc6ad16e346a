//! What grew between two dumps. Addresses change, so classes go by name and retainers by their paths.

use std::collections::BTreeMap;

use serde::Serialize;

use super::HeapReport;
use crate::names;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub before_bytes: u64,
    pub after_bytes: u64,
    /// In retained bytes. A side where it is too small to be a retainer has none.
    pub retainers: Vec<Change>,
    /// In shallow bytes.
    pub classes: Vec<Change>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub name: String,
    pub before_instances: u64,
    pub after_instances: u64,
    pub before_bytes: u64,
    pub after_bytes: u64,
}

/// The largest change first.
fn changes(sides: [Vec<(String, u64, u64)>; 2]) -> Vec<Change> {
    let mut totals: BTreeMap<String, [(u64, u64); 2]> = BTreeMap::new();
    for (side, (name, instances, bytes)) in
        sides.into_iter().enumerate().flat_map(|(side, rows)| rows.into_iter().map(move |row| (side, row)))
    {
        let total = &mut totals.entry(name).or_default()[side];
        *total = (total.0 + instances, total.1 + bytes);
    }
    let changed = totals.into_iter().filter(|(_, [before, after])| before != after);
    let change = |(name, [(before_instances, before_bytes), (after_instances, after_bytes)]): (_, [(_, _); 2])| {
        Change { name, before_instances, after_instances, before_bytes, after_bytes }
    };
    let mut changes: Vec<Change> = changed.map(change).collect();
    changes.sort_by_key(|it| std::cmp::Reverse(it.after_bytes.abs_diff(it.before_bytes)));
    changes
}

impl HeapReport {
    /// Each class's name, instances and shallow bytes.
    pub(crate) fn by_class(&self) -> Vec<(String, u64, u64)> {
        self.histogram
            .iter()
            .map(|row| (names::stable_class_name(&row.class), row.instances, row.shallow_bytes))
            .collect()
    }

    /// Each retainer's path, instances and retained bytes.
    pub(crate) fn by_retainer(&self) -> Vec<(String, u64, u64)> {
        let rows = self.retainers.iter().flatten().map(|it| {
            let steps = it.chain.path_to_root.iter().map(|step| {
                let field = step.field.iter().map(|it| format!(".{it}"));
                names::stable_class_name(&step.class) + &field.collect::<String>()
            });
            (steps.collect::<Vec<_>>().join(" → "), it.instances as u64, it.retained_bytes)
        });
        rows.collect()
    }
}

impl Difference {
    pub fn between(before: &HeapReport, after: &HeapReport) -> Self {
        let [retainers, classes] =
            [HeapReport::by_retainer, HeapReport::by_class].map(|rows| changes([before, after].map(rows)));
        Self { before_bytes: before.totals.bytes, after_bytes: after.totals.bytes, retainers, classes }
    }
}
