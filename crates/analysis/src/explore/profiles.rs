//! Profiles and their tables for any range and threads, from ledgers.

use std::ops::Range;
use std::sync::Arc;

use jheft_profile::{Frame, Row, Unit};
use serde::Serialize;

use super::ledger::{Account, Ledger};
use super::page::whole;
use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::query::{Cell, Scope};
use crate::top::{By, Top};
use crate::weights::scale::{Sum, thread_label};
use crate::weights::{Events, ProfileKind, ProfileRequest, Shape, Timeline, Weighed};

/// Beyond these, colours cannot be told apart.
const SERIES: usize = 6;

/// Weight over time, in series that add up to the whole.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breakdown {
    pub title: String,
    pub unit: Unit,
    /// Since the epoch.
    pub start_nanos: i64,
    pub slice_nanos: i64,
    /// The last has no name, and holds whatever is in no other.
    pub series: Vec<(Option<String>, Vec<u64>)>,
}

impl<'a> Explorer<'a> {
    pub(super) fn ledger(&self, request: &ProfileRequest) -> Result<Arc<Ledger<'a>>, Error> {
        let request = Ledger::request_for(request);
        self.ledgers.get(&request, || self.write_ledger(&request))
    }

    /// Whether any event has weight. Parks, say, may all be waits for work, and none for a lock.
    pub fn has_profile(&self, request: &ProfileRequest) -> bool {
        let is_sure = matches!(request.events, Events::Profile(ProfileKind::Alloc));
        let shape = Shape { without_frames: true, threads: true, ..Shape::default() };
        is_sure || self.recordings.profile(&ProfileRequest { shape, ..request.clone() }).is_ok()
    }

    /// Does now what the first question about a profile would wait for.
    pub fn prepare(&self, request: &ProfileRequest) -> Result<(), Error> {
        self.ledger(request).map(drop)
    }

    /// As [`crate::Recordings::profile`], but without a timeline.
    pub fn weigh(&self, request: &ProfileRequest) -> Result<Weighed, Error> {
        if !Ledger::can_answer(request) {
            return self.recordings.profile(request);
        }
        let ledger = self.ledger(request)?;
        let scope = Scope::new(self.recordings, &request.filter, |ty| ledger.plan.reads(ty))?;
        self.recordings.weighed(&scope, &ledger.plan, request, (ledger.profile(&scope, request), Timeline::default()))
    }

    /// The same, kept for the next table or zoom.
    pub fn profile(&self, request: &ProfileRequest) -> Result<Arc<Weighed>, Error> {
        self.profiles.get(request, || self.weigh(request))
    }

    pub fn top(&self, mut request: ProfileRequest, by: &By) -> Result<Arc<Top>, Error> {
        by.shape(&mut request.shape);
        self.tops.get((&request, by), || Top::of(&*self.profile(&request)?, by))
    }

    /// With a series for each of the heaviest threads, targets or sites, if `by` is one of those.
    pub fn breakdown(&self, request: &ProfileRequest, by: Option<&By>, slices: usize) -> Result<Breakdown, Error> {
        if !Ledger::can_answer(request) {
            return Err(Error::Invalid("this profile cannot be divided over time".into()));
        }
        let top = by.map(|by| self.top(request.clone(), by)).transpose()?;
        let heaviest = top.iter().flat_map(|top| &top.rows).filter(|row| row.own > 0).take(SERIES);
        let (names, ledger): (Vec<_>, _) = (heaviest.map(|row| row.name.as_str()).collect(), self.ledger(request)?);
        let series = |name: &str| names.iter().position(|known| *known == name);
        let places: Vec<_> = match by {
            Some(By::Thread) => ledger.threads.iter().map(|name| series(thread_label(name.as_deref()))).collect(),
            Some(By::Target) => (0..ledger.targets.len()).map(|at| series(ledger.target_label(at))).collect(),
            Some(By::Site) => ledger.sites().map(|site| series(&site?.name)).collect(),
            _ => Vec::new(),
        };
        let series_of = |_, account: Account| {
            let key = match by {
                Some(By::Thread) => account.thread,
                Some(By::Target) => account.target,
                _ => account.stack,
            };
            Some(places.get(key).copied().flatten().unwrap_or(names.len()))
        };
        let scope = Scope::new(self.recordings, &request.filter, |ty| ledger.plan.reads(ty))?;
        let timeline = self.recordings.empty_timeline(&scope, slices);
        let spread = |slices: &mut Vec<f64>, sum: Sum, span| spread(&timeline, sum.amount, span, slices);
        let totals = ledger.total((&scope, request), names.len() + 1, series_of, spread);
        let series = totals.into_iter().enumerate().filter(|(at, weights)| *at == names.len() || !weights.is_empty());
        let series = series.map(|(at, mut weights)| {
            weights.resize(slices, 0.0);
            (names.get(at).map(|&name| name.to_owned()), weights.iter().map(|weight| weight.round() as u64).collect())
        });
        Ok(Breakdown {
            title: ledger.plan.title.clone(),
            unit: ledger.plan.unit.clone(),
            start_nanos: timeline.start_nanos,
            slice_nanos: timeline.slice_nanos,
            series: series.collect(),
        })
    }
}

