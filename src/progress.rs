//! A progress bar on a terminal, for work that turns out to be long.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn with_bar<T>(action: impl FnOnce(&mut Option<ProgressBar>) -> T) -> T {
    action(&mut BAR.lock().expect("no panic under the lock"))
}

pub fn show() {
    if !io::stderr().is_terminal() {
        return;
    }
    let style =
        ProgressStyle::with_template("{spinner} {msg} {bar:30} {percent}% {elapsed}").expect("the template is valid");
    with_bar(|bar| *bar = Some(ProgressBar::no_length().with_style(style)));
    let draw = |bar: &ProgressBar| {
        let (stage, done, total) = jheft_input::progress::current();
        bar.set_length(total.max(1));
        bar.set_message(stage);
        bar.set_position(done);
        bar.tick();
    };
    thread::spawn(move || {
        thread::sleep(QUIET_START);
        while with_bar(|bar| bar.as_ref().map(draw)).is_some() {
            thread::sleep(TICK);
        }
    });
}

/// Takes the bar off the screen for good, before anything else is written there.
pub fn hide() {
    with_bar(|bar| bar.take().inspect(ProgressBar::finish_and_clear));
}
