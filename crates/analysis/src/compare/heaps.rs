//! Comparing heap dumps, by class and by retainer.

use jheft_input::Input;
use jheft_profile::Unit;

use super::metric::{BYTES, Metric};
use super::moves::{self, Cost, Costs};
use super::{Comparison, Request};
use crate::error::Error;
use crate::heap::{Heap, HeapDump, RETAINED_HEAP, Sizes};

/// The strongly reachable bytes, where they are, and what was lost of the dump.
fn read(heap: &Heap, request: &Request) -> (f64, Costs, Vec<String>) {
    let report = heap.report();
    let cost = |sizes: Sizes, profile| {
        let by_place = sizes.into_iter().map(|(name, size)| ((name, None), size.bytes as f64)).collect();
        Cost { title: RETAINED_HEAP, unit: Unit::Bytes, by_place, profile }
    };
    let retained = request.flames.then(|| (heap.profile(false).profile, 1.0));
    let costs = [("class", cost(report.by_class(), None)), ("retainer", cost(report.by_retainer(), retained))];
    (report.totals.reach.as_ref().map_or(0, |reach| reach.strong_bytes) as f64, Costs(costs.into()), report.notes)
}

/// One dump at a time, since each takes all cores and much memory.
pub(super) fn compare(sides: [Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let (mut sizes, mut costs, mut warnings) = <([Vec<_>; 2], [Vec<_>; 2], Vec<_>)>::default();
    for (side, inputs) in sides.into_iter().enumerate() {
        for input in inputs {
            let (size, cost, notes) = HeapDump::of(input).analyse(|heap| Ok::<_, Error>(read(heap, request)))?;
            sizes[side].push(size);
            costs[side].push(cost);
            warnings.extend(notes);
        }
    }
    Ok(Comparison {
        metrics: Vec::from_iter(Metric::new("heap", BYTES, sizes).map(|it| Metric { primary: true, ..it })),
        moves: moves::between(&costs, "dump"),
        differences: moves::differences(&costs, "per dump"),
        warnings,
        ..Comparison::of("heap-dumps", costs.each_ref().map(Vec::len))
    })
}
