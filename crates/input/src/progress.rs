//! How far long work has come. Workers count here, and whoever shows progress looks now and then.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static STAGE: Mutex<(&str, u64)> = Mutex::new(("reading", 0));
static DONE: AtomicU64 = AtomicU64::new(0);

/// Starts a stage of `total` steps; zero if their number is unknown.
pub fn begin(stage: &'static str, total: u64) {
    *STAGE.lock().expect("no panic under the lock") = (stage, total);
    DONE.store(0, Relaxed);
}

pub fn advance(steps: u64) {
    DONE.fetch_add(steps, Relaxed);
}

/// For work on one thread, which knows how far it has come.
pub fn reach(step: u64) {
    DONE.store(step, Relaxed);
}

/// The stage, its steps done, and its steps in all.
pub fn current() -> (&'static str, u64, u64) {
    let (stage, total) = *STAGE.lock().expect("no panic under the lock");
    (stage, DONE.load(Relaxed).min(total), total)
}
