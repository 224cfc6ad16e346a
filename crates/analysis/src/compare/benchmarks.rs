//! Comparing JMH's results, and the recordings that `jheft.Profiler` keeps beside them.

use std::collections::{BTreeMap, BTreeSet};

use jheft_input::Input;
use rayon::prelude::*;

use super::conditions::{self, Conditions};
use super::jmh::{self, Benchmark, Scores};
use super::latency::Latencies;
use super::metric::Metric;
use super::moves::{self, Costs};
use super::{Comparison, Request};
use crate::error::Error;
use crate::findings::Caveat;
use crate::findings::words::{code, counted, listed};
use crate::inputs::InputKind;
use crate::query::{Filter, Pattern};
use crate::recordings::Recordings;

/// A result with the name of its file.
type Found = (Benchmark, String);
/// A benchmark's name with its parameters, and its results on each side.
type Subject<'a> = (String, [Vec<&'a Found>; 2]);

/// The mode and the threads are in it only where they tell results of one side apart.
fn subjects(sides: &[Vec<Found>; 2]) -> BTreeMap<String, [Vec<&Found>; 2]> {
    let name = |result: &Benchmark, more: Vec<String>| {
        let params = result
            .params
            .iter()
            .map(|(name, value)| format!("{name}={}", value.as_str().map_or(value.to_string(), str::to_owned)));
        let params = params.chain(more).collect::<Vec<_>>().join(", ");
        crate::secrets::mask(&if params.is_empty() {
            result.benchmark.clone()
        } else {
            format!("{} ({params})", result.benchmark)
        })
        .into_owned()
    };
    let (mut modes, mut threads) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, [BTreeSet<_>; 2]>::new());
    let all = || {
        sides
            .iter()
            .enumerate()
            .flat_map(|(side, results)| results.iter().map(move |found| (side, found, name(&found.0, Vec::new()))))
    };
    for (side, (result, _), plain) in all() {
        modes.entry(plain.clone()).or_default().insert(&result.mode);
        threads.entry(plain).or_default()[side].insert(result.threads);
    }
    let mut subjects = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, found, plain) in all() {
        let mode = (modes[&plain].len() > 1).then(|| found.0.mode.clone());
        let threads = found
            .0
            .threads
            .filter(|_| threads[&plain].iter().any(|it| it.len() > 1))
            .map(|it| counted(it as usize, "thread"));
        subjects.entry(name(&found.0, mode.into_iter().chain(threads).collect())).or_default()[side].push(found);
    }
    subjects
}

fn metrics(subject: &str, sides: &[Vec<&Found>; 2]) -> Vec<Metric> {
    let metric = |name: &str, pick: &dyn Fn(&Benchmark) -> Option<&Scores>| {
        let unit = sides[0].iter().find_map(|(result, _)| pick(result))?.unit().0;
        let scores = |side: &Vec<&Found>| {
            side.iter()
                .filter_map(|(result, _)| pick(result))
                .filter(|it| it.unit().0 == unit)
                .flat_map(Scores::forks)
                .collect()
        };
        // JMH measures allocation around the benchmark, which leaves a fraction of a byte that is not its own.
        Some(Metric {
            negligible: f64::from(unit == super::metric::BYTES),
            ..Metric::new(name, unit, sides.each_ref().map(scores))?
        })
    };
    // Before 1.37, a profiler's names began with a dot in the middle of the line.
    let plain = |name: &String| name.trim_start_matches('·').to_owned();
    let is_percentile = |name: &str| name.contains("p0.") || name.ends_with("p1.00");
    let secondary = sides[0].iter().flat_map(|(result, _)| &result.secondary_metrics);
    // What a profiler gives for a second or for an iteration rises when code gets faster.
    let secondary: BTreeSet<_> = secondary
        .filter(|(name, scores)| {
            !is_percentile(name) && !matches!(scores.unit().0, "MB/sec" | "counts") && !name.ends_with("gc.time")
        })
        .map(|(name, _)| plain(name))
        .collect();
    let secondary = secondary.iter().filter_map(|name| {
        metric(name, &|result| result.secondary_metrics.iter().find(|(it, _)| plain(it) == *name).map(|(_, it)| it))
    });
    let score = metric("score", &|result| Some(&result.primary_metric)).map(|score| Metric { primary: true, ..score });
    let percentiles = Latencies::metrics(&latencies(sides)).into_iter().map(|it| Metric { primary: false, ..it });
    score
        .into_iter()
        .chain(percentiles)
        .chain(secondary)
        .map(|it| Metric { subject: Some(subject.into()), ..it })
        .collect()
}

fn has_score(side: &[&Found]) -> bool {
    side.iter().any(|(result, _)| !result.primary_metric.forks().is_empty())
}

fn latencies(sides: &[Vec<&Found>; 2]) -> [Vec<Latencies>; 2] {
    sides.each_ref().map(|side| side.iter().flat_map(|(result, _)| result.primary_metric.latencies()).collect())
}

fn misleading(subject: &str, sides: &[Vec<&Found>; 2]) -> Option<Caveat> {
    let [before, after] = sides.each_ref().map(|side| &side[0].0);
    let differ = |a: Option<u64>, b: Option<u64>| a.zip(b).filter(|(a, b)| a != b);
    let load = differ(before.threads, after.threads).map(|it| ("threads", it));
    let load =
        load.or(differ(before.measurement_batch_size, after.measurement_batch_size).map(|it| ("calls a batch", it)));
    let load = load.map(|(what, (a, b))| {
        conditions::load_differs(format!("{} ran with {a} {what} before and {b} after", code(subject)))
    });
    let warmth = before.warmup().zip(after.warmup()).filter(|(a, b)| a.min(*b) < 10.0 && a.max(*b) > 3.0 * a.min(*b));
    load.or(warmth.map(|_| conditions::warmth_differs(format!("{} had far less warm-up on one side", code(subject)))))
}

