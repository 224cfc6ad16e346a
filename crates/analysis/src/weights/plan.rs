//! For each chunk, which events count and how, once settings and corrections are taken into account.

use std::ops::Range;

use jheft_jfr::{Kind, Type};
use jheft_profile::Unit;
use rustc_hash::FxHashMap;

use super::families::{self, Amount, FAMILIES, Family, Writer};
use super::samplers::AsyncMode;
use super::{Events, Measure, ProfileKind, ProfileRequest, allocation, exceptions, native};
use crate::error::Error;
use crate::query::{Condition, Path, check_field};
use crate::recordings::Recordings;
use crate::settings::{Settings, in_force};

/// Chunks of different writers that overlap by less than this merely follow each other.
const LEAST_OVERLAP: i64 = 100_000_000;

pub(crate) struct Plan<'a> {
    pub title: String,
    pub unit: Unit,
    /// In the order of the recordings' chunks.
    pub chunks: Vec<ChunkPlan>,
    pub settings: &'a Settings,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct ChunkPlan {
    pub(super) family: Option<&'static Family>,
    pub weighings: Vec<Weighing>,
    /// When a better sampler, in another chunk, takes over.
    pub muted: Vec<Range<i64>>,
}

/// One event type in one chunk. An event weighs `max(amount, floor) * times * factor`.
#[derive(Default)]
pub(crate) struct Weighing {
    pub event: String,
    pub conditions: Vec<Condition>,
    /// A field; one if there is none.
    pub amount: Option<String>,
    pub floor: f64,
    pub times: Option<&'static str>,
    /// Each factor with the time from which it holds; the first also holds before. One if there is none.
    pub factors: Vec<(i64, f64)>,
    /// Weights that replace the above, by the event's offset.
    pub corrections: FxHashMap<usize, f64>,
    /// Only the events at these offsets count.
    pub only: Option<rustc_hash::FxHashSet<usize>>,
    pub target: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(recordings: &'a Recordings, request: &ProfileRequest) -> Result<Self, Error> {
        if request.unfreed && request.events != Events::Profile(ProfileKind::Native) {
            return Err(Error::Invalid("--unfreed goes with -p native".into()));
        }
        let mut plan = match &request.events {
            Events::Profile(kind) => Self::for_profile(recordings, *kind, request)?,
            Events::Type(name) => Self::for_type(recordings, &recordings.event_name(name)?, &request.measure)?,
        };
        if let Some(event) = &request.only_event {
            plan.chunks.iter_mut().for_each(|chunk| chunk.weighings.retain(|weighing| weighing.event == *event));
        }
        if let Some(field) = &request.shape.target_field {
            let fields: Vec<_> = field.split('|').map(str::to_owned).collect();
            check_field(recordings, &fields[0], |ty| plan.reads(ty))?;
            plan.weighings().for_each(|weighing| weighing.target.clone_from(&fields));
        }
        Ok(plan)
    }

    pub fn reads(&self, ty: &Type) -> bool {
        self.chunks.iter().flat_map(|chunk| &chunk.weighings).any(|weighing| weighing.event == ty.name)
    }

    fn weighings(&mut self) -> impl Iterator<Item = &mut Weighing> {
        self.chunks.iter_mut().flat_map(|chunk| &mut chunk.weighings)
    }

