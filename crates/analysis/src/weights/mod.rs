//! Profiles in which every event weighs what it cost.

mod allocation;
mod exceptions;
mod families;
mod native;
mod notes;
pub(crate) mod plan;
mod samplers;
mod samples;
pub(crate) mod scale;
pub(crate) mod stacks;
mod weigh;

use std::ops::Range;

use jheft_jfr::Reader;
use jheft_profile::{Profile, Unit};
use serde::Serialize;

use crate::error::Error;
use crate::query::{DuringSummary, Filter, Pattern, Scope};
use crate::recordings::Recordings;
pub(crate) use families::{has_settings_for_profiles, how_to_record};
use plan::Plan;
pub(crate) use samplers::lock_parks;
pub use samples::{ChunkSampler, Sample, Sampler};
use weigh::Weigher;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProfileKind {
    Cpu,
    Wall,
    Alloc,
    Live,
    Lock,
    Io,
    Exceptions,
    Native,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Events {
    Profile(ProfileKind),
    /// Any event type, by name.
    Type(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Measure {
    /// Bytes or time, whichever the profile is about. For an event type, the count.
    #[default]
    Cost,
    Samples,
    Bytes,
    Field(String),
}

/// What a stack is made of.
#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub without_frames: bool,
    /// Only the frame that was running.
    pub leaf_only: bool,
    /// The thread's name as the root.
    pub threads: bool,
    /// The allocated class, lock, file or host as the leaf.
    pub targets: bool,
    /// A field to take as the target instead, or several with `|` between. Types that have none are left out.
    pub target_field: Option<String>,
    pub lines: bool,
    pub signatures: bool,
    pub simple_names: bool,
    /// Interpreted, compiled and inlined code apart.
    pub kinds: bool,
    /// Leaves out the innermost frame that matches, and its callers.
    pub trim: Vec<Pattern>,
    /// Of the frames above the nearest application frame, only other application frames. Far fewer stacks result.
    pub condensed: bool,
}

#[derive(Debug, Clone)]
pub struct ProfileRequest {
    pub events: Events,
    /// Of a profile's event types, only this one.
    pub only_event: Option<String>,
    pub measure: Measure,
    /// Of native allocations, only those with no later free.
    pub unfreed: bool,
    /// Thread states such as `runnable` or `sleeping`; any if empty.
    pub states: Vec<String>,
    pub filter: Filter,
    pub shape: Shape,
    /// How finely to divide the weight over time; zero for not at all.
    pub time_slices: usize,
}

/// A profile and what must be known to read it rightly.
pub struct Weighed {
    pub profile: Profile,
    /// Such as `Allocation`.
    pub title: String,
    /// Whether the figures are estimates or lower bounds, and why.
    pub notes: Vec<String>,
    /// The JVM's CPU time by its load events, where the samples give only shares of it.
    pub cpu_total_nanos: Option<u64>,
    /// The samples were taken by CPU time, so that they add up to it.
    pub is_cpu_time: bool,
    /// The event types of which the JDK kept only some.
    pub throttled: Vec<&'static str>,
    pub timeline: Timeline,
    pub during: Option<DuringSummary>,
}

/// The weight in equal slices of time.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    /// Since the epoch.
    pub start_nanos: i64,
    pub slice_nanos: i64,
    pub weights: Vec<u64>,
}

impl ProfileKind {
    pub const ALL: [Self; 8] =
        [Self::Cpu, Self::Wall, Self::Alloc, Self::Live, Self::Lock, Self::Io, Self::Exceptions, Self::Native];

    /// As on the command line.
    pub fn name(self) -> &'static str {
        ["cpu", "wall", "alloc", "live", "lock", "io", "exceptions", "native"][self as usize]
    }

    pub fn title(self) -> &'static str {
        [
            "CPU",
            "Wall clock",
            "Allocation",
            "Surviving objects",
            "Lock contention",
            "I/O",
            "Exceptions",
            "Native memory",
        ][self as usize]
    }

    /// Every event type that can be part of it.
    pub(crate) fn events(self) -> impl Iterator<Item = &'static str> {
        families::FAMILIES.iter().filter(move |family| family.kind == self).flat_map(families::Family::events)
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Cpu | Self::Wall | Self::Lock | Self::Io => Unit::Nanoseconds,
            Self::Alloc | Self::Live | Self::Native => Unit::Bytes,
            Self::Exceptions => Unit::Count("throws".into()),
        }
    }
}

impl Weighed {
    pub(crate) fn new(profile: Profile, title: &str) -> Self {
        let (notes, cpu_total_nanos, is_cpu_time, throttled, timeline, during) = Default::default();
        Self { profile, title: title.into(), notes, cpu_total_nanos, is_cpu_time, throttled, timeline, during }
    }
}

impl Shape {
    pub(crate) fn trimmed(&self, profile: Profile) -> Profile {
        if self.trim.is_empty() {
            return profile;
        }
        profile.trimmed(|frame| self.trim.iter().any(|pattern| pattern.matches(&frame.name)))
    }
}

impl ProfileRequest {
    pub fn of(kind: ProfileKind) -> Self {
        Self::new(Events::Profile(kind))
    }

