//! Comparing recordings. Each JVM's life is one run.

use std::sync::Mutex;

use jheft_input::Input;
use jheft_profile::Unit;

use super::conditions::{self, Conditions};
use super::latency::Latencies;
use super::metric::{BYTES, Metric, NANOSECONDS, PER_SECOND};
use super::moves::{self, Costs, Move};
use super::operations::{self, Operations, Seen};
use super::verdict::RUN_TIME;
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::recorded::{Recorded, Wanted};
use crate::findings::words::{bytes, code, counted, time};
use crate::findings::{self, Caveat, Finding, Report, Sources, caveats};
use crate::query::{Filter, Moment, Scope};
use crate::recordings::Recordings;
use crate::weights::ProfileKind;

/// Each cost's name and unit, and how much of it in a second is too little to matter.
const COSTS: [(&str, &str, f64); 4] =
    [("cpu", NANOSECONDS, 1e7), ("allocation", BYTES, 1e6), ("lock", NANOSECONDS, 1e7), ("gc-pause", NANOSECONDS, 5e6)];

struct Run {
    operations: Option<Operations>,
    /// The operations, or else the seconds.
    divisor: f64,
    seconds: f64,
    /// As in [`COSTS`], where the recording tells.
    totals: [Option<f64>; 4],
    /// From its start to its end, if both were recorded.
    life_nanos: Option<f64>,
    age_seconds: Option<f64>,
    is_cold: bool,
    caveats: Vec<Caveat>,
}

fn totals(recorded: &Recorded, run: &Recordings) -> [Option<f64>; 4] {
    let total = |kind, unit| run.records(kind).then(|| recorded.total(Wanted::profile(kind), &unit));
    let by_collections = || Some(recorded.gc.as_ref()?.allocated_bytes_per_second? * recorded.seconds);
    let has_collector = recorded.gc.is_some() || recorded.setting("GCHeapConfiguration", "maxSize").is_some();
    [
        recorded.used_cores().map(|cores| cores * recorded.seconds * 1e9),
        total(ProfileKind::Alloc, Unit::Bytes).or_else(by_collections),
        run.records(ProfileKind::Lock).then(|| findings::contended_nanos(recorded)),
        has_collector.then(|| recorded.gc.as_ref().map_or(0.0, |gc| gc.pauses.total_nanos as f64)),
    ]
}

