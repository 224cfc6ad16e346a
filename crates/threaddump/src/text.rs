//! Dumps as text. Any line may have a log's prefix, and other lines may come between.

use std::borrow::Cow;

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::draft::Draft;
use crate::header::{self, Dialect, Header};
use crate::lines::{self, after, leading_number};
use crate::lock_line::{self, owner_in};
use crate::logged::names_throwable;
use crate::model::{Dump, Dumps, Owner, State, WaitKind};

const BANNER: &str = "Full thread dump";
/// How many lines before a dump its time may stand.
const LOOK_BACK: usize = 4;

/// Why a text's lines cannot be put together as threads.
#[derive(Debug, thiserror::Error)]
pub enum Garbled {
    #[error("the lines of two JVMs' thread dumps are mixed; keep those of one")]
    Mixed,
    #[error("{0} threads have lines that are wrapped, shortened or out of order; save the dump with its lines whole")]
    Broken(usize),
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Place {
    #[default]
    Outside,
    Stack,
    /// A blank line has been passed, which ends the stack unless the file has one after every line.
    AfterBlank,
    AfterStack,
    Synchronizers,
}

struct Reader<'a> {
    dumps: &'a mut Dumps,
    file: &'a str,
    /// The latest lines, for a time or the start of a name.
    recent: [&'a [u8]; LOOK_BACK],
    dump: Option<OpenDump>,
    draft: Option<Draft>,
    place: Place,
    prefix: usize,
    is_mixed: bool,
}

#[derive(Default)]
struct OpenDump {
    dialect: Dialect,
    has_banner: bool,
    /// The JVM's own threads, which come last, have been seen.
    has_end: bool,
    /// It began before the one before it had ended.
    interrupts: bool,
    ids: FxHashSet<u64>,
    /// From the JVM's own report of deadlocks: each thread's name, and its lock's owner's.
    owners: FxHashMap<String, String>,
    reported: Option<String>,
}

pub(crate) fn read(dumps: &mut Dumps, file: &str, bytes: &[u8], passed: &mut dyn FnMut(usize)) -> Result<(), Garbled> {
    let before = dumps.all.len();
    let lines = lines::split(bytes).map(|(line, end, has_end)| {
        passed(end);
        (line, has_end)
    });
    let is_mixed = read_lines(dumps, file, lines);
    let forwards = dumps.all.split_off(before);
    if forwards.iter().any(|dump| !dump.threads.is_empty()) && (is_mixed || is_mostly_broken(dumps, &forwards)) {
        // Log viewers export the newest line first.
        let lines = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').map(|line| (line.trim_ascii_end(), true));
        if !read_lines(dumps, file, lines) && is_sound(dumps, &dumps.all[before..]) {
            return Ok(());
        }
        dumps.all.truncate(before);
        if is_mixed {
            return Err(Garbled::Mixed);
        }
    }
    let mut filled = forwards.iter().filter(|dump| !dump.threads.is_empty()).peekable();
    if filled.peek().is_some() && filled.all(|dump| dump.broken_threads > 2.max(dump.threads.len() / 20)) {
        return Err(Garbled::Broken(broken_threads(&forwards)));
    }
    dumps.all.extend(forwards);
    Ok(())
}

fn broken_threads(read: &[Dump]) -> usize {
    read.iter().map(|dump| dump.broken_threads).sum()
}

fn deep_threads(dumps: &Dumps, read: &[Dump]) -> usize {
    read.iter().flat_map(|dump| &dump.threads).filter(|thread| dumps.frames(thread.stack).len() > 1).count()
}

fn is_sound(dumps: &Dumps, read: &[Dump]) -> bool {
    broken_threads(read) == 0 && deep_threads(dumps, read) > 0
}

fn is_mostly_broken(dumps: &Dumps, read: &[Dump]) -> bool {
    2 * broken_threads(read) >= deep_threads(dumps, read)
}

/// Takes each line with whether it has an end, and tells whether they are those of two JVMs.
fn read_lines<'a>(dumps: &'a mut Dumps, file: &'a str, lines: impl Iterator<Item = (&'a [u8], bool)>) -> bool {
    let (recent, dump, draft, place, prefix, is_mixed) = Default::default();
    let mut reader = Reader { dumps, file, recent, dump, draft, place, prefix, is_mixed };
    let (banner, mut is_ragged) = (Finder::new(BANNER), false);
    for (line, has_end) in lines {
        if !has_end && line.is_empty() {
            is_ragged = true;
        } else if reader.place != Place::Outside || memchr::memchr(b'"', line).is_some() || banner.find(line).is_some()
        {
            let is_known = match lines::text(line) {
                Cow::Borrowed(text) => reader.line(text),
                // A logger may put a whole dump in one message.
                Cow::Owned(text) => text.split('\n').fold(false, |_, line| reader.line(line.trim_ascii_end())),
            };
            is_ragged = !(has_end || is_known && line.ends_with(b")") || line.ends_with(b"..."));
        }
        reader.recent.rotate_right(1);
        reader.recent[0] = line;
    }
    reader.close_dump(is_ragged);
    reader.is_mixed
}

