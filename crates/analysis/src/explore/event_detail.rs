//! The event types that there are, and one event in full.

use jheft_jfr::{Field, Object, Unit, Value, Wanted};
use serde::Serialize;

use super::event_list::shown;
use super::{EventPlace, Explorer};
use crate::error::Error;
use crate::names;
use crate::query::Cell;
use crate::related::Relation;
use crate::secrets;

const LONGEST_NAME: usize = 200;

#[derive(Serialize)]
pub struct EventType {
    pub name: String,
    pub label: String,
    /// From the broadest.
    pub categories: Vec<String>,
    pub count: u64,
}

pub struct EventDetail {
    pub name: String,
    /// With a structure's fields in its place.
    pub fields: Vec<EventField>,
    /// Leaf first, each with its line.
    pub stack: Vec<String>,
    pub related: Vec<Relation>,
}

pub struct EventField {
    pub label: String,
    pub value: Cell,
    pub unit: Unit,
    /// Chooses the events with the same value, if this one could be an id or a name.
    pub condition: Option<String>,
}

impl Explorer<'_> {
    /// Those that have events, by category and label.
    pub fn event_types(&self) -> Vec<EventType> {
        let types =
            self.recordings.types().into_iter().filter(|(_, ty)| ty.is_event()).map(|(metadata, ty)| EventType {
                name: ty.name.clone(),
                label: metadata.label(&ty.annotations).unwrap_or(ty.simple_name()).to_owned(),
                categories: metadata.categories(ty).map(str::to_owned).collect(),
                count: self
                    .recordings
                    .chunks()
                    .flat_map(|chunk| chunk.present_named(&ty.name).map(|ty| chunk.tally(ty.id).count))
                    .sum(),
            });
        let mut types: Vec<_> = types.filter(|ty| ty.count > 0).collect();
        types.sort_by(|a, b| (&a.categories, &a.label).cmp(&(&b.categories, &b.label)));
        types
    }

    pub fn event(&self, place: EventPlace) -> Result<EventDetail, Error> {
        let event = self.event_at(place).ok_or_else(|| Error::Invalid(format!("there is no event at {place}")))?;
        let mut related = self.recordings.related(place.chunk as usize, &event)?;
        related.retain(|Relation { field, value, .. }| {
            event.ty.field(field).is_some_and(|field| secrets::show(event, field, &value.text()) == value.text())
        });
        let stack = event.get("stackTrace");
        let mut frames: Vec<_> =
            stack.get("frames").array().iter().flat_map(|it| it.iter()).map(|it| frame(&it)).collect();
        frames.extend(stack.get("truncated").is_true().then(|| jheft_profile::Frame::truncated().name));
        Ok(EventDetail { name: event.ty.name.clone(), fields: fields(event, ""), stack: frames, related })
    }

    /// A place comes from a URL, and other bytes read as an event could be another field's secret.
    fn event_at(&self, place: EventPlace) -> Option<Object<'_>> {
        let chunk = place.chunk as usize;
        let reader = (chunk < self.readers.len()).then(|| self.reader(chunk))?;
        let ty = reader.metadata().types().get(place.ty as usize).filter(|ty| ty.is_event())?;
        let (wanted, mut found) = (Wanted::new([(ty, 0..ty.fields.len())]), None);
        for block in reader.chunk().blocks(&wanted) {
            reader.each_event(block, &wanted, |event| {
                found = found.or((event.object.offset == place.offset).then_some(event.object));
            });
        }
        found
    }
}

fn fields(object: Object, prefix: &str) -> Vec<EventField> {
    let values = object.fields().filter(|(field, _)| field.name != "stackTrace").flat_map(|(field, value)| {
        let label = object.reader().metadata().label(&field.annotations).unwrap_or(&field.name);
        match value.object().filter(|_| !field.pooled) {
            Some(inner) => fields(inner, &format!("{prefix}{label}: ")),
            None => {
                let value = shown(object, field, &value);
                let condition = prefix.is_empty().then(|| same(field, &value)).flatten();
                vec![EventField { label: format!("{prefix}{label}"), value, unit: field.unit, condition }]
            }
        }
    });
    values.collect()
}

/// A wildcard is not taken literally, and a masked text holds one.
fn same(field: &Field, value: &Cell) -> Option<String> {
    let (text, is_name) = (value.text(), matches!(value, Cell::Text(_) | Cell::Entity(..)));
    let is_id = matches!(value, Cell::Integer(_)) && matches!(field.unit, Unit::None | Unit::Address);
    let is_plain = (1..=LONGEST_NAME).contains(&text.len()) && !text.contains(['*', '\n']);
    (is_plain && (is_name || is_id)).then(|| format!("{}={text}", field.name))
}

fn frame(frame: &Value) -> String {
    let method = frame.get("method").object().map_or(names::UNKNOWN.into(), |method| names::method_name(&method));
    match frame.get("lineNumber").integer() {
        Some(line @ 1..) => format!("{method}:{line}"),
        _ => method,
    }
}
