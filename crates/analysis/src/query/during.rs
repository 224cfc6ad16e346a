//! Keeping only what threads did inside chosen events, such as the slowest requests.

use std::ops::Range;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::condition::Condition;
use super::path::thread_field;
use super::scan::fold;
use super::scope::Scope;
use crate::error::Error;
use crate::names;
use crate::quantity::parse_fraction;

#[derive(Debug, Clone)]
pub struct During {
    pub event: String,
    pub conditions: Vec<Condition>,
    pub slowest: Option<Slowest>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slowest {
    Share(f64),
    Count(usize),
}

impl FromStr for Slowest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let share = || {
            parse_fraction(text).filter(|share| text.ends_with('%') && *share > 0.0 && *share <= 1.0).map(Self::Share)
        };
        let count = text.parse().ok().filter(|&count| count > 0).map(Self::Count);
        count
            .or_else(share)
            .ok_or_else(|| Error::Invalid("write a share such as 1%, or a number of events such as 10".into()))
    }
}

/// The chosen events, and the pauses that fell into them.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DuringSummary {
    pub event: String,
    pub chosen: usize,
    pub of: usize,
    pub shortest_nanos: i64,
    pub total_nanos: i64,
    /// Longest first.
    pub gc_pauses: Vec<OverlappingPause>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OverlappingPause {
    pub gc_id: Option<i64>,
    pub name: String,
    pub start_nanos: i64,
    pub duration_nanos: i64,
    /// How many of the chosen events it overlaps.
    pub events: usize,
}

struct Occurrence {
    run: usize,
    thread: i64,
    span: Range<i64>,
}

/// For each run and thread, the times inside a chosen event, sorted and disjoint.
pub(super) struct Intervals {
    by_thread: FxHashMap<(usize, i64), Vec<Range<i64>>>,
    pub summary: DuringSummary,
}

impl Intervals {
    /// `scope` holds the filters that also narrow the choice: time, run and thread.
    pub fn find(scope: &Scope, during: &During) -> Result<Self, Error> {
        let event = scope.recordings.event_name(&during.event)?;
        scope.check_conditions(&during.conditions, |ty| ty.name == event)?;
        let mut chosen = occurrences(scope, &event, &during.conditions);
        let of = chosen.len();
        if chosen.is_empty() {
            let title = scope.recordings.title();
            return Err(Error::NoData(format!(
                "{title}: no {event} event with a thread and a duration meets the filters"
            )));
        }
        chosen.sort_by_key(|it| (std::cmp::Reverse(length(&it.span)), it.span.start, it.thread));
        chosen.truncate(match during.slowest {
            Some(Slowest::Share(share)) => (of as f64 * share - 1e-9).ceil().max(1.0) as usize,
            Some(Slowest::Count(count)) => count,
            None => of,
        });
        let summary = DuringSummary {
            event,
            chosen: chosen.len(),
            of,
            shortest_nanos: length(&chosen[chosen.len() - 1].span),
            total_nanos: chosen.iter().fold(0, |sum: i64, it| sum.saturating_add(length(&it.span))),
            gc_pauses: overlapping_pauses(scope, &chosen),
        };
        chosen.sort_by_key(|it| it.span.start);
        let mut by_thread: FxHashMap<_, Vec<Range<i64>>> = FxHashMap::default();
        for Occurrence { run, thread, span } in chosen {
            let spans = by_thread.entry((run, thread)).or_default();
            match spans.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => spans.push(span),
            }
        }
        Ok(Self { by_thread, summary })
    }

    pub fn contain(&self, run: usize, thread: i64, time: i64) -> bool {
        let spans = self.by_thread.get(&(run, thread)).map_or(&[][..], Vec::as_slice);
        spans.get(spans.partition_point(|span| span.end < time)).is_some_and(|span| span.start <= time)
    }
}

fn length(span: &Range<i64>) -> i64 {
    span.end.saturating_sub(span.start)
}

fn occurrences(scope: &Scope, event: &str, conditions: &[Condition]) -> Vec<Occurrence> {
    let found = scope.recordings.map_chunks(|index, chunk| {
        let (reader, run) = (chunk.reader(), scope.run_of(index));
        let types = chunk
            .present_named(event)
            .filter_map(|ty| Some((scope.selector(index, ty, conditions)?, thread_field(ty)?)));
        let (selectors, threads): (Vec<_>, Vec<_>) =
            types.map(|(selector, thread)| (selector.reading([thread]), thread)).unzip();
        let pieces = fold(&reader, &selectors, |(found, ids): &mut (Vec<_>, FxHashMap<_, _>), selector, event| {
            let (field, span) = (threads[selector], selectors[selector].span(event));
            let thread = *ids.entry(event.raw[field]).or_insert_with(|| names::thread_id(&event.at(field)));
            found.extend(thread.filter(|_| !span.is_empty()).map(|thread| Occurrence { run, thread, span }));
        });
        pieces.into_iter().flat_map(|(found, _)| found).collect::<Vec<_>>()
    });
    found.into_iter().flatten().collect()
}

fn overlapping_pauses(scope: &Scope, chosen: &[Occurrence]) -> Vec<OverlappingPause> {
    let sorted = |edge: fn(&Range<i64>) -> i64| {
        let mut edges: Vec<_> = chosen.iter().map(|it| (it.run, edge(&it.span))).collect();
        edges.sort_unstable();
        edges
    };
    let (starts, ends) = (sorted(|span| span.start), sorted(|span| span.end));
    let found = scope.recordings.map_chunks(|index, chunk| {
        let (reader, run, mut found) = (chunk.reader(), scope.run_of(index), Vec::new());
        reader.each_named("jdk.GCPhasePause", |pause| {
            let [start_nanos, duration_nanos] =
                ["startTime", "duration"].map(|name| pause.get(name).integer().unwrap_or(0));
            let begun = starts.partition_point(|&start| start < (run, start_nanos.saturating_add(duration_nanos)));
            if let events @ 1.. = begun.saturating_sub(ends.partition_point(|&end| end <= (run, start_nanos))) {
                let (gc_id, name) = (pause.get("gcId").integer(), names::text(&pause, "name").into_owned());
                found.push(OverlappingPause { gc_id, name, start_nanos, duration_nanos, events });
            }
        });
        found
    });
    let mut pauses: Vec<_> = found.into_iter().flatten().collect();
    pauses.sort_by_key(|pause| std::cmp::Reverse(pause.duration_nanos));
    pauses
}
