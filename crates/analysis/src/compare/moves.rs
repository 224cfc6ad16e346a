//! Where the cost moved: by method, allocation site and lock, and as flame graphs.

use std::collections::{BTreeMap, BTreeSet};

use jheft_jfr::Reader;
use jheft_profile::{Differential, FlamePage, Profile, Unit};
use serde::Serialize;

use super::Request;
use super::statistics::Contrast;
use crate::error::Error;
use crate::findings::FAILURES;
use crate::findings::code::Code;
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
}

/// A differential flame graph.
pub struct Difference {
    pub profile: &'static str,
    title: String,
    pub differential: Differential,
}

/// One run's cost of one kind.
pub(super) struct Cost {
    pub unit: Unit,
    pub by_name: BTreeMap<String, f64>,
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
        let cpu_nanos = recorded.used_cores().map(|cores| cores * recorded.seconds * 1e9);
        let code = Code::new(&request.app, recorded.run.as_ref().and_then(|run| run.main.as_deref()));
        let costs = recorded.profiles.into_iter().filter_map(|(wanted, weighed)| {
            let (kind, total) = (wanted.kind()?, weighed.profile.total().amount as f64);
            let scale = cpu_nanos
                .filter(|_| kind == Cpu && !weighed.is_cpu_time && weighed.profile.unit == Unit::Nanoseconds)
                .map_or(1.0, |nanos| nanos / total)
                / divisor;
            let profile = shape.trimmed(weighed.profile);
            let mut by_name = BTreeMap::new();
            for site in Stacks::new(&profile, wanted.has_threads(), &code).sites(SITES_COMPARED, |_| true) {
                let name = if kind == Lock { format!("{} for {}", site.method, site.target()) } else { site.method };
                *by_name.entry(name).or_insert(0.0) += site.amount * scale;
            }
            let unit = profile.unit.clone();
            // Threads are numbered differently in each run.
            let without_threads =
                |profile: Profile| if wanted.has_threads() { profile.without_roots() } else { profile };
            Some((
                kind.name(),
                Cost { unit, by_name, profile: request.flames.then(|| (without_threads(profile), scale)) },
            ))
        });
        Self(costs.collect())
    }
}

/// In the order of [`KINDS`], then the others.
fn profiles(sides: &[Vec<Costs>; 2]) -> Vec<(&'static str, Unit)> {
    let mut found: Vec<_> =
        sides.iter().flatten().flat_map(|run| &run.0).map(|(name, cost)| (*name, cost.unit.clone())).collect();
    found.sort_by_key(|(name, _)| (KINDS.iter().position(|kind| kind.name() == *name), *name));
    found.dedup_by_key(|(name, _)| *name);
    if sides.iter().any(Vec::is_empty) { Vec::new() } else { found }
}

/// For each profile, the largest first.
pub(super) fn between(sides: &[Vec<Costs>; 2], per: &'static str) -> Vec<Move> {
    let of_profile = |(profile, unit): (&'static str, Unit)| {
        let names: BTreeSet<_> =
            sides.iter().flatten().filter_map(|run| run.0.get(profile)).flat_map(|cost| cost.by_name.keys()).collect();
        let contrast = |name: &String| {
            let value =
                |run: &Costs| run.0.get(profile).and_then(|cost| cost.by_name.get(name)).copied().unwrap_or(0.0);
            let [before, after] = sides.each_ref().map(|runs| runs.iter().map(value).collect::<Vec<_>>());
            (Contrast::linear(&before, &after), Contrast::of(&before, &after))
        };
        let mut all: Vec<_> = names.into_iter().map(|name| (name, contrast(name))).collect();
        let (size, whole) = (
            |it: &Contrast| (it.after - it.before).abs(),
            all.iter().map(|(_, (it, _))| it.before.max(it.after)).sum::<f64>(),
        );
        let family = all.iter().filter(|(_, (it, _))| it.before.max(it.after) >= whole * LEAST_MOVE).count();
        all.retain(|(_, (it, _))| size(it) >= whole * LEAST_MOVE);
        all.sort_by(|a, b| size(&b.1.0).total_cmp(&size(&a.1.0)));
        let moves = all.into_iter().take(MOVES_KEPT).map(|(name, (means, tested))| {
            let noise = sides.iter().all(|runs| runs.len() > 1).then(|| !tested.verdict(family, 0.0, false).is_move());
            Move {
                profile,
                subject: None,
                name: name.clone(),
                unit: unit.name().into(),
                per,
                before: means.before,
                after: means.after,
                noise,
            }
        });
        moves.collect::<Vec<_>>()
    };
    profiles(sides).into_iter().flat_map(of_profile).collect()
}

/// Each side is the mean of its runs.
pub(super) fn differences(sides: &[Vec<Costs>; 2], scale: &str) -> Vec<Difference> {
    let differences = profiles(sides).into_iter().filter_map(|(profile, unit)| {
        let [before, after] = sides.each_ref().map(|runs| {
            let profiles = runs.iter().filter_map(|run| run.0.get(profile)?.profile.as_ref());
            profiles.map(|(profile, factor)| (profile, factor / runs.len() as f64)).collect::<Vec<_>>()
        });
        let what =
            ProfileKind::ALL.iter().find(|kind| kind.name() == profile).map_or("Retained heap", |kind| kind.title());
        let title = format!("{what} {scale}, before and after");
        (before.len() + after.len() > 0).then(|| Difference {
            profile,
            title,
            differential: Differential::new(&before, &after, unit),
        })
    });
    differences.collect()
}
