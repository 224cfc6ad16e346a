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
    // Testing a bit is far quicker than fetching a number from anywhere.
    let is_wanted =
        |numbers: &[u32]| numbers.iter().rev().fold(0, |bits, it| bits << 1 | u64::from(targets.contains(it)));
    let wanted: Vec<u64> = numbers.par_chunks(64).map(is_wanted).collect();
    let pieces = (0..numbers.len().div_ceil(OBJECTS_PER_PIECE)).into_par_iter();
    pieces.for_each_init(Vec::new, |found, piece| {
        let objects = piece * OBJECTS_PER_PIECE..numbers.len().min((piece + 1) * OBJECTS_PER_PIECE);
        for object in objects.filter(|&object| search.sources.contains(object)) {
            for edge in search.rows.of(object as u32) {
                // Without a branch, which would be wrong too often.
                let target = edge & TARGET;
                let is_kept = (wanted[target as usize / 64] >> (target % 64) & 1 != 0) & (edge & WEAK == 0);
                found.push((target, numbers[object]));
                found.truncate(found.len() - usize::from(!is_kept));
            }
        }
        // One step at a time, so that many fetches are under way at once.
        found
            .iter_mut()
            .for_each(|(target, source)| (*target, *source) = (numbers[*target as usize], heads[*source as usize]));
        found.retain(|&(target, head)| {
            target < head && !search.bounds.iter().any(|start| (target + 1..=head).contains(start))
        });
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
