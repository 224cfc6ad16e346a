//! What else shares an id with an event.

use jheft_jfr::{Field, Kind, Metadata, Object, Unit};
use serde::Serialize;

use crate::error::Error;
use crate::query::{Aggregate, Cell, Column, Condition, Filter, Query, Source};
use crate::recordings::Recordings;

/// The events of the same run that have the same value in a field of the same name and type.
#[derive(Debug, Serialize)]
pub struct Relation {
    pub field: String,
    pub value: Cell,
    /// The metadata marks the field as an id.
    pub relational: bool,
    /// Counted from 1, as [`Filter::run`] is.
    pub run: usize,
    /// Each type's number of such events, the given event included.
    pub events: Vec<(String, u64)>,
}

impl Recordings {
    /// Relational fields come first. `chunk` is the position of the event's chunk.
    pub fn related(&self, chunk: usize, event: &Object) -> Result<Vec<Relation>, Error> {
        let (metadata, run) = (event.reader().metadata(), self.runs().of_chunk[chunk] + 1);
        let mut relations = Vec::new();
        for (field, value) in event.fields().filter(|(field, _)| can_identify(metadata, field)) {
            let (value, type_name) = (Cell::of(&value), &metadata.value_type(field).name);
            let has_field = |(metadata, ty): &(&Metadata, &jheft_jfr::Type)| {
                ty.is_event()
                    && ty.field(&field.name).is_some_and(|other| metadata.value_type(other).name == *type_name)
            };
            let source = |event: &str| Source {
                event: event.to_owned(),
                conditions: vec![Condition::equal(&field.name, value.text())],
            };
            let query = Query {
                sources: self.types().into_iter().filter(has_field).map(|(_, ty)| source(&ty.name)).collect(),
                columns: vec![Column::key(Column::TYPE_NAME), Column::of(Aggregate::Count, &field.name)],
                each_event: false,
            };
            let rows = self.query(&query, &Filter { run: Some(run), ..Filter::default() })?.rows;
            let events: Vec<_> = rows.iter().map(|row| (row[0].text(), row[1].integer().unwrap_or(0) as u64)).collect();
            let relational = metadata.relation(field).is_some();
            // Any field repeats within its own type, so an unmarked one relates only if another type shares it.
            if relational && events.iter().map(|(_, count)| count).sum::<u64>() > 1 || events.len() > 1 {
                relations.push(Relation { field: field.name.clone(), value, relational, run, events });
            }
        }
        relations.sort_by_key(|relation| !relation.relational);
        Ok(relations)
    }

    /// Whether a condition is about an id that means something else in each JVM.
    pub fn is_relational(&self, field: &str) -> bool {
        self.all_types().any(|(metadata, ty)| ty.field(field).is_some_and(|field| metadata.relation(field).is_some()))
    }
}

/// Amounts and times that happen to be equal relate nothing.
fn can_identify(metadata: &Metadata, field: &Field) -> bool {
    let is_whole_or_text =
        matches!(metadata.value_type(field).kind, Kind::Short | Kind::Int | Kind::Long | Kind::String);
    is_whole_or_text && !field.array && matches!(field.unit, Unit::None | Unit::Address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_relates_to_its_pauses_first() {
        let recordings =
            Recordings::open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr").into()]).unwrap();
        let reader = recordings.chunk(0).reader();
        let collection = reader.first_named("jdk.GarbageCollection").unwrap();
        let relations = recordings.related(0, &collection).unwrap();
        assert_eq!((relations[0].field.as_str(), relations[0].relational), ("gcId", true));
        // Each collection has a heap summary before it and one after.
        for expected in [("jdk.GarbageCollection".to_owned(), 1), ("jdk.GCHeapSummary".to_owned(), 2)] {
            assert!(relations[0].events.contains(&expected), "{relations:?}");
        }
    }
}
