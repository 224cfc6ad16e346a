//! Where the cost moved: by method, allocation site and lock, and as flame graphs.

use std::collections::{BTreeMap, BTreeSet};

use jheft_jfr::Reader;
use jheft_profile::{Differential, FlamePage, Profile, Unit};
use serde::Serialize;

use super::Request;
use super::statistics::Contrast;
use crate::error::Error;
use crate::findings::FAILURES;

use crate::findings::recorded::{Recorded, Wanted};
use crate::findings::stacks::Stacks;
use crate::query::{Filter, Pattern};
use crate::recordings::Recordings;
use crate::weights::ProfileKind::{self, Alloc, Cpu, Io, Lock};
use crate::weights::Shape;

const KINDS: [ProfileKind; 4] = [Cpu, Alloc, Lock, Io];
const SITES_COMPARED: usize = 200;
const MOVES_KEPT: usize = 8;
/// Of its profile, the least that a move must be to be listed.
const LEAST_MOVE: f64 = 0.02;

#[derive(Serialize)]
pub struct Move {
    pub profile: &'static str,
    pub subject: Option<String>,
    pub name: String,
    pub unit: String,
    pub per: &'static str,
    pub before: f64,
    pub after: f64,
    /// The runs do not show that it is more than chance. Unknown with one run on a side.
    pub noise: Option<bool>,
    /// The name without its lock.
    #[serde(skip)]
    pub(super) place: String,
}

/// A differential flame graph.
pub struct Difference {
    pub profile: &'static str,
    title: String,
    pub differential: Differential,
}

/// A method, class or retainer, and the lock that is waited for there, if any.
pub(super) type Place = (String, Option<String>);

/// One run's cost of one kind.
pub(super) struct Cost {
    /// Such as `Allocation`.
    pub title: &'static str,
    pub unit: Unit,
    pub by_place: BTreeMap<Place, f64>,
    /// With the factor that makes it per operation or per second. Only if flame graphs are wanted.
    pub profile: Option<(Profile, f64)>,
}

/// By the profile's name.
#[derive(Default)]
pub(super) struct Costs(pub BTreeMap<&'static str, Cost>);

impl Difference {
    pub fn page(&self, notes: &[String]) -> FlamePage<f64> {
        self.differential.page(&self.title, notes)
    }
}

pub(super) fn record(
    run: &Recordings,
    filter: &Filter,
    request: &Request,
    also: impl for<'r> Fn(usize, &'r Reader<'r>) + Sync,
) -> Result<Recorded, Error> {
    Recorded::read(run, filter, &KINDS.map(Wanted::profile), FAILURES, !request.flames, None, also)
}

impl Costs {
    /// `divisor` is the run's operations or seconds. Samples only share out the CPU time that load events measured.
    pub fn of(recorded: Recorded, divisor: f64, request: &Request, trim: Vec<Pattern>) -> Self {
        let shape = Shape { trim, ..Shape::default() };
        let cpu_nanos = recorded.cpu_nanos();
        let code = recorded.code(&request.app);
        let costs = recorded.profiles.into_iter().filter_map(|(wanted, weighed)| {
            let (kind, total) = (wanted.kind()?, weighed.profile.total().amount as f64);
            let scale = cpu_nanos
                .filter(|_| kind == Cpu && !weighed.is_cpu_time && weighed.profile.unit == Unit::Nanoseconds)
                .map_or(1.0, |nanos| nanos / total)
                / divisor;
            let profile = shape.trimmed(weighed.profile);
            let mut by_place = BTreeMap::new();
            for site in Stacks::new(&profile, wanted.has_threads(), &code).sites(SITES_COMPARED, |_| true) {
                let lock = (kind == Lock).then(|| site.target().to_owned());
                *by_place.entry((site.method, lock)).or_insert(0.0) += site.amount * scale;
            }
            let unit = profile.unit.clone();
            // Threads are numbered differently in each run.
            let without_threads =
                |profile: Profile| if wanted.has_threads() { profile.without_roots() } else { profile };
            let profile = request.flames.then(|| (without_threads(profile), scale));
            Some((kind.name(), Cost { title: kind.title(), unit, by_place, profile }))
        });
        Self(costs.collect())
    }
}

/// Each kind that any run has, with one run's cost of it. In the order of [`KINDS`], after any others.
fn kinds(sides: &[Vec<Costs>; 2]) -> Vec<(&'static str, &Cost)> {
    let mut found: Vec<_> = sides.iter().flatten().flat_map(|run| &run.0).map(|(name, cost)| (*name, cost)).collect();
    found.sort_by_key(|(name, _)| (KINDS.iter().position(|kind| kind.name() == *name), *name));
    found.dedup_by_key(|(name, _)| *name);
    if sides.iter().any(Vec::is_empty) { Vec::new() } else { found }
}

/// For each profile, the largest first.
pub(super) fn between(sides: &[Vec<Costs>; 2], per: &'static str) -> Vec<Move> {
    kinds(sides).into_iter().flat_map(|(profile, cost)| in_profile(sides, profile, &cost.unit, per)).collect()
}

fn in_profile(sides: &[Vec<Costs>; 2], profile: &'static str, unit: &Unit, per: &'static str) -> Vec<Move> {
    let costs = sides.iter().flatten().filter_map(|run| run.0.get(profile));
    let places: BTreeSet<_> = costs.flat_map(|cost| cost.by_place.keys()).collect();
    let contrast = |place: &Place, of: fn(&[f64], &[f64]) -> Contrast| {
        let value = |run: &Costs| run.0.get(profile).and_then(|cost| cost.by_place.get(place)).copied().unwrap_or(0.0);
        let [before, after] = sides.each_ref().map(|runs| runs.iter().map(value).collect::<Vec<_>>());
        of(&before, &after)
    };
    let mut all: Vec<_> = places.into_iter().map(|place| (place, contrast(place, Contrast::linear))).collect();
    let (peak, size) = (|it: &Contrast| it.before.max(it.after), |it: &Contrast| (it.after - it.before).abs());
    let least = all.iter().map(|(_, means)| peak(means)).sum::<f64>() * LEAST_MOVE;
    let family = all.iter().filter(|(_, means)| peak(means) >= least).count();
    all.retain(|(_, means)| size(means) >= least);
    all.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
    let is_testable = sides.iter().all(|runs| runs.len() > 1);
    let moves = all.into_iter().take(MOVES_KEPT).map(|(place @ (name, lock), means)| Move {
        profile,
        subject: None,
        name: lock.as_ref().map_or_else(|| name.clone(), |lock| format!("{name} for {lock}")),
        unit: unit.name().into(),
        per,
        before: means.before,
        after: means.after,
        noise: is_testable.then(|| !contrast(place, Contrast::of).verdict(family, 0.0, false).is_move()),
        place: name.clone(),
    });
    moves.collect()
}

/// Each side is the mean of its runs.
pub(super) fn differences(sides: &[Vec<Costs>; 2], scale: &str) -> Vec<Difference> {
    let differences = kinds(sides).into_iter().filter_map(|(profile, cost)| {
        let [before, after] = sides.each_ref().map(|runs| {
            let profiles = runs.iter().filter_map(|run| run.0.get(profile)?.profile.as_ref());
            profiles.map(|(profile, factor)| (profile, factor / runs.len() as f64)).collect::<Vec<_>>()
        });
        (before.len() + after.len() > 0).then(|| Difference {
            profile,
            title: format!("{} {scale}, before and after", cost.title),
            differential: Differential::new(&before, &after, cost.unit.clone()),
        })
    });
    differences.collect()
}
