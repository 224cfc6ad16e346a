#![no_main]

use jheft_analysis::compare::{Request, compare, jmh};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if jmh::read(bytes).is_ok()
        && let Some((before, after)) = jheft_fuzz::inputs(bytes).zip(jheft_fuzz::inputs(bytes))
    {
        let _ = compare(before, after, &Request::default());
    }
});
