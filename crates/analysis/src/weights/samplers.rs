//! What the table of families means for one chunk, given its writer and its settings.

use std::collections::BTreeMap;
use std::sync::Mutex;

use jheft_jfr::Chunk;

use super::families::{self, Amount, Family, Interval, MILLISECOND, Only, Row, Writer};
use crate::quantity::parse_nanos;
use crate::query::{Comparison, Condition, Pattern};
use crate::settings::RunSettings;

/// async-profiler's events whose interval is time.
const CLOCKS: [&str; 5] = ["cpu", "itimer", "ctimer", "cpu-clock", "task-clock"];

/// What async-profiler was sampling in a chunk.
#[derive(Clone, Copy)]
pub(super) struct AsyncMode<'a> {
    cpu: bool,
    wall: bool,
    /// The event, if it is no clock.
    pub counter: Option<&'a str>,
}

impl<'a> AsyncMode<'a> {
    /// `None` for another writer.
    pub fn of(chunk: &Chunk, settings: &'a RunSettings) -> Option<Self> {
        chunk.metadata().named("profiler.Log").next()?;
        let setting = |event, name| settings.at(event, name, chunk.header.end_nanos() - 1);
        let event = setting(families::PROFILER_SETTINGS, "event");
        let wall = event == Some("wall")
            || setting(families::EXECUTION, "wall").is_some()
            || chunk.present_named(families::WALL_CLOCK).next().is_some();
        let other = event.filter(|&event| event != "wall");
        Some(Self { cpu: !wall || other.is_some(), wall, counter: other.filter(|event| !CLOCKS.contains(event)) })
    }
}

impl Family {
    pub fn is_in(&self, chunk: &Chunk, settings: &RunSettings) -> bool {
        let mode = AsyncMode::of(chunk, settings);
        let is_by_writer = match self.writer {
            Writer::Any => true,
            Writer::Jdk => mode.is_none(),
            Writer::Async => mode.is_some(),
            Writer::AsyncCpu => mode.is_some_and(|mode| mode.cpu),
            Writer::AsyncWall => mode.is_some_and(|mode| mode.wall),
            Writer::AsyncBefore4 => mode.is_some() && chunk.metadata().named(families::WALL_CLOCK).next().is_none(),
        };
        let needed = if self.needs_first { 1 } else { self.rows.len() };
        is_by_writer && self.events().take(needed).any(|event| chunk.present_named(event).next().is_some())
    }
}

impl Row {
    pub fn interval(&self) -> Option<Interval> {
        match self.amount {
            Amount::Period(interval) | Amount::AtLeast(_, interval) => Some(interval),
            Amount::One | Amount::Field(_) => None,
        }
    }
}

impl Amount {
    pub fn field(self) -> Option<&'static str> {
        match self {
            Self::Field(field) | Self::AtLeast(field, _) => Some(field),
            Self::One | Self::Period(_) => None,
        }
    }
}

impl Interval {
    /// The JDK writes `20 ms`, and zero for off; it writes what was asked for, but waits whole milliseconds. Profilers
    /// write a bare number, and zero for their default.
    pub fn history(self, settings: &RunSettings) -> Vec<(i64, f64)> {
        let history =
            self.names.iter().map(|name| settings.history(self.event, name)).find(|history| !history.is_empty());
        let read = |text: &str| match text.parse() {
            Ok(0) => Some(self.default),
            Ok(bare) => Some(bare),
            Err(_) => parse_nanos(text).filter(|&nanos| nanos > 0).map(|it| (it / MILLISECOND).max(1) * MILLISECOND),
        };
        history.into_iter().flatten().filter_map(|(since, text)| Some((*since, read(text)? as f64))).collect()
    }
}

/// Tells the parks that wait for a lock.
pub(crate) fn lock_parks() -> Condition {
    families::LOCKS.condition(None).expect("the table has a condition for it")
}

/// Once for all chunks, which may be thousands.
fn compiled(source: &'static str) -> Pattern {
    static KNOWN: Mutex<BTreeMap<&str, Pattern>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().expect("no panic under the lock");
    known.entry(source).or_insert_with(|| Pattern::whole(source).expect("the table's patterns are valid")).clone()
}

impl Only {
    pub fn condition(self, mode: Option<AsyncMode>) -> Option<Condition> {
        let is_mixed = mode.is_some_and(|mode| mode.cpu && mode.wall);
        match self {
            Self::Matching(field, source) => Some(Condition::matching(field, compiled(source))),
            Self::CpuSamples if is_mixed => Some(Condition::equal("state", "STATE_DEFAULT")),
            Self::WallSamples if is_mixed => Some(Condition::new("state", Comparison::NotEqual, "STATE_DEFAULT")),
            Self::NoErrors => {
                Some(Condition::new("stackTrace.topFrame.method.type", Comparison::NotEqual, "java.lang.Error"))
            }
            Self::All | Self::CpuSamples | Self::WallSamples => None,
        }
    }
}
