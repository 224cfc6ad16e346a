//! The crossings that can change a dominator. A dense graph has too many to hold, so they are read from its rows again,
//! for one range of targets at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::column::{Column, RankedBits};
use crate::graph::{TARGET, WEAK};
use crate::search::Search;

/// A batch holds about this part of all edges at most, which is two bytes for each.
const BATCHES: usize = 4;
const OBJECTS_PER_PIECE: usize = 1 << 12;

/// Ranges of targets from the last to the first, each with a bound on its crossings.
pub(crate) fn batches(search: &Search) -> Vec<(Range<u32>, usize)> {
    let mut batches: Vec<(Range<u32>, usize)> = Vec::new();
    for (index, &count) in search.crossing_counts.iter().enumerate().rev().filter(|(_, count)| **count > 0) {
        let start = (index as u32) << search.range_bits;
        match batches.last_mut() {
            Some((targets, sum)) if *sum + count <= search.rows.edges.len() / BATCHES => {
                (targets.start, *sum) = (start, *sum + count)
            }
            _ => batches.push((start..start + (1 << search.range_bits), count)),
        }
    }
    batches
}

/// Each crossing's target and source, as ranks in `core`, from the highest.
///
/// Most objects have one incoming edge, and a crossing from such an object might as well come from its parent. So a
/// source moves up to its head, the nearest object that has several. Where that would pass the target's branch, the
/// target's last source says all.
pub(crate) fn sorted<'b>(
    search: &Search,
    heads: &[u32],
    core: &RankedBits,
    targets: Range<u32>,
    buffer: &'b mut Column<u64>,
) -> impl Iterator<Item = (u32, u32)> + use<'b> {
    let (places, used, numbers) = (buffer.shared(), AtomicUsize::new(0), &*search.numbers);
    numbers.par_chunks(OBJECTS_PER_PIECE).enumerate().for_each_init(Vec::new, |found, (piece, sources)| {
        for (object, &source) in ((piece * OBJECTS_PER_PIECE) as u32..).zip(sources) {
            let head = heads[source as usize];
            if head <= targets.start {
                continue;
            }
            let phase_start = search.bounds.into_iter().rfind(|&start| start <= source).unwrap_or(1);
            let first = targets.start.max(phase_start);
            let length = targets.end.min(head).saturating_sub(first);
            for edge in search.rows.of(object) {
                // Without a branch, which would be wrong too often.
                let target = numbers[(edge & TARGET) as usize];
                found.push((target, head));
                found.truncate(found.len() - usize::from((target.wrapping_sub(first) >= length) | (edge & WEAK != 0)));
            }
        }
        found.dedup();
        let rank = |number: u32| u64::from(core.rank(number as usize).unwrap_or(0));
        for (place, (target, head)) in places[used.fetch_add(found.len(), Relaxed)..].iter().zip(found.drain(..)) {
            place.store(rank(target) << 32 | rank(head), Relaxed);
        }
    });
    let crossings = &mut buffer[..used.into_inner()];
    crossings.par_sort_unstable();
    crossings
        .iter()
        .rev()
        .map(|&crossing| ((crossing >> 32) as u32, crossing as u32))
        .take_while(|&(target, _)| target > 0)
}
