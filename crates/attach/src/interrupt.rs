//! Ctrl-C as a request to finish early, so that nothing is left running or lying about.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

pub(crate) const POLL: Duration = Duration::from_millis(20);

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first signal only sets a flag. A second Ctrl-C ends the process.
pub fn catch() -> std::io::Result<()> {
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, REQUESTED.clone())?;
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, REQUESTED.clone())?;
    [SIGINT, SIGTERM]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, REQUESTED.clone()).map(drop))
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Waits while `go_on`, which is given the time that has passed, says so. False if the wait was cut short.
pub fn wait(length: Duration, mut go_on: impl FnMut(Duration) -> bool) -> bool {
    let start = Instant::now();
    while let Some(left) = length.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
        if is_requested() || !go_on(start.elapsed()) {
            return false;
        }
        std::thread::sleep(left.min(POLL));
    }
    true
}
