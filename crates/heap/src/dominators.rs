//! Immediate dominators, by semi-NCA on only the part of the graph that is not a tree.
//!
//! All work is on numbers in depth-first order, where 0 is a root above all real ones. Strong references are followed
//! first. What only soft, then only weaker ones reach comes after, and cannot take anything from a strong owner.

use rayon::slice::ParallelSliceMut;

use crate::column::{Column, RankedBits};
use crate::graph::{LAST, Rows, TARGET, WEAK};

pub(crate) struct Dominators {
    /// By number; the first is no object.
    pub objects: Column<u32>,
    /// The number of each one's immediate dominator, which is lower than its own.
    pub parents: Column<u32>,
    /// The first numbers of the softly and of the weakly reachable objects.
    pub bounds: [usize; 2],
}

struct Search<'a> {
    rows: &'a Rows,
    /// By object; zero until it is reached.
    numbers: Column<u32>,
    objects: Column<u32>,
    parents: Column<u32>,
    count: u32,
    /// Edges outside the search's tree, as the target's number above the source's.
    crossings: Column<u64>,
    crossing_count: usize,
    /// Edges into what an earlier phase reached count for nothing.
    phase_start: u32,
    /// Each weak edge's source and target.
    deferred: Vec<(u32, u32)>,
}

fn crossing(target: u32, source: u32) -> u64 {
    u64::from(target) << 32 | u64::from(source)
}

fn ends(crossing: u64) -> (u32, u32) {
    ((crossing >> 32) as u32, crossing as u32)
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

impl Search<'_> {
    /// Whether the object is new.
    #[inline(always)]
    fn reach(&mut self, object: u32, from: u32) -> bool {
        let number = self.numbers[object as usize];
        if number == 0 {
            (self.numbers[object as usize], self.objects[self.count as usize], self.parents[self.count as usize]) =
                (self.count, object, from);
            self.count += 1;
        } else if number >= self.phase_start && number != from {
            self.crossings[self.crossing_count] = crossing(number, from);
            self.crossing_count += 1;
        }
        number == 0
    }

    fn explore(&mut self, root: u32, stack: &mut Vec<(u32, u32)>) {
        let (starts, edges) = (&*self.rows.starts, &*self.rows.edges);
        if self.reach(root, 0) {
            stack.push((self.count - 1, starts[root as usize]));
        }
        while let Some((mut from, mut next)) = stack.pop() {
            let mut is_long = edges
                .get(next as usize..next as usize + 8)
                .is_some_and(|ahead| ahead.iter().fold(0, |all, edge| all | edge) & LAST == 0);
            while next != 0 {
                let edge = edges[next as usize];
                // The elements of a large array lie anywhere, so fetch those ahead meanwhile.
                if let Some(&[near, .., far]) = edges.get(next as usize + 4..next as usize + 9).filter(|_| is_long) {
                    prefetch(starts, far & TARGET);
                    prefetch(&self.numbers, far & TARGET);
                    prefetch(edges, starts[(near & TARGET) as usize]);
                }
                next = if edge & LAST == 0 { next + 1 } else { 0 };
                if edge & WEAK != 0 {
                    self.deferred.push((self.objects[from as usize], edge & TARGET));
                } else if self.reach(edge & TARGET, from) && starts[(edge & TARGET) as usize] != 0 {
                    stack.extend((next != 0).then_some((from, next)));
                    (from, next, is_long) = (self.count - 1, starts[(edge & TARGET) as usize], false);
                }
            }
        }
    }
}

