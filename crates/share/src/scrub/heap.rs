use std::io::{BufWriter, Write};

use jheft_heap::hprof::Dump;
use jheft_input::{Input, progress};

use crate::Error;

/// Writes the dump without the contents of its primitive arrays, and gives their number.
pub fn heap_dump(input: &Input, out: impl Write) -> Result<u64, Error> {
    let mut trail = input.trail(0);
    let dump = Dump::parse(input.bytes(), |segment| trail.up_to(segment.end))
        .map_err(|fault| jheft_analysis::Error::from(jheft_heap::Error::Malformed(input.name().to_owned(), fault)))?;
    progress::begin("scrubbing", input.bytes().len() as u64);
    let passed = |offset| {
        trail.up_to(offset);
        progress::reach(offset as u64);
    };
    Ok(dump.write_blanked(BufWriter::with_capacity(1 << 18, out), passed)?)
}
