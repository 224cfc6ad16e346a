//! The pictures of a report that is a page.

use jheft_profile::{Export, FlamePage};
use serde::Serialize;

use super::readings::Wish;
use super::recorded::Recorded;
use crate::query::Filter;
use crate::recordings::Recordings;
use crate::weights::ProfileKind;

pub(super) const READS: &[Wish] = &[("JavaThreadStatistics", &["activeCount"])];
const MOST_POINTS: usize = 1000;
/// A frame under this share of a flame graph is narrower than a pixel.
const LEAST_FRAME: f64 = 0.0005;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Chart {
    title: &'static str,
    unit: &'static str,
    /// `line`, or `bars` for what happens at moments.
    style: &'static str,
    utc_offset_seconds: i32,
    series: Vec<Series>,
}

#[derive(Serialize)]
struct Series {
    name: &'static str,
    /// Milliseconds since the epoch, and values.
    points: Vec<(f64, f64)>,
}

#[derive(Serialize)]
pub struct Flame {
    profile: ProfileKind,
    #[serde(flatten)]
    page: FlamePage,
}

/// Of too many points, the peaks stay.
fn series(name: &'static str, points: Vec<(i64, f64)>) -> Series {
    let peaks = points
        .chunks(points.len().div_ceil(MOST_POINTS).max(1))
        .filter_map(|part| part.iter().max_by(|a, b| a.1.total_cmp(&b.1)));
    Series { name, points: peaks.map(|&(time, value)| (time as f64 / 1e6, value)).collect() }
}

pub(super) fn charts(recorded: &Recorded) -> Vec<Chart> {
    let by_collection = |value: fn(&crate::gc::Collection) -> Option<i64>| {
        let mut points: Vec<_> =
            recorded.collections.iter().filter_map(|it| Some((it.start_nanos, value(it)? as f64))).collect();
        points.sort_by_key(|point| point.0);
        points
    };
    let utc_offset_seconds = recorded.run.as_ref().map_or(0, |run| run.utc_offset_seconds);
    let line = |title, unit, series| Chart { title, unit, style: "line", utc_offset_seconds, series };
    let load = vec![series("JVM", recorded.loads()), series("Machine", recorded.series("CPULoad", "machineTotal"))];
    let heap = vec![
        series("Before GC", by_collection(|it| it.heap_before_bytes)),
        series("After GC", by_collection(|it| it.heap_after_bytes)),
    ];
    let pauses = vec![series("Paused", by_collection(|it| Some(it.pause_nanos)))];
    let threads = vec![series("Alive", recorded.series("JavaThreadStatistics", "activeCount"))];
    let charts = [
        line("CPU load", "share", load),
        line("Heap", "bytes", heap),
        Chart { style: "bars", ..line("GC pauses", "nanoseconds", pauses) },
        line("Threads", "threads", threads),
    ];
    charts.into_iter().filter(|chart| chart.series[0].points.len() > 1).collect()
}

impl Recordings {
    /// Every profile that has weight, without the frames that are too narrow to see.
    pub fn flames(&self, filter: &Filter) -> Vec<Flame> {
        let flames = self.all_profiles(filter).into_iter().map(|(profile, weighed)| {
            let (title, notes) = (&weighed.title, &weighed.notes);
            let export = Export { profile: &weighed.profile, title, notes, inverted: false, kind_suffixes: false };
            Flame { profile, page: FlamePage::pruned(&export, LEAST_FRAME) }
        });
        flames.collect()
    }
}
