//! Queries whose result is a table.

use std::collections::BTreeMap;

use jheft_jfr::{Event, Metadata, Reader, Type, Unit};
use rustc_hash::FxHashMap;

use super::aggregate::{Accumulator, Aggregate};
use super::cell::Cell;
use super::condition::Condition;
use super::filter::Filter;
use super::groups::Groups;
use super::path::Path;
use super::scan::{Selector, fold};
use super::scope::Scope;
use crate::error::Error;
use crate::recordings::Recordings;

/// Events from several sources fall into the same row when their keys are equal, which is how types are joined.
#[derive(Debug, Clone, Default)]
pub struct Query {
    pub sources: Vec<Source>,
    pub columns: Vec<Column>,
    /// One row for each event, with no grouping.
    pub each_event: bool,
}

#[derive(Debug, Clone)]
pub struct Source {
    /// A full type name, or `*` for all.
    pub event: String,
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Clone)]
pub struct Column {
    /// A field's path, several with `|` between to take the first that a type has, or a constant of [`Column`].
    pub field: String,
    /// `None` for a key to group by.
    pub aggregate: Option<Aggregate>,
    /// The positions of the sources that feed the column. Empty for all.
    pub sources: Vec<usize>,
}

impl Column {
    pub const TYPE_NAME: &str = "eventType.name";
    pub const TYPE_LABEL: &str = "eventType.label";
    /// The label of the type whose id is in the field `id`.
    pub const TYPE_WITH_ID: &str = "eventType.withId";
    /// The JVM's life, counted from 1.
    pub const RUN: &str = "eventType.run";

    pub fn key(field: &str) -> Self {
        Self { field: field.to_owned(), aggregate: None, sources: Vec::new() }
    }

    pub fn of(aggregate: Aggregate, field: &str) -> Self {
        Self { aggregate: Some(aggregate), ..Self::key(field) }
    }
}

impl Source {
    pub fn all_of(event: &str) -> Self {
        Self { event: event.to_owned(), conditions: Vec::new() }
    }

    fn takes(&self, ty: &Type) -> bool {
        self.event == "*" || self.event == ty.name
    }
}

pub struct Table {
    pub headings: Vec<Heading>,
    /// By their keys or, for single events, in file order.
    pub rows: Vec<Vec<Cell>>,
}

/// What the metadata says about a column's field.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Heading {
    pub label: String,
    #[serde(serialize_with = "unit_name")]
    pub unit: Unit,
}

fn unit_name<S: serde::Serializer>(unit: &Unit, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&unit.name(), serializer)
}

fn bind_first<'a>(metadata: &'a Metadata, ty: &'a Type, paths: &str) -> Option<Path<'a>> {
    paths.split('|').find_map(|path| Path::bind(metadata, ty, path))
}

fn type_label(metadata: &Metadata, ty: &Type) -> Cell {
    Cell::Text(metadata.label(&ty.annotations).unwrap_or(&ty.name).to_owned())
}

/// Where a column's value comes from, for one event type of one chunk.
enum Input<'a> {
    Nothing,
    Constant(Cell),
    Field(Path<'a>),
    TypeWithId(usize),
}

struct Binding<'a> {
    inputs: Vec<Input<'a>>,
    /// The fields of the key columns that are fed by one.
    key_fields: Vec<usize>,
    /// The aggregates that are fed: each one's position among all aggregates, and its column.
    fed: Vec<(usize, Aggregate, usize)>,
}

type Rows = FxHashMap<Vec<Cell>, Vec<Accumulator<Cell>>>;

impl<'a> Input<'a> {
    fn cell(&self, reader: &'a Reader<'a>, raw: u64) -> Cell {
        match self {
            Self::Nothing => Cell::Null,
            Self::Constant(cell) => cell.clone(),
            Self::Field(path) => Cell::of(&path.value(reader, raw)),
            Self::TypeWithId(_) => {
                reader.metadata().by_id(raw).map_or(Cell::Null, |ty| type_label(reader.metadata(), ty))
            }
        }
    }

    fn index(&self) -> Option<usize> {
        match self {
            Self::Field(Path { index, .. }) | Self::TypeWithId(index) => Some(*index),
            Self::Nothing | Self::Constant(_) => None,
        }
    }

