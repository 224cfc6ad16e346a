//! All that is known about one JVM, as the rules see it.

use std::ops::Deref;

use jheft_profile::{Profile, ProfileBuilder, Unit, Weight};

use super::HeapFacts;
use super::code::Code;

use super::recorded::{Recorded, Wanted};
use super::sites::Site;
use super::stacks::{Sought, Stack, Stacks};
use super::waits::Waits;

use crate::threads::{Activity, StackGroup, ThreadReport};
use crate::weights::ProfileKind;

pub(super) const CPU: Wanted = Wanted::profile(ProfileKind::Cpu);
pub(super) const WALL: Wanted = Wanted::profile(ProfileKind::Wall);
pub(super) const ALLOC: Wanted = Wanted::profile(ProfileKind::Alloc);
pub(super) const LOCK: Wanted = Wanted::profile(ProfileKind::Lock);
pub(super) const IO: Wanted = Wanted::profile(ProfileKind::Io);
pub(super) const THROWS: Wanted = Wanted::profile(ProfileKind::Exceptions);
pub(super) const IN_NATIVE: Wanted = WALL.only("jdk.NativeMethodSample");
pub(super) const WORKER_TIME: &str = "worker time";

/// Native methods that compute. The JDK samples them apart from Java code, among those that only wait.
const COMPUTING: [&str; 10] = [
    "java.util.zip.",
    "java.lang.StrictMath.",
    "sun.security.",
    "sun.java2d.",
    "sun.font.",
    "sun.awt.image.",
    "com.sun.imageio.",
    "com.github.luben.zstd.",
    "net.jpountz.",
    "org.xerial.snappy.",
];
/// Samples that account for less than this of the CPU that was used do not say where the rest went.
const LEAST_SAMPLED: f64 = 0.1;

const SITES: usize = 8;

pub(super) struct Dumps<'a> {
    pub report: &'a ThreadReport<'a>,
    /// Someone took them to catch a problem, where a recording takes its own at any moment.
    pub is_given: bool,
}

pub(super) struct Case<'a> {
    recorded: &'a Recorded,
    stacks: Vec<(Wanted, Stacks<'a>)>,
    pub code: &'a Code,
    pub dumps: &'a [Dumps<'a>],
    /// Oldest first.
    pub heaps: &'a [HeapFacts],
    /// The files of the recording, as arguments.
    pub arguments: &'a str,
    pub cpu_sites: Vec<Site>,
    pub alloc_sites: Vec<Site>,
    pub waits: Waits,
    /// The cores that the program's own threads kept busy.
    pub program_cores: f64,
    /// The share of a busy program's CPU that has samples, if that is too little to say where the rest went.
    pub barely_sampled: Option<f64>,
    /// What threads spent on CPU or waiting for a lock, I/O or the collector; at least one thread's whole time.
    pub worker_seconds: f64,
}

impl Dumps<'_> {
    /// The groups of threads that are neither idle nor asleep.
    pub fn working(&self) -> impl Iterator<Item = &StackGroup> {
        self.report.stacks.iter().filter(|group| group.activity <= Activity::Running)
    }

    pub fn working_threads(&self) -> usize {
        self.working().map(|group| group.count).sum()
    }
}

impl Deref for Case<'_> {
    type Target = Recorded;

    fn deref(&self) -> &Recorded {
        self.recorded
    }
}

/// What the JVM used beside its collector and compiler, unless the samples say that exactly.
fn measured_cores(recorded: &Recorded) -> Option<f64> {
    let is_exact = recorded.is_partial || recorded.profile(CPU).is_some_and(|weighed| weighed.is_cpu_time);
    let used = recorded.used_cores().filter(|_| !is_exact)?;
    Some(used * (1.0 - recorded.paused_share()) - recorded.compiling_share())
}

/// That, as far as the `sampled` cores bear it out.
fn program_cores_of(recorded: &Recorded, measured: Option<f64>, sampled: f64) -> f64 {
    let Some((own, used)) = measured.zip(recorded.used_cores()) else { return sampled };
    own.max(sampled.min(used)).min(sampled / LEAST_SAMPLED)
}

