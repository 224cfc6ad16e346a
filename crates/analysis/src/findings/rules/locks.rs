use super::{RULE, Rule, deadlock, pinning, pool_wait};
use crate::findings::case::{CPU, Case, Dumps, IO, LOCK, WORKER_TIME};
use crate::findings::code::{source_method, without_line};
use crate::findings::finding::{Finding, Severity};
use crate::findings::recorded::Wanted;
use crate::findings::sites::Site;
use crate::findings::stacks::Sought;
use crate::findings::words::{class, code, counted, listed, method, percent, time};
use crate::names::NO_TARGET;
use crate::threads::ContendedLock;

pub(super) const RULES: &[Rule] = &[
    deadlock::DEADLOCK,
    pinning::PINNING,
    Rule {
        name: "lock-contention",
        about: "Time spent waiting for a monitor or a `java.util.concurrent` lock, with the method that holds it: from thread \
                dumps or, as a guess, from what else runs in the lock's class. A warning from 10% of worker time.",
        profiles: &[OWNERS, SLEEPS],
        peers: &["JavaBlocking", "ContextSwitch"],
        check: contention,
        ..RULE
    },
    pool_wait::POOL_WAIT,
];

const SLEEPS: Wanted = Wanted::events("jdk.ThreadSleep").weighed_by("duration");
const OWNERS: Wanted = LOCK.with_target("previousOwner");
const CONTENDED: f64 = 0.1;
const ADVICE: &str = "Hold the lock only around the shared state, split it, or use a concurrent structure.";

fn contention(case: &Case) -> Vec<Finding> {
    let (sites, mut findings) = (&case.waits.locks, Vec::new());
    // Methods of one class that wait for one kind of lock are taken to wait for the same one.
    let is_same_lock = |a: &Site, b: &Site| {
        a.target() == b.target() && (!a.target().starts_with("java.") || class_of(&a.frame) == class_of(&b.frame))
    };
    for (rank, site) in
        sites.iter().enumerate().filter(|(rank, site)| !sites[..*rank].iter().any(|it| is_same_lock(it, site)))
    {
        let others: Vec<_> = sites[rank + 1..].iter().filter(|it| is_same_lock(it, site)).collect();
        let waited = site.seconds() + others.iter().map(|it| it.seconds()).sum::<f64>();
        // The owner works too, though it may sleep or wait in ways that no profile here has.
        let share = waited / case.worker_seconds.max(waited + waited / site.threads.len().max(1) as f64);
        if share >= CONTENDED || rank == 0 && share >= 0.02 {
            findings.push(by_events(case, site, &others, share));
        }
    }
    for dumps in case.dumps {
        for lock in
            dumps.report.contended_locks.iter().filter(|lock| !lock.deadlocked && !lock.waiter_stack.is_empty()).take(3)
        {
            let waiter = case.code.blame_in(&lock.waiter_stack).map(source_method);
            // Events tell how long waits last, so a dump only adds what they missed.
            let is_known = findings
                .iter()
                .any(|it| it.severity > Severity::Info && waiter.iter().any(|waiter| it.near.contains(waiter)));
            findings.extend(by_dump(case, dumps, lock).filter(|_| !is_known));
        }
    }
    findings
}

fn class_of(frame: &str) -> &str {
    let class = frame.rsplit_once('.').map_or(frame, |(class, _)| class);
    class.split("$$").next().unwrap_or(class)
}

/// Where the lock was taken or, failing that, where its owner is.
fn holder<'a>(case: &Case, lock: &'a ContendedLock) -> Option<&'a str> {
    let taken = lock.taken_at.as_deref().map(without_line);
    let from = lock.owner_stack.iter().position(|frame| Some(without_line(frame)) == taken);
    let waiting = case.code.blame_in(&lock.waiter_stack).map(class_of);
    let beside = || lock.owner_stack.iter().rposition(|frame| Some(class_of(without_line(frame))) == waiting);
    let above = from.or_else(beside).and_then(|from| case.code.blame_in(&lock.owner_stack[from..]));
    above.or(taken).filter(|it| jheft_profile::is_site(it)).or(case.code.blame_in(&lock.owner_stack))
}

