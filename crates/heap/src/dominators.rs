//! Immediate dominators, by semi-NCA on only the core: the part of the graph that is not a tree.

use crate::column::{Column, RankedBits};
use crate::crossings;
use crate::search::Search;

/// What a member of the core holds while semidominators are found, all as ranks in the core.
const ANCESTOR: usize = 0;
const BEST: usize = 1;
/// Until the member's turn, its last source.
const SEMI: usize = 2;

/// Turns the search's parents into dominators. A subtree that no crossing touches is right already.
pub(crate) fn lift(search: &mut Search) {
    let (parents, mut last_sources) = (&*search.parents, std::mem::take(&mut search.last_sources));
    let mut core = RankedBits::new(parents.len());
    core.insert(0);
    for number in 1..parents.len() {
        match (parents[number], last_sources[number]) {
            (_, 0) => {}
            (0, _) => last_sources[number] = 0,
            (_, last) => [number, last as usize - 1].into_iter().for_each(|end| core.insert(end)),
        }
    }
    for number in (1..parents.len()).rev() {
        if core.contains(number) {
            core.insert(parents[number] as usize);
        }
    }
    let mut nodes = Column::<[u32; 3]>::zeros(core.count());
    let rank = |number: u32| core.rank(number as usize).unwrap_or(0);
    for (index, number) in (0..).zip(core.members()) {
        let last = last_sources[number].checked_sub(1).unwrap_or(parents[number]);
        nodes[index as usize] = [rank(parents[number]), index, rank(last)];
    }
    let mut heads = last_sources;
    for number in 1..parents.len() {
        heads[number] = if heads[number] != 0 { number as u32 } else { heads[parents[number] as usize] };
    }
    find_semidominators(search, heads, &core, &mut nodes);
    // Each node now becomes its dominator, its jump and its own number.
    let parents = &mut *search.parents;
    for (index, number) in core.members().enumerate().skip(1) {
        let (mut dominator, semi) = (rank(parents[number]), nodes[index][SEMI]);
        // A jump over several dominators keeps a deep tree from making this quadratic.
        while dominator > semi {
            let [parent, jump, _] = nodes[dominator as usize];
            dominator = if jump > semi { jump } else { parent };
        }
        nodes[index] = [dominator, jump_from(&nodes, dominator, index as u32), number as u32];
        parents[number] = nodes[dominator as usize][2];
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

fn find_semidominators(search: &Search, heads: Column<u32>, core: &RankedBits, nodes: &mut [[u32; 3]]) {
    let mut descendants = Column::<u32>::zeros(nodes.len());
    // These spare work only where a target has many sources.
    if search.crossing_counts.iter().sum::<usize>() > 4 * nodes.len() {
        (1..nodes.len()).rev().for_each(|node| descendants[nodes[node][ANCESTOR] as usize] += descendants[node] + 1);
    }
    let batches = crossings::batches(search);
    let mut buffer = Column::zeros(batches.iter().map(|(_, count)| *count).max().unwrap_or(0));
    let mut forest = Forest { node: nodes.len() as u32, nodes, path: Vec::new() };
    for (targets, _) in batches {
        let mut previous = (0, 0);
        for (target, source) in crossings::sorted(search, &heads, core, targets, &mut buffer) {
            // The way up from the source before passed through this one.
            if previous.0 != target || previous.1 > source + descendants[source as usize] {
                forest.move_to(target);
                forest.offer(source);
            }
            previous = (target, source);
        }
    }
    forest.move_to(0);
}

/// The nodes after `node` have their semidominators.
struct Forest<'a> {
    nodes: &'a mut [[u32; 3]],
    node: u32,
    path: Vec<u32>,
}

impl Forest<'_> {
    fn move_to(&mut self, target: u32) {
        while self.node > target {
            self.node -= 1;
            let [parent, _, last_source] = self.nodes[self.node as usize];
            self.nodes[self.node as usize] = [parent; 3];
            self.offer(last_source);
        }
    }

    /// Takes the least semidominator on the way up from a source to the node's level, and compresses that path.
    #[inline]
    fn offer(&mut self, source: u32) {
        let (Self { nodes, node, path }, mut top) = (self, source);
        while top > *node && nodes[top as usize][ANCESTOR] > *node {
            path.push(top);
            top = nodes[top as usize][ANCESTOR];
        }
        let [ancestor, mut best, _] = nodes[top as usize];
        for below in path.drain(..).rev() {
            best = best.min(nodes[below as usize][BEST]);
            (nodes[below as usize][ANCESTOR], nodes[below as usize][BEST]) = (ancestor, best);
        }
        let node = &mut nodes[*node as usize];
        (node[BEST], node[SEMI]) = (node[SEMI].min(best), node[SEMI].min(best));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::graph::{LAST, Rows, WEAK};

    fn rows(lists: &[Vec<u32>]) -> Rows {
        let edges = Column::zeros(lists.concat().len() + 1);
        let (mut rows, mut next) = (Rows { starts: Column::zeros(lists.len()), edges }, 1);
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
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn an_object_dominates_what_is_lost_without_it(
            lists in (2..16usize).prop_flat_map(|most| prop::collection::vec(prop::collection::vec(prop_oneof![9 => 0..30u32, 1 => WEAK..WEAK + 30], 0..most), 30)),
            roots in prop::collection::vec(0..30u32, 1..3),
        ) {
            let rows = rows(&lists);
            let mut search = Search::run(&rows, roots.iter().copied(), |object| object % 2 == 0);
            lift(&mut search);
            let Search { numbers, parents, bounds, .. } = search;
            let objects: Vec<_> = (0..bounds[0]).map(|number| numbers.iter().position(|&it| it == number).unwrap_or(0) as u32).collect();
            let without: Vec<_> = (0..30).map(|other| reached(&lists, &roots, Some(other))).collect();
            let strong = reached(&lists, &roots, None);
            prop_assert_eq!(bounds[0] as usize - 1, strong.iter().filter(|&&is| is).count());
            for number in 1..bounds[0] as usize {
                let above = std::iter::successors(Some(number as u32), |&it| Some(parents[it as usize]).filter(|&parent| parent != 0));
                let mut found: Vec<_> = above.map(|it| objects[it as usize]).collect();
                found.sort_unstable();
                let expected: Vec<_> = (0..30).filter(|&other| !without[other as usize][objects[number] as usize]).collect();
                prop_assert_eq!(found, expected);
            }
        }
    }
}
