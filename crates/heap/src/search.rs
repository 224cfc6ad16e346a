//! Numbering objects in depth-first order, where 0 is a root above all real ones.
//!
//! Strong references are followed first. What only soft, then only weaker ones reach comes after, and cannot take
//! anything from a strong owner. An edge outside the search's tree is called a crossing.

use crate::column::{Column, RankedBits};
use crate::graph::{LAST, Rows, TARGET, WEAK};

/// Crossings are counted for about so many ranges of targets.
const RANGES: usize = 1024;

pub(crate) struct Search<'a> {
    pub rows: &'a Rows,
    /// By object; zero if it is not reached.
    pub numbers: Column<u32>,
    /// By number.
    pub parents: Column<u32>,
    /// By number: one more than the source of the last crossing to it, or zero. No other forks off nearer the root.
    pub last_sources: Column<u32>,
    /// The objects with a crossing to a lower number.
    pub sources: RankedBits,
    /// Those crossings, counted for each range of `1 << range_bits` numbers.
    pub crossing_counts: Vec<usize>,
    pub range_bits: u32,
    /// The first numbers of the softly and of the weakly reachable objects.
    pub bounds: [u32; 2],
    count: u32,
    /// Edges into what an earlier phase reached count for nothing.
    phase_start: u32,
    /// The objects at both ends of each weak edge.
    deferred: Vec<(u32, u32)>,
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch(column: &[u32], index: u32) {
    // SAFETY: a prefetch is only a hint, and may name any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            column.as_ptr().wrapping_add(index as usize).cast(),
        );
    }
}

impl<'a> Search<'a> {
    /// `is_soft` tells whether an object's weak edges are those of a soft reference.
    pub fn run(rows: &'a Rows, roots: impl Iterator<Item = u32>, is_soft: impl Fn(u32) -> bool) -> Self {
        let (size, mut stack) = (rows.starts.len() + 1, Vec::new());
        let range_bits = size.div_ceil(RANGES).ilog2();
        let mut search = Self {
            rows,
            numbers: Column::zeros(rows.starts.len()),
            parents: Column::zeros(size),
            last_sources: Column::zeros(size),
            crossing_counts: vec![0; (size >> range_bits) + 1],
            range_bits,
            sources: RankedBits::new(size),
            bounds: [0; 2],
            count: 1,
            phase_start: 1,
            deferred: Vec::new(),
        };
        roots.for_each(|root| search.explore(root, &mut stack));
        search.bounds = [true, false].map(|only_soft| {
            search.phase_start = search.count;
            let mut left = Vec::new();
            while let Some((source, target)) = search.deferred.pop() {
                if only_soft && !is_soft(source) {
                    left.push((source, target))
                } else {
                    search.explore(target, &mut stack)
                }
            }
            search.deferred = left;
            search.phase_start
        });
        search.parents.truncate(search.count as usize);
        search
    }

    /// Whether the object is new. `from` is the number of its `source`.
    #[inline(always)]
    fn reach(&mut self, object: u32, source: u32, from: u32) -> bool {
        let number = self.numbers[object as usize];
        if number == 0 {
            (self.numbers[object as usize], self.parents[self.count as usize]) = (self.count, from);
            self.count += 1;
        } else if number >= self.phase_start && number != from {
            self.last_sources[number as usize] = from + 1;
            if number < from {
                self.sources.insert(source as usize);
                self.crossing_counts[(number >> self.range_bits) as usize] += 1;
            }
        }
        number == 0
    }

    fn explore(&mut self, root: u32, stack: &mut Vec<(u32, u32)>) {
        let (starts, edges) = (&*self.rows.starts, &*self.rows.edges);
        if self.reach(root, root, 0) {
            stack.push((root, starts[root as usize]));
        }
        while let Some((mut object, mut next)) = stack.pop() {
            let mut from = self.numbers[object as usize];
            let mut is_long = edges
                .get(next as usize..next as usize + 8)
                .is_some_and(|ahead| ahead.iter().fold(0, |all, edge| all | edge) & LAST == 0);
            while next != 0 {
                let edge = edges[next as usize];
                // The elements of a large array lie anywhere, so fetch those ahead meanwhile.
                if let Some(&[near, .., far]) = edges.get(next as usize + 4..next as usize + 9).filter(|_| is_long) {
                    prefetch(&self.numbers, far & TARGET);
                    prefetch(starts, far & TARGET);
                    if self.numbers[(near & TARGET) as usize] == 0 {
                        prefetch(edges, starts[(near & TARGET) as usize]);
                    }
                }
                next = if edge & LAST == 0 { next + 1 } else { 0 };
                let target = edge & TARGET;
                if edge & WEAK != 0 {
                    self.deferred.push((object, target));
                } else if self.reach(target, object, from) && starts[target as usize] != 0 {
                    stack.extend((next != 0).then_some((object, next)));
                    (object, from, next, is_long) = (target, self.count - 1, starts[target as usize], false);
                }
            }
        }
    }
}