    #[inline]
    fn raw(&self, event: &Event) -> u64 {
        self.index().map_or(0, |index| event.raw[index])
    }
}

impl Recordings {
    /// Each run's rows after those of the one before, with its number in the first column. Unlike a query that groups by
    /// run, this keeps no more than a few runs' groups at once.
    pub(crate) fn query_each_run(
        &self,
        query: &Query,
        filter: &Filter,
        of_run: impl Fn(&Self, &Filter) -> Result<Table, Error> + Sync,
    ) -> Result<Table, Error> {
        Scope::new(self, filter, |ty| query.takes(ty))?;
        let runs = self.map_runs(filter, |number, run, filter| {
            let mut rows = match of_run(run, filter) {
                // Only other runs have the field that the filter asks about.
                Err(Error::Unknown { .. }) => Vec::new(),
                table => table?.rows,
            };
            rows.iter_mut().for_each(|row| row[0] = Cell::Integer(number as i128));
            Ok(rows)
        })?;
        Ok(Table { headings: query.headings(self), rows: runs.into_iter().flatten().collect() })
    }

    pub fn query(&self, query: &Query, filter: &Filter) -> Result<Table, Error> {
        let (scope, headings) = (Scope::new(self, filter, |ty| query.takes(ty))?, query.headings(self));
        if query.columns.iter().any(|column| column.field == Column::RUN) {
            self.runs();
        }
        if query.each_event {
            let rows = self.map_chunks(|index, chunk| query.event_rows(&scope, index, &chunk.reader()));
            return Ok(Table { headings, rows: rows.into_iter().flatten().collect() });
        }
        let mut merged = BTreeMap::new();
        for (key, accumulators) in
            self.map_chunks(|index, chunk| query.group_rows(&scope, index, &chunk.reader())).into_iter().flatten()
        {
            let totals = merged.entry(key).or_insert_with(|| query.accumulators());
            totals.iter_mut().zip(&accumulators).for_each(|(total, part)| total.merge(part, Cell::clone));
        }
        let rows = merged.into_iter().map(|(key, accumulators)| {
            let (mut key, mut accumulators) = (key.into_iter(), accumulators.into_iter());
            let cells = query.columns.iter().zip(&headings).map(|(column, heading)| match column.aggregate {
                None => key.next(),
                Some(aggregate) => accumulators.next().map(|it| it.finish(aggregate, heading.unit)),
            });
            cells.flatten().collect()
        });
        Ok(Table { rows: rows.collect(), headings })
    }
}

impl Query {
    fn feeds(&self, column: &Column, source: usize) -> bool {
        column.sources.is_empty() || column.sources.contains(&source)
    }

    fn takes(&self, ty: &Type) -> bool {
        self.sources.iter().any(|source| source.takes(ty))
    }

    fn headings(&self, recordings: &Recordings) -> Vec<Heading> {
        self.columns.iter().map(|column| self.heading(recordings, column)).collect()
    }

    fn heading(&self, recordings: &Recordings, column: &Column) -> Heading {
        let is_fed_by =
            |ty: &Type| self.sources.iter().enumerate().any(|(at, source)| self.feeds(column, at) && source.takes(ty));
        let mut types = recordings.all_types().filter(|(_, ty)| ty.is_event() && is_fed_by(ty));
        let found = types.find_map(|(metadata, ty)| Some((metadata, bind_first(metadata, ty, &column.field)?.leaf)));
        let label = found.and_then(|(metadata, field)| metadata.label(&field.annotations)).unwrap_or(&column.field);
        let unit = match (column.aggregate, found) {
            (Some(Aggregate::Count | Aggregate::Distinct), _) | (_, None) => Unit::None,
            (Some(Aggregate::Difference), Some((_, field))) if field.unit.is_time() => Unit::Span(1),
            (_, Some((_, field))) => field.unit,
        };
        Heading { label: label.to_owned(), unit }
    }

