//! All that is known about one JVM, as the rules see it.

use std::ops::Deref;
use std::path::Path;

use jheft_profile::{Profile, ProfileBuilder, Unit, Weight};

use super::HeapFacts;
use super::code::Code;
use super::finding::{Focus, More};
use super::recorded::{Recorded, Wanted};
use super::sites::Site;
use super::stacks::{Sought, Stack, Stacks};
use super::waits::Waits;
use super::words::quoted;
use crate::threads::ThreadReport;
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
    /// What threads spent on CPU or waiting for a lock, I/O or the collector; at least one thread's whole time.
    pub worker_seconds: f64,
}

impl Deref for Case<'_> {
    type Target = Recorded;

    fn deref(&self) -> &Recorded {
        self.recorded
    }
}

impl<'a> Case<'a> {
    pub fn new(
        recorded: &'a Recorded,
        code: &'a Code,
        dumps: &'a [Dumps],
        heaps: &'a [HeapFacts],
        arguments: &'a str,
    ) -> Self {
        let (cpu_sites, alloc_sites, waits, program_cores, worker_seconds) = Default::default();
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
            worker_seconds,
        };
        let merged = case.with_native_work();
        case.cpu_sites =
            merged.as_ref().map_or_else(|| case.sites(CPU), |it| Stacks::new(it, false, code).sites(SITES, |_| true));
        (case.alloc_sites, case.waits) = (case.sites(ALLOC), Waits::of(&case));
        let sampled =
            merged.map_or(case.sampled_cores(), |profile| case.per_second(profile.total().amount as f64 / 1e9));
        let is_exact = recorded.is_partial || recorded.profile(CPU).is_some_and(|weighed| weighed.is_cpu_time);
        case.program_cores = match case.used_cores().filter(|_| !is_exact) {
            Some(used) => (used * (1.0 - case.paused_share()) - case.compiling_share())
                .clamp(sampled.min(used), sampled / LEAST_SAMPLED),
            None => sampled,
        };
        let running = case.program_cores + case.paused_share() * case.program_cores.max(1.0);
        case.worker_seconds = (running * case.seconds + case.waits.seconds).max(case.seconds).max(f64::MIN_POSITIVE);
        case
    }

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
        self.sites(wanted).into_iter().next()
    }

    /// The application method that, by any samples, most often calls one of these.
    pub fn caller_of(&self, frames: &[&str]) -> Option<Site> {
        let frames = Sought::parts(frames);
        let heaviest =
            |wanted| self.sites_where(wanted, |stack| stack.has(&frames)).into_iter().find(|site| site.is_application);
        [ALLOC, CPU, WALL].into_iter().find_map(heaviest)
    }

    /// A command on the recording, and the page with the same.
    pub fn more(&self, command: &str, options: &str, page: &'static str) -> More {
        More(
            format!("jheft {command} {} {options}", self.arguments).trim_end().into(),
            Focus { page, ..Focus::default() },
        )
    }

    pub fn more_of(&self, wanted: Wanted, site: Option<&Site>) -> More {
        let what = match wanted.kind() {
            Some(kind) => format!("-p {}", kind.name()),
            None => format!("--event {}", wanted.event().unwrap_or_default()),
        };
        let how = site.map_or("--by site".into(), |site| format!("--callers {}", quoted(&site.frame)));
        let More(command, focus) =
            self.more("top", &format!("{what} {how}"), if wanted.kind().is_some() { "profiles" } else { "events" });
        let event = wanted.event().filter(|_| wanted.kind().is_none()).map(str::to_owned);
        More(command, Focus { profile: wanted.kind(), event, ..focus })
    }

    pub fn more_events(&self, event: &str) -> More {
        let More(command, focus) = self.more(&format!("view {event}"), "", "events");
        More(command, Focus { event: Some(format!("jdk.{event}")), ..focus })
    }

    pub fn more_gc(&self) -> More {
        self.more("gc", "", "gc")
    }

    pub fn more_threads(&self, dumps: &Dumps) -> More {
        let mut files: Vec<_> = dumps.report.dumps.iter().map(|dump| dump.file).collect();
        files.dedup();
        More(format!("jheft threads {}", arguments(&files)), Focus { page: "threads", ..Focus::default() })
    }
}

/// Files for a command line. One in an archive goes by the archive, and many by their folder.
pub(super) fn arguments(files: &[&str]) -> String {
    const MOST: usize = 5;
    let on_disk =
        files.iter().map(|file| Path::new(file).ancestors().find(|path| path.is_file()).unwrap_or(Path::new(file)));
    let mut paths: Vec<_> = on_disk.collect();
    paths.dedup();
    let folder = paths
        .first()
        .and_then(|first| first.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder))));
    match folder.filter(|folder| paths.len() > MOST && !folder.as_os_str().is_empty()) {
        Some(folder) => quoted(&folder.to_string_lossy()),
        None => paths.iter().map(|path| quoted(&path.to_string_lossy())).collect::<Vec<_>>().join(" "),
    }
}
