//! Dumps as JSON: the JDK's `Thread.dump_to_file`, and Spring Boot's list of `ThreadInfo`.
//!
//! Threads are taken one at a time as the parser passes them, so a cut file gives those before the cut.

use std::borrow::Cow;
use std::fmt;

use memchr::memmem;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::draft::Draft;
use crate::lines::{self, leading_number};
use crate::model::{Dump, Dumps, Owner, StackId, State, Thread, WaitKind};

/// Where the JDK's next dump begins.
fn find_object(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, "\"threadDump\"").find_map(|key| opener(&bytes[..key], b'{'))
}

/// Where Spring's next dump begins.
fn find_list(bytes: &[u8]) -> Option<usize> {
    let is_list =
        |start: &usize| memmem::find(&bytes[*start..bytes.len().min(start + 4096)], b"\"blockedCount\"").is_some();
    memchr::memchr_iter(b'{', bytes).filter_map(|brace| opener(&bytes[..brace], b'[')).find(is_list)
}

fn opener(before: &[u8], bracket: u8) -> Option<usize> {
    before.trim_ascii_end().strip_suffix(&[bracket]).map(<[u8]>::len)
}

pub(crate) fn is_in(bytes: &[u8]) -> bool {
    find_object(bytes).is_some() || find_list(bytes).is_some()
}

pub(crate) fn read(dumps: &mut Dumps, file: &str, bytes: &[u8], passed: &mut dyn FnMut(usize)) {
    let mut reader = Reader { dumps, bytes, passed, stacks: FxHashMap::default() };
    let mut offset = 0;
    // One after the other, so that a search that fails is not repeated for each dump.
    for find in [find_object, find_list] {
        while let Some(start) = find(&bytes[offset..]).map(|start| offset + start) {
            reader.dumps.all.push(Dump { file: file.to_owned(), ..Dump::default() });
            let mut parser = serde_json::Deserializer::from_slice(&bytes[start..]);
            let walk = Walk { reader: &mut reader, is_threads: bytes[start] == b'[' };
            reader.dumps.last().is_cut = walk.deserialize(&mut parser).is_err();
            offset = start + parser.into_iter::<IgnoredAny>().byte_offset().max(1);
        }
    }
}

struct Reader<'a> {
    dumps: &'a mut Dumps,
    bytes: &'a [u8],
    passed: &'a mut dyn FnMut(usize),
    /// By a stack's JSON text, which is then parsed once.
    stacks: FxHashMap<Box<str>, (StackId, bool)>,
}

/// Looks through objects and lists for the keys that matter.
struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    is_threads: bool,
}

impl<'a> DeserializeSeed<'a> for Walk<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Walk<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a thread dump")
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<(), S::Error> {
        if self.is_threads {
            while let Some(thread) = items.next_element()? {
                self.reader.add(thread);
            }
        } else {
            while items.next_element_seed(Walk { reader: self.reader, is_threads: false })?.is_some() {}
        }
        Ok(())
    }

    fn visit_map<M: MapAccess<'a>>(self, mut entries: M) -> Result<(), M::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match key.as_str() {
                "threadDump" | "threadContainers" | "threads" => {
                    entries.next_value_seed(Walk { reader: self.reader, is_threads: key == "threads" })?
                }
                "container" => self.reader.dumps.last().containers.push(entries.next_value()?),
                "time" => self.reader.dumps.last().time = lines::time_in(&entries.next_value::<String>()?),
                "processId" => self.reader.dumps.last().process = Some(entries.next_value::<&RawValue>()?.to_string()),
                _ => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// The fields of both writers. Ids are numbers or strings, by version.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow, alias = "threadName")]
    name: Cow<'a, str>,
    #[serde(borrow, alias = "threadId")]
    tid: Option<&'a RawValue>,
    #[serde(alias = "threadState")]
    state: Option<&'a str>,
    r#virtual: bool,
    #[serde(borrow)]
    carrier: Option<&'a RawValue>,
    #[serde(borrow, alias = "stackTrace")]
    stack: Option<&'a RawValue>,
    blocked_on: Option<String>,
    #[serde(alias = "lockName")]
    waiting_on: Option<String>,
    #[serde(borrow)]
    park_blocker: Option<Blocker<'a>>,
    #[serde(borrow)]
    lock_owner_id: Option<&'a RawValue>,
    #[serde(alias = "lockedMonitors")]
    monitors_owned: Vec<Held>,
    locked_synchronizers: Option<Vec<Held>>,
}