    fn bind<'a>(
        &'a self,
        scope: &'a Scope,
        chunk: usize,
        reader: &Reader<'a>,
    ) -> (Vec<Selector<'a>>, Vec<Binding<'a>>) {
        let input = |metadata: &'a Metadata, ty: &'a Type, column: &Column| match column.field.as_str() {
            Column::TYPE_NAME => Input::Constant(Cell::Text(ty.name.clone())),
            Column::TYPE_LABEL => Input::Constant(type_label(metadata, ty)),
            Column::TYPE_WITH_ID => ty.field_index("id").map_or(Input::Nothing, Input::TypeWithId),
            Column::RUN => Input::Constant(Cell::Integer(scope.run_of(chunk) as i128 + 1)),
            field => bind_first(metadata, ty, field).map_or(Input::Nothing, Input::Field),
        };
        let (mut selectors, mut bindings) = (Vec::new(), Vec::new());
        for (at, source) in self.sources.iter().enumerate() {
            for ty in reader.chunk().present_types().filter(|ty| source.takes(ty)) {
                let Some(selector) = scope.selector(chunk, ty, &source.conditions) else { continue };
                let source_of =
                    |column| if self.feeds(column, at) { input(reader.metadata(), ty, column) } else { Input::Nothing };
                let inputs: Vec<_> = self.columns.iter().map(source_of).collect();
                let keys = inputs.iter().zip(&self.columns).filter(|(_, column)| column.aggregate.is_none());
                selectors.push(selector.reading(inputs.iter().filter_map(Input::index)));
                let key_fields = keys.filter_map(|(input, _)| input.index()).collect();
                let aggregates = self.columns.iter().zip(0..).filter_map(|(it, column)| Some((it.aggregate?, column)));
                let fed = aggregates.enumerate().map(|(place, (aggregate, column))| (place, aggregate, column));
                let fed = fed.filter(|&(.., column)| !matches!(inputs[column], Input::Nothing)).collect();
                bindings.push(Binding { inputs, key_fields, fed });
            }
        }
        (selectors, bindings)
    }

    fn event_rows<'a>(&'a self, scope: &'a Scope, chunk: usize, reader: &'a Reader<'a>) -> Vec<Vec<Cell>> {
        let (selectors, bindings) = self.bind(scope, chunk, reader);
        let pieces = fold(reader, &selectors, |rows: &mut Vec<_>, selector, event| {
            rows.push(bindings[selector].inputs.iter().map(|input| input.cell(reader, input.raw(event))).collect());
        });
        pieces.into_iter().flatten().collect()
    }

    fn accumulators<V>(&self) -> Vec<Accumulator<V>> {
        self.columns.iter().filter(|column| column.aggregate.is_some()).map(|_| Accumulator::default()).collect()
    }

    fn group_rows<'a>(&'a self, scope: &'a Scope, chunk: usize, reader: &'a Reader<'a>) -> Rows {
        let (selectors, bindings) = self.bind(scope, chunk, reader);
        let pieces = fold(reader, &selectors, |groups: &mut Groups<Vec<Accumulator<u64>>>, selector, event| {
            let binding = &bindings[selector];
            let accumulators = groups.entry(selector, &binding.key_fields, event, || self.accumulators());
            // Neighbouring columns mostly aggregate one field, which is then decoded once.
            let (mut time, mut number) = (None, (usize::MAX, None));
            for &(place, aggregate, column) in &binding.fed {
                let input = &binding.inputs[column];
                let number = || {
                    let Input::Field(path) = input else { return None };
                    if number.0 != path.index || !path.is_direct() {
                        number = (if path.is_direct() { path.index } else { usize::MAX }, path.number(event));
                    }
                    number.1
                };
                let time = || (*time.get_or_insert_with(|| selectors[selector].time(event)), event.object.offset);
                accumulators[place].add(aggregate, input.raw(event), number, time);
            }
        });
        let mut rows = Rows::default();
        for (selector, raw_key, accumulators) in pieces.iter().flat_map(Groups::iter) {
            let (binding, mut raw_key) = (&bindings[selector], raw_key.iter().copied());
            let keys = self.columns.iter().zip(&binding.inputs).filter(|(column, _)| column.aggregate.is_none());
            let key = keys
                .map(|(_, input)| input.cell(reader, input.index().and_then(|_| raw_key.next()).unwrap_or(0)))
                .collect();
            let totals = rows.entry(key).or_insert_with(|| self.accumulators());
            for &(place, _, column) in &binding.fed {
                totals[place].merge(&accumulators[place], |&raw| binding.inputs[column].cell(reader, raw));
            }
        }
        rows
    }
}
