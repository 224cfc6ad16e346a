use super::{RULE, Rule, one};
use crate::findings::case::Case;
use crate::findings::finding::Finding;
use crate::findings::words::{bytes, number, percent};

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "container-throttling",
        about: "Scheduler periods in which the container had used up its CPU quota. A warning from a fifth of them or, where one reading covers the container's whole life, from half.",
        reads: &[("ContainerCPUThrottling", &["cpuElapsedSlices", "cpuThrottledSlices", "cpuThrottledTime"])],
        check: |case| one(throttling(case)),
        ..RULE
    },
    Rule {
        name: "low-memory",
        about: "A process that fills 90% of its container or machine. A warning from 95%, or when swap fills meanwhile.",
        reads: &[("ResidentSetSize", &["size"]), ("SwapSpace", &["freeSize"])],
        peers: &["LowOnPhysicalMemory"],
        check: |case| one(low_memory(case)),
        ..RULE
    },
];

fn throttling(case: &Case) -> Option<Finding> {
    let grown = |field| {
        let series = case.series("ContainerCPUThrottling", field);
        // The counters run from the container's start, so one reading alone is about its whole life.
        Some(series.last()?.1 - series.first().filter(|_| series.len() > 1).map_or(0.0, |first| first.1))
    };
    let periods = grown("cpuElapsedSlices").filter(|&periods| periods >= 10.0)?;
    let share = Some(grown("cpuThrottledSlices")? / periods).filter(|&share| share >= 0.05)?;
    let quota = case
        .setting("ContainerConfiguration", "cpuQuota")
        .zip(case.setting("ContainerConfiguration", "cpuSlicePeriod"));
    let is_now = case.events("ContainerCPUThrottling").len() > 1;
    let when = if is_now { "" } else { " since it started" };
    let title = format!("The container was throttled in {} of its scheduler periods{when}", percent(share));
    let hypothesis = "All threads stop once the quota is spent, which adds to every latency. Raise the CPU limit, or run fewer threads at once.";
    let finding = Finding::new(title, hypothesis, case.more_events("ContainerCPUThrottling"))
        .fault_if(share >= if is_now { 0.2 } else { 0.5 })
        .fact(format!("Of {} periods.", number(periods)));
    Some(
        finding
            .weighing(share)
            .facts(quota.map(|(quota, period)| format!("Its limit is {} cores.", number(quota / period)))),
    )
}

/// The machine's own figure counts its file cache as used, so only the process's size tells.
fn low_memory(case: &Case) -> Option<Finding> {
    let limit = case.memory_limit()?;
    let size = case
        .series("ResidentSetSize", "size")
        .iter()
        .map(|(_, size)| *size)
        .reduce(f64::max)
        .filter(|&size| size >= 0.9 * limit)?;
    let swapped =
        case.rate("SwapSpace", "freeSize").map(|rate| -rate * case.seconds).filter(|&swapped| swapped >= limit / 100.0);
    let title = format!("The process uses {} of the {} that it can have", bytes(size), bytes(limit));
    let hypothesis = "The system will swap it or end it. Lower -Xmx to leave room for threads, classes and buffers, or raise the limit.";
    let finding = Finding::new(title, hypothesis, case.more_events("ResidentSetSize"))
        .fault_if(size >= 0.95 * limit || swapped.is_some());
    Some(
        finding
            .fact(format!("That is {}.", percent(size / limit)))
            .facts(swapped.map(|swapped| format!("{} went to swap meanwhile.", bytes(swapped)))),
    )
}
