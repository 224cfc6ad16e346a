//! One JVM's life, reduced to what a comparison needs.

use std::sync::Mutex;

use jheft_profile::Unit;

use super::Request;
use super::conditions::Conditions;
use super::metric::{BYTES, NANOSECONDS};
use super::moves::{self, Costs};
use super::operations::{self, Operations, Seen};
use crate::error::Error;
use crate::findings::recorded::{Recorded, Wanted};
use crate::findings::words::{bytes, code};
use crate::findings::{self, Caveat, caveats};
use crate::query::{Filter, Scope};
use crate::recordings::Recordings;
use crate::weights::ProfileKind;

pub(super) const LOCK: &str = "lock";
/// Each cost's name and unit, and how much of it in a second is too little to matter.
pub(super) const COSTS: [(&str, &str, f64); 4] =
    [("cpu", NANOSECONDS, 1e7), ("allocation", BYTES, 1e6), (LOCK, NANOSECONDS, 1e7), ("gc-pause", NANOSECONDS, 5e6)];

pub(super) struct Run {
    /// Among the runs of its side, from 1.
    pub number: usize,
    pub operations: Option<Operations>,
    /// The operations, or else the seconds.
    pub divisor: f64,
    pub seconds: f64,
    /// As in [`COSTS`], where the recording tells.
    pub totals: [Option<f64>; 4],
    /// From its start to its end, if both were recorded.
    pub life_nanos: Option<f64>,
    pub age_seconds: Option<f64>,
    pub is_cold: bool,
    pub caveats: Vec<Caveat>,
}

/// Each list has an item for each run that did any of the operations.
pub(super) struct Side {
    pub runs: Vec<Run>,
    pub conditions: Vec<Conditions>,
    pub costs: Vec<Costs>,
}

impl Side {
    pub fn read(recordings: &Recordings, filter: &Filter, request: &Request) -> Result<Self, Error> {
        let event = request.operation.as_deref().map(|given| operations::event_name(recordings, given)).transpose()?;
        let all =
            recordings.map_runs(filter, |number, run, filter| read(number, run, filter, event.as_deref(), request))?;
        let (runs, conditions, costs) = all.into_iter().flatten().collect();
        Ok(Self { runs, conditions, costs })
    }
}

impl Run {
    pub fn has_cpu_time(&self) -> bool {
        self.totals[0].is_some()
    }
}

fn totals(recorded: &Recorded, run: &Recordings) -> [Option<f64>; 4] {
    let total = |kind, unit| run.records(kind).then(|| recorded.total(Wanted::profile(kind), &unit));
    let by_collections = || Some(recorded.allocation_rate()? * recorded.seconds);
    let has_collector = recorded.gc.is_some() || recorded.heap_limit().is_some();
    [
        recorded.cpu_nanos(),
        total(ProfileKind::Alloc, Unit::Bytes).or_else(by_collections),
        run.records(ProfileKind::Lock).then(|| findings::contended_nanos(recorded)),
        has_collector.then(|| recorded.gc.as_ref().map_or(0.0, |gc| gc.pauses.total_nanos as f64)),
    ]
}

fn conditions_of(recorded: &Recorded, run: &Recordings) -> Conditions {
    let threshold = |event: &str| {
        Some(format!("{event}#threshold={}", run.settings().of_run(0).at(event, "threshold", recorded.span.end)?))
    };
    let memory = recorded.setting("PhysicalMemory", "totalSize").map_or_else(String::new, bytes);
    let processor = recorded.text("CPUInformation", "description").lines().next().unwrap_or_default();
    let model = processor.split(", Vendor").next().unwrap_or_default().trim_start_matches("Brand: ");
    Conditions {
        jvm: recorded.run.as_ref().and_then(|run| run.jvm.clone()),
        machine: recorded.cores().map(|cores| format!("{cores} cores, {memory}, {model}")),
        options: recorded.options().map(str::to_owned).collect(),
        settings: ["jdk.JavaMonitorEnter", "jdk.ThreadPark"].into_iter().filter_map(threshold).collect(),
        has_debugger: recorded.has_debugger(),
    }
}

/// A JVM that stops working costs less.
fn failed_run(recorded: &Recorded, run: &Recordings) -> Option<Caveat> {
    let title = format!("The JVM in {} {}", code(&run.title()), recorded.failure()?);
    Some(Caveat::new("failed-run", title, "Run `jheft` on that file, and compare runs that worked."))
}

/// `None` for a JVM that did none of the operations, such as the load driver.
fn read(
    number: usize,
    run: &Recordings,
    filter: &Filter,
    event: Option<&str>,
    request: &Request,
) -> Result<Option<(Run, Conditions, Costs)>, Error> {
    if event.is_some_and(|event| !run.has_events(event)) {
        return Ok(None);
    }
    let (scope, seen) = (Scope::new(run, filter, |_| true)?, Mutex::new(Vec::new()));
    let recorded = moves::record(run, filter, request, |chunk, reader| {
        let found = event.map(|event| Seen::read(&scope, event, chunk, reader));
        seen.lock().expect("no panic under the lock").extend(found.into_iter().flatten());
    })?;
    let operations = Operations::of(seen.into_inner().expect("no panic under the lock"), recorded.seconds);
    if recorded.seconds <= 0.0 || event.is_some() && operations.is_none() {
        return Err(Error::NoData(format!("{}: nothing to compare is left after --skip", run.title())));
    }
    let (age_seconds, seconds) = (recorded.age_seconds(), recorded.seconds);
    let summary = Run {
        number,
        divisor: operations.as_ref().map_or(seconds, |it| it.latencies.count as f64),
        operations,
        seconds,
        totals: totals(&recorded, run),
        life_nanos: age_seconds
            .filter(|_| recorded.is_from_launch() && run.has_events("jdk.Shutdown"))
            .map(|age| (age + seconds) * 1e9),
        age_seconds,
        is_cold: recorded.is_cold(),
        caveats: [failed_run(&recorded, run), caveats::limited_compilation(&recorded), caveats::busy_host(&recorded)]
            .into_iter()
            .flatten()
            .collect(),
    };
    let (conditions, divisor) = (conditions_of(&recorded, run), summary.divisor);
    Ok(Some((summary, conditions, Costs::of(recorded, divisor, request, Vec::new()))))
}
