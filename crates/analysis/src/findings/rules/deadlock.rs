use super::{RULE, Rule};
use crate::findings::case::{Case, Dumps};
use crate::findings::code::source_method;
use crate::findings::finding::Finding;
use crate::findings::words::{code, counted, listed, method};
use crate::threads::Deadlock;

pub(super) const DEADLOCK: Rule = Rule {
    name: "deadlock",
    about: "Threads that wait for each other's locks in a cycle, in any thread dump, also those inside a recording. Always critical.",
    check: deadlocks,
    ..RULE
};

const ADVICE: &str = "They take the same locks in different orders. Take them in one order everywhere, or use tryLock with a time limit.";

fn deadlocks(case: &Case) -> Vec<Finding> {
    let Some(dumps) = case.dumps.iter().find(|dumps| !dumps.report.deadlocks.is_empty()) else { return Vec::new() };
    dumps.report.deadlock_details.iter().take(3).map(|deadlock| finding(case, dumps, deadlock)).collect()
}

fn finding(case: &Case, dumps: &Dumps, deadlock: &Deadlock) -> Finding {
    let Deadlock { threads, locks, stacks, stuck_behind, .. } = deadlock;
    let sites: Vec<_> = stacks.iter().map(|stack| case.code.blame_in(stack).unwrap_or_default()).collect();
    let mut places: Vec<_> = sites.iter().map(|site| method(site)).collect();
    places.dedup();
    let title = format!("{} are deadlocked in {}", counted(threads.len(), "thread"), places.join(" and "));
    let link = |at: usize| [&threads[at], &locks[at], &threads[(at + 1) % threads.len()]].map(String::clone);
    let mut finding = Finding::new(title, ADVICE, case.more_threads(dumps))
        .fatal()
        .blaming(sites.first().copied())
        .table("The cycle", ["Thread", "Waits for", "Held by"], (0..threads.len().min(8)).map(link))
        .facts((!stuck_behind.is_empty()).then(|| format!("Stuck behind them: {}.", listed(stuck_behind))))
        .explaining_nearby(&["stuck-thread", "starved-pool"]);
    let jammed = dumps.report.contended_locks.iter().filter(|lock| lock.deadlocked);
    let waiters = jammed.filter_map(|lock| case.code.blame_in(&lock.waiter_stack));
    finding.near.extend(waiters.chain(sites).map(source_method));
    threads
        .iter()
        .zip(stacks)
        .take(3)
        .fold(finding, |it, (name, stack)| it.stack(format!("Thread {}", code(name)), stack))
}
