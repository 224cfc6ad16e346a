use super::collector::{Chosen, is_requested};
use super::{RULE, Rule, one, safepoints};
use crate::findings::case::{Case, WORKER_TIME};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::tally;
use crate::findings::words::{bytes, code, counted, percent, time, times};
use crate::gc::Collection;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "full-gc",
        about: "Collections of the whole heap that nobody asked for. A warning from two under a collector that is meant to \
                avoid them, and from 5% of the time under Serial and Parallel.",
        reads: &[("GCConfiguration", &["oldCollector", "parallelGCThreads"])],
        peers: &["FullGc"],
        check: |case| one(full(case)),
        ..RULE
    },
    Rule {
        name: "gc-overhead",
        about: "The share of the time that collections which nobody asked for pause the program. A warning from 10%.",
        peers: &["GcPauseRatio", "HighGc", "ApplicationHalts"],
        check: |case| one(overhead(case)),
        ..RULE
    },
    Rule {
        name: "long-gc-pause",
        about: "The longest pause, from 200 ms, which is G1's default target. A warning from 500 ms, or from three such pauses.",
        peers: &["LongGcPause", "GcPauseTargetRule"],
        check: |case| one(longest(case)),
        ..RULE
    },
    Rule {
        name: "allocation-stall",
        about: "Threads that ZGC stopped until it had freed memory. A warning from 1% of worker time, or from one stall of 100 ms.",
        profiles: &[STALLS],
        peers: &["GcStall"],
        check: |case| one(stalls(case)),
        ..RULE
    },
    Rule {
        name: "evacuation-failure",
        about: "Collections that found no room for the survivors. A warning from three.",
        reads: &[("EvacuationFailed", &[]), ("PromotionFailed", &[]), ("ConcurrentModeFailure", &[])],
        check: |case| one(failures(case)),
        ..RULE
    },
    Rule {
        name: "gc-parallelism",
        about: "Pauses that last longer than the CPU time that they use, because the collector's threads got no core or no \
                memory. A warning when 5% of the time is lost so.",
        reads: &[("GCCPUTime", &["userTime", "systemTime", "realTime"])],
        peers: &["GcInvertedParallelism"],
        check: |case| one(parallelism(case)),
        ..RULE
    },
    safepoints::SAFEPOINT,
];

const STALLS: Wanted = Wanted::events("jdk.ZAllocationStall").weighed_by("duration");
const MORE_ROOM: &str =
    "The heap is too small for what is live and what is allocated. Raise -Xmx, or allocate and keep less.";

fn heap_fact(case: &Case) -> Option<String> {
    let (after, limit) = (case.collections.iter().rev().find_map(|it| it.heap_after_bytes)?, case.heap_limit()?);
    Some(format!("After the last collection the heap held {} of at most {}.", bytes(after as f64), bytes(limit)))
}

fn full(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| {
        it.is_full() && !is_requested(it) && it.cause.as_ref().is_none_or(|it| !it.contains("Metadata"))
    })?;
    let avoids = ["G1Old", "ConcurrentMarkSweep"].contains(&case.text("GCConfiguration", "oldCollector"));
    let title = format!("{} {}", counted(chosen.count, "full collection"), chosen.paused());
    let finding =
        chosen.finding(case, title, MORE_ROOM).fault_if(avoids && chosen.count >= 2 || chosen.paused_share >= 0.05);
    let finding = finding.facts(heap_fact(case)).explaining(&[
        "gc-overhead",
        "long-gc-pause",
        "evacuation-failure",
        "gc-parallelism",
    ]);
    (avoids || chosen.paused_share >= 0.01).then_some(finding)
}

fn overhead(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| !is_requested(it)).filter(|it| it.paused_share >= 0.05 && it.count >= 3)?;
    let causes = tally(
        case.collections.iter().filter_map(|it| Some(((it.name.as_ref()?, it.cause.as_ref()?), it.pause_nanos as f64))),
    );
    let rows =
        causes.iter().take(3).map(|((name, cause), nanos)| [(*name).clone(), (*cause).clone(), time(nanos / 1e9)]);
    let rate = case.allocation_rate().map(|rate| format!("The program allocates {} a second.", bytes(rate)));
    let finding =
        chosen.finding(case, format!("{} {}", counted(chosen.count, "collection"), chosen.paused()), MORE_ROOM);
    let finding = finding.fault_if(chosen.paused_share >= 0.1).facts(rate).facts(heap_fact(case));
    Some(
        finding
            .table("Pauses", ["Collector", "Cause", "Paused"], rows)
            .explaining(&["long-gc-pause", "gc-parallelism"]),
    )
}

