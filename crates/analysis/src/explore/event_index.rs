//! Millions of events in any order, with what it takes to filter them by time and thread without reading them again.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jheft_jfr::{Event, Field, Kind, Metadata, Type};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::event_list::shown;
use super::ledger::threads_passing;
use super::numbering::Numbering;
use super::{Explorer, Window};
use crate::error::Error;
use crate::names;
use crate::query::{Cell, Column, Filter, Path, Scope, fold, thread_field};

/// Where an event lies. It is written `CHUNK-TYPE-OFFSET`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventPlace {
    pub(super) chunk: u32,
    pub(super) offset: usize,
    /// A position in the chunk's metadata.
    pub(super) ty: u32,
}

pub(super) struct EventIndex {
    /// In file order.
    events: Vec<Indexed>,
    /// Positions in `events`.
    order: Vec<u32>,
    threads: Vec<Option<String>>,
}

struct Indexed {
    place: EventPlace,
    span: Range<i64>,
    thread: usize,
}

#[derive(Default)]
struct Piece {
    events: Vec<Indexed>,
    /// What each event is sorted by or, where that is no whole number, its value's position in `values`.
    keys: Vec<i64>,
    values: FxHashMap<Cell, i64>,
    /// By the selector and the constant's key.
    positions: FxHashMap<(usize, u64), i64>,
    /// Whether a constant holds the text to find, by its type and key.
    verdicts: FxHashMap<(usize, u64), bool>,
    /// By the constant's key.
    threads: FxHashMap<Option<u64>, usize>,
}

impl fmt::Display for EventPlace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.chunk, self.ty, self.offset)
    }
}

impl FromStr for EventPlace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |parts: [&str; 3]| {
            Some(Self { chunk: parts[0].parse().ok()?, ty: parts[1].parse().ok()?, offset: parts[2].parse().ok()? })
        };
        let place = text.split('-').collect::<Vec<_>>().try_into().ok().and_then(parse);
        place.ok_or_else(|| Error::Invalid(format!("`{text}` is no event's place")))
    }
}

fn is_whole(field: &Field) -> bool {
    matches!(field.kind, Kind::Byte | Kind::Short | Kind::Int | Kind::Long) && !field.array && !field.pooled
}

impl Piece {
    fn holds_text(&mut self, event: &Event, window: &Window) -> bool {
        event.object.ty.fields.iter().enumerate().filter(|(_, field)| !field.is_number()).any(|(index, field)| {
            let holds = || window.finds(&shown(event.object, field, &event.at(index)).text());
            if field.pooled {
                *self.verdicts.entry((field.type_index, event.raw[index])).or_insert_with(holds)
            } else {
                holds()
            }
        })
    }

    /// `constant` tells a value that recurs, so that it is decoded once.
    fn position(&mut self, constant: Option<(usize, u64)>, value: impl FnOnce() -> Cell) -> i64 {
        let next = self.values.len() as i64;
        let position = || *self.values.entry(value()).or_insert(next);
        match constant {
            Some(constant) => *self.positions.entry(constant).or_insert_with(position),
            None => position(),
        }
    }
}

impl EventIndex {
    /// There may be tens of millions of events, so each list is let go before the next is made.
    fn of(mut pieces: Vec<Piece>, are_keys_whole: bool, threads: Vec<Option<String>>) -> Self {
        if !are_keys_whole {
            rank(&mut pieces);
        }
        let count = pieces.iter().map(|piece| piece.events.len()).sum();
        let mut keyed: Vec<(i64, u32)> = Vec::with_capacity(count);
        keyed.extend(pieces.iter_mut().flat_map(|piece| std::mem::take(&mut piece.keys)).zip(0..u32::MAX));
        keyed.par_sort_by_key(|(key, _)| *key);
        let order = keyed.iter().map(|(_, position)| *position).collect();
        drop(keyed);
        let mut events = Vec::with_capacity(count);
        pieces.into_iter().for_each(|piece| events.extend(piece.events));
        Self { events, order, threads }
    }

    pub fn place(&self, position: u32) -> EventPlace {
        self.events[position as usize].place
    }

