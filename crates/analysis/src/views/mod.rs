//! The JDK's named views. Each is a row of data in one of three catalogues, run on the query engine.

mod application;
mod definition;
mod environment;
mod jvm;
mod selection;

use jheft_jfr::{Field, Metadata, Object, Type, Unit};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::Error;
use crate::query::{Cell, Filter, Heading};
use crate::recordings::Recordings;
use crate::top::By;
use crate::weights::{ProfileKind, ProfileRequest};
pub use definition::View;
use definition::{Body, Key};
use selection::source;

pub const CATALOGUES: [(&str, &[View]); 3] =
    [("Java virtual machine", jvm::VIEWS), ("Environment", environment::VIEWS), ("Application", application::VIEWS)];

/// A source that stands for the parks on locks, as the lock profile defines them.
const LOCK_PARKS: &str = "ThreadPark on locks";
const PROFILE_ROWS: usize = 25;
const PAGE_ROWS: usize = 20_000;

#[derive(Default, Serialize)]
pub struct ViewTable {
    pub title: String,
    /// Each row is best read as a list of labels and values.
    pub form: bool,
    pub columns: Vec<Heading>,
    pub rows: Vec<Vec<Cell>>,
    /// For a table without rows, how to record its events.
    pub notes: Vec<String>,
}

pub fn all() -> impl Iterator<Item = &'static View> {
    CATALOGUES.iter().flat_map(|(_, views)| *views)
}

impl View {
    /// The event types that it reads.
    pub fn events(&self) -> Vec<String> {
        let mut events: Vec<_> = match &self.body {
            Body::Events(selection) => selection.sources.iter().map(|text| source(text).event).collect(),
            Body::Profile { only: Some(event), .. } => vec![(*event).to_owned()],
            Body::Profile { kind, .. } => kind.events().map(str::to_owned).collect(),
        };
        events.sort();
        events.dedup();
        events
    }
}

impl Recordings {
    /// Whether the files have events that the view would show.
    pub fn has_view(&self, view: &View) -> bool {
        let has_events = view.events().iter().any(|event| event == "*" || self.has_events(event));
        let is_conditional =
            matches!(&view.body, Body::Events(it) if it.sources.iter().any(|source| source.contains(' ')));
        has_events && (!is_conditional || self.view(view, &Filter::default()).is_ok_and(|table| !table.rows.is_empty()))
    }

    pub fn view(&self, view: &View, filter: &Filter) -> Result<ViewTable, Error> {
        let mut table = match view.body {
            Body::Events(ref selection) => self.selection(selection, filter)?,
            Body::Profile { kind, only, by, heading } => self.weighed_rows(kind, only, by, heading, filter)?,
        };
        view.title.clone_into(&mut table.title);
        if table.rows.is_empty() && table.notes.is_empty() {
            table.notes.push(self.why_empty(&view.events()));
        }
        Ok(table)
    }

    fn why_empty(&self, events: &[String]) -> String {
        if events.iter().any(|event| event == "*" || self.has_events(event)) {
            return format!("None of the {} events is of this kind and passes the filters.", events.join(", "));
        }
        let declarations = |event: &String| self.all_types().find(|(_, ty)| ty.name == *event).map(|(_, ty)| ty);
        let how = |event: &String| match (event.as_str(), declarations(event)) {
            ("jdk.NativeMemoryUsage", _) => format!("{event}#enabled=true with -XX:NativeMemoryTracking=summary"),
            ("jdk.MethodTiming" | "jdk.MethodTrace", _) => format!("{event}#filter=CLASS::METHOD on JDK 25 or later"),
            (_, None) => format!("{event}#enabled=true on a JDK that has it"),
            (_, Some(ty)) if ty.settings.iter().any(|setting| setting.name == "threshold") => {
                format!("{event}#enabled=true with #threshold=0ms")
            }
            _ => format!("{event}#enabled=true"),
        };
        format!("To record them, use {}.", events.iter().map(how).collect::<Vec<_>>().join(", "))
    }

