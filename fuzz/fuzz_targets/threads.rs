#![no_main]

use jheft_analysis::findings::{Request, Sources, report};
use jheft_analysis::threads::ThreadDumps;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(jheft_analysis::secrets::mask(&String::from_utf8_lossy(bytes)));
    let Some(dumps) = jheft_fuzz::inputs(bytes).and_then(|inputs| ThreadDumps::read(inputs).ok()) else { return };
    let _ =
        report(&Sources { recordings: None, threads: Some(&dumps), heaps: &[], profiler: None }, &Request::default());
});