/// A lock that is waited for is held most of the time, by code that sleeps, reads or computes close by.
fn probable_holder(case: &Case, waiter: &Site, owners: &[String]) -> Option<(String, Site)> {
    let is_close = |frame: &str| {
        [waiter.target(), class_of(&waiter.frame)].contains(&class_of(frame)) && !frame.starts_with("java.")
    };
    let is_caller = |frame: &str| frame != waiter.frame && waiter.stack.iter().any(|it| it == frame);
    let inside = |frame: &str| is_close(frame) && !is_caller(frame);
    let sought = Sought::new(inside);
    let busy = [SLEEPS, IO, CPU].into_iter().flat_map(|wanted| case.sites_where(wanted, |stack| stack.has(&sought)));
    // Samples have no threads. A monitor's events name its owners, and any lock's waits are about as long as its holds.
    let may_hold = |site: &Site| match (site.threads.as_slice(), owners) {
        ([], _) => true,
        (_, []) => site.mean_seconds() <= 10.0 * waiter.mean_seconds() && !site.frame.ends_with(".main"),
        (threads, owners) => threads.iter().any(|(name, _)| owners.contains(name)),
    };
    // What takes more than the whole time runs in several threads at once, so not under the lock.
    let site = busy
        .filter(may_hold)
        .filter(|it| (0.1..1.1).contains(&case.per_second(it.seconds())))
        .max_by(|a, b| a.amount.total_cmp(&b.amount))?;
    Some((site.stack.iter().rfind(|frame| inside(frame))?.clone(), site))
}

fn by_events(case: &Case, site: &Site, others: &[&Site], share: f64) -> Finding {
    let locks = case.dumps.iter().flat_map(|dumps| &dumps.report.contended_locks);
    let waits_there = |lock: &&ContendedLock| {
        case.code
            .blame_in(&lock.waiter_stack)
            .is_some_and(|at| at == site.frame || others.iter().any(|it| it.frame == at))
    };
    let dumped = locks.filter(|lock| lock.class == site.target() && !lock.owner_stack.is_empty()).find(waits_there);
    let owners = case.sites(OWNERS).into_iter().filter(|it| it.frame == site.frame).flat_map(|it| it.targets);
    let owners: Vec<_> = owners.map(|(owner, _)| owner).filter(|owner| owner != NO_TARGET).collect();
    let must_guess = dumped.is_none() && !site.target().contains("Semaphore");
    let guessed = must_guess.then(|| probable_holder(case, site, &owners)).flatten();
    let (held, held_in) = match (dumped.and_then(|lock| holder(case, lock)), &guessed) {
        (Some(holder), _) => (format!(", held in {}", method(holder)), Some(holder)),
        (None, Some((holder, busy))) if *holder == site.frame && busy.frame != site.frame => {
            (format!(", probably held during {}", busy.name()), None)
        }
        (None, Some((holder, _))) => (format!(", probably held in {}", method(holder)), Some(holder.as_str())),
        (None, None) => (String::new(), None),
    };
    let title =
        format!("{} waits {} of worker time for {}{held}", site.name(), percent(share), lock_name(site.target()));
    let busy_in = dumped
        .and_then(|lock| case.code.blame_in(&lock.owner_stack))
        .or(guessed.as_ref().map(|(_, site)| site.frame.as_str()));
    let hypothesis = match busy_in {
        Some(busy) => {
            format!("Threads queue while the owner is in {}. Move that work out of the lock. {ADVICE}", method(busy))
        }
        None => format!("Threads queue for one lock. {ADVICE} `jheft dump threads` shows who holds it."),
    };
    let (waits, threads) = (counted(site.samples as usize, "wait"), site.threads.iter().map(|(name, _)| name));
    let mut finding = Finding::new(title, hypothesis, case.more_of(LOCK, Some(site)))
        .costing(share, WORKER_TIME)
        .fault_if(share >= CONTENDED && case.seconds >= 1.0 && site.samples >= 3)
        .fact(format!("{waits} took {} in all, in {}.", time(site.seconds()), listed(threads)))
        .facts((!owners.is_empty()).then(|| format!("The owners before them: {}.", listed(&owners))))
        .facts(others.iter().map(|other| format!("{} waits {} for it too.", other.name(), time(other.seconds()))))
        .at("Waiting", site)
        .explaining_nearby(&["starved-pool", "stuck-thread", "cpu-hot-spot", "slow-file-io", "slow-socket-io"]);
    finding.focus.page = "locks";
    finding
        .near
        .extend(held_in.into_iter().chain(busy_in).chain(others.iter().map(|it| it.frame.as_str())).map(source_method));
    match (dumped, guessed) {
        (Some(lock), _) => {
            finding.stack(format!("Owner {}", code(lock.owner.as_deref().unwrap_or_default())), &lock.owner_stack)
        }
        (None, Some((_, holder))) => finding.stack("Probable owner", &holder.stack),
        (None, None) => finding,
    }
}