/// Most events are instants, which lie in one slice.
#[inline]
fn spread(timeline: &Timeline, amount: f64, span: Range<i64>, slices: &mut Vec<f64>) {
    let slice = usize::try_from(span.start.saturating_sub(timeline.start_nanos) / timeline.slice_nanos).ok();
    match slice.filter(|_| span.start == span.end - 1).and_then(|slice| slices.get_mut(slice)) {
        Some(total) => *total += amount,
        None => timeline.spread(amount, &span, slices),
    }
}

impl Ledger<'_> {
    /// Each stack's nearest application frame.
    fn sites(&self) -> impl Iterator<Item = Option<&Frame>> {
        let is_site = |frame: &Frame| frame.class_length > 0 && jheft_profile::is_site(&frame.name);
        let is_site: Vec<_> = self.frames.iter().map(is_site).collect();
        self.stacks
            .iter()
            .map(move |stack| stack.iter().rfind(|id| is_site[id.index()]).map(|id| &self.frames[id.index()]))
    }
}

impl Top {
    /// Sorts by `name`, `self`, `total` or `samples`.
    pub fn page(&self, window: &Window) -> Page<&Row> {
        let cell = |row: &Row, column: &str| match column {
            "self" => whole(row.own),
            "total" => whole(row.total),
            "samples" => whole(row.samples),
            _ => Cell::Text(row.name.clone()),
        };
        window.page(&self.rows, |row| row.name.clone(), cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{Filter, Pattern};
    use crate::{Recordings, findings};

    #[test]
    fn a_ledger_gives_what_reading_the_events_gives() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
        let recordings = Recordings::open(&[path.into()]).unwrap();
        let explorer = Explorer::new(&recordings);
        let filters = [
            Filter::default(),
            Filter { conditions: vec!["objectClass=int[]".parse().unwrap()], ..Filter::default() },
            Filter { from: "1234ms".parse().ok(), to: "-2s".parse().ok(), ..Filter::default() },
            Filter { threads: vec![Pattern::whole("*1").unwrap()], ..Filter::default() },
            Filter { excluded_threads: vec![Pattern::whole("*1").unwrap()], ..Filter::default() },
            Filter {
                include: vec![Pattern::part("shop").unwrap()],
                exclude: vec![Pattern::part("String").unwrap()],
                ..Filter::default()
            },
        ];
        let mut compared = 0;
        for (kind, filter) in ProfileKind::ALL.into_iter().flat_map(|kind| filters.iter().map(move |it| (kind, it))) {
            for by in [By::Method, By::Line, By::Thread, By::Target] {
                let request = ProfileRequest { filter: filter.clone(), ..ProfileRequest::of(kind) };
                let (Ok(read), kept) = (recordings.top(request.clone(), &by), explorer.top(request.clone(), &by))
                else {
                    assert!(explorer.top(request, &by).is_err());
                    continue;
                };
                let kept = kept.unwrap();
                assert_eq!((&read.rows, &read.notes), (&kept.rows, &kept.notes), "{kind:?} {by:?} {filter:?}");
                let slices = explorer.breakdown(&request, Some(&by), 50).unwrap().series;
                assert!(slices.iter().flat_map(|(_, weights)| weights).sum::<u64>().abs_diff(read.total) <= 50 * 4);
                compared += 1;
            }
        }
        assert!(compared > 40);
    }

    #[test]
    fn findings_from_ledgers_are_those_of_the_report() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop/shop.jfr");
        let recordings = Recordings::open(&[path.into()]).unwrap();
        let (explorer, filter) =
            (Explorer::new(&recordings), Filter { from: "1234ms".parse().ok(), ..Filter::default() });
        let (request, from_ledgers) =
            (findings::Request { filter, ..Default::default() }, |it: &ProfileRequest| explorer.weigh(it));
        let [read, kept] = [None, Some(&from_ledgers as findings::Profiler)].map(|profiler| {
            let sources = findings::Sources { recordings: Some(&recordings), profiler, ..Default::default() };
            serde_json::to_value(findings::report(&sources, &request).unwrap().findings).unwrap()
        });
        assert_eq!(read, kept);
        assert!(read.to_string().contains("lock-contention"));
    }
}
