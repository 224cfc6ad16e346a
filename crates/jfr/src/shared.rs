//! The chunks of one JVM, and the files of a fleet, mostly repeat the same metadata, which is parsed and held once.

use std::sync::{Arc, LazyLock, Mutex, Weak};

use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::error::Parsed;
use crate::metadata::Metadata;

/// The JDK's is about 100 kB.
const LARGEST: usize = 16 << 20;

type Entry = Arc<Mutex<Weak<Metadata>>>;

static BY_BYTES: LazyLock<Mutex<FxHashMap<Box<[u8]>, Entry>>> = LazyLock::new(Mutex::default);

/// The metadata whose string table the cursor is on.
pub(crate) fn metadata(cursor: Cursor) -> Parsed<Arc<Metadata>> {
    if cursor.rest().len() > LARGEST {
        return Err(cursor.expected("metadata of at most 16 MiB"));
    }
    let entry = entry(cursor.rest());
    let mut known = entry.lock().expect("no panic under the lock");
    let metadata = known.upgrade().map_or_else(|| Metadata::parse(cursor).map(Arc::new), Ok)?;
    *known = Arc::downgrade(&metadata);
    Ok(metadata)
}

fn entry(bytes: &[u8]) -> Entry {
    let mut entries = BY_BYTES.lock().expect("no panic under the lock");
    if let Some(entry) = entries.get(bytes) {
        return entry.clone();
    }
    // Before the table grows, it forgets what no chunk uses any more.
    if entries.len() == entries.capacity() {
        entries.retain(|_, it| Arc::strong_count(it) > 1 || it.lock().is_ok_and(|it| it.strong_count() > 0));
    }
    entries.entry(bytes.into()).or_default().clone()
}