/// `is_soft` tells whether an object's weak edges are those of a soft reference.
pub(crate) fn find(
    rows: &Rows,
    roots: impl ExactSizeIterator<Item = u32>,
    is_soft: impl Fn(u32) -> bool,
) -> Dominators {
    let (size, mut stack) = (rows.starts.len() + 1, Vec::new());
    let (numbers, objects, parents) = (Column::zeros(size), Column::zeros(size), Column::zeros(size));
    let mut search = Search {
        rows,
        numbers,
        objects,
        parents,
        count: 1,
        crossings: Column::zeros(rows.edges.len() + roots.len()),
        crossing_count: 0,
        phase_start: 1,
        deferred: Vec::new(),
    };
    roots.for_each(|root| search.explore(root, &mut stack));
    let bounds = [true, false].map(|only_soft| {
        search.phase_start = search.count;
        let mut left = Vec::new();
        while let Some((source, target)) = search.deferred.pop() {
            if only_soft && !is_soft(source) { left.push((source, target)) } else { search.explore(target, &mut stack) }
        }
        search.deferred = left;
        search.phase_start as usize
    });
    let Search { mut objects, mut parents, count, mut crossings, crossing_count, numbers, .. } = search;
    drop(stack);
    objects.truncate(count as usize);
    parents.truncate(count as usize);
    let kept = peel(&parents, &mut crossings[..crossing_count], numbers);
    lift(&mut parents, &mut crossings[crossing_count - kept..crossing_count]);
    Dominators { objects, parents, bounds }
}

/// Most objects have one incoming edge, and a crossing from such an object might as well come from its parent. Moving
/// sources up that way makes most crossings equal or needless. Gives how many, at the end of the list, are left.
fn peel(parents: &[u32], crossings: &mut [u64], mut heads: Column<u32>) -> usize {
    let matters = |&(target, source): &(u32, u32)| parents[target as usize] != 0 && parents[target as usize] != source;
    let (mut shared, mut settled) = (RankedBits::new(parents.len()), RankedBits::new(parents.len()));
    crossings.iter().copied().map(ends).filter(matters).for_each(|(target, _)| shared.insert(target as usize));
    // The nearest object at or above each that has several incoming edges.
    heads[0] = 0;
    (1..parents.len()).for_each(|number| {
        heads[number] = if shared.contains(number) { number as u32 } else { heads[parents[number] as usize] }
    });
    let mut first_kept = crossings.len();
    for index in (0..crossings.len()).rev() {
        let Some((target, source)) = Some(ends(crossings[index])).filter(matters) else { continue };
        let head = heads[source as usize];
        // Otherwise the source moves up to an ancestor of the target. Only the highest counts, which was found last.
        if head > target || head < target && !settled.contains(target as usize) {
            if head < target {
                settled.insert(target as usize);
            }
            first_kept -= 1;
            crossings[first_kept] = crossing(target, if head > target { head } else { source });
        }
    }
    crossings.len() - first_kept
}

/// Turns parents in the search's tree into dominators. A subtree that no crossing touches is right already.
fn lift(parents: &mut [u32], crossings: &mut [u64]) {
    let mut core = RankedBits::new(parents.len());
    core.insert(0);
    crossings.iter().flat_map(|&crossing| <[u32; 2]>::from(ends(crossing))).for_each(|end| core.insert(end as usize));
    for number in (1..parents.len()).rev() {
        if core.contains(number) {
            core.insert(parents[number] as usize);
        }
    }
    let mut nodes = Column::<[u32; 3]>::zeros(core.count());
    let rank = |number: u32| core.rank(number as usize).unwrap_or(0);
    let members = || (0..parents.len() as u32).filter(|&number| core.contains(number as usize));
    for (index, (node, number)) in (0..).zip(nodes.iter_mut().zip(members())) {
        *node = [rank(parents[number as usize]), index, index];
    }
    crossings.par_sort_unstable();
    semidominators(
        &mut nodes,
        crossings.iter().rev().copied().map(ends).map(|(target, source)| (rank(target), rank(source))),
    );
    // Each node now becomes its dominator, its jump and its own number.
    for (index, number) in
        (0..parents.len() as u32).filter(|&number| core.contains(number as usize)).enumerate().skip(1)
    {
        let (mut dominator, semi) = (rank(parents[number as usize]), nodes[index][SEMI]);
        // A jump over several dominators keeps a deep tree from making this quadratic.
        while dominator > semi {
            let [parent, jump, _] = nodes[dominator as usize];
            dominator = if jump > semi { jump } else { parent };
        }
        nodes[index] = [dominator, jump_from(&nodes, dominator, index as u32), number];
        parents[number as usize] = nodes[dominator as usize][2];
    }
}