    fn weighed_rows(
        &self,
        kind: ProfileKind,
        only: Option<&str>,
        by: Key,
        heading: &str,
        filter: &Filter,
    ) -> Result<ViewTable, Error> {
        let mut request =
            ProfileRequest { filter: filter.clone(), only_event: only.map(str::to_owned), ..ProfileRequest::of(kind) };
        (request.shape.signatures, request.shape.leaf_only) = (true, matches!(by, Key::Method));
        let by = match by {
            Key::Method => By::Method,
            Key::Site => By::Site,
            Key::Thread => By::Thread,
            Key::Target => By::Target,
            Key::Field(field) => By::Field(field.to_owned()),
        };
        let top = match self.top(request, &by) {
            Err(Error::NoData(why)) => {
                return Ok(ViewTable {
                    notes: only.is_none().then_some(why).into_iter().collect(),
                    ..ViewTable::default()
                });
            }
            top => top?,
        };
        let (label, unit, cell): (_, _, fn(i128) -> Cell) = match top.unit {
            jheft_profile::Unit::Bytes => ("Allocated", Unit::Bytes, Cell::Integer),
            jheft_profile::Unit::Nanoseconds => ("Time", Unit::Span(1), Cell::Duration),
            jheft_profile::Unit::Count(_) => ("Count", Unit::None, Cell::Integer),
        };
        let columns = [(heading, Unit::None), ("Samples", Unit::None), (label, unit), ("Percent", Unit::Fraction)];
        let rows = top.rows.into_iter().filter(|row| row.own > 0).take(if kind == ProfileKind::Exceptions {
            usize::MAX
        } else {
            PROFILE_ROWS
        });
        let rows = rows.map(|row| {
            vec![
                Cell::Text(row.name),
                Cell::Integer(row.samples.into()),
                cell(row.own.into()),
                Cell::Number(row.own as f64 / top.total as f64),
            ]
        });
        let columns = columns.map(|(label, unit)| Heading { label: label.to_owned(), unit }).into();
        Ok(ViewTable { columns, rows: rows.collect(), notes: top.notes, ..ViewTable::default() })
    }

    /// Any event type as a table, in pages, since it may have millions of rows. Stacks keep `depth` frames.
    pub fn event_view<E: From<Error>>(
        &self,
        event: &str,
        filter: &Filter,
        depth: usize,
        mut visit: impl FnMut(ViewTable) -> Result<(), E>,
    ) -> Result<(), E> {
        let event = self.event_name(event)?;
        let types = || self.all_types().filter(|(_, ty)| ty.name == event);
        let mut fields: Vec<(&Metadata, &Field)> = Vec::new();
        for (metadata, field) in types().flat_map(|(metadata, ty)| ty.fields.iter().map(move |field| (metadata, field)))
        {
            if fields.iter().all(|(_, known)| known.name != field.name) {
                fields.push((metadata, field));
            }
        }
        let label = |(metadata, ty): (&Metadata, &Type)| metadata.label(&ty.annotations).map(str::to_owned);
        let heading = |(metadata, field): &(&Metadata, &Field)| Heading {
            label: metadata.label(&field.annotations).unwrap_or(&field.name).to_owned(),
            unit: field.unit,
        };
        let page = |rows, notes| ViewTable {
            title: types().find_map(label).unwrap_or(event.clone()),
            form: false,
            columns: fields.iter().map(heading).collect(),
            rows,
            notes,
        };
        let row = |event: &Object| {
            fields.iter().map(|(_, field)| Cell::with_depth(&event.get(&field.name), depth)).collect::<Vec<_>>()
        };
        let (mut rows, mut is_empty) = (Vec::new(), true);
        self.each_chunk_of_events(&[event.clone()].into_iter().collect(), filter, |_, events| {
            events.chunks(PAGE_ROWS).try_for_each(|events| {
                is_empty = false;
                rows.par_extend(events.par_iter().map(row));
                if rows.len() < PAGE_ROWS { Ok(()) } else { visit(page(std::mem::take(&mut rows), Vec::new())) }
            })
        })?;
        let notes = is_empty.then(|| self.why_empty(std::slice::from_ref(&event)));
        if is_empty || !rows.is_empty() { visit(page(rows, notes.into_iter().collect())) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_every_view_exists_on_jdk_25() {
        let recordings =
            Recordings::open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr").into()]).unwrap();
        for view in all() {
            let Body::Events(selection) = &view.body else { continue };
            let events = view.events();
            events
                .iter()
                .filter(|event| *event != "*")
                .for_each(|event| assert_eq!(&recordings.event_name(event).unwrap(), event));
            let conditions =
                selection.sources.iter().flat_map(|text| source(text).conditions).map(|condition| condition.field);
            let columns = selection.columns.iter().map(|col| col.field.split('|').next().unwrap().to_owned());
            for field in columns.chain(conditions).filter(|field| !field.starts_with("eventType.")) {
                let is_read = |ty: &Type| events.contains(&ty.name) || events[0] == "*";
                crate::query::check_field(&recordings, &field, is_read)
                    .unwrap_or_else(|error| panic!("{}: {error}", view.name));
            }
        }
    }
}
