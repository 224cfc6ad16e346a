//! Sorting stacks, which share long runs of frames from the root.
//!
//! A merge sort that keeps how much each stack shares with the one before decides most steps from that alone, and
//! never compares the same frames twice.

use std::cmp::Ordering;

use crate::frame::FrameId;
use crate::profile::Stack;

const SMALLEST_PARALLEL: usize = 2048;

/// Also sets each stack's `shared`.
pub(crate) fn sort(stacks: &mut [Stack], frames: &[FrameId]) {
    stacks.iter_mut().for_each(|stack| stack.shared = 0);
    sort_into(&mut stacks.to_vec(), stacks, frames);
}

/// Both slices start out equal.
fn sort_into(source: &mut [Stack], sorted: &mut [Stack], frames: &[FrameId]) {
    if source.len() < 2 {
        return;
    }
    let (middle, is_large) = (source.len() / 2, source.len() > SMALLEST_PARALLEL);
    let ((left, right), (spare_left, spare_right)) = (source.split_at_mut(middle), sorted.split_at_mut(middle));
    if is_large {
        rayon::join(|| sort_into(spare_left, left, frames), || sort_into(spare_right, right, frames));
    } else {
        sort_into(spare_left, left, frames);
        sort_into(spare_right, right, frames);
    }
    merge(left, right, sorted, frames);
}

/// The head of each side holds what it shares with the stack last put out: the one that shares more comes first.
fn merge<'a>(mut left: &'a mut [Stack], mut right: &'a mut [Stack], sorted: &mut [Stack], frames: &[FrameId]) {
    for place in sorted {
        let takes_left = match (left.first_mut(), right.first_mut()) {
            (Some(a), Some(b)) if a.shared == b.shared => {
                let (rest_a, rest_b) = (&frames[a.frames.clone()][a.shared..], &frames[b.frames.clone()][b.shared..]);
                let more = shared_length(rest_a, rest_b);
                let takes_left = rest_a.get(more).cmp(&rest_b.get(more)) != Ordering::Greater;
                if takes_left { b } else { a }.shared += more;
                takes_left
            }
            (Some(a), Some(b)) => a.shared > b.shared,
            (a, _) => a.is_some(),
        };
        let side = if takes_left { &mut left } else { &mut right };
        place.clone_from(side.split_off_first_mut().expect("the sides are as long as the result"));
    }
}

/// How many frames two stacks have in common from their start. Blocks compare as vectors.
#[inline]
fn shared_length(a: &[FrameId], b: &[FrameId]) -> usize {
    let differ = |a: &[FrameId; 8], b: &[FrameId; 8]| a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a.0 ^ b.0)) != 0;
    let blocks = 8 * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| !differ(a, b)).count();
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}
