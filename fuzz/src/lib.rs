use std::io::Write;

use jheft_analysis::Inputs;

/// The bytes as a user's file, so that unpacking is fuzzed too.
pub fn inputs(bytes: &[u8]) -> Option<Inputs> {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for a small file");
    Inputs::open(&[file.path().to_owned()]).ok()
}