#[derive(Deserialize)]
struct Blocker<'a> {
    #[serde(borrow)]
    object: Cow<'a, str>,
    #[serde(borrow, alias = "exclusiveOwnerThreadId")]
    owner: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Held {
    #[serde(alias = "lockedStackDepth")]
    depth: Option<i64>,
    /// Null for a lock that the compiler removed.
    locks: Vec<Option<String>>,
    class_name: Option<String>,
    identity_hash_code: i64,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Call {
    Text(String),
    Parts { class_name: String, method_name: String, line_number: i64 },
}

fn number(raw: Option<&RawValue>) -> Option<u64> {
    leading_number(raw?.get().trim_start_matches('"'))
}

impl Reader<'_> {
    /// Also whether it is a virtual thread's, which Java 21 does not say.
    fn stack(&mut self, text: &str) -> (StackId, bool) {
        if let Some(&known) = self.stacks.get(text) {
            return known;
        }
        let frames = serde_json::from_str::<Vec<Call>>(text).unwrap_or_default().into_iter().map(|call| match call {
            Call::Text(text) => self.dumps.frame(&text),
            Call::Parts { class_name, method_name, line_number } => {
                self.dumps.frame(&format!("{class_name}.{method_name}(:{line_number})"))
            }
        });
        let frames: Vec<_> = frames.collect();
        let stack = self.dumps.stack(&frames);
        let known = (
            stack,
            self.dumps.frames(stack).next_back().is_some_and(|root| root.name == "java.lang.VirtualThread.run"),
        );
        self.stacks.insert(text.into(), known);
        known
    }

    fn add(&mut self, entry: Entry) {
        let text = entry.stack.map_or("[]", RawValue::get);
        let ((stack, has_virtual_root), mut draft) = (self.stack(text), Draft::default());
        let owner = number(entry.lock_owner_id.or(entry.park_blocker.as_ref().and_then(|blocker| blocker.owner)))
            .map(Owner::Id);
        let parked = entry.park_blocker.as_ref().map(|blocker| &*blocker.object);
        let waits = [
            (WaitKind::Monitor, entry.blocked_on.as_deref()),
            (WaitKind::Notification, entry.waiting_on.as_deref()),
            (WaitKind::Park, parked),
        ];
        if let Some((kind, lock)) =
            waits.into_iter().find_map(|(kind, text)| Some((kind, self.dumps.parse_lock(text?)?)))
        {
            draft.wait(kind, lock, owner);
        }
        self.dumps.last().lists_synchronizers |= entry.locked_synchronizers.is_some();
        for held in entry.monitors_owned.into_iter().chain(entry.locked_synchronizers.into_iter().flatten()) {
            let named = held.class_name.map(|class| format!("{class}@{:x}", held.identity_hash_code as u32));
            let locks = held.locks.into_iter().chain([named]).flatten().filter_map(|text| self.dumps.parse_lock(&text));
            locks.for_each(|lock| draft.hold(lock, held.depth.and_then(|depth| depth.try_into().ok())));
        }
        let (state, container) = (
            entry.state.and_then(State::named).unwrap_or_default(),
            self.dumps.last().containers.len().checked_sub(1).map(|last| last as u32),
        );
        draft.ties.carrier = number(entry.carrier);
        let is_virtual = entry.r#virtual || has_virtual_root;
        self.dumps.finish_with(
            Thread {
                name: entry.name.into(),
                id: number(entry.tid),
                state,
                stack,
                is_virtual,
                container,
                ..draft.thread
            },
            draft.ties,
        );
        if entry.stack.is_some() {
            (self.passed)(text.as_ptr().addr() - self.bytes.as_ptr().addr());
        }
    }
}
