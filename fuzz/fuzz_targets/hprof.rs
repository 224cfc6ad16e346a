#![no_main]

use jheft_analysis::heap::HeapDump;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(dump) = jheft_hprof::Dump::parse(bytes, |_| ()) {
        let mut copy = Vec::new();
        dump.write_blanked(&mut copy, |_| ()).expect("memory takes every write");
        assert_eq!(copy.len(), bytes.len());
    }
    let Some(dump) = jheft_fuzz::inputs(bytes).and_then(|inputs| HeapDump::new(inputs).ok()) else { return };
    let _ = dump.analyse(|heap| {
        let _ = (heap.report(), heap.threads(), heap.loaders(), heap.waste(true, 5), heap.branches(3, 5));
        let _ = heap.profile(false);
        heap.paths("java.lang.String")
    });
});
