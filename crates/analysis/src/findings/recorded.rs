//! What one pass gathers from one JVM's recordings.

use std::ops::Range;
use std::sync::Mutex;

use jheft_jfr::Reader;
use jheft_profile::Unit;

use super::Profiler;
use super::readings::{self, Reading, Readings, Wish, Wishes};
use crate::error::Error;
use crate::gc::{Collection, Totals};
use crate::overview::RunDescription;
use crate::query::{Filter, Scope};
use crate::recordings::Recordings;
use crate::weights::{Events, Measure, ProfileKind, ProfileRequest, Shape, Weighed};

/// What every use needs to know about a JVM.
const VITALS: &[Wish] = &[
    ("CPUInformation", &["hwThreads", "description"]),
    ("CPULoad", &["jvmUser", "jvmSystem", "machineTotal"]),
    ("ThreadCPULoad", &["eventThread.javaThreadId", "user", "system"]),
    ("ClassLoadingStatistics", &["loadedClassCount", "unloadedClassCount"]),
    ("CompilerStatistics", &["totalTimeSpent"]),
    ("ContainerConfiguration", &["effectiveCpuCount", "cpuQuota", "cpuSlicePeriod", "memoryLimit"]),
    ("GCHeapConfiguration", &["maxSize", "initialSize", "usesCompressedOops"]),
    ("JVMInformation", &["jvmArguments", "jvmVersion", "javaArguments", "jvmStartTime"]),
    ("NativeAgent", &["name"]),
    ("PhysicalMemory", &["totalSize", "usedSize"]),
];

/// A profile that a rule wants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Wanted {
    kind: Option<ProfileKind>,
    /// Without a kind, the events to count; with one, the only events of it to take.
    event: Option<&'static str>,
    weight: Option<&'static str>,
    target: Option<&'static str>,
    unfreed: bool,
}

/// Empty where there is no recording, so that rules need not ask.
#[derive(Default)]
pub(crate) struct Recorded {
    pub run: Option<RunDescription>,
    /// The time looked at, without the gaps between recordings.
    pub seconds: f64,
    pub span: Range<i64>,
    pub collections: Vec<Collection>,
    pub gc: Option<Totals>,
    pub profiles: Vec<(Wanted, Weighed)>,
    /// The filter takes only some threads or stacks, to which the JVM's totals do not apply.
    pub is_partial: bool,
    readings: Readings,
}

impl Wanted {
    pub const fn profile(kind: ProfileKind) -> Self {
        Self { kind: Some(kind), event: None, weight: None, target: None, unfreed: false }
    }

    pub const fn events(event: &'static str) -> Self {
        Self { kind: None, ..Self::profile(ProfileKind::Cpu).only(event) }
    }

    pub const fn only(self, event: &'static str) -> Self {
        Self { event: Some(event), ..self }
    }

    /// By a field, or by `samples`.
    pub const fn weighed_by(self, field: &'static str) -> Self {
        Self { weight: Some(field), ..self }
    }

    pub const fn with_target(self, field: &'static str) -> Self {
        Self { target: Some(field), ..self }
    }

    pub const fn unfreed(self) -> Self {
        Self { unfreed: true, ..self }
    }

    pub fn kind(self) -> Option<ProfileKind> {
        self.kind
    }

    pub fn event(self) -> Option<&'static str> {
        self.event
    }

    pub fn weight(self) -> Option<&'static str> {
        self.weight
    }

    pub fn has_threads(self) -> bool {
        matches!(self.kind, Some(ProfileKind::Lock | ProfileKind::Io)) || self.weight == Some("duration")
    }

    /// `None` if the recordings have no events for it.
    fn request(self, recordings: &Recordings, filter: &Filter, may_condense: bool) -> Option<ProfileRequest> {
        let is_there = self.event.map_or_else(
            || self.kind.iter().flat_map(|kind| kind.events()).any(|it| recordings.has_events(it)),
            |it| recordings.has_events(it),
        );
        let events = self
            .kind
            .map(Events::Profile)
            .or(self.event.map(|event| Events::Type(event.into())))
            .filter(|_| is_there)?;
        let shape = Shape {
            threads: self.has_threads(),
            targets: self.target.is_some() || self.kind.is_some(),
            target_field: self.target.map(str::to_owned),
            condensed: may_condense && matches!(self.kind, Some(ProfileKind::Alloc | ProfileKind::Native)),
            ..Shape::default()
        };
        let measure = match self.weight {
            None => Measure::Cost,
            Some("samples") => Measure::Samples,
            Some(field) => Measure::Field(field.into()),
        };
        let (only_event, filter) = (self.kind.and(self.event).map(str::to_owned), filter.clone());
        Some(ProfileRequest {
            only_event,
            measure,
            unfreed: self.unfreed,
            filter,
            shape,
            ..ProfileRequest::new(events)
        })
    }
}