impl Reader<'_> {
    /// Whether the line was part of a dump.
    fn line(&mut self, line: &str) -> bool {
        if matches!(self.place, Place::Stack | Place::AfterBlank) && self.frame(line) {
            return true;
        }
        if let Some(header) = header::parse(line) {
            self.begin_thread(header, line);
        } else if line.contains(BANNER) {
            self.open_dump(line, true);
        } else if let Some(rest) = after(line, "java.lang.Thread.State: ") {
            self.state(rest);
        } else if self.place != Place::Outside && self.detail(line) {
        } else {
            self.stranger(line);
            return line.contains('"') && self.odd_quote(line);
        }
        true
    }

    /// A line that is no part of the dump.
    fn stranger(&mut self, line: &str) {
        match (self.place, &mut self.draft) {
            (Place::AfterBlank, _) => self.place = Place::AfterStack,
            (Place::Stack, Some(draft)) if line.ends_with(" more") || line.ends_with(" frames omitted") => {
                draft.logged.close(&mut draft.frames);
                draft.logged.discard();
            }
            (Place::Stack, Some(draft)) if names_throwable(line) => {
                draft.logged.open(&draft.frames);
            }
            _ => {}
        }
    }

    fn frame(&mut self, line: &str) -> bool {
        let (Some(draft), Some(dump)) = (&mut self.draft, &self.dump) else { return false };
        let text = line.trim_ascii_start().strip_prefix("at ").or_else(|| {
            // The last word before the bracket, where the dialect has no `at` or a log has put something first.
            let open = line
                .rfind('(')
                .filter(|_| line.ends_with(')') && (self.prefix > 0 || dump.dialect == Dialect::Plain))?;
            let start = line[..open].rfind([' ', '\t'])? + 1;
            let is_marked =
                line[..start].ends_with("at ") || dump.dialect == Dialect::Plain && line[..start].ends_with("    ");
            (is_marked && line[start..open].contains('.')).then(|| &line[start..])
        });
        draft.is_broken |=
            self.place == Place::Stack && !draft.logged.is_open() && !line.ends_with(')') && is_half_a_frame(line);
        let Some(frame) = text.filter(|text| text.contains('(')).map(|text| self.dumps.frame(text)) else {
            return false;
        };
        draft.logged.add(self.dumps, frame, &mut draft.frames);
        self.place = Place::Stack;
        true
    }

    fn begin_thread(&mut self, header: Header, line: &str) {
        let Header { dialect, prefix, thread, elapsed_nanos, tail } = header;
        self.end_thread();
        // Each JVM has one of that name, under any id.
        let identity = if &*thread.name == "VM Thread" { Some(u64::MAX) } else { thread.id };
        let is_again = self.dump.as_mut().zip(identity).is_some_and(|(dump, id)| !dump.ids.insert(id));
        // Where dumps have no banner, a thread that comes again begins the next.
        let may_be_over = |dump: &OpenDump| {
            !dump.has_banner
                || dialect == Dialect::Plain
                || dump.has_end && (dialect != dump.dialect || tail.starts_with('#'))
        };
        self.is_mixed |= is_again && self.dump.as_ref().is_some_and(|dump| dump.interrupts && !may_be_over(dump));
        if self.dump.as_ref().is_none_or(|dump| is_again && may_be_over(dump)) {
            self.open_dump(&line[..prefix], false);
            self.dump.iter_mut().for_each(|dump| dump.ids.extend(identity));
        }
        if let Some(open) = &mut self.dump {
            let dump = self.dumps.last();
            open.dialect = dialect;
            open.has_end |= matches!(&*thread.name, "VM Thread" | "VM Periodic Task Thread");
            dump.uptime_nanos = dump.uptime_nanos.max(elapsed_nanos);
            if &*thread.name == "Reference Handler" {
                dump.process = after(tail, "nid=").and_then(|id| id.split(' ').next()).map(str::to_owned);
            }
        }
        let mut draft = Draft { thread, may_await_class: tail.contains("in Object.wait"), ..Draft::default() };
        if dialect == Dialect::Management
            && let Some(lock) =
                after(tail, " on ").and_then(|rest| self.dumps.parse_lock(rest.trim_start_matches("lock=")))
        {
            draft.wait(WaitKind::Notification, lock, owner_in(tail));
        }
        (self.draft, self.place, self.prefix) = (Some(draft), Place::Stack, prefix);
    }

    fn state(&mut self, rest: &str) {
        let is_begun = |draft: &Draft| draft.has_state_line || !draft.frames.is_empty();
        if self.place == Place::Synchronizers || self.draft.as_ref().is_none_or(is_begun) {
            // Some writers give a thread's name alone.
            let previous = lines::text(self.recent[0]);
            let Some((prefix, name)) = previous.strip_suffix('"').and_then(|line| line.split_once('"')) else {
                return self.lose_thread();
            };
            let mut header = Header::new(Dialect::Management, prefix.len(), None, None, "");
            header.thread.name = name.into();
            self.begin_thread(header, &previous);
        }
        if let Some((draft, state)) = self.draft.as_mut().zip(rest.split(' ').next().and_then(State::named)) {
            (draft.thread.state, draft.has_state_line, self.place) = (state, true, Place::Stack);
        }
    }

    /// The line that begins a thread is missing. Its frames are not those of the thread before.
    fn lose_thread(&mut self) {
        if self.place != Place::Outside {
            self.end_thread();
            self.dumps.last().broken_threads += 1;
            self.place = Place::AfterStack;
        }
    }

    fn detail(&mut self, line: &str) -> bool {
        let Some(draft) = &mut self.draft else { return false };
        if line.len() <= self.prefix {
            self.place = if self.place == Place::Stack { Place::AfterBlank } else { self.place };
            draft.logged.close(&mut draft.frames);
        } else if line.match_indices("- ").any(|(at, _)| {
            lock_line::read(self.dumps, draft, line[at + 2..].trim_start(), self.place == Place::Synchronizers)
        }) {
            draft.logged.keep();
        } else if ["Locked ownable synchronizers", "ocked synchronizers"].iter().any(|mark| line.contains(mark)) {
            self.place = Place::Synchronizers;
            self.dumps.last().lists_synchronizers = true;
        } else if let Some(id) = after(line, "Carrying virtual thread #") {
            draft.ties.carrying = leading_number(id);
        } else if line.contains("Mounted virtual thread") {
            draft.logged.keep();
            draft.mounted = Some(draft.frames.len());
        } else if let Some((wait, owner)) = draft.ties.wait.as_mut().zip(owner_in(line)) {
            wait.owner.get_or_insert(owner);
        } else if line.contains("JNI global ref") || line.contains("Java-level deadlock") {
            self.end_thread();
            self.dump.iter_mut().for_each(|dump| dump.has_end = true);
        } else {
            return false;
        }
        true
    }

    /// The end of a name with a line break in it, or a line of the JVM's report of deadlocks.
    fn odd_quote(&mut self, line: &str) -> bool {
        if line.contains("tid=") {
            let joined = format!("{}\n{}", lines::text(self.recent[0]), line.get(self.prefix..).unwrap_or(line));
            return header::parse(&joined).map(|header| self.begin_thread(header, &joined)).is_some();
        }
        let (Some(dump), Some((before, quoted))) = (&mut self.dump, line.split_once('"')) else { return false };
        if let Some(name) = quoted.strip_suffix("\":") {
            dump.reported = Some(name.to_owned());
        } else if before.ends_with("which is held by ") {
            dump.owners.extend(dump.reported.take().zip(quoted.strip_suffix('"').map(str::to_owned)));
        }
        false
    }

    fn end_thread(&mut self) {
        self.place = Place::Outside;
        let Some(mut draft) = self.draft.take() else { return };
        draft.logged.settle(self.dumps, draft.thread.state, &mut draft.frames);
        if let Some(own) = draft.mounted {
            let mounted = draft.frames.len() - own;
            draft.frames.rotate_left(own);
            draft
                .ties
                .holds
                .iter_mut()
                .flat_map(|hold| &mut hold.depth)
                .for_each(|depth| *depth = depth.checked_sub(own).unwrap_or(*depth + mounted));
        }
        let is_upside_down =
            matches!(draft.frames[..], [leaf, _, ..] if self.dumps.frame_at(leaf).name == "java.lang.Thread.run");
        self.dumps.last().broken_threads += usize::from(draft.is_broken || is_upside_down);
        self.dumps.finish(draft);
    }

    fn open_dump(&mut self, line: &str, has_banner: bool) {
        let was_open = self.dump.is_some();
        self.close_dump(false);
        let interrupts = was_open && self.dumps.last().is_cut;
        let time =
            self.recent.iter().find_map(|line| lines::time_in(&lines::text(line))).or_else(|| lines::time_in(line));
        self.dumps.all.push(Dump { file: self.file.to_owned(), time, ..Dump::default() });
        self.dump = Some(OpenDump { has_banner, interrupts, ..OpenDump::default() });
    }

    /// `is_ragged` if the file ended in the middle of a line.
    fn close_dump(&mut self, is_ragged: bool) {
        let Some(open) = self.dump.take() else { return };
        let lacks_end = open.has_banner && open.dialect == Dialect::HotSpot && !open.has_end;
        let is_mid_stack = self.place == Place::Stack && open.has_banner | is_ragged;
        let root = self.draft.as_ref().and_then(|draft| draft.frames.last());
        let reaches_root = root.is_some_and(|&frame| self.dumps.frame_at(frame).is_root());
        let is_partial = is_mid_stack && (is_ragged || lacks_end && !reaches_root);
        if is_partial {
            self.draft = None;
        }
        self.end_thread();
        let dump = self.dumps.last();
        dump.is_cut = lacks_end || is_partial;
        for thread in dump.threads.iter_mut().filter(|_| !open.owners.is_empty()) {
            if let Some((wait, owner)) =
                thread.ties.as_mut().and_then(|ties| ties.wait.as_mut()).zip(open.owners.get(&*thread.name))
            {
                wait.owner.get_or_insert(Owner::Name(owner.clone()));
            }
        }
    }
}

/// An indented `at` and a dotted name, with no bracket closed after it.
fn is_half_a_frame(line: &str) -> bool {
    let call = after(line, "\tat ").or_else(|| after(line, "  at ")).filter(|call| !call.contains(')'));
    call.and_then(|call| call.split('(').next())
        .is_some_and(|name| name.contains('.') && !name.contains([' ', ':']) && !name.starts_with('/'))
}
