//! Garbage collections. An id is a group of events: any of them may be missing, and any may come more than once.

mod detail;
mod live_set;
mod totals;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::error::Error;
use crate::query::{Cell, Column, Filter, Query, Scope, Source};
use crate::recordings::Recordings;
pub use detail::{Detail, OtherEvent, Phase, Work};
pub use live_set::LiveSet;
pub(crate) use live_set::{live_points, use_after};
pub use totals::{Pauses, Stalls, Totals};

const COLLECTION: &str = "jdk.GarbageCollection";
const YOUNG: [&str; 2] = ["jdk.YoungGarbageCollection", "jdk.ZYoungGarbageCollection"];
const OLD: [&str; 2] = ["jdk.OldGarbageCollection", "jdk.ZOldGarbageCollection"];
const PAUSE: &str = "jdk.GCPhasePause";
const HEAP: &str = "jdk.GCHeapSummary";
const G1_HEAP: &str = "jdk.G1HeapSummary";
const PARALLEL_HEAP: &str = "jdk.PSHeapSummary";
const STALL: &str = "jdk.ZAllocationStall";
/// Collectors whose cycle runs beside the program, so that its duration is no pause.
const CONCURRENT: [&str; 6] = ["G1Old", "ConcurrentMarkSweep", "Shenandoah", "Z", "ZGC Minor", "ZGC Major"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GcReport {
    /// By run, then by id.
    pub collections: Vec<Collection>,
    pub total_pause_nanos: i64,
    pub runs: Vec<Totals>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Collection {
    pub gc_id: i64,
    /// Counted from 1.
    pub run: usize,
    /// The collector. Missing where the recording's edge cut the collection.
    pub name: Option<String>,
    pub cause: Option<String>,
    pub concurrent: bool,
    /// Since the epoch.
    pub start_nanos: i64,
    pub duration_nanos: Option<i64>,
    pub young: Vec<Part>,
    pub old: Vec<Part>,
    pub pauses: Vec<Part>,
    pub pause_nanos: i64,
    pub heap_before_bytes: Option<i64>,
    pub heap_after_bytes: Option<i64>,
    /// The JVM's own sum, which also covers pauses that have no event.
    #[serde(skip)]
    sum_of_pauses: i64,
    /// That of `pauses`.
    #[serde(skip)]
    sum_of_listed: i64,
    /// Each time with the heap's use then.
    #[serde(skip)]
    heap: Vec<(i64, i64)>,
    #[serde(skip)]
    old_generation: [OldGeneration; 2],
}

/// What is known of the old generation's use, before or after.
#[derive(Default, Clone, Copy)]
struct OldGeneration {
    used: Option<i64>,
    young_used: Option<i64>,
}

/// A sub-collection or a pause.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub start_nanos: i64,
    pub duration_nanos: i64,
}

/// The fields that are read, for whichever types have them.
#[rustfmt::skip]
const FIELDS: [&str; 13] = [
    Column::RUN, Column::TYPE_NAME, "startTime", "duration", "gcId", "name", "cause", "sumOfPauses", "when", "heapUsed",
    "oldGenUsedSize|oldSpace.used", "edenUsedSize", "survivorUsedSize",
];

fn text(cell: &Cell) -> Option<String> {
    (!cell.is_null()).then(|| cell.text())
}

impl Collection {
    /// It collected the young generation, and no more.
    pub(crate) fn is_young(&self) -> bool {
        !self.young.is_empty() && self.old.is_empty()
    }

    /// The whole heap, in one pause.
    pub(crate) fn is_full(&self) -> bool {
        self.name.as_deref().is_some_and(|name| ["G1Full", "SerialOld", "ParallelOld", "PSMarkSweep"].contains(&name))
    }

    /// Events come in the order of their times.
    fn add(&mut self, row: &[Cell; FIELDS.len()]) {
        let [
            _,
            event,
            start,
            duration,
            _,
            name,
            cause,
            sum_of_pauses,
            when,
            heap_used,
            old_used,
            eden_used,
            survivor_used,
        ] = row;
        let (event, start_nanos, duration_nanos) =
            (event.text(), start.integer().unwrap_or(0), duration.integer().unwrap_or(0));
        let (part, is_after) =
            (Part { name: text(name), start_nanos, duration_nanos }, when.text().starts_with("After"));
        match event.as_str() {
            COLLECTION => {
                (self.name, self.cause) = (self.name.take().or(part.name), self.cause.take().or(text(cause)));
                self.concurrent = self.name.as_deref().is_some_and(|name| CONCURRENT.contains(&name));
                self.duration_nanos = Some(self.duration_nanos.unwrap_or(0).saturating_add(duration_nanos));
                self.sum_of_pauses = self.sum_of_pauses.saturating_add(sum_of_pauses.integer().unwrap_or(0));
            }
            PAUSE => {
                self.sum_of_listed = self.sum_of_listed.saturating_add(duration_nanos);
                self.pauses.push(part);
            }
            HEAP => {
                self.heap.extend(heap_used.integer().map(|used| (start_nanos, used)));
                if is_after {
                    self.heap_after_bytes = heap_used.integer();
                } else {
                    self.heap_before_bytes = self.heap_before_bytes.or(heap_used.integer());
                }
            }
            G1_HEAP | PARALLEL_HEAP => {
                let young_used = eden_used
                    .integer()
                    .zip(survivor_used.integer())
                    .map(|(eden, survivor)| eden.saturating_add(survivor));
                self.old_generation[usize::from(is_after)] = OldGeneration { used: old_used.integer(), young_used };
            }
            young if YOUNG.contains(&young) => self.young.push(part),
            _ => self.old.push(part),
        }
        let listed = self.sum_of_listed;
        // The JVM rounds its sum once, and each pause on its own.
        self.pause_nanos = if self.sum_of_pauses > listed.saturating_add(1000) { self.sum_of_pauses } else { listed };
    }
}

impl Recordings {
    /// The filter chooses whole collections, by their `GarbageCollection` events.
    pub fn gc(&self, filter: &Filter) -> Result<GcReport, Error> {
        let events = [COLLECTION, PAUSE, HEAP, G1_HEAP, PARALLEL_HEAP, STALL].into_iter().chain(YOUNG).chain(OLD);
        let query = Query {
            sources: events.map(Source::all_of).collect(),
            columns: FIELDS.map(Column::key).into(),
            each_event: true,
        };
        let mut rows = self.query(&query, &Filter { run: filter.run, ..Filter::default() })?.rows;
        rows.sort_by(|a, b| a[2].cmp(&b[2]));
        let (mut collections, mut stalls) = (BTreeMap::new(), Vec::new());
        for row in rows.iter().filter_map(|row| row.first_chunk::<{ FIELDS.len() }>()) {
            let [run, _, start, duration, id, ..] = row;
            let (run, start_nanos) = (run.integer().unwrap_or(0) as usize, start.integer().unwrap_or(0));
            match id.integer() {
                Some(gc_id) => collections
                    .entry((run, gc_id))
                    .or_insert_with(|| Collection { gc_id, run, start_nanos, ..Collection::default() })
                    .add(row),
                None => stalls.push((run, start_nanos, duration.integer().unwrap_or(0))),
            }
        }
        let is_choosy = !Filter { from: None, to: None, run: None, ..filter.clone() }.is_empty();
        if is_choosy {
            let chosen = self.chosen_collections(filter)?;
            collections.retain(|key, _| chosen.contains(key));
        }
        let scope = Scope::new(self, filter, |ty| ty.name == COLLECTION)?;
        // Profilers write heap summaries too, which tell nothing of a collection. A range takes what began in it.
        let is_known =
            |it: &Collection| it.name.is_some() || !(it.pauses.is_empty() && it.young.is_empty() && it.old.is_empty());
        let known_runs: Vec<_> = collections.values().filter(|it| is_known(it)).map(|it| it.run).collect();
        let is_kept = |it: &Collection| {
            known_runs.binary_search(&it.run).is_ok()
                && scope.clip(it.run - 1, &(i64::MIN..i64::MAX)).contains(&it.start_nanos)
        };
        let collections: Vec<_> = collections.into_values().filter(is_kept).collect();
        let runs: Vec<_> = collections
            .chunk_by(|a, b| a.run == b.run)
            .map(|collections| Totals::of(&scope, collections, &stalls, !is_choosy))
            .collect();
        Ok(GcReport {
            total_pause_nanos: runs.iter().fold(0, |sum, run| run.pauses.total_nanos.saturating_add(sum)),
            collections,
            runs,
        })
    }

    /// The run and id of each collection whose own event passes.
    fn chosen_collections(&self, filter: &Filter) -> Result<BTreeSet<(usize, i64)>, Error> {
        let columns = [Column::RUN, "gcId"].map(Column::key).into();
        let query = Query { sources: vec![Source::all_of(COLLECTION)], columns, each_event: false };
        let rows = self.query(&query, filter)?.rows;
        Ok(rows.iter().filter_map(|row| Some((row[0].integer()? as usize, row[1].integer()?))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(name: &str, start: i128, duration: i128) -> [Cell; FIELDS.len()] {
        let mut row: [Cell; FIELDS.len()] = Default::default();
        (row[1], row[2], row[3]) = (Cell::Text(name.into()), Cell::Time(start), Cell::Duration(duration));
        row
    }

    #[test]
    fn one_id_may_hold_two_young_collections_under_either_name() {
        for young in YOUNG {
            let mut collection = Collection::default();
            let events = [
                event(young, 0, 40),
                event(PAUSE, 1, 2),
                event(young, 40, 30),
                event(PAUSE, 41, 3),
                event(OLD[1], 70, 20),
            ];
            events.iter().for_each(|event| collection.add(event));
            assert_eq!((collection.young.len(), collection.old.len(), collection.pause_nanos), (2, 1, 5));
        }
    }
}
