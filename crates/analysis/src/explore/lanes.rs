//! What each thread did over time.

use std::collections::BTreeMap;
use std::sync::Arc;

use jheft_profile::Unit;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::ledger::{Account, Ledger};
use super::page::whole;
use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::query::{Cell, Comparison, Filter, Scope};
use crate::top::By;
use crate::weights::scale::{Sum, thread_label};
use crate::weights::{Events, Measure, ProfileKind, ProfileRequest, Timeline, lock_parks};

/// Each state is the weight of a profile, so that its figures are those of `top --by thread`.
const STATES: [(&str, Source); 6] = [
    ("running", Source::Profile(ProfileKind::Cpu)),
    ("blocked", Source::Profile(ProfileKind::Lock)),
    ("io", Source::Profile(ProfileKind::Io)),
    ("parked", Source::Event(PARK)),
    ("waiting", Source::Event("jdk.JavaMonitorWait")),
    ("sleeping", Source::Event("jdk.ThreadSleep")),
];
const PARK: &str = "jdk.ThreadPark";

enum Source {
    Profile(ProfileKind),
    /// Weighed by its duration.
    Event(&'static str),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lanes {
    /// The states that the recordings tell of.
    pub states: Vec<&'static str>,
    /// Since the epoch.
    pub start_nanos: i64,
    pub slice_nanos: i64,
    #[serde(flatten)]
    pub page: Page<Lane>,
}

/// Threads of one name share a lane.
#[derive(Clone, Serialize)]
pub struct Lane {
    pub name: String,
    /// For each state.
    pub nanos: Vec<u64>,
    /// For each slice of time, the position of the state that takes most of it, or -1 if none was recorded.
    pub slices: Vec<i8>,
}

impl Source {
    fn request(&self, filter: &Filter) -> ProfileRequest {
        let mut request = match *self {
            Self::Profile(kind) => ProfileRequest::of(kind),
            Self::Event(name) => ProfileRequest {
                measure: Measure::Field("duration".into()),
                ..ProfileRequest::new(Events::Type(name.into()))
            },
        };
        request.filter = filter.clone();
        By::Thread.shape(&mut request.shape);
        // A thread that parks on a lock is blocked.
        if matches!(self, Self::Event(PARK)) {
            let mut other_parks = lock_parks();
            other_parks.comparison = Comparison::NotEqual;
            request.filter.conditions.push(other_parks);
        }
        request
    }
}

impl Explorer<'_> {
    pub fn has_lanes(&self) -> bool {
        STATES.iter().any(|(_, source)| match source {
            Source::Profile(kind) => kind.events().any(|event| self.recordings.has_events(event)),
            Source::Event(event) => self.recordings.has_events(event),
        })
    }

    /// The busiest come first, unless the window sorts by `name` or by a state.
    pub fn lanes(&self, filter: &Filter, slices: usize, window: &Window) -> Result<Lanes, Error> {
        let scope = Scope::new(self.recordings, filter, |_| true)?;
        let ledgers =
            STATES.iter().filter_map(|(state, source)| Some((*state, self.ledger(&source.request(filter)).ok()?)));
        let (states, ledgers): (Vec<_>, Vec<_>) = ledgers.filter(|(_, it)| it.plan.unit == Unit::Nanoseconds).unzip();
        let (within, mut totals) =
            (ProfileRequest { filter: filter.clone(), ..ProfileRequest::of(ProfileKind::Cpu) }, BTreeMap::new());
        for (state, ledger) in ledgers.iter().enumerate() {
            for (account, sum) in ledger.balances((&scope, &within)) {
                let name = thread_label(ledger.threads[account.thread].as_deref());
                totals.entry(name).or_insert_with(|| vec![0.0; states.len()])[state] += sum.amount;
            }
        }
        let lane = |(name, nanos): (&str, Vec<f64>)| Lane {
            name: name.to_owned(),
            nanos: nanos.iter().map(|it| it.round() as u64).collect(),
            slices: Vec::new(),
        };
        let mut lanes: Vec<_> = totals.into_iter().map(lane).collect();
        let busy_states = states.iter().take_while(|state| matches!(**state, "running" | "blocked" | "io")).count();
        lanes.sort_by_key(|lane| {
            std::cmp::Reverse(lane.nanos[..busy_states].iter().map(|&it| u128::from(it)).sum::<u128>())
        });
        let cell = |lane: &Lane, column: &str| match states.iter().position(|state| *state == column) {
            Some(state) => whole(lane.nanos[state]),
            None => Cell::Text(lane.name.clone()),
        };
        let mut page = window.page(&lanes, |lane| lane.name.clone(), cell).map(Lane::clone);

        let timeline = self.recordings.empty_timeline(&scope, slices);
        fill_slices(&mut page.rows, &ledgers, (&scope, &within), &timeline);
        Ok(Lanes { states, start_nanos: timeline.start_nanos, slice_nanos: timeline.slice_nanos, page })
    }
}

/// `ledgers` has one for each state.
fn fill_slices(lanes: &mut [Lane], ledgers: &[Arc<Ledger>], within: (&Scope, &ProfileRequest), timeline: &Timeline) {
    let rows: FxHashMap<_, _> = lanes.iter().enumerate().map(|(row, lane)| (lane.name.as_str(), row)).collect();
    let by_state = ledgers.iter().map(|ledger| {
        let row_of: Vec<_> =
            ledger.threads.iter().map(|name| rows.get(thread_label(name.as_deref())).copied()).collect();
        let add = |slices: &mut Vec<f64>, sum, span| draw(timeline, sum, span, slices);
        ledger.total(within, rows.len(), |_, account: Account| row_of[account.thread], add)
    });
    let by_state: Vec<_> = by_state.collect();
    for (row, lane) in lanes.iter_mut().enumerate() {
        let longest = |slice: usize| {
            let times = (0..).zip(&by_state).filter_map(|(state, rows)| Some((state, *rows[row].get(slice)?)));
            times.filter(|(_, time)| *time > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(-1, |(state, _)| state)
        };
        lane.slices = (0..timeline.weights.len()).map(longest).collect();
    }
}

/// A sample has no length of its own, and is drawn as long as the time that it stands for.
fn draw(timeline: &Timeline, sum: Sum, span: std::ops::Range<i64>, slices: &mut Vec<f64>) {
    let end = span.end.max(span.start.saturating_add(sum.amount as i64));
    timeline.spread(sum.amount, &(span.start..end), slices);
}
