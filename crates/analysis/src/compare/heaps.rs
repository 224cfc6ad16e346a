//! Comparing heap dumps, by class and by retainer.

use std::collections::BTreeMap;

use jheft_input::Input;
use jheft_profile::Unit;

use super::metric::{BYTES, Metric};
use super::moves::{self, Cost, Costs};
use super::{Comparison, Request};
use crate::error::Error;
use crate::heap::{Heap, HeapDump};

/// The strongly reachable bytes, where they are, and what was lost of the dump.
fn read(heap: &Heap, request: &Request) -> (f64, (Costs, Vec<String>)) {
    let report = heap.report();
    let cost = |rows: Vec<(String, u64, u64)>, profile| {
        let mut by_name = BTreeMap::new();
        rows.into_iter().for_each(|(name, _, bytes)| *by_name.entry(name).or_insert(0.0) += bytes as f64);
        Cost { unit: Unit::Bytes, by_name, profile }
    };
    let retained = request.flames.then(|| (heap.profile(false).profile, 1.0));
    let costs =
        Costs([("class", cost(report.by_class(), None)), ("retainer", cost(report.by_retainer(), retained))].into());
    (report.totals.reach.as_ref().map_or(0, |reach| reach.strong_bytes) as f64, (costs, report.notes))
}

/// One dump at a time, since each takes all cores and much memory.
pub(super) fn compare(sides: [Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let [before, after] = sides.map(|inputs| {
        let runs = inputs.into_iter().map(|input| HeapDump::of(input).analyse(|heap| Ok(read(heap, request))));
        runs.collect::<Result<(Vec<_>, (Vec<_>, Vec<_>)), Error>>()
    });
    let ((before, (costs, notes)), (after, (later_costs, later_notes))) = (before?, after?);
    let (runs, costs) = ([before.len(), after.len()], [costs, later_costs]);
    Ok(Comparison {
        metrics: Metric::new("heap", BYTES, [before, after])
            .map(|it| Metric { primary: true, ..it })
            .into_iter()
            .collect(),
        moves: moves::between(&costs, "dump"),
        differences: moves::differences(&costs, "per dump"),
        warnings: [notes, later_notes].concat().concat(),
        ..Comparison::of("heap-dumps", runs)
    })
}
