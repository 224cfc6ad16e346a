//! One collection, from its cause to its phases.

use std::collections::BTreeMap;

use jheft_jfr::{Object, Unit};
use serde::Serialize;

use super::{COLLECTION, Collection, OLD, PAUSE, YOUNG};
use crate::error::Error;
use crate::names;
use crate::query::{Cell, Condition, Filter};
use crate::recordings::Recordings;

const CONCURRENT_PHASE: &str = "jdk.GCPhaseConcurrent";

#[derive(Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub collection: Collection,
    pub phases: Vec<Phase>,
    /// What the collector's threads did in parallel, longest first.
    pub workers: Vec<Work>,
    /// Every other event with the id.
    pub events: Vec<OtherEvent>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Phase {
    pub name: String,
    /// `young`, `old`, `pause` or `concurrent`.
    pub kind: &'static str,
    pub start_nanos: i64,
    pub duration_nanos: i64,
    pub phases: Vec<Phase>,
    /// Zero for a sub-collection, one for a phase, and one more for each level below.
    #[serde(skip)]
    level: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    pub name: String,
    pub tasks: usize,
    pub total_nanos: i64,
    pub max_nanos: i64,
}

#[derive(Serialize)]
pub struct OtherEvent {
    #[serde(rename = "type")]
    pub name: String,
    #[serde(serialize_with = "as_map")]
    pub values: Vec<(String, Cell, Unit)>,
}

fn as_map<S: serde::Serializer>(values: &[(String, Cell, Unit)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, cell, _)| (name, cell)))
}

impl Recordings {
    /// One result for each run that has the id.
    pub fn gc_detail(&self, id: i64, filter: &Filter) -> Result<Vec<Detail>, Error> {
        let mut collections = self.gc(filter)?.collections;
        let ids = collections.iter().map(|collection| collection.gc_id);
        let known = ids
            .clone()
            .min()
            .zip(ids.max())
            .map_or("there are none".into(), |(first, last)| format!("ids go from {first} to {last}"));
        collections.retain(|collection| collection.gc_id == id);
        if collections.is_empty() {
            return Err(Error::NoData(format!("{}: no collection has id {id}; {known}", self.title())));
        }
        collections.into_iter().map(|collection| self.detail(collection)).collect()
    }

    fn detail(&self, collection: Collection) -> Result<Detail, Error> {
        let filter = Filter {
            run: Some(collection.run),
            conditions: vec![Condition::equal("gcId", collection.gc_id)],
            ..Filter::default()
        };
        let (mut phases, mut workers, mut others) = (Vec::new(), BTreeMap::<String, Work>::new(), Vec::new());
        self.each_chunk_of_events(&self.event_types(&[], &[])?, &filter, |_, events| {
            for event in events.iter().filter(|event| event.ty.name != COLLECTION) {
                if event.ty.name == "jdk.GCPhaseParallel" {
                    let (work, nanos) = (
                        workers.entry(names::text(event, "name").into()).or_default(),
                        event.get("duration").integer().unwrap_or(0),
                    );
                    (work.tasks, work.total_nanos, work.max_nanos) =
                        (work.tasks + 1, work.total_nanos.saturating_add(nanos), work.max_nanos.max(nanos));
                } else if let Some(phase) = Phase::of(event) {
                    phases.push(phase);
                } else {
                    others.push(OtherEvent { name: event.ty.name.clone(), values: flat_values(event, "") });
                }
            }
            Ok::<_, Error>(())
        })?;
        let mut workers: Vec<_> = workers.into_iter().map(|(name, work)| Work { name, ..work }).collect();
        workers.sort_by_key(|work| std::cmp::Reverse(work.total_nanos));
        others.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Detail { collection, phases: tree(phases), workers, events: others })
    }
}

/// Structures held in the event are spelled out, so that their fields keep their units.
fn flat_values(object: &Object, prefix: &str) -> Vec<(String, Cell, Unit)> {
    let values = object.fields().flat_map(|(field, value)| match value.object().filter(|_| !field.pooled) {
        Some(inner) => flat_values(&inner, &format!("{prefix}{}.", field.name)),
        None => vec![(format!("{prefix}{}", field.name), Cell::of(&value), field.unit)],
    });
    values.collect()
}

impl Phase {
    fn of(event: &Object) -> Option<Self> {
        let name = event.ty.name.as_str();
        let level = |base: &str| {
            name.strip_prefix(base).map(|rest| {
                1 + rest.strip_prefix("Level").and_then(|level| level.parse::<u8>().ok()).map_or(0, usize::from)
            })
        };
        let (kind, level, name) = match (level(PAUSE), level(CONCURRENT_PHASE)) {
            (Some(level), _) => ("pause", level, names::text(event, "name")),
            (_, Some(level)) => ("concurrent", level, names::text(event, "name")),
            _ if YOUNG.contains(&name) => ("young", 0, "Young collection".into()),
            _ if OLD.contains(&name) => ("old", 0, "Old collection".into()),
            _ => return None,
        };
        let [start_nanos, duration_nanos] =
            ["startTime", "duration"].map(|field| event.get(field).integer().unwrap_or(0));
        Some(Self { name: name.into(), kind, start_nanos, duration_nanos, phases: Vec::new(), level })
    }

    /// By the middle, since a phase may be stamped a moment before what holds it.
    fn holds(&self, inner: &Self) -> bool {
        let offset = inner.start_nanos.saturating_add(inner.duration_nanos / 2).saturating_sub(self.start_nanos);
        self.level < inner.level && (0..=self.duration_nanos).contains(&offset)
    }
}

fn tree(mut phases: Vec<Phase>) -> Vec<Phase> {
    phases.sort_by_key(|phase| (phase.level, phase.start_nanos));
    let mut roots = Vec::new();
    for phase in phases {
        let mut siblings: &mut Vec<Phase> = &mut roots;
        while let Some(parent) = siblings.iter().rposition(|sibling| sibling.holds(&phase)) {
            siblings = &mut siblings[parent].phases;
        }
        siblings.insert(siblings.partition_point(|sibling| sibling.start_nanos <= phase.start_nanos), phase);
    }
    roots
}
