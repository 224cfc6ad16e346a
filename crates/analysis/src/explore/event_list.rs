//! Millions of events in any order. Only their places are kept, and only a page of them is decoded.

use std::fmt;
use std::str::FromStr;

use jheft_jfr::{Event, Field, Kind, Metadata, Object, Type, Unit, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::query::{Cell, Filter, Heading, Path, Scope, fold};
use crate::secrets;

/// The columns of a list of several types. The last holds each event's other fields.
const MIXED: [(&str, &str); 5] = [
    (TYPE, "Event Type"),
    ("startTime", "Start Time"),
    ("duration", "Duration"),
    ("eventThread", "Event Thread"),
    (REST, "Fields"),
];
const TYPE: &str = "eventType.name";
const REST: &str = "eventType.fields";
/// A thread dump is one field of one event.
const LONGEST_CELL: usize = 300;

#[derive(Debug)]
pub struct EventQuestion {
    /// Every type, if there is none.
    pub event: Option<String>,
    pub filter: Filter,
}

/// Where an event lies. It is written `CHUNK-TYPE-OFFSET`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventPlace {
    pub(super) chunk: u32,
    pub(super) offset: usize,
    /// A position in the chunk's metadata.
    pub(super) ty: u32,
}

/// With the number that it is sorted by.
pub(super) type Listed = (i64, EventPlace);

pub struct EventTable {
    /// Each with the field to sort it by, if it can be sorted.
    pub columns: Vec<(Option<String>, Heading)>,
    pub page: Page<EventRow>,
}

pub struct EventRow {
    pub place: EventPlace,
    /// A cell is one value, or several fields' names and values.
    pub cells: Vec<Vec<(String, Cell, Unit)>>,
}