    pub fn weighing(&mut self, chunk: usize, event: &str) -> Option<&mut Weighing> {
        self.chunks[chunk].weighings.iter_mut().find(|weighing| weighing.event == event)
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn for_type(recordings: &'a Recordings, event: &str, measure: &Measure) -> Result<Self, Error> {
        if !recordings.has_events(event) {
            return Err(Error::NoData(format!(
                "{}: no {event} events; {event}#enabled=true records them",
                recordings.title()
            )));
        }
        let weighing = |_| ChunkPlan {
            weighings: vec![Weighing { event: event.to_owned(), ..Weighing::default() }],
            ..ChunkPlan::default()
        };
        let (chunks, settings) = (recordings.chunks().map(weighing).collect(), recordings.settings());
        let mut plan =
            Self { title: event.to_owned(), unit: Unit::Count("events".into()), chunks, settings, notes: Vec::new() };
        match measure {
            Measure::Cost | Measure::Samples => {}
            Measure::Bytes => plan.weigh_by_field(recordings, "bytes")?,
            Measure::Field(field) => plan.weigh_by_field(recordings, field)?,
        }
        Ok(plan)
    }

    fn weigh_by_field(&mut self, recordings: &Recordings, name: &str) -> Result<(), Error> {
        check_field(recordings, name, |ty| self.reads(ty))?;
        let field = recordings
            .all_types()
            .filter(|(_, ty)| self.reads(ty))
            .find_map(|(metadata, ty)| Some(Path::bind(metadata, ty, name)?.leaf));
        let field = field.filter(|field| field.is_number() && !field.unit.is_time());
        let field = field.ok_or_else(|| Error::Invalid(format!("`{name}` is no amount, so it cannot be a weight")))?;
        let factor;
        (self.unit, factor) = match field.unit {
            unit if unit.is_span() => (Unit::Nanoseconds, 1.0),
            jheft_jfr::Unit::Bytes => (Unit::Bytes, 1.0),
            // Weights are whole numbers.
            _ if matches!(field.kind, Kind::Float | Kind::Double) => {
                (Unit::Count(format!("thousandths of {name}")), 1000.0)
            }
            _ => (Unit::Count(name.to_owned()), 1.0),
        };
        let others = self.weighings().filter(|weighing| weighing.amount.as_deref() != Some(name));
        others.for_each(|weighing| weighing.weigh_by(Some(name), factor));
        Ok(())
    }

    fn for_profile(recordings: &'a Recordings, kind: ProfileKind, request: &ProfileRequest) -> Result<Self, Error> {
        let mut plan = Self::choose_families(recordings, kind);
        if plan.chunks.iter().all(|chunk| chunk.family.is_none()) {
            let (title, how) = (recordings.title(), families::how_to_record(kind));
            return Err(Error::NoData(format!(
                "{title}: no events for the {} profile; to record them, use {how}",
                kind.name()
            )));
        }
        for index in 0..plan.chunks.len() {
            plan.add_weighings(recordings, index, &request.measure);
        }
        match kind {
            ProfileKind::Alloc if request.measure != Measure::Samples => {
                allocation::leave_out_earlier_bytes(recordings, &mut plan)
            }
            ProfileKind::Exceptions => {
                exceptions::count_each_once(recordings, &mut plan, request.measure != Measure::Samples)
            }
            ProfileKind::Native if request.unfreed => native::keep_unfreed(recordings, &mut plan),
            _ => {}
        }
        match &request.measure {
            Measure::Cost => plan.count_if_unmeasured(recordings),
            Measure::Samples => plan.count(),
            Measure::Bytes if kind == ProfileKind::Io || plan.unit == Unit::Bytes => plan.unit = Unit::Bytes,
            Measure::Bytes => return Err(Error::Invalid(format!("the {} profile has no bytes", kind.name()))),
            Measure::Field(field) => plan.weigh_by_field(recordings, field)?,
        }
        Ok(plan)
    }

    fn choose_families(recordings: &'a Recordings, kind: ProfileKind) -> Self {
        let candidates: Vec<&Family> = FAMILIES.iter().filter(|family| family.kind == kind).collect();
        let settings = recordings.settings();
        let mut chunks: Vec<_> = recordings.chunks().map(|_| ChunkPlan::default()).collect();
        for (index, run) in recordings.runs().all.iter().enumerate() {
            // The spans already covered by better families.
            let mut covered: Vec<Range<i64>> = Vec::new();
            for &family in &candidates {
                let is_present = |&&chunk: &&usize| {
                    chunks[chunk].family.is_none() && family.is_in(recordings.chunk(chunk), settings.of_run(index))
                };
                let mut present: Vec<usize> = run.chunks.iter().filter(is_present).copied().collect();
                // Each chunk lists all survivors anew.
                if kind == ProfileKind::Live && !present.is_empty() {
                    present = vec![present[present.len() - 1]];
                }
                let span = |chunk: usize| {
                    recordings.chunk(chunk).header.start_nanos..recordings.chunk(chunk).header.end_nanos()
                };
                for &chunk in &present {
                    let own = span(chunk);
                    let overlaps = |other: &&Range<i64>| {
                        other.end.min(own.end).saturating_sub(other.start.max(own.start)) > LEAST_OVERLAP
                    };
                    (chunks[chunk].family, chunks[chunk].muted) =
                        (Some(family), covered.iter().filter(overlaps).cloned().collect());
                }
                covered.extend(present.iter().map(|&chunk| span(chunk)));
                if kind == ProfileKind::Live && !present.is_empty() {
                    break;
                }
            }
        }
        Self { title: kind.title().to_owned(), unit: kind.unit(), chunks, settings, notes: Vec::new() }
    }

    fn add_weighings(&mut self, recordings: &Recordings, index: usize, measure: &Measure) {
        let (chunk, Some(family)) = (recordings.chunk(index), self.chunks[index].family) else { return };
        for row in family.rows.iter().filter(|row| chunk.present_named(row.event).next().is_some()) {
            let settings = self.settings.of_run(recordings.runs().of_chunk[index]);
            let mut weighing = Weighing {
                event: row.event.to_owned(),
                conditions: row.only.condition(AsyncMode::of(chunk, settings)).into_iter().collect(),
                times: row.times,
                target: row.target.iter().map(|&field| field.to_owned()).collect(),
                ..Weighing::default()
            };
            let intervals = row.interval().map(|interval| interval.history(settings)).unwrap_or_default();
            match row.amount {
                _ if *measure == Measure::Bytes && family.kind == ProfileKind::Io => {
                    weighing.weigh_by(row.bytes, f64::from(row.bytes.is_some()))
                }
                Amount::One => {}
                Amount::Field(field) => weighing.amount = Some(field.to_owned()),
                Amount::AtLeast(field, interval) => {
                    weighing.amount = Some(field.to_owned());
                    weighing.floor =
                        in_force(&intervals, chunk.header.end_nanos() - 1).copied().unwrap_or(interval.default as f64);
                }
                Amount::Period(interval) if intervals.is_empty() => {
                    weighing.factors = vec![(0, interval.default as f64)];
                    let period = jheft_profile::format_nanos(interval.default as f64);
                    self.note(format!("The recording does not give the period of {}; {period} is assumed.", row.event));
                }
                Amount::Period(_) => weighing.factors = intervals,
            }
            if weighing.floor > 0.0 && family.note.is_none() {
                self.note(format!(
                    "An estimate: async-profiler took one sample for each {}.",
                    self.unit.format(weighing.floor as u64)
                ));
            }
            self.chunks[index].weighings.push(weighing);
        }
    }

    /// Older JDKs give no size for a survivor, and a hardware counter's interval is no time.
    fn count_if_unmeasured(&mut self, recordings: &Recordings) {
        let reason = self.chunks.iter().zip(recordings.chunks()).enumerate().find_map(|(index, (plan, chunk))| {
            let mode = AsyncMode::of(chunk, self.settings.of_run(recordings.runs().of_chunk[index]));
            let counter = mode
                .and_then(|mode| mode.counter)
                .filter(|_| plan.family.is_some_and(|family| family.writer == Writer::AsyncCpu));
            let missing = plan.weighings.iter().find_map(|Weighing { event, amount, .. }| {
                amount
                    .as_ref()
                    .filter(|amount| chunk.present_named(event).any(|ty| ty.field(amount).is_none()))
                    .map(|amount| (event, amount))
            });
            let counter = counter.map(|counter| format!("async-profiler sampled {counter}, not time"));
            counter.or(missing.map(|(event, amount)| format!("{event} has no {amount} in this recording")))
        });
        if let Some(reason) = reason {
            self.count();
            self.note(format!("These are counts of samples: {reason}."));
        }
    }

    fn count(&mut self) {
        (self.unit, self.notes) = (Unit::samples(), Vec::new());
        for weighing in self.weighings() {
            // A batch of wall-clock samples is that many samples; the weight of an allocation sample is not.
            let times = weighing.times.filter(|_| weighing.amount.is_none());
            weighing.weigh_by(None, 1.0);
            weighing.times = times;
        }
    }
}

impl Weighing {
    fn weigh_by(&mut self, field: Option<&str>, factor: f64) {
        (self.amount, self.floor, self.times, self.factors) = (field.map(str::to_owned), 0.0, None, vec![(0, factor)]);
        self.corrections.clear();
    }
}