impl Recorded {
    /// `recordings` hold one run. Stacks that are condensed lack the JDK's frames above the application's.
    pub(crate) fn read(
        recordings: &Recordings,
        filter: &Filter,
        wanted: &[Wanted],
        wishes: &[Wish],
        may_condense: bool,
        profiler: Option<Profiler>,
        also: impl for<'r> Fn(usize, &'r Reader<'r>) + Sync,
    ) -> Result<Self, Error> {
        let (everything, times) = (Filter::default(), Filter { from: filter.from, to: filter.to, ..Filter::default() });
        let (whole, within) =
            (Scope::new(recordings, &everything, |_| true)?, Scope::new(recordings, &times, |_| true)?);
        let (wanted, requests): (Vec<_>, Vec<_>) = wanted
            .iter()
            .filter_map(|&wanted| Some((wanted, wanted.request(recordings, filter, may_condense)?)))
            .unzip();
        let (wishes, found) = (Wishes::new(VITALS.iter().chain(wishes)), Mutex::new(Vec::new()));
        let mut profiles = recordings.profiles(if profiler.is_some() { &[] } else { &requests }, |chunk, reader| {
            let readings = wishes.read(&whole, chunk, reader);
            found.lock().expect("no panic under the lock").extend(readings);
            also(chunk, reader);
        });
        profiles.extend(profiler.iter().flat_map(|profiler| requests.iter().map(profiler)));
        let runs = &recordings.runs().all;
        let spans =
            runs.iter().enumerate().flat_map(|(index, run)| run.stretches.iter().map(move |it| (index, &it.span)));
        let spans: Vec<_> =
            spans.map(|(run, span)| within.clip(run, span)).filter(|span| span.start <= span.end).collect();
        let gc = recordings.gc(&times)?;
        Ok(Self {
            run: recordings.describe_runs().into_iter().next(),
            seconds: spans.iter().map(|span| span.end.saturating_sub(span.start) as f64 / 1e9).sum(),
            span: spans.first().zip(spans.last()).map_or(0..0, |(first, last)| first.start..last.end),
            collections: gc.collections,
            gc: gc.runs.into_iter().next(),
            // A profile that a filter's field does not fit, or that has no weight, is one that is not there.
            profiles: wanted
                .into_iter()
                .zip(profiles)
                .filter_map(|(wanted, weighed)| Some((wanted, weighed.ok()?)))
                .collect(),
            is_partial: !Filter { from: None, to: None, ..filter.clone() }.is_empty(),
            readings: readings::by_type(found.into_inner().expect("no panic under the lock")),
        })
    }

    pub fn profile(&self, wanted: Wanted) -> Option<&Weighed> {
        self.profiles.iter().find(|(known, _)| *known == wanted).map(|(_, weighed)| weighed)
    }

    /// Zero unless the profile is there, and in this unit.
    pub fn total(&self, wanted: Wanted, unit: &Unit) -> f64 {
        self.profile(wanted).filter(|it| it.profile.unit == *unit).map_or(0.0, |it| it.profile.total().amount as f64)
    }

    /// Also those outside the time looked at.
    pub(super) fn all(&self, event: &str) -> &[Reading] {
        self.readings.get(event).map_or(&[], Vec::as_slice)
    }

    pub(super) fn events(&self, event: &str) -> &[Reading] {
        let all = self.all(event);
        // A chunk's last events are stamped a moment after its end.
        let is_to_the_end = self.run.as_ref().is_some_and(|run| run.end_nanos == self.span.end);
        let within = &all[all.partition_point(|it| it.time < self.span.start)..];
        &within[..within.partition_point(|it| is_to_the_end || it.time <= self.span.end)]
    }

    pub(super) fn series(&self, event: &str, field: &str) -> Vec<(i64, f64)> {
        self.events(event).iter().filter_map(|it| Some((it.time, it.number(field)?))).collect()
    }

    /// How much a running total grew in a second.
    pub(super) fn rate(&self, event: &str, field: &str) -> Option<f64> {
        let &[first, .., last] = self.series(event, field).as_slice() else { return None };
        let seconds = last.0.saturating_sub(first.0) as f64 / 1e9;
        (seconds > 0.5).then(|| (last.1 - first.1) / seconds)
    }

    pub(super) fn mean(&self, event: &str, field: &str) -> Option<f64> {
        let series = self.series(event, field);
        (!series.is_empty()).then(|| series.iter().map(|(_, value)| value).sum::<f64>() / series.len() as f64)
    }

    /// A figure that describes the JVM or its machine, where it is known.
    pub(crate) fn setting(&self, event: &str, field: &str) -> Option<f64> {
        self.all(event).last()?.number(field).filter(|&value| value > 0.0)
    }

    pub(crate) fn text(&self, event: &str, field: &str) -> &str {
        self.all(event).last().map_or("", |reading| reading.text(field))
    }

    pub(super) fn per_second(&self, amount: f64) -> f64 {
        if self.seconds > 0.0 { amount / self.seconds } else { 0.0 }
    }
}
