//! Visiting the events of one chunk that pass a filter.

use std::ops::Range;

use jheft_jfr::{Event, Reader, Type, Value, Wanted};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::condition::{Condition, Operand};
use super::during::Intervals;
use super::filter::Filter;
use super::path::Path;
use super::pattern::{Pattern, any_matches};
use crate::names;

/// Fewer blocks than this are not worth a second thread.
const BLOCKS_PER_PIECE: usize = 16;

/// A filter bound to one event type of one chunk.
pub(crate) struct Selector<'a> {
    pub ty: &'a Type,
    pub window: Option<Range<i64>>,
    start: Option<usize>,
    duration: Option<usize>,
    tests: Vec<Test<'a>>,
    /// The fields that the tests and the visitor read.
    fields: Vec<usize>,
    /// How many threads the chunk should keep busy.
    threads: usize,
}

pub(super) enum Test<'a> {
    Field { path: Path<'a>, condition: &'a Condition, operand: Operand },
    Thread { index: usize, filter: &'a Filter },
    During { index: usize, run: usize, intervals: &'a Intervals },
    Stack { index: usize, include: &'a [Pattern], exclude: &'a [Pattern] },
}

/// Answers about one chunk's constants, so that each is decoded once.
#[derive(Default)]
pub struct Memory {
    /// By the test's address and the constant's key.
    verdicts: FxHashMap<(usize, u64), bool>,
    thread_ids: FxHashMap<u64, Option<i64>>,
    /// Whether a method is included, and whether it is excluded.
    methods: FxHashMap<u64, (bool, bool)>,
}

impl<'a> Selector<'a> {
    pub(super) fn new(ty: &'a Type, window: Option<Range<i64>>, tests: Vec<Test<'a>>, threads: usize) -> Self {
        let start = ty.field_index("startTime");
        // The JVM's own duration follows the start; a later field of that name is something else.
        let duration = ty.field_index("duration").filter(|&index| index == 1 && ty.fields[index].unit.is_span());
        let fields = tests.iter().map(Test::index).chain(start).chain(duration).collect();
        Self { ty, window, start, duration, tests, fields, threads }
    }

    /// Also decodes these fields, for the visitor.
    pub fn reading(mut self, indices: impl IntoIterator<Item = usize>) -> Self {
        self.fields.extend(indices);
        self
    }

    /// When the event began, in nanoseconds since the epoch.
    #[inline(always)]
    pub fn time(&self, event: &Event) -> i64 {
        self.start.and_then(|index| event.integer(index)).unwrap_or(0)
    }

    #[inline]
    pub fn span(&self, event: &Event) -> Range<i64> {
        let start = self.time(event);
        start..start.saturating_add(self.duration.and_then(|index| event.integer(index)).unwrap_or(0))
    }

    /// Orders events more finely than nanoseconds do.
    pub fn end_ticks(&self, event: &Event) -> i64 {
        self.start.into_iter().chain(self.duration).fold(0, |ticks, index| ticks.wrapping_add(event.raw[index] as i64))
    }

    #[inline(always)]
    pub fn accepts(&self, event: &Event<'a, '_>, memory: &mut Memory) -> bool {
        let overlaps = |window: &Range<i64>| {
            let span = self.span(event);
            span.start < window.end && (span.start >= window.start || span.end > window.start)
        };
        self.window.as_ref().is_none_or(overlaps) && self.tests.iter().all(|test| self.passes(test, event, memory))
    }

    fn passes(&self, test: &Test<'a>, event: &Event<'a, '_>, memory: &mut Memory) -> bool {
        let (index, Memory { verdicts, thread_ids, methods }) = (test.index(), memory);
        let raw = event.raw[index];
        let mut decide = || match test {
            Test::Field { path, condition, operand } => {
                condition.holds(operand, &path.value(event.object.reader(), raw))
            }
            Test::Thread { filter, .. } => {
                filter.takes_thread(event.at(index).object().map(|it| names::thread_name(&it)).as_deref())
            }
            Test::Stack { include, exclude, .. } => stack_passes(&event.at(index), include, exclude, methods),
            Test::During { run, intervals, .. } => {
                let thread = *thread_ids.entry(raw).or_insert_with(|| names::thread_id(&event.at(index)));
                thread.is_some_and(|thread| intervals.contain(*run, thread, self.time(event)))
            }
        };
        if self.ty.fields[index].pooled && !matches!(test, Test::During { .. }) {
            *verdicts.entry((std::ptr::from_ref(test).addr(), raw)).or_insert_with(decide)
        } else {
            decide()
        }
    }
}

impl Test<'_> {
    fn index(&self) -> usize {
        match self {
            Self::Field { path, .. } => path.index,
            Self::Thread { index, .. } | Self::During { index, .. } | Self::Stack { index, .. } => *index,
        }
    }
}

fn stack_passes(
    stack: &Value,
    include: &[Pattern],
    exclude: &[Pattern],
    methods: &mut FxHashMap<u64, (bool, bool)>,
) -> bool {
    let (mut included, mut excluded) = (include.is_empty(), false);
    if let Some(frames) = stack.get("frames").array()
        && let Some(method) = frames.item_type().field_index("method")
    {
        frames.each_object(|frame| {
            let verdict = methods.entry(frame.raw_at(method).unwrap_or(0)).or_insert_with(|| {
                let name = frame.at(method).object().map(|it| names::frame_name(&it));
                name.map_or((false, false), |name| (any_matches(include, &name), any_matches(exclude, &name)))
            });
            (included, excluded) = (included | verdict.0, excluded | verdict.1);
        });
    }
    included && !excluded
}

/// Calls `visit` with each selector that accepts an event. A large chunk is split, and each piece gives a result.
pub(crate) fn fold<'a, T: Default + Send>(
    reader: &'a Reader<'a>,
    selectors: &[Selector<'a>],
    visit: impl Fn(&mut T, usize, &Event<'a, '_>) + Sync,
) -> Vec<T> {
    let types = reader.metadata().types();
    let mut by_type = vec![Vec::new(); types.len()];
    selectors.iter().enumerate().for_each(|(position, selector)| by_type[selector.ty.index].push(position));
    let selected = types.iter().zip(&by_type).filter(|(_, positions)| !positions.is_empty());
    let wanted = Wanted::new(
        selected.map(|(ty, positions)| (ty, positions.iter().flat_map(|&at| selectors[at].fields.iter().copied()))),
    );
    let blocks = reader.chunk().blocks(&wanted);
    let pieces = blocks.par_chunks(
        blocks.len().div_ceil(selectors.first().map_or(1, |selector| selector.threads)).max(BLOCKS_PER_PIECE),
    );
    let results = pieces.map(|blocks| {
        let (mut result, mut memory) = (T::default(), Memory::default());
        for block in blocks {
            reader.each_event(block, &wanted, |event| {
                for &position in &by_type[event.object.ty.index] {
                    if selectors[position].accepts(event, &mut memory) {
                        visit(&mut result, position, event);
                    }
                }
            });
        }
        result
    });
    results.collect()
}
