use jheft_profile::Unit;

use super::{GC_SYMPTOMS, MIB, RULE, Rule};
use crate::findings::case::{ALLOC, Case, WORKER_TIME};
use crate::findings::finding::{Finding, More};
use crate::findings::recorded::Wanted;
use crate::findings::sites::Site;
use crate::findings::words::{bytes, percent};

pub(super) const RULES: &[Rule] = &[Rule {
    name: "allocation-pressure",
    about: "The method that allocates most bytes, and their classes. A warning when it makes half of them at 150 MiB a \
            second, or 30% while ten or more collections pause the program for 5% of the time. Without allocation events, it goes \
            by the allocations that started collections.",
    profiles: &[STARTS_GC],
    peers: &["Allocations.class", "Allocations.thread", "GcFreedRatio", "TlabAllocationRatio"],
    check: pressure,
    ..RULE
}];

pub(super) const STARTS_GC: Wanted = Wanted::events("jdk.AllocationRequiringGC");

fn pressure(case: &Case) -> Vec<Finding> {
    let stand_ins;
    let (sites, rate, wanted) = if case.alloc_sites.is_empty() {
        stand_ins = case.sites(STARTS_GC);
        (&stand_ins, case.allocation_rate().unwrap_or(0.0), STARTS_GC)
    } else {
        (&case.alloc_sites, case.per_second(case.total(ALLOC, &Unit::Bytes)), ALLOC)
    };
    let findings = sites.iter().enumerate().filter(|(_, site)| site.samples >= 5).filter_map(|(rank, site)| {
        let is_fault = site.share >= 0.5 && site.share * rate >= 150.0 * MIB && case.seconds >= 1.0
            || site.share >= 0.3
                && site.share * rate >= 10.0 * MIB
                && case.paused_share() >= 0.05
                && case.collections.len() >= 10;
        let is_notable = rank == 0 && site.share >= 0.2 && site.share * rate >= 10.0 * MIB;
        (is_fault || is_notable).then(|| finding(case, site, rate, wanted).fault_if(is_fault))
    });
    findings.collect()
}

fn finding(case: &Case, site: &Site, rate: f64, wanted: Wanted) -> Finding {
    let title = format!(
        "{} allocates {} a second, {} of all bytes{}",
        site.call(),
        bytes(site.share * rate),
        percent(site.share),
        site.called_from()
    );
    let hypothesis = site.hypothesis(
        "makes short-lived objects that the collector must clear. Reuse them, or make them smaller or fewer.",
    );
    // Where what is live fills the heap, any allocation at all makes the collector struggle.
    let live = case.collections.iter().rev().take(5).filter_map(|it| it.heap_after_bytes).min();
    let is_heap_small = live.zip(case.heap_limit()).is_some_and(|(live, limit)| live as f64 >= 0.7 * limit);
    let paused = if is_heap_small { 0.0 } else { case.paused_share() } * case.program_cores.max(1.0) * case.seconds
        / case.worker_seconds;
    let classes = site.targets.iter().take(3).map(|(class, amount)| [class.clone(), percent(amount / site.amount)]);
    let by_heap = case.allocation_rate().filter(|&all| !case.is_partial && all > 2.0 * rate);
    let More(command, mut focus) = case.more_of(wanted, Some(site));
    focus.page = if wanted == ALLOC { "memory" } else { focus.page };
    Finding::new(title, hypothesis, More(command, focus))
        .costing(site.share * paused, WORKER_TIME)
        .fact(format!(
            "The JVM allocates {} a second, and GC pauses take {} of the time.",
            bytes(by_heap.unwrap_or(rate)),
            percent(case.paused_share())
        ))
        .facts(by_heap.map(|all| format!("Its allocation events show only {} of that.", percent(rate / all))))
        .facts(
            (wanted != ALLOC)
                .then(|| format!("An estimate from the {} collections that its allocations started.", site.samples)),
        )
        .table("What it allocates", ["Class", "Share"], classes)
        .at("Heaviest stack", site)
        .explaining(if is_heap_small { &[] } else { GC_SYMPTOMS })
        .explaining_nearby(&["cpu-hot-spot"])
}
