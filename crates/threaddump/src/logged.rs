//! Frames after a logged line that names an exception. They may be its trace, or the rest of the thread's stack.

use crate::model::{Dumps, Frame, FrameId, State};

#[derive(Default)]
pub(crate) struct Logged {
    /// Where such frames begin in the stack, while more of them may come.
    start: Option<usize>,
    aside: Vec<FrameId>,
}

/// As `Throwable.toString` does: with its package, and then its message or nothing.
pub(crate) fn names_throwable(line: &str) -> bool {
    let mut names = line.split(':').filter_map(|part| part.rsplit([' ', '\t']).next());
    names.any(|name| {
        name.contains('.') && (name.contains("Exception") || name.ends_with("Error") || name.ends_with("Throwable"))
    })
}

/// A subclass of `Thread` may call the `run` that it overrides.
fn is_overridden(callee: &Frame, caller: &Frame) -> bool {
    callee.name == "java.lang.Thread.run" && caller.is_root() && caller.method() == "run" && caller.name != callee.name
}

/// Any class may extend `Thread`, so a `run` begins its thread unless the next frame looks like what calls tasks.
fn begins_thread(frame: &Frame, next: &Frame) -> bool {
    let calls_tasks = ["run", "call", "exec", "lambda"].iter().any(|verb| next.method().starts_with(verb));
    frame.is_root() && !is_overridden(frame, next)
        || frame.method() == "run" && !frame.name.contains("Lambda") && !calls_tasks
}

impl Logged {
    pub fn is_open(&self) -> bool {
        self.start.is_some()
    }

    pub fn open(&mut self, stack: &[FrameId]) {
        self.start.get_or_insert(stack.len());
    }

    /// Takes the next frame, whoever's it is. A trace ends at a root, and the thread's own stack then goes on.
    pub fn add(&mut self, dumps: &Dumps, id: FrameId, stack: &mut Vec<FrameId>) {
        stack.push(id);
        let frame = dumps.frame_at(id);
        if self.is_open() {
            if frame.is_root() {
                self.close(stack);
            }
        } else if self.aside.last().is_some_and(|&last| is_overridden(dumps.frame_at(last), frame)) {
            self.aside.extend(stack.pop());
        } else {
            self.discard();
        }
    }

    /// They are the thread's own.
    pub fn keep(&mut self) {
        self.start = None;
    }

    /// Takes them out of the stack, until its end shows whose they are.
    pub fn close(&mut self, stack: &mut Vec<FrameId>) {
        if let Some(start) = self.start.take() {
            self.aside = stack.split_off(start);
        }
    }

    /// What was closed is a trace.
    pub fn discard(&mut self) {
        self.aside.clear();
    }

    /// Gives them back to a stack that is not whole without them.
    pub fn settle(&mut self, dumps: &Dumps, state: State, stack: &mut Vec<FrameId>) {
        self.close(stack);
        let Some(&next) = self.aside.first() else { return };
        // Only a runnable thread can be without frames.
        let is_whole = stack
            .last()
            .map_or(state == State::Runnable, |&last| begins_thread(dumps.frame_at(last), dumps.frame_at(next)));
        if !is_whole {
            stack.append(&mut self.aside);
        }
    }
}