    /// In order, the events that overlap the scope's time and are of the filter's threads.
    pub fn passing(&self, scope: &Scope, filter: &Filter) -> Vec<u32> {
        let runs = (0..scope.recordings.chunks().len()).map(|chunk| scope.run_of(chunk));
        let windows: Vec<_> =
            runs.map(|run| scope.has_run(run).then(|| scope.clip(run, &(i64::MIN..i64::MAX)))).collect();
        let threads = threads_passing(&self.threads, filter);
        let passes = self.events.par_iter().map(|Indexed { place, span, thread }| {
            let meets = |window: &Range<i64>| {
                span.start < window.end && (span.start >= window.start || span.end > window.start)
            };
            threads[*thread] && windows[place.chunk as usize].as_ref().is_some_and(meets)
        });
        let passes: Vec<_> = passes.collect();
        self.order.iter().copied().filter(|&position| passes[position as usize]).collect()
    }
}

impl Explorer<'_> {
    pub(super) fn index(
        &self,
        filter: &Filter,
        is_listed: &(impl Fn(&Type) -> bool + Sync),
        window: &Window,
    ) -> Result<EventIndex, Error> {
        let (scope, threads) = (Scope::new(self.recordings, filter, is_listed)?, Numbering::new());
        let sort = match window.sort.as_deref().unwrap_or("startTime") {
            "stackTrace" => "stackTrace.topFrame",
            field => field,
        };
        let is_whole_in = |(metadata, ty): (&Metadata, &Type)| {
            Path::bind(metadata, ty, sort).is_none_or(|path| path.is_direct() && is_whole(path.field))
        };
        let is_by_type = sort == Column::TYPE_NAME;
        let is_whole = !is_by_type && self.recordings.all_types().filter(|(_, ty)| is_listed(ty)).all(is_whole_in);
        let pieces = self.recordings.map_chunks(|index, chunk| {
            let reader = self.reader(index);
            let bound = chunk.present_types().filter(|ty| is_listed(ty)).filter_map(|ty| {
                let (path, thread) = (Path::bind(reader.metadata(), ty, sort), thread_field(ty));
                let searched = if window.find.is_empty() { 0 } else { ty.fields.len() };
                let read = (0..searched).chain(path.as_ref().map(|path| path.index)).chain(thread);
                Some((scope.selector(index, ty, &[])?.reading(read), (path, thread)))
            });
            let (selectors, fields): (Vec<_>, Vec<_>) = bound.unzip();
            fold(reader, &selectors, |piece: &mut Piece, at, event| {
                if !window.find.is_empty() && !piece.holds_text(event, window) {
                    return;
                }
                let (ty, (path, thread)) = (event.object.ty, &fields[at]);
                let key = match path {
                    _ if is_whole => path.as_ref().and_then(|path| event.integer(path.index)).unwrap_or(i64::MIN),
                    Some(path) => {
                        let raw = event.raw[path.index];
                        piece.position(path.field.pooled.then_some((at, raw)), || Cell::of(&path.value(reader, raw)))
                    }
                    None => piece
                        .position(Some((at, 0)), || if is_by_type { Cell::Text(ty.name.clone()) } else { Cell::Null }),
                };
                let thread = *piece.threads.entry(thread.map(|field| event.raw[field])).or_insert_with(|| {
                    let thread = thread.and_then(|field| event.at(field).object());
                    threads.number(&thread.map(|thread| names::thread_name(&thread).into_owned()))
                });
                let place = EventPlace { chunk: index as u32, offset: event.object.offset, ty: ty.index as u32 };
                piece.events.push(Indexed { place, span: selectors[at].span(event), thread });
                piece.keys.push(key);
            })
        });
        Ok(EventIndex::of(pieces.into_iter().flatten().collect(), is_whole, threads.into_list()))
    }
}

/// Turns each event's position among its piece's values into its value's rank among all.
fn rank(pieces: &mut [Piece]) {
    let mut all: Vec<_> = pieces.iter().flat_map(|piece| piece.values.keys().cloned()).collect();
    all.par_sort_unstable();
    pieces.par_iter_mut().for_each(|piece| {
        let mut ranks = vec![0; piece.values.len()];
        for (value, &position) in &piece.values {
            ranks[position as usize] = all.partition_point(|other| other < value) as i64;
        }
        piece.keys.iter_mut().for_each(|key| *key = ranks[*key as usize]);
    });
}
