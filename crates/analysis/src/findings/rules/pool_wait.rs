use super::{RULE, Rule};
use crate::findings::case::{Case, WALL, WORKER_TIME};
use crate::findings::finding::Finding;
use crate::findings::waits::PAUSES;
use crate::findings::words::{counted, listed, percent, time};

pub(super) const POOL_WAIT: Rule = Rule {
    name: "pool-wait",
    about: "Time that several threads wait to borrow a connection or another pooled object, known by method names such as \
            `borrow` and `getConnection`. A warning from 20% of worker time.",
    profiles: &PAUSES,
    check: pool_waits,
    ..RULE
};

const HYPOTHESIS: &str = "Everything in the pool is taken. Look for code that holds a connection during slow work, or does \
                          not give it back; otherwise make the pool larger.";

fn pool_waits(case: &Case) -> Vec<Finding> {
    let findings = case.waits.pools.iter().filter_map(|&(ref site, wanted)| {
        // Whoever holds what they wait for works too, in ways that no profile here may have.
        let waited = site.seconds();
        let share = waited / case.worker_seconds.max(waited + case.seconds);
        let title = format!("{} waits {} of worker time for a pool{}", site.call(), percent(share), site.called_from());
        let (waits, threads) = (counted(site.samples as usize, "wait"), site.threads.iter().map(|(name, _)| name));
        let finding = Finding::new(title, HYPOTHESIS, case.more_of(wanted, Some(site)))
            .costing(share, WORKER_TIME)
            .fault_if(share >= 0.2 && case.seconds >= 1.0 && site.samples >= 3)
            .fact(if wanted == WALL {
                format!("About {}, by {}.", time(waited), counted(site.samples as usize, "sample"))
            } else {
                format!("{waits} took {} in all, in {}.", time(waited), listed(threads))
            })
            .at("Waiting", site)
            .explaining_nearby(&["starved-pool", "stuck-thread"]);
        (share >= 0.05).then_some(finding)
    });
    findings.collect()
}