/// A `java.util.concurrent` lock is recorded as its inner class.
fn lock_name(recorded: &str) -> String {
    match recorded {
        "java.lang.Object" => "a plain `Object`".into(),
        _ if recorded.starts_with("java.util.concurrent.") => {
            format!("a {}", class(recorded.split('$').next().unwrap_or(recorded)))
        }
        _ => class(recorded),
    }
}

fn by_dump(case: &Case, dumps: &Dumps, lock: &ContendedLock) -> Option<Finding> {
    let (waiter, waiters) = (case.code.blame_in(&lock.waiter_stack)?, lock.waiters.len());
    let is_lasting = lock.dumps > 1 || dumps.is_given && dumps.report.dumps.len() == 1;
    // A recording's own dump is one moment of it; a long wait in that moment is in its events, unless it never ended.
    let is_fault = if dumps.is_given {
        is_lasting && (waiters > 1 || lock.same_owner)
    } else {
        waiters > 2 && (is_lasting || case.program_cores < 0.05)
    };
    let (holder, owner) = (holder(case, lock), lock.owner.as_deref());
    let held = holder.map(|holder| format!(", held in {}", method(holder))).unwrap_or_default();
    let title =
        format!("{} has {} waiting for {}{held}", method(waiter), counted(waiters, "thread"), lock_name(&lock.class));
    let busy_in = case.code.blame_in(&lock.owner_stack);
    let hypothesis = match (busy_in, lock.owner_activity) {
        (Some(busy), Some(activity)) => {
            format!("The owner is {} in {} while it holds the lock. {ADVICE}", activity.describe(), method(busy))
        }
        _ => format!("The owner is unknown: {}. {ADVICE}", lock.owner_unknown.unwrap_or("it has no stack")),
    };
    let root = lock.root_blocker.as_deref().zip(lock.root_blocker_at.as_deref());
    let of_working = waiters as f64 / dumps.working_threads().max(waiters + 1) as f64;
    let mut finding =
        Finding::new(title, hypothesis, case.more_threads(dumps))
            .costing(of_working * lock.dumps as f64 / dumps.report.dumps.len() as f64, "working threads")
            .fault_if(is_fault)
            .blaming(Some(waiter))
            .fact(format!(
                "Contended in {} of {}. Waiting: {}.",
                lock.dumps,
                counted(dumps.report.dumps.len(), "dump"),
                listed(&lock.waiters)
            ))
            .facts(root.map(|(root, at)| {
                format!("The owner waits too, and the chain ends at {} in {}.", code(root), method(at))
            }))
            .stack("Waiting", &lock.waiter_stack)
            .stack(format!("Owner {}", code(owner.unwrap_or_default())), &lock.owner_stack)
            .explaining_nearby(&["starved-pool", "stuck-thread", "cpu-hot-spot", "slow-socket-io"]);
    finding.near.extend(holder.into_iter().chain(busy_in).map(source_method));
    (is_fault || waiters > 1 && dumps.is_given && !waiter.starts_with("jdk.jfr.")).then_some(finding)
}