    pub fn new(events: Events) -> Self {
        let (filter, shape) = Default::default();
        Self {
            events,
            only_event: None,
            measure: Measure::Cost,
            unfreed: false,
            states: Vec::new(),
            filter,
            shape,
            time_slices: 0,
        }
    }

    /// The filter, with the thread states as one more condition. Writers spell them `STATE_RUNNABLE` or `RUNNABLE`.
    fn whole_filter(&self) -> Result<Filter, Error> {
        let mut filter = self.filter.clone();
        if !self.states.is_empty() {
            let states: Vec<_> = self.states.iter().map(|state| regex::escape(&state.to_uppercase())).collect();
            let pattern = Pattern::whole(&format!("(STATE_)?({})", states.join("|")))?;
            filter.conditions.push(crate::query::Condition::matching("state", pattern));
        }
        Ok(filter)
    }
}

impl Recordings {
    /// Fails, with how to record them, if no event has any weight.
    pub fn profile(&self, request: &ProfileRequest) -> Result<Weighed, Error> {
        self.profiles(std::slice::from_ref(request), |_, _| ()).swap_remove(0)
    }

    /// Several profiles from one pass, in which `also` gets its turn at each chunk.
    pub(crate) fn profiles(
        &self,
        requests: &[ProfileRequest],
        also: impl for<'r> Fn(usize, &'r Reader<'r>) + Sync,
    ) -> Vec<Result<Weighed, Error>> {
        let mut errors: Vec<Option<Error>> = requests.iter().map(|_| None).collect();
        let plan = |(at, request): (usize, _)| {
            let planned = Plan::new(self, request).and_then(|plan| Ok((at, plan, request.whole_filter()?)));
            planned.map_err(|error| errors[at] = Some(error)).ok()
        };
        let plans: Vec<_> = requests.iter().enumerate().filter_map(plan).collect();
        let scopes = plans.iter().filter_map(|(at, plan, filter)| {
            let scope = Scope::new(self, filter, |ty| plan.reads(ty)).map_err(|error| errors[*at] = Some(error));
            Some((&requests[*at], plan, scope.ok()?))
        });
        let scopes: Vec<_> = scopes.collect();
        let weighers: Vec<_> = scopes
            .iter()
            .map(|(request, plan, scope)| {
                Weigher::new(scope, plan, &request.shape, self.empty_timeline(scope, request.time_slices))
            })
            .collect();
        self.map_chunks(|index, chunk| {
            let reader = chunk.reader();
            weighers.iter().for_each(|weigher| weigher.read(index, &reader));
            also(index, &reader);
        });
        let mut results = weighers
            .into_iter()
            .zip(&scopes)
            .map(|(weigher, (request, plan, scope))| self.weighed(scope, plan, request, weigher.finish()));
        errors.into_iter().filter_map(|error| error.map(Err).or_else(|| results.next())).collect()
    }

    /// A profile with its notes, or why it is empty.
    pub(crate) fn weighed(
        &self,
        scope: &Scope,
        plan: &Plan,
        request: &ProfileRequest,
        (profile, timeline): (Profile, Timeline),
    ) -> Result<Weighed, Error> {
        if profile.stacks().len() == 0 {
            return Err(self.weightless(request, &plan.title));
        }
        let weighed = Weighed { timeline, during: scope.during_summary(), ..Weighed::new(profile, &plan.title) };
        let weighed = notes::write(scope, plan, request, weighed);
        Ok(Weighed { profile: request.shape.trimmed(weighed.profile), ..weighed })
    }

    fn weightless(&self, request: &ProfileRequest, title: &str) -> Error {
        let how = match request.events {
            Events::Profile(kind) => format!("; to record more, use {}", families::how_to_record(kind)),
            Events::Type(_) => String::new(),
        };
        let is_filtered = !request.filter.is_empty() || !request.states.is_empty();
        let why = if is_filtered { "passes the filters".into() } else { format!("was recorded{how}") };
        Error::NoData(format!("{}: nothing with any weight in the profile of {title} {why}", self.title()))
    }

    /// The profiles that have events, or may have once their events are looked at.
    pub fn profile_kinds(&self) -> Vec<ProfileKind> {
        ProfileKind::ALL.into_iter().filter(|kind| kind.events().any(|event| self.has_events(event))).collect()
    }

    /// Whether the first run would have events for a profile, had there been anything to record.
    pub(crate) fn records(&self, kind: ProfileKind) -> bool {
        let settings = self.settings().of_run(0);
        let is_on = |event| settings.history(event, "enabled").iter().any(|(_, value)| value == "true");
        kind.events().filter(|&event| event != families::ERROR).any(|event| self.has_events(event) || is_on(event))
    }

    pub(crate) fn empty_timeline(&self, scope: &Scope, slices: usize) -> Timeline {
        let spans = self
            .runs()
            .all
            .iter()
            .enumerate()
            .filter(|(run, _)| scope.has_run(*run))
            .map(|(index, run)| scope.clip(index, &run.span));
        let Range { start, end } = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        let slice_nanos = (end.saturating_sub(start) / slices.max(1) as i64).max(0).saturating_add(1);
        Timeline { start_nanos: start, slice_nanos, weights: vec![0; slices] }
    }
}