fn conditions_of(recorded: &Recorded, run: &Recordings) -> Conditions {
    let threshold = |event: &str| {
        Some(format!("{event}#threshold={}", run.settings().of_run(0).at(event, "threshold", recorded.span.end)?))
    };
    let (cores, memory) = (recorded.cores(), recorded.setting("PhysicalMemory", "totalSize"));
    let model = recorded
        .text("CPUInformation", "description")
        .lines()
        .next()
        .unwrap_or_default()
        .split(", Vendor")
        .next()
        .unwrap_or_default();
    Conditions {
        jvm: recorded.run.as_ref().and_then(|run| run.jvm.clone()),
        machine: cores.map(|cores| {
            format!(
                "{cores} cores, {}, {}",
                memory.map_or_else(String::new, bytes),
                model.trim_start_matches("Brand: ")
            )
        }),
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

fn warmth(sides: &[Vec<Run>; 2]) -> Option<Caveat> {
    let [before, after] = sides.each_ref().map(|runs| {
        let age =
            crate::query::percentile(&mut runs.iter().filter_map(|run| run.age_seconds).collect::<Vec<_>>(), 50.0);
        age.map(|age| (age, runs.iter().filter(|run| run.is_cold).count() * 2 >= runs.len()))
    });
    let (before, after) = before.zip(after)?;
    let (younger, older) = if before.0 < after.0 { (before, after) } else { (after, before) };
    if younger.1 && older.0 >= 1.5 * younger.0 + 1.5 {
        return Some(conditions::warmth_differs(format!(
            "the JVMs were {} old before, and {} after",
            time(before.0),
            time(after.0)
        )));
    }
    let advice = "Leave the warm-up out with --skip, unless the start is what you are measuring.";
    let sides = if younger.1 && older.1 {
        "Both sides are cold starts"
    } else {
        "The sides are as old, but one is a cold start"
    };
    (younger.1 || older.1)
        .then(|| Caveat::new("cold-start", format!("{sides}, with class loading and compiling"), advice))
}

fn metrics(sides: &[Vec<Run>; 2], latencies: &[Vec<&Latencies>; 2], per: &'static str) -> Vec<Metric> {
    let of = |name, unit, figure: &dyn Fn(&Run) -> Option<f64>| {
        let [before, after] = sides.each_ref().map(|runs| runs.iter().map(figure).collect::<Option<Vec<_>>>());
        Metric::new(name, unit, [before?, after?])
    };
    // An event that is only committed, and never begun, has no length.
    let mut metrics =
        if latencies.iter().flatten().any(|it| it.mean > 0.0) { Latencies::metrics(latencies) } else { Vec::new() };
    let (primary, seconds_each) = (metrics.is_empty(), sides[0][0].seconds / sides[0][0].divisor);
    metrics.extend(of("throughput", PER_SECOND, &|run| Some(run.operations.as_ref()?.per_second)));
    metrics.extend(COSTS.iter().enumerate().filter_map(|(at, &(name, unit, least))| {
        Some(Metric {
            primary,
            per: Some(per),
            negligible: least * seconds_each,
            ..of(name, unit, &|run| Some(run.totals[at]? / run.divisor))?
        })
    }));
    metrics.extend(
        of(RUN_TIME, NANOSECONDS, &|run| run.life_nanos.filter(|_| run.operations.is_none()))
            .map(|it| Metric { primary, ..it }),
    );
    metrics
}

pub(super) fn compare(sides: [Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let filter = Filter {
        from: request.skip.map(|skip| Moment::AfterStart(skip.as_nanos().try_into().unwrap_or(i64::MAX))),
        ..Filter::default()
    };
    let [before, after] = sides.map(Recordings::of);
    let recordings = [before?, after?];
    let side = |recordings: &Recordings| -> Result<(Vec<_>, (Vec<_>, Vec<_>)), Error> {
        let event = request.operation.as_deref().map(|given| operations::event_name(recordings, given)).transpose()?;
        let runs = recordings.map_runs(&filter, |number, run, filter| {
            Ok(read(run, filter, event.as_deref(), request)?.map(|it| (number, it)))
        })?;
        Ok(runs
            .into_iter()
            .flatten()
            .map(|(number, (run, conditions, costs))| ((number, run), (conditions, costs)))
            .unzip())
    };
    let (before, after) = rayon::join(|| side(&recordings[0]), || side(&recordings[1]));
    let ((before, (conditions, costs)), (after, (later_conditions, later_costs))) = (before?, after?);
    let (first, costs) = (before[0].0, [costs, later_costs]);
    let runs = [before, after].map(|runs| runs.into_iter().map(|(_, run)| run).collect::<Vec<_>>());
    let operations =
        runs.each_ref().map(|runs| runs.iter().filter_map(|run| run.operations.as_ref()).collect::<Vec<_>>());
    let latencies = operations.each_ref().map(|runs| runs.iter().map(|it| &it.latencies).collect::<Vec<_>>());
    let per = if request.operation.is_some() { "operation" } else { "second" };

    let mut caveats = conditions::caveats(&[conditions, later_conditions]);
    caveats.extend(
        request.operation.as_ref().and_then(|_| Operations::load_caveat(&operations)).into_iter().chain(warmth(&runs)),
    );
    for caveat in runs.iter().flatten().flat_map(|run| &run.caveats) {
        caveats.extend(caveats.iter().all(|known| known.rule != caveat.rule).then(|| caveat.clone()));
    }
    caveats.extend(counting(&recordings, &runs, request));
    let mut metrics = metrics(&runs, &latencies, per);
    // Thresholds decide how much waiting is seen.
    if caveats.iter().any(|caveat| caveat.rule == "settings-differ") {
        metrics.retain(|metric| metric.name != "lock");
    }
    if request.operation.is_none()
        && request.metrics.is_empty()
        && metrics.iter().all(|metric| metric.name != "cpu" && metric.name != RUN_TIME)
        && runs.iter().flatten().any(|run| run.totals[0].is_some())
    {
        caveats.push(Caveat::new(
            "failed-run",
            "Some runs are too short to have a figure for CPU time",
            "Record each for some seconds.",
        ));
    }
    let explain = findings::Request { filter: Filter { run: Some(first), ..filter }, app: request.app.clone() };
    let report = request
        .explain
        .then(|| findings::report(&Sources { recordings: Some(&recordings[0]), ..Sources::default() }, &explain))
        .transpose()?;
    let moves = moves::between(&costs, per);
    // The finding about what changed, or else the worst.
    let is_about = |finding: &&Finding, it: &Move| {
        it.noise != Some(true) && finding.method.as_deref() == it.name.split(' ').next()
    };
    let finding = report.and_then(|Report { findings, .. }| {
        let moved = findings.iter().find(|finding| moves.iter().any(|it| is_about(finding, it)));
        Some(moved.or(findings.first())?.title.clone())
    });
    Ok(Comparison {
        metrics,
        distribution: request.operation.as_ref().map(|_| Latencies::distribution(&latencies)),
        moves,
        differences: moves::differences(&costs, &format!("per {per}")),
        caveats,
        finding,
        warnings: recordings.iter().flat_map(Recordings::warnings).collect(),
        ..Comparison::of("recordings", runs.each_ref().map(Vec::len))
    })
}

/// Where the runs are not what the number of files suggests.
fn counting(recordings: &[Recordings; 2], runs: &[Vec<Run>; 2], request: &Request) -> Vec<Caveat> {
    let [files, lives] = [|it: &Recordings| it.files().len(), Recordings::run_count]
        .map(|count| recordings.iter().map(count).sum::<usize>());
    let idle = lives - runs.iter().map(Vec::len).sum::<usize>();
    let caveats = [
        (files > lives).then(|| {
            let title = format!(
                "{} come from only {}, and each JVM counts as one run",
                counted(files, "file"),
                counted(lives, "JVM")
            );
            Caveat::new("same-jvm", title, "Start a new JVM for each run: much of the noise lies between JVMs.")
        }),
        (idle > 0).then(|| {
            Caveat::new(
                "left-out",
                format!("{} without the operation left out", counted(idle, "JVM")),
                "That is right for a load driver. A server without it did no work.",
            )
        }),
        request.operation.is_none().then(|| {
            let title = "The costs are per second, so they compare only if both sides did the same work in a second";
            Caveat::new("no-operation", title, "Emit a JFR event for each request, and name it with --operation.")
        }),
    ];
    caveats.into_iter().flatten().collect()
}