/// About the subjects that have a score on one side only.
fn unmatched(lone: &[Subject]) -> impl Iterator<Item = Caveat> {
    let by_side = [
        ("score-missing", "after", "JMH leaves out a benchmark that throws. Run the same ones on both sides."),
        ("unmatched", "before", "Run the same benchmarks on both sides."),
    ];
    by_side.into_iter().enumerate().filter_map(|(side, (rule, other, advice))| {
        let names = listed(lone.iter().filter(|(_, sides)| has_score(&sides[side])).map(|(subject, _)| subject));
        (!names.is_empty()).then(|| Caveat::new(rule, format!("No score {other}, and so left out: {names}"), advice))
    })
}

fn conditions_of((result, _): &Found) -> Conditions {
    Conditions {
        jvm: result.jvm(),
        machine: None,
        settings: Vec::new(),
        options: result.jvm_args.clone(),
        has_debugger: result.jvm_args.iter().any(|it| crate::findings::is_debugger_option(it)),
    }
}

pub(super) fn compare(sides: [Vec<Input>; 2], request: &Request) -> Result<Comparison, Error> {
    let [(recordings, before), (more, after)] =
        sides.map(|inputs| inputs.into_iter().partition::<Vec<_>, _>(|it| InputKind::of(it) == InputKind::Recordings));
    let read = |input: &Input| -> Result<Vec<Found>, Error> {
        let results = jmh::read(input.bytes()).map_err(|cause| Error::Invalid(format!("{}: {cause}", input.name())))?;
        Ok(results.into_iter().map(|result| (result, input.name().to_owned())).collect())
    };
    let [before, after] = [before, after].map(|inputs| inputs.par_iter().map(read).collect::<Result<Vec<_>, _>>());
    let results = [before?, after?].map(|files| files.into_iter().flatten().collect::<Vec<_>>());
    let (shared, lone): (Vec<_>, Vec<_>) =
        subjects(&results).into_iter().partition(|(_, sides)| sides.iter().all(|side| has_score(side)));
    let metrics: Vec<_> = shared.iter().flat_map(|(subject, sides)| metrics(subject, sides)).collect();
    let Some(runs) = metrics.iter().filter(|it| it.primary).map(|it| [it.before_runs.len(), it.after_runs.len()]).min()
    else {
        let [before, after] = results
            .each_ref()
            .map(|side| side.first().map_or("nothing".into(), |(it, file)| format!("{} in {file}", it.benchmark)));
        return Err(Error::NoData(format!(
            "no benchmark has a score on both sides with the same mode and parameters: before begins with {before}, after with {after}"
        )));
    };
    let mut caveats = conditions::caveats(&results.each_ref().map(|side| side.iter().map(conditions_of).collect()));
    caveats.extend(shared.iter().find_map(|(subject, sides)| misleading(subject, sides)));
    caveats.extend(unmatched(&lone));
    let distribution = shared
        .first()
        .filter(|_| shared.len() == 1)
        .map(|(_, sides)| latencies(sides))
        .filter(|it| it.iter().all(|side| !side.is_empty()));
    let mut comparison = Comparison {
        metrics,
        caveats,
        distribution: distribution.as_ref().map(Latencies::distribution),
        ..Comparison::of("jmh", runs)
    };
    add_profiles(&mut comparison, &shared, recordings.into_iter().chain(more), request);
    Ok(comparison)
}

/// The flame graph is that of the benchmark whose score changed most. A recording that cannot be read costs no verdict.
fn add_profiles(
    comparison: &mut Comparison,
    shared: &[Subject],
    recordings: impl Iterator<Item = Input>,
    request: &Request,
) {
    let stem = |file: &str| file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned();
    let (mut recordings, mut largest): (BTreeMap<_, _>, _) =
        (recordings.map(|input| (stem(input.name()), input)).collect(), -1.0);
    for (subject, sides) in shared {
        let costs = sides.each_ref().map(|side| {
            let forks: Vec<_> = side
                .iter()
                .filter_map(|(result, file)| Some((recordings.remove(&stem(file))?, result.operations?, result)))
                .collect();
            let read = |(input, operations, result): (Input, f64, &Benchmark)| {
                let patterns =
                    |texts: &[String]| texts.iter().map(|it| Pattern::part(it)).collect::<Result<Vec<_>, _>>();
                let excluded_threads =
                    result.exclude_thread.iter().map(|it| Pattern::whole(it)).collect::<Result<_, _>>()?;
                let filter = Filter { exclude: patterns(&result.exclude)?, excluded_threads, ..Filter::default() };
                let recorded = moves::record(&Recordings::of(vec![input])?, &filter, request, |_, _| ())?;
                Ok(Costs::of(recorded, operations, request, patterns(&result.trim)?))
            };
            let (costs, errors): (Vec<_>, Vec<Result<_, Error>>) =
                forks.into_par_iter().map(read).partition(Result::is_ok);
            comparison.warnings.extend(errors.into_iter().filter_map(Result::err).map(|error| error.to_string()));
            costs.into_iter().flatten().collect::<Vec<_>>()
        });
        comparison.moves.extend(
            moves::between(&costs, "operation")
                .into_iter()
                .map(|it| moves::Move { subject: Some(subject.clone()), ..it }),
        );
        let score = comparison.metrics.iter().find(|it| it.primary && it.subject.as_ref() == Some(subject));
        let change = score.and_then(|it| it.contrast().change()).map_or(0.0, f64::abs);
        if change > largest && costs.iter().all(|side| !side.is_empty()) {
            (largest, comparison.differences) =
                (change, moves::differences(&costs, &format!("per operation of {subject}")));
        }
    }
}
