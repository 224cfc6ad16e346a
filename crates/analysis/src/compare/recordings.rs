//! Comparing recordings. Each JVM's life is one run.

use jheft_input::Input;

use super::conditions;
use super::latency::Latencies;
use super::metric::{Metric, NANOSECONDS, PER_SECOND};
use super::moves::{self, Move};
use super::operations::Operations;
use super::run::{COSTS, LOCK, Run, Side};
use super::verdict::RUN_TIME;
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::words::{counted, time};
use crate::findings::{self, Caveat, Finding, Sources};
use crate::query::{Filter, Moment};
use crate::recordings::Recordings;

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
    let read = |side: usize| Side::read(&recordings[side], &filter, request);
    let (before, after) = rayon::join(|| read(0), || read(1));
    let (before, after) = (before?, after?);
    let (runs, costs) = ([before.runs, after.runs], [before.costs, after.costs]);
    let operations =
        runs.each_ref().map(|runs| runs.iter().filter_map(|run| run.operations.as_ref()).collect::<Vec<_>>());
    let latencies = operations.each_ref().map(|runs| runs.iter().map(|it| &it.latencies).collect::<Vec<_>>());
    let per = if request.operation.is_some() { "operation" } else { "second" };

    let mut caveats = conditions::caveats(&[before.conditions, after.conditions]);
    caveats.extend(request.operation.as_ref().and_then(|_| Operations::load_caveat(&operations)));
    caveats.extend(warmth(&runs).into_iter().chain(of_single_runs(&runs)).chain(counting(&recordings, &runs, request)));
    let mut metrics = metrics(&runs, &latencies, per);
    // Thresholds decide how much waiting is seen.
    if caveats.iter().any(|caveat| caveat.rule == "settings-differ") {
        metrics.retain(|metric| metric.name != LOCK);
    }
    caveats.extend(too_short(&runs, &metrics, request));
    let moves = moves::between(&costs, per);
    let first = Filter { run: Some(runs[0][0].number), ..filter };
    let finding = if request.explain { explanation(&recordings[0], first, &moves, request)? } else { None };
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

/// The title of the finding about what changed, or else of the worst.
fn explanation(
    before: &Recordings,
    filter: Filter,
    moves: &[Move],
    request: &Request,
) -> Result<Option<String>, Error> {
    let sources = Sources { recordings: Some(before), ..Sources::default() };
    let findings = findings::report(&sources, &findings::Request { filter, app: request.app.clone() })?.findings;
    let has_moved = |finding: &&Finding| {
        moves.iter().any(|it| it.noise != Some(true) && finding.method.as_ref() == Some(&it.place))
    };
    Ok(findings.iter().find(has_moved).or(findings.first()).map(|finding| finding.title.clone()))
}

/// The first of each kind.
fn of_single_runs(runs: &[Vec<Run>; 2]) -> impl Iterator<Item = Caveat> {
    let mut seen = rustc_hash::FxHashSet::default();
    runs.iter().flatten().flat_map(|run| &run.caveats).filter(move |caveat| seen.insert(caveat.rule)).cloned()
}

/// Where the costs decide, a verdict without the main one would mislead.
fn too_short(runs: &[Vec<Run>; 2], metrics: &[Metric], request: &Request) -> Option<Caveat> {
    let costs_decide = request.operation.is_none()
        && request.metrics.is_empty()
        && metrics.iter().all(|metric| metric.name != RUN_TIME);
    let mut runs = runs.iter().flatten();
    let title = "Some runs are too short to have a figure for CPU time";
    (costs_decide && runs.clone().any(Run::has_cpu_time) && !runs.all(Run::has_cpu_time))
        .then(|| Caveat::new("too-short", title, "Record each for some seconds."))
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