impl<'a> Case<'a> {
    pub fn new(
        recorded: &'a Recorded,
        code: &'a Code,
        dumps: &'a [Dumps],
        heaps: &'a [HeapFacts],
        arguments: &'a str,
    ) -> Self {
        let (cpu_sites, alloc_sites, waits, program_cores, barely_sampled, worker_seconds) = Default::default();
        let stacks = recorded
            .profiles
            .iter()
            .map(|(wanted, it)| (*wanted, Stacks::new(&it.profile, wanted.has_threads(), code)))
            .collect();
        let mut case = Self {
            recorded,
            stacks,
            code,
            dumps,
            heaps,
            arguments,
            cpu_sites,
            alloc_sites,
            waits,
            program_cores,
            barely_sampled,
            worker_seconds,
        };
        let merged = case.with_native_work();
        case.cpu_sites =
            merged.as_ref().map_or_else(|| case.sites(CPU), |it| Stacks::new(it, false, code).sites(SITES, |_| true));
        (case.alloc_sites, case.waits) = (case.sites(ALLOC), Waits::of(&case));
        let sampled = merged.map_or(case.sampled_cores(), |it| case.per_second(it.total().amount as f64 / 1e9));
        let measured = measured_cores(recorded);
        case.program_cores = program_cores_of(recorded, measured, sampled);
        case.barely_sampled = measured
            .filter(|&own| own >= 0.5)
            .map(|own| sampled / own)
            .filter(|&it| it < LEAST_SAMPLED * 1.5 && sampled < 1.0);
        let running = case.program_cores + case.paused_share() * case.program_cores.max(1.0);
        case.worker_seconds = (running * case.seconds + case.waits.seconds).max(case.seconds).max(f64::MIN_POSITIVE);
        case
    }

    /// The CPU profile together with the native methods that compute, if there are any.
    fn with_native_work(&self) -> Option<Profile> {
        let (java, native) = (self.profile(CPU).filter(|it| !it.is_cpu_time)?, &self.profile(IN_NATIVE)?.profile);
        let computes: Vec<_> =
            native.frames().iter().map(|it| COMPUTING.iter().any(|start| it.name.starts_with(start))).collect();
        let builder = computes.contains(&true).then(ProfileBuilder::default)?;
        builder.add_all(&java.profile, |_, weight| weight);
        builder.add_all(
            native,
            |stack, weight| if computes[stack[stack.len() - 1].index()] { weight } else { Weight::default() },
        );
        Some(builder.finish(Unit::Nanoseconds))
    }

    fn stacks_of(&self, wanted: Wanted) -> Option<&Stacks<'a>> {
        self.stacks.iter().find(|(known, _)| *known == wanted).map(|(_, stacks)| stacks)
    }

    pub fn stacks(&self, wanted: Wanted) -> impl Iterator<Item = Stack<'a>> {
        self.stacks_of(wanted).into_iter().flat_map(Stacks::iter)
    }

    pub fn sites(&self, wanted: Wanted) -> Vec<Site> {
        self.sites_where(wanted, |_| true)
    }

    pub fn sites_where(&self, wanted: Wanted, keep: impl Fn(&Stack) -> bool) -> Vec<Site> {
        self.stacks_of(wanted).map_or_else(Vec::new, |stacks| stacks.sites(SITES, keep))
    }

    pub fn site(&self, wanted: Wanted) -> Option<Site> {
        self.site_where(wanted, |_| true)
    }

    pub fn site_where(&self, wanted: Wanted, keep: impl Fn(&Stack) -> bool) -> Option<Site> {
        self.stacks_of(wanted)?.sites(1, keep).pop()
    }

    /// The application method that, by any samples, most often calls one of these.
    pub fn caller_of(&self, frames: &[&str]) -> Option<Site> {
        let frames = Sought::parts(frames);
        let heaviest =
            |wanted| self.sites_where(wanted, |stack| stack.has(&frames)).into_iter().find(|site| site.is_application);
        [ALLOC, CPU, WALL].into_iter().find_map(heaviest)
    }
}
