//! `root;...;leaf WEIGHT`, one line for each stack.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Export;
use crate::ordered::write_in_order;
use crate::profile::{Profile, Stack};

/// Few enough that their text stays in the processor's cache.
const LINES_PER_PIECE: usize = 128;

/// Without what would end a frame or a line.
pub fn collapsed_name(name: &str) -> String {
    name.replace(|c: char| c == ';' || c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_")
}

pub(super) fn write(export: &Export, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let profile = export.profile;
    let names: Vec<_> = profile.frames.par_iter().map(|frame| collapsed_name(&export.name(frame)) + ";").collect();
    write_in_order(&profile.stacks, LINES_PER_PIECE, out, |(), stacks, text| {
        append_lines(text, profile, stacks, &names)
    })
}

/// Sorted stacks share most of their frames with the one before, whose text is copied in one piece.
fn append_lines(text: &mut Vec<u8>, profile: &Profile, stacks: &[Stack], names: &[String]) {
    let (mut previous_start, mut ends) = (0, vec![0]);
    for stack in stacks {
        let (frames, start) = (profile.frames_of(stack), text.len());
        // The previous line's last frame ends in a space, so it is not shared.
        let shared = stack.shared.min(ends.len().saturating_sub(2));
        ends.truncate(shared + 1);
        text.extend_from_within(previous_start..previous_start + ends[shared]);
        for frame in &frames[shared..] {
            text.extend_from_slice(names[frame.index()].as_bytes());
            ends.push(text.len() - start);
        }
        text.pop();
        text.push(b' ');
        text.extend_from_slice(itoa::Buffer::new().format(stack.weight.amount).as_bytes());
        text.push(b'\n');
        previous_start = start;
    }
}
