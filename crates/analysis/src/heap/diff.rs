//! What grew between two dumps. Addresses change, so classes go by name and retainers by their paths.

use std::collections::{BTreeMap, BTreeSet};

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub name: String,
    pub before_instances: u64,
    pub after_instances: u64,
    pub before_bytes: u64,
    pub after_bytes: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Size {
    pub instances: u64,
    pub bytes: u64,
}

/// By a name that is the same in every dump.
pub(crate) type Sizes = BTreeMap<String, Size>;

fn add_up(rows: impl Iterator<Item = (String, Size)>) -> Sizes {
    let mut sizes = Sizes::new();
    for (name, size) in rows {
        let total = sizes.entry(name).or_default();
        *total = Size { instances: total.instances + size.instances, bytes: total.bytes + size.bytes };
    }
    sizes
}

/// The largest change first.
fn changes(sides: [Sizes; 2]) -> Vec<Change> {
    let names: BTreeSet<_> = sides.iter().flat_map(Sizes::keys).collect();
    let changes = names.into_iter().filter_map(|name| {
        let [before, after] = sides.each_ref().map(|sizes| sizes.get(name).copied().unwrap_or_default());
        (before != after).then(|| Change {
            name: name.clone(),
            before_instances: before.instances,
            after_instances: after.instances,
            before_bytes: before.bytes,
            after_bytes: after.bytes,
        })
    });
    let mut changes: Vec<_> = changes.collect();
    changes.sort_by_key(|it| std::cmp::Reverse(it.after_bytes.abs_diff(it.before_bytes)));
    changes
}

impl HeapReport {
    /// In shallow bytes.
    pub(crate) fn by_class(&self) -> Sizes {
        add_up(self.histogram.iter().map(|row| {
            (names::stable_class_name(&row.class), Size { instances: row.instances, bytes: row.shallow_bytes })
        }))
    }

    /// By their paths, in retained bytes.
    pub(crate) fn by_retainer(&self) -> Sizes {
        add_up(self.retainers.iter().flatten().map(|it| {
            let steps = it.chain.path_to_root.iter().map(|step| {
                let field = step.field.iter().map(|it| format!(".{it}"));
                names::stable_class_name(&step.class) + &field.collect::<String>()
            });
            (steps.collect::<Vec<_>>().join(" → "), Size { instances: it.instances as u64, bytes: it.retained_bytes })
        }))
    }
}

impl Difference {
    pub fn between(before: &HeapReport, after: &HeapReport) -> Self {
        let [retainers, classes] =
            [HeapReport::by_retainer, HeapReport::by_class].map(|rows| changes([before, after].map(rows)));
        Self { before_bytes: before.totals.bytes, after_bytes: after.totals.bytes, retainers, classes }
    }
}
