//! OpenJ9's javacore, in which each line starts with a tag.

use crate::draft::Draft;
use crate::lines::{self, after, leading_number, scaled};
use crate::model::{Dump, Dumps, LockId, Owner, State, Thread, WaitKind};

pub(crate) fn read(dumps: &mut Dumps, file: &str, bytes: &[u8]) {
    let new_dump = || Dump { file: file.to_owned(), is_cut: true, ..Dump::default() };
    let (mut draft, mut seen) = (None::<Draft>, rustc_hash::FxHashSet::default());
    dumps.all.push(new_dump());
    for line in lines::split(bytes).map(|(line, ..)| lines::text(line)) {
        let (tag, text) = line.split_once(' ').map_or((&*line, ""), |(tag, text)| (tag, text.trim_start()));
        if matches!(tag, "3XMTHREADINFO" | "NULL" | "0SECTION")
            && let Some(draft) = draft.take()
        {
            dumps.finish(draft);
        }
        let dump = dumps.last();
        match (tag, &mut draft) {
            ("1TISIGINFO", _) => {
                seen.clear();
                dumps.all.push(new_dump());
            }
            ("1TIDATETIME", _) => dump.time = lines::time_in(&text.replace('/', "-").replace(" at ", " ")),
            ("1CIPROCESSID", _) => dump.process = Some(text.to_owned()),
            ("1XMTHDSUMMARY", _) => dump.is_cut = false,
            ("0SECTION", _) if !dump.threads.is_empty() => dump.is_cut = false,
            // The current thread may be listed twice.
            ("3XMTHREADINFO", _) => {
                draft = thread(text)
                    .filter(|_| seen.insert(text.to_owned()))
                    .map(|thread| Draft { thread, ..Draft::default() })
            }
            ("3XMJAVALTHREAD", Some(draft)) => {
                draft.thread.id = after(text, "getId:").and_then(leading_number).or(draft.thread.id)
            }
            ("3XMCPUTIME", Some(draft)) => {
                draft.thread.cpu_nanos = after(text, "total: ").and_then(|seconds| scaled(seconds, 1e9))
            }
            ("3XMTHREADBLOCK", Some(draft)) => wait(dumps, draft, text),
            ("4XESTACKTRACE", Some(draft)) => {
                draft.frames.push(dumps.frame(&text.trim_start_matches("at ").replace('/', ".")))
            }
            ("5XESTACKTRACE", Some(draft)) => {
                if let Some(lock) = after(text, "entered lock: ").and_then(|rest| lock(dumps, rest)) {
                    draft.hold(lock, Some(draft.frames.len().saturating_sub(1)));
                }
            }
            _ => {}
        }
    }
}

/// `None` for a native thread, which has no name.
fn thread(text: &str) -> Option<Thread> {
    let (name, tail) = text.strip_prefix('"')?.rsplit_once('"')?;
    let state = match after(tail, "state:").and_then(|rest| rest.split(',').next()) {
        Some("R") => State::Runnable,
        Some("B") => State::Blocked,
        Some("CW" | "MW" | "P") => State::Waiting,
        Some("Z") => State::Terminated,
        _ => State::Unknown,
    };
    Some(Thread { name: name.into(), state, ..Thread::default() })
}

fn lock(dumps: &mut Dumps, text: &str) -> Option<LockId> {
    dumps.parse_lock(&text.split([' ', ',']).next()?.replace('/', "."))
}

fn wait(dumps: &mut Dumps, draft: &mut Draft, text: &str) {
    let verbs = [
        ("Blocked on: ", WaitKind::Monitor),
        ("Waiting on: ", WaitKind::Notification),
        ("Parked on: ", WaitKind::Park),
    ];
    let Some((rest, kind)) = verbs.iter().find_map(|(verb, kind)| Some((text.strip_prefix(verb)?, *kind))) else {
        return;
    };
    let owner = after(rest, "Owned by: \"")
        .and_then(|rest| rest.rsplit_once('"'))
        .map(|(name, _)| Owner::Name(name.to_owned()));
    if let Some(lock) = lock(dumps, rest) {
        draft.wait(kind, lock, owner);
    }
}
