//! Long output, formatted on all cores and written in order.

use std::io::{self, Write};

use rayon::prelude::*;

/// Formats pieces of `piece_length` items in parallel while the ones before are written. Memory stays bounded.
/// Each thread keeps a state of its own from one piece to the next.
pub fn write_in_order<T: Sync, S: Default + Send>(
    items: &[T],
    piece_length: usize,
    out: &mut (dyn Write + Send),
    format: impl Fn(&mut S, &[T], &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let threads = rayon::current_num_threads();
    let mut states: Vec<S> = (0..threads).map(|_| S::default()).collect();
    let (mut ready, mut next) = (vec![Vec::new(); threads], vec![Vec::new(); threads]);
    let mut write = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| out.write_all(text));
    // One scope keeps the caller's thread from being woken for every round.
    rayon::scope(|_| {
        for round in items.chunks(piece_length * threads) {
            next.iter_mut().for_each(Vec::clear);
            let pieces = round.par_chunks(piece_length).zip(&mut states).zip(&mut next);
            rayon::join(|| write(&ready), || pieces.for_each(|((piece, state), text)| format(state, piece, text))).0?;
            std::mem::swap(&mut ready, &mut next);
        }
        write(&ready)
    })
}
