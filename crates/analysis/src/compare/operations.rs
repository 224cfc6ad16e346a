//! The user's own event for a request, and whether both sides had the same load of them.

use std::ops::Range;

use jheft_jfr::Reader;
use rustc_hash::FxHashSet;

use super::conditions::load_differs;
use super::latency::Latencies;
use super::metric::signed;
use super::statistics::Contrast;
use crate::error::Error;
use crate::findings::Caveat;
use crate::names;
use crate::query::{Scope, fold, thread_field};
use crate::recordings::Recordings;

/// How far throughput may stray from what latency explains.
const MARGIN: f64 = 1.1;

#[derive(Default)]
pub(super) struct Seen {
    nanos: Vec<f64>,
    threads: FxHashSet<i64>,
    span: Option<Range<i64>>,
}

pub(super) struct Operations {
    pub latencies: Latencies,
    /// From the first one's start to the last one's end, so that idle time around the load does not count.
    pub per_second: f64,
    threads: usize,
}

/// The event's full name, or an error that lists the events that could be meant.
pub(super) fn event_name(recordings: &Recordings, given: &str) -> Result<String, Error> {
    recordings.event_name(given).ok().filter(|name| recordings.has_events(name)).ok_or_else(|| {
        let events =
            recordings.summary().events.into_iter().filter(|row| row.count > 0 && !row.name.starts_with("jdk."));
        let own: Vec<_> = events.map(|row| row.name).collect();
        let there =
            if own.is_empty() { "it has only the JDK's events".into() } else { format!("it has {}", own.join(", ")) };
        Error::NoData(format!("{}: there are no `{given}` events; {there}", recordings.title()))
    })
}

impl Seen {
    /// Those that began inside the scope's time.
    pub fn read<'a>(scope: &'a Scope, event: &str, chunk: usize, reader: &'a Reader<'a>) -> Vec<Self> {
        let selectors: Vec<_> = reader
            .chunk()
            .present_named(event)
            .filter_map(|ty| Some(scope.selector(chunk, ty, &[])?.reading(thread_field(ty))))
            .collect();
        let threads: Vec<_> = selectors.iter().map(|selector| thread_field(selector.ty)).collect();
        let pieces = fold(reader, &selectors, |(seen, known): &mut (Self, FxHashSet<u64>), at, event| {
            let span = selectors[at].span(event);
            if selectors[at].window.as_ref().is_none_or(|window| window.start <= span.start) {
                seen.nanos.push(span.end.saturating_sub(span.start) as f64);
                seen.threads.extend(
                    threads[at]
                        .filter(|&index| known.insert(event.raw[index]))
                        .and_then(|index| names::thread_id(&event.at(index))),
                );
                seen.cover(span);
            }
        });
        pieces.into_iter().map(|(seen, _)| seen).collect()
    }

    fn cover(&mut self, span: Range<i64>) {
        self.span =
            Some(self.span.as_ref().map_or(span.clone(), |own| own.start.min(span.start)..own.end.max(span.end)));
    }
}

impl Operations {
    /// `seconds` is the time that was recorded.
    pub fn of(parts: Vec<Seen>, seconds: f64) -> Option<Self> {
        let mut all = Seen::default();
        for mut part in parts {
            all.nanos.append(&mut part.nanos);
            all.threads.extend(part.threads);
            part.span.into_iter().for_each(|span| all.cover(span));
        }
        let span = all
            .span
            .map(|span| (span.end.saturating_sub(span.start) as f64 / 1e9).min(seconds))
            .filter(|&it| it > 0.0)
            .unwrap_or(seconds);
        Some(Self {
            per_second: all.nanos.len() as f64 / span,
            threads: all.threads.len(),
            latencies: Latencies::of(all.nanos)?,
        })
    }

    pub fn load_caveat(sides: &[Vec<&Self>; 2]) -> Option<Caveat> {
        let figures = |figure: fn(&Self) -> f64| {
            sides.each_ref().map(|runs| runs.iter().map(|run| figure(run)).collect::<Vec<_>>())
        };
        let [before, after] = sides.each_ref().map(|runs| {
            let mut threads: Vec<_> = runs.iter().map(|run| run.threads).collect();
            threads.sort_unstable();
            threads
        });
        // With a thread for each operation, their number is only the throughput again.
        let has_workers = sides.iter().flatten().all(|run| run.threads == 1 || run.threads * 2 < run.latencies.count);
        if has_workers && (before.last() < after.first() || after.last() < before.first()) {
            let [before, after] = [before, after].map(|threads| threads[threads.len() / 2]);
            return Some(load_differs(format!("the operation ran in {before} threads before and in {after} after")));
        }
        let [rates, means] = [figures(|run| run.per_second), figures(|run| run.latencies.mean / 1e9)]
            .map(|[before, after]| Contrast::of(&before, &after));
        let explained = explained_ratio(rates.before, [means.before, means.after], rates.after * means.after);
        let (low, high) = rates.interval(1).or(rates.change().map(|change| (change, change)))?;
        let (ratio, bounds) = (rates.after / rates.before, (explained.min(1.0), explained.max(1.0)));
        let is_unexplained =
            ratio > bounds.1 * MARGIN && 1.0 + low > bounds.1 || ratio < bounds.0 / MARGIN && 1.0 + high < bounds.0;
        let (rate, latency) = (signed(ratio - 1.0), signed(means.change().unwrap_or(0.0)));
        let how = format!("throughput moved by {rate}, which a move of {latency} in mean latency does not explain");
        is_unexplained.then(|| load_differs(how))
    }
}

/// The most that throughput can move through latency alone. By Little's law, clients that each wait for their answer
/// are at least as many as the operations in flight, and at least one; the fewer they are, the more latency matters.
fn explained_ratio(rate: f64, [before, after]: [f64; 2], in_flight_after: f64) -> f64 {
    // After a large gain, a small error in the operations in flight would make a large one here.
    let cycle = (rate * before).max(in_flight_after / MARGIN).max(1.0) / rate;
    cycle / (cycle - before + after).max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(before: (f64, f64, usize), after: (f64, f64, usize)) -> bool {
        let [before, after] = [before, after].map(|(per_second, millis, threads)| Operations {
            latencies: Latencies::of(vec![millis * 1e6; 100]).unwrap(),
            per_second,
            threads,
        });
        Operations::load_caveat(&[vec![&before], vec![&after]]).is_some()
    }

    #[test]
    fn fewer_operations_because_each_is_slower_is_a_result() {
        assert!(!differs((400.0, 10.0, 4), (200.0, 20.0, 4)) && !differs((100.0, 10.0, 4), (100.0, 1.0, 4)));
        assert!(differs((400.0, 10.0, 4), (200.0, 10.0, 4)) && differs((400.0, 10.0, 4), (400.0, 10.0, 8)));
        // Nearly idle threads do not get half as much again to do by being quicker.
        assert!(differs((100.0, 1.0, 4), (150.0, 0.5, 4)));
    }

    #[test]
    fn eight_busy_clients_explain_a_large_gain_though_their_number_is_measured_roughly() {
        assert!(explained_ratio(127.0, [0.0528, 0.0070], 993.0 * 0.0070) * MARGIN > 993.0 / 127.0);
    }
}
