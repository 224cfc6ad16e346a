//! Events as a table, of which only a page is decoded.

use jheft_jfr::{Field, Object, Type, Unit, Value};
use rayon::prelude::*;

use super::{EventPlace, Explorer, Page, Window};
use crate::error::Error;
use crate::query::{Cell, Column, Filter, Heading, Scope};
use crate::secrets;

/// The columns of a list of several types. The last holds each event's other fields.
const MIXED: [(&str, &str, Unit); 5] = [
    (TYPE, "Event Type", Unit::None),
    ("startTime", "Start Time", Unit::TimeTicks),
    ("duration", "Duration", Unit::Span(1)),
    ("eventThread", "Event Thread", Unit::None),
    (REST, "Fields", Unit::None),
];
const TYPE: &str = Column::TYPE_NAME;
const REST: &str = "eventType.fields";
/// A thread dump is one field of one event.
const LONGEST_CELL: usize = 300;

#[derive(Debug)]
pub struct EventQuestion {
    /// Every type, if there is none.
    pub event: Option<String>,
    pub filter: Filter,
}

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

/// A field's value as it may be shown. Of a stack, that is the first frame.
pub(super) fn shown(event: Object, field: &Field, value: &Value) -> Cell {
    match Cell::with_depth(value, 1) {
        Cell::Text(text) => Cell::Text(secrets::show(event, field, &text).into_owned()),
        cell => cell,
    }
}

impl Explorer<'_> {
    /// By their start, unless the window sorts by a field.
    pub fn events(&self, question: &EventQuestion, window: &Window) -> Result<EventTable, Error> {
        let name = question.event.as_deref().map(|name| self.recordings.event_name(name)).transpose()?;
        let is_listed = |ty: &Type| ty.is_event() && name.as_ref().is_none_or(|name| ty.name == *name);
        let filter = &question.filter;
        let scope = Scope::new(self.recordings, filter, is_listed)?;
        let (from, to, run, threads, excluded_threads) = Default::default();
        let lasting = Filter { from, to, run, threads, excluded_threads, ..filter.clone() };
        let key = (&name, &lasting, &window.sort, &window.find);
        let index = self.event_indices.get(key, || self.index(&lasting, &is_listed, window))?;
        let list = self.event_lists.get((key, filter), || Ok::<_, Error>(index.passing(&scope, filter)))?;
        let columns = self.columns(name.is_some(), &is_listed);
        let positions = (window.offset..list.len()).take(window.limit);
        let places: Vec<_> =
            positions.map(|at| index.place(list[if window.descending { list.len() - 1 - at } else { at }])).collect();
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
        if !is_one_type {
            return MIXED.map(|(field, label, unit)| (field.into(), Heading { label: label.into(), unit })).into();
        }
        let mut columns: Vec<(String, Heading)> = Vec::new();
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
}

fn cell(event: Object, column: &str) -> Vec<(String, Cell, Unit)> {
    let is_wanted = |field: &Field| match column {
        REST => field.name != "stackTrace" && MIXED.iter().all(|(own, ..)| *own != field.name),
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
    values.filter(|(_, value, _)| !value.is_null()).collect()
}
