//! Garbage collections as charts of a bounded size, and as a list.

use std::sync::Arc;

use serde::Serialize;

use super::page::whole;
use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::gc::{Collection, GcReport};
use crate::query::{Cell, Filter};

/// With more collections than this, neighbours share a point.
const POINTS: usize = 1000;

/// Points of milliseconds since the epoch and a value, each with the id and run of its collection.
pub type Series = Vec<(f64, i64, i64, usize)>;

/// A shared point has the highest use before, the lowest after, and the longest pause.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GcOverview {
    pub heap_before: Series,
    pub heap_after: Series,
    pub pauses: Series,
}

impl Explorer<'_> {
    pub fn has_collections(&self) -> bool {
        self.gc(&Filter::default()).is_ok_and(|report| !report.collections.is_empty())
    }

    pub fn gc(&self, filter: &Filter) -> Result<Arc<GcReport>, Error> {
        self.collections.get(filter, || self.recordings.gc(filter))
    }
}

impl GcReport {
    pub fn overview(&self) -> GcOverview {
        let mut by_time: Vec<_> = self.collections.iter().collect();
        by_time.sort_by_key(|collection| collection.start_nanos);
        // The highest of each group or, with a negative sign, the lowest.
        let series = |sign: i128, value: fn(&Collection) -> Option<(i64, i64)>| {
            let point = |group: &[&Collection]| {
                let points = group
                    .iter()
                    .filter_map(|it| value(it).map(|(time, value)| (time as f64 / 1e6, value, it.gc_id, it.run)));
                points.max_by_key(|point| sign * i128::from(point.1))
            };
            by_time.chunks(by_time.len().div_ceil(POINTS).max(1)).filter_map(point).collect()
        };
        GcOverview {
            heap_before: series(1, |it| Some((it.start_nanos, it.heap_before_bytes?))),
            heap_after: series(-1, |it| {
                Some((it.start_nanos.saturating_add(it.duration_nanos?), it.heap_after_bytes?))
            }),
            pauses: series(1, |it| Some((it.start_nanos, it.pause_nanos))),
        }
    }

    /// Sorts by `id`, `name`, `cause`, `start`, `duration`, `pause`, `before` or `after`.
    pub fn page(&self, window: &Window) -> Page<&Collection> {
        let text = |text: &Option<String>| text.clone().unwrap_or_default();
        let cell = |it: &Collection, column: &str| match column {
            "name" => Cell::Text(text(&it.name)),
            "cause" => Cell::Text(text(&it.cause)),
            "start" => whole(it.start_nanos),
            "duration" => it.duration_nanos.map(whole).unwrap_or_default(),
            "pause" => whole(it.pause_nanos),
            "before" => it.heap_before_bytes.map(whole).unwrap_or_default(),
            "after" => it.heap_after_bytes.map(whole).unwrap_or_default(),
            _ => whole(it.gc_id),
        };
        window.page(&self.collections, |it| format!("{} {}", text(&it.name), text(&it.cause)), cell)
    }
}