fn longest(case: &Case) -> Option<Finding> {
    let length = |it: &Collection| {
        it.pauses.iter().map(|pause| pause.duration_nanos).max().unwrap_or(it.pause_nanos) as f64 / 1e9
    };
    let is_long = |it: &Collection| length(it) >= 0.2 && !is_requested(it);
    let (chosen, worst) = (
        Chosen::of(case, is_long)?,
        case.collections.iter().filter(|it| is_long(it)).max_by(|a, b| length(a).total_cmp(&length(b)))?,
    );
    let title = format!(
        "A GC pause took {}, and {} lasted 200 ms or more",
        time(length(worst)),
        counted(chosen.count, "pause")
    );
    let hypothesis = "A pause lasts as long as copying or marking what is live. Keep less alive, or use a concurrent collector such as ZGC.";
    let more = case.more("gc", &format!("--id {}", worst.gc_id), "gc");
    let names = worst.name.as_ref().zip(worst.cause.as_ref());
    let finding = Finding::new(title, hypothesis, more)
        .costing(chosen.paused_share, "the time")
        .fault_if(length(worst) >= 0.5 || chosen.count >= 3);
    Some(
        finding
            .facts(names.map(|(name, cause)| {
                format!("The longest was a {} collection, caused by {}.", code(name), code(cause))
            }))
            .facts(heap_fact(case)),
    )
}

fn stalls(case: &Case) -> Option<Finding> {
    let stalls = case.gc.as_ref().map(|gc| &gc.allocation_stalls).filter(|stalls| stalls.count > 0)?;
    let (seconds, longest, site) = (stalls.total_nanos as f64 / 1e9, stalls.max_nanos as f64 / 1e9, case.site(STALLS));
    let place = site.as_ref().map(|site| format!(", most in {}", site.name())).unwrap_or_default();
    let title = format!("Threads stalled {} for memory, for {} in all{place}", times(stalls.count), time(seconds));
    let share = seconds / (case.worker_seconds + seconds);
    let finding = Finding::new(title, MORE_ROOM, case.more_events("ZAllocationStall")).costing(share, WORKER_TIME);
    Some(
        finding
            .fault_if(share >= 0.01 || longest >= 0.1)
            .fact(format!("The longest took {}.", time(longest)))
            .facts(heap_fact(case))
            .at("Heaviest stack", site.as_ref()),
    )
}

fn failures(case: &Case) -> Option<Finding> {
    let events =
        ["EvacuationFailed", "PromotionFailed", "ConcurrentModeFailure"].map(|event| (case.events(event).len(), event));
    let (count, event) = events.into_iter().max().filter(|(count, _)| *count > 0)?;
    let title = format!("The collector found no room for surviving objects {}", times(count));
    Some(
        Finding::new(title, MORE_ROOM, case.more_events(event))
            .fault_if(count >= 3)
            .fact(format!("By its jdk.{event} events."))
            .facts(heap_fact(case)),
    )
}

fn parallelism(case: &Case) -> Option<Finding> {
    let sum = |field| case.series("GCCPUTime", field).iter().map(|(_, nanos)| nanos / 1e9).sum::<f64>();
    let (real, used) = (sum("realTime"), sum("userTime") + sum("systemTime"));
    let lost = Some(case.per_second(real - used)).filter(|&lost| lost >= 0.01 && real >= 1.5 * used && real >= 0.5)?;
    let title = format!("Collections took {} but got only {} of CPU time", time(real), time(used));
    let hypothesis = "The collector's threads waited for a core or for swapped memory. Look at other processes and the container's limits.";
    Some(
        Finding::new(title, hypothesis, case.more_events("GCCPUTime"))
            .costing(lost, "the time")
            .fault_if(lost >= 0.05)
            .fact(format!("{} of the time is lost so.", percent(lost))),
    )
}
