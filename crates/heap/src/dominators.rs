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
    crossings: Vec<u64>,
    /// Edges into what an earlier phase reached count for nothing.
    phase_start: u32,
    /// Each weak edge's source and target.
    deferred: Vec<(u32, u32)>,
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
        } else if number >= self.phase_start
            && number != from
            && self.parents[number as usize] != from
            && self.parents[number as usize] != 0
        {
            self.crossings.push(u64::from(number) << 32 | u64::from(from));
        }
        number == 0
    }

    fn explore(&mut self, root: u32, stack: &mut Vec<(u32, u32)>) {
        let (starts, edges) = (&*self.rows.starts, &*self.rows.edges);
        if self.reach(root, 0) {
            stack.push((self.count - 1, starts[root as usize]));
        }
        while let Some((mut from, mut next)) = stack.pop() {
            while next != 0 {
                let edge = edges[next as usize];
                next = if edge & LAST == 0 { next + 1 } else { 0 };
                if edge & WEAK != 0 {
                    self.deferred.push((self.objects[from as usize], edge & TARGET));
                } else if self.reach(edge & TARGET, from) && starts[(edge & TARGET) as usize] != 0 {
                    stack.extend((next != 0).then_some((from, next)));
                    (from, next) = (self.count - 1, starts[(edge & TARGET) as usize]);
                }
            }
        }
    }
}

/// `is_soft` tells whether an object's weak edges are those of a soft reference.
pub(crate) fn find(rows: &Rows, roots: impl Iterator<Item = u32>, is_soft: impl Fn(u32) -> bool) -> Dominators {
    let (size, mut stack) = (rows.starts.len() + 1, Vec::new());
    let (numbers, objects, parents) = (Column::zeros(size), Column::zeros(size), Column::zeros(size));
    let mut search = Search {
        rows,
        numbers,
        objects,
        parents,
        count: 1,
        crossings: Vec::new(),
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
    let Search { mut objects, mut parents, count, crossings, numbers, .. } = search;
    drop((numbers, stack));
    objects.truncate(count as usize);
    parents.truncate(count as usize);
    lift(&mut parents, crossings);
    Dominators { objects, parents, bounds }
}

/// Turns parents in the search's tree into dominators. A subtree that no crossing touches is right already.
fn lift(parents: &mut [u32], mut crossings: Vec<u64>) {
    let mut core = RankedBits::new(parents.len());
    core.insert(0);
    crossings.iter().for_each(|&crossing| {
        [crossing >> 32, crossing & u64::from(u32::MAX)].into_iter().for_each(|end| core.insert(end as usize))
    });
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
        crossings.into_iter().rev().map(|crossing| (rank((crossing >> 32) as u32), rank(crossing as u32))),
    );
    // Each node now becomes its dominator and its own number.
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