/// Events whose sort key is no whole number are listed with a position in `values` instead.
#[derive(Default)]
struct Piece {
    events: Vec<Listed>,
    values: FxHashMap<Cell, i64>,
    /// By the selector and the constant's key.
    positions: FxHashMap<(usize, u64), i64>,
    /// Whether a constant holds the text to find, by its type and key.
    verdicts: FxHashMap<(usize, u64), bool>,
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

/// A field's value as it may be shown. Of a stack, that is the first frame.
pub(super) fn shown(event: Object, field: &Field, value: &Value) -> Cell {
    match Cell::with_depth(value, 1) {
        Cell::Text(text) => Cell::Text(secrets::show(event, field, &text).into_owned()),
        cell => cell,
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

impl Explorer<'_> {
    /// By their start, unless the window sorts by a field.
    pub fn events(&self, question: &EventQuestion, window: &Window) -> Result<EventTable, Error> {
        let name = question.event.as_deref().map(|name| self.recordings.event_name(name)).transpose()?;
        let is_listed = |ty: &Type| ty.is_event() && name.as_ref().is_none_or(|name| ty.name == *name);
        let key = (question, &window.sort, &window.find);
        let list = self.event_lists.get(key, || self.list(&question.filter, &is_listed, window))?;
        let columns = self.columns(name.is_some(), &is_listed);
        let positions = (window.offset..list.len()).take(window.limit);
        let places: Vec<_> =
            positions.map(|at| list[if window.descending { list.len() - 1 - at } else { at }].1).collect();
        let rows = places.into_par_iter().map(|place| {
            let reader = self.reader(place.chunk as usize);
            let event = reader.object(&reader.metadata().types()[place.ty as usize], place.offset);
            EventRow { place, cells: columns.iter().map(|(field, _)| cell(event, field)).collect() }
        });
        let page = Page { count: list.len(), rows: rows.collect() };
        let columns = columns.into_iter().map(|(field, heading)| ((field != REST).then_some(field), heading));
        Ok(EventTable { columns: columns.collect(), page })
    }

    fn columns(&self, is_one_type: bool, is_listed: &impl Fn(&Type) -> bool) -> Vec<(String, Heading)> {
        let mut columns: Vec<(String, Heading)> = Vec::new();
        if !is_one_type {
            let unit = |field| {
                if field == "duration" {
                    Unit::Span(1)
                } else if field == "startTime" {
                    Unit::TimeTicks
                } else {
                    Unit::None
                }
            };
            return MIXED
                .map(|(field, label)| (field.into(), Heading { label: label.into(), unit: unit(field) }))
                .into();
        }
        for (metadata, ty) in self.recordings.all_types().filter(|(_, ty)| is_listed(ty)) {
            for field in &ty.fields {
                if columns.iter().all(|(known, _)| *known != field.name) {
                    let label = metadata.label(&field.annotations).unwrap_or(&field.name).to_owned();
                    columns.push((field.name.clone(), Heading { label, unit: field.unit }));
                }
            }
        }
        // What tells one type from another should be in view without scrolling.
        columns.sort_by_key(|(field, _)| matches!(field.as_str(), "eventThread" | "stackTrace"));
        columns
    }

    fn list(
        &self,
        filter: &Filter,
        is_listed: &(impl Fn(&Type) -> bool + Sync),
        window: &Window,
    ) -> Result<Vec<Listed>, Error> {
        let scope = Scope::new(self.recordings, filter, is_listed)?;
        let sort = match window.sort.as_deref().unwrap_or("startTime") {
            "stackTrace" => "stackTrace.topFrame",
            field => field,
        };
        let is_whole_in = |(metadata, ty): (&Metadata, &Type)| {
            Path::bind(metadata, ty, sort).is_none_or(|path| path.is_direct() && is_whole(path.field))
        };
        let is_whole = sort != TYPE && self.recordings.all_types().filter(|(_, ty)| is_listed(ty)).all(is_whole_in);
        let pieces = self.recordings.map_chunks(|index, chunk| {
            let reader = self.reader(index);
            let bound = chunk.present_types().filter(|ty| is_listed(ty)).filter_map(|ty| {
                let path = Path::bind(reader.metadata(), ty, sort);
                let searched = if window.find.is_empty() { 0 } else { ty.fields.len() };
                let read = (0..searched).chain(path.as_ref().map(|path| path.index));
                Some((scope.selector(index, ty, &[])?.reading(read), path))
            });
            let (selectors, paths): (Vec<_>, Vec<_>) = bound.unzip();
            fold(reader, &selectors, |piece: &mut Piece, at, event| {
                if !window.find.is_empty() && !piece.holds_text(event, window) {
                    return;
                }
                let ty = event.object.ty;
                let key = match &paths[at] {
                    path if is_whole => path.as_ref().and_then(|path| event.integer(path.index)).unwrap_or(i64::MIN),
                    Some(path) => {
                        let raw = event.raw[path.index];
                        piece.position(path.field.pooled.then_some((at, raw)), || Cell::of(&path.value(reader, raw)))
                    }
                    None => piece.position(Some((at, 0)), || {
                        if sort == TYPE { Cell::Text(ty.name.clone()) } else { Cell::Null }
                    }),
                };
                piece
                    .events
                    .push((key, EventPlace { chunk: index as u32, offset: event.object.offset, ty: ty.index as u32 }));
            })
        });
        let mut pieces: Vec<_> = pieces.into_iter().flatten().collect();
        if !is_whole {
            rank(&mut pieces);
        }
        // Pieces that are sorted already mostly follow each other in time, which a merge sort makes use of.
        pieces.par_iter_mut().for_each(|piece| piece.events.sort_by_key(|(key, _)| *key));
        let mut events = Vec::with_capacity(pieces.iter().map(|piece| piece.events.len()).sum());
        pieces.into_iter().for_each(|piece| events.extend(piece.events));
        events.sort_by_key(|(key, _)| *key);
        Ok(events)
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
        piece.events.iter_mut().for_each(|(key, _)| *key = ranks[*key as usize]);
    });
}

fn cell(event: Object, column: &str) -> Vec<(String, Cell, Unit)> {
    let is_wanted = |field: &Field| match column {
        REST => field.name != "stackTrace" && MIXED.iter().all(|(own, _)| *own != field.name),
        _ => field.name == column,
    };
    if column == TYPE {
        return vec![(String::new(), Cell::Text(event.ty.name.clone()), Unit::None)];
    }
    let fields = event.ty.fields.iter().enumerate().filter(|(_, field)| is_wanted(field));
    let values = fields.map(|(index, field)| {
        let value = match shown(event, field, &event.at(index)) {
            Cell::Text(text) => Cell::Text(text.chars().take(LONGEST_CELL).collect()),
            value => value,
        };
        (if column == REST { field.name.clone() } else { String::new() }, value, field.unit)
    });
    values.collect()
}