/// The nearest dominator whose random level is above this node's, as in a skip list.
#[inline(always)]
fn jump_from(nodes: &[[u32; 3]], mut ancestor: u32, node: u32) -> u32 {
    let level = |node: u32| (u64::from(node).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32).leading_zeros();
    while ancestor != 0 && level(ancestor) <= level(node) {
        ancestor = nodes[ancestor as usize][1];
    }
    ancestor
}

const ANCESTOR: usize = 0;
const BEST: usize = 1;
const SEMI: usize = 2;

/// `crossings` are targets with their sources, by falling target.
fn semidominators(nodes: &mut [[u32; 3]], crossings: impl Iterator<Item = (u32, u32)>) {
    let (mut crossings, mut path) = (crossings.peekable(), Vec::new());
    for node in (1..nodes.len() as u32).rev() {
        let mut semi = nodes[node as usize][ANCESTOR];
        while let Some((_, source)) = crossings.next_if(|&(target, _)| target == node) {
            // The least semidominator on the way up from the source to this node's level, with the path compressed.
            let mut top = source;
            while top > node && nodes[top as usize][ANCESTOR] > node {
                path.push(top);
                top = nodes[top as usize][ANCESTOR];
            }
            let [ancestor, mut best, _] = nodes[top as usize];
            for below in path.drain(..).rev() {
                best = best.min(nodes[below as usize][BEST]);
                (nodes[below as usize][ANCESTOR], nodes[below as usize][BEST]) = (ancestor, best);
            }
            semi = semi.min(best);
        }
        (nodes[node as usize][BEST], nodes[node as usize][SEMI]) = (semi, semi);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(lists: &[Vec<u32>]) -> Rows {
        let (mut rows, mut next) = (Rows { starts: Column::zeros(lists.len()), edges: Column::zeros(1000) }, 1);
        for (object, list) in lists.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
            rows.starts[object] = next as u32;
            rows.edges[next..next + list.len()].copy_from_slice(list);
            next += list.len();
            rows.edges[next - 1] |= LAST;
        }
        rows
    }

    /// What the roots reach by strong edges, without passing `removed`.
    fn reached(lists: &[Vec<u32>], roots: &[u32], removed: Option<u32>) -> Vec<bool> {
        let (mut seen, mut open) = (vec![false; lists.len()], roots.to_vec());
        while let Some(object) = open.pop() {
            if object & WEAK == 0 && Some(object) != removed && !std::mem::replace(&mut seen[object as usize], true) {
                open.extend(&lists[object as usize]);
            }
        }
        seen
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 1500, ..Default::default() })]

        #[test]
        fn an_object_dominates_what_is_lost_without_it(
            lists in prop::collection::vec(prop::collection::vec(prop_oneof![9 => 0..30u32, 1 => WEAK..WEAK + 30], 0..4), 30),
            roots in prop::collection::vec(0..30u32, 1..3),
        ) {
            let Dominators { objects, parents, bounds } = find(&rows(&lists), roots.iter().copied(), |object| object % 2 == 0);
            let strong = reached(&lists, &roots, None);
            prop_assert_eq!(bounds[0] - 1, strong.iter().filter(|&&is| is).count());
            for number in 1..bounds[0] {
                let above = std::iter::successors(Some(number as u32), |&it| Some(parents[it as usize]).filter(|&parent| parent != 0));
                let mut found: Vec<_> = above.map(|it| objects[it as usize]).collect();
                found.sort_unstable();
                let expected: Vec<_> = (0..30).filter(|&other| !reached(&lists, &roots, Some(other))[objects[number] as usize]).collect();
                prop_assert_eq!(found, expected);
            }
        }
    }
}
