#![no_main]

use jheft_analysis::findings::{Request, Sources, report};
use jheft_analysis::query::Cell;
use jheft_analysis::{Recordings, secrets};
use jheft_jfr::{Chunk, Editor, Field, Input, Object, Recording, Wanted};

/// Decodes what it passes, and masks as `scrub` does.
struct Masker;

impl Editor for Masker {
    fn keeps(&mut self, event: Object) -> bool {
        event.fields().for_each(|(_, value)| drop(Cell::of(&value)));
        true
    }

    fn replace(&mut self, owner: Object, field: &Field, text: &str) -> Option<String> {
        Some(secrets::show(owner, field, text).into_owned()).filter(|shown| shown != text)
    }
}

fn count_events(chunk: &Chunk) -> usize {
    let (reader, wanted) = (chunk.reader(), Wanted::new(chunk.present_types().map(|ty| (ty, 0..ty.fields.len()))));
    let mut count = 0;
    chunk.blocks(&wanted).into_iter().for_each(|block| reader.each_event(block, &wanted, |_| count += 1));
    count
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(recordings) = jheft_fuzz::inputs(bytes).and_then(|inputs| Recordings::read(inputs).ok()) else { return };
    let _ = report(
        &Sources { recordings: Some(&recordings), threads: None, heaps: &[], profiler: None },
        &Request::default(),
    );
    for chunk in recordings.chunks() {
        let copy = Input::from_bytes("copy", chunk.rewrite(&(i64::MIN..i64::MAX), &mut Masker));
        let copy = Recording::read(copy).expect("a copy is readable");
        assert_eq!(copy.chunks().iter().map(count_events).sum::<usize>(), count_events(chunk));
    }
});
