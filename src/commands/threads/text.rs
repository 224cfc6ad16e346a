//! The answer of `jheft threads` as text.

use std::io::{self, Write};

use jheft_analysis::threads::{Activity, ContendedLock, Deadlock, Pool, ThreadReport};

use crate::text::{self, counted, printable};

/// The items of each section that fit a screen.
const BRIEF: usize = 3;
/// The least share of a core that a brief page lists.
const BUSY: f64 = 0.05;

pub fn render(report: &ThreadReport, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let counts = report.dumps.iter().map(|dump| dump.threads.len());
    let (least, most, total) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0), report.dumps.len());
    let range = if least == most { String::new() } else { format!("{least} to ") };
    writeln!(out, "{}\n{} of {range}{}.", conclusion(report), counted(total, "dump"), counted(most, "thread"))?;
    let limit = if all { usize::MAX } else { BRIEF };
    let mut page = Page { out, limit };
    let is_calm = report.deadlocks.is_empty() && report.contended_locks.is_empty() && report.starved_pools.is_empty();
    page.section("Deadlocks", &report.deadlock_details, |deadlock| deadlock_lines(deadlock, limit))?;
    let locks: Vec<_> = report.contended_locks.iter().filter(|lock| !lock.deadlocked).collect();
    page.section("Contended locks", &locks, |lock| lock_lines(lock, total, limit))?;
    let mut pools: Vec<_> =
        report.starved_pools.iter().chain(report.pools.iter().filter(|pool| pool.starved_in == 0)).collect();
    pools.sort_by_key(|pool| (pool.starved_in == 0, pool.blocked + pool.busy == 0));
    page.section("Pools", &pools, |pool| vec![pool_line(pool, total)])?;
    let stuck: Vec<_> = report.stuck_threads.iter().filter(|thread| thread.activity != Activity::Lock).collect();
    page.section("At the same place in every dump", &stuck, |thread| {
        let cpu = thread
            .cpu_nanos
            .map(|nanos| format!(", {} of CPU time meanwhile", text::nanos(nanos as i64)))
            .unwrap_or_default();
        vec![format!("\"{}\", {}{}{cpu}", thread.name, thread.activity.describe(), at(&thread.at))]
    })?;
    let busy: Vec<_> =
        report.cpu.iter().filter(|thread| thread.share.is_none_or(|share| share >= BUSY) || all).collect();
    page.section("CPU time between the dumps", &busy, |thread| {
        let share = thread.share.map(|share| format!(" ({:.0}% of a core)", share * 100.0)).unwrap_or_default();
        vec![format!("\"{}\": {}{share}{}", thread.name, text::nanos(thread.cpu_nanos as i64), at(&thread.at))]
    })?;
    page.section("Growth", &report.growth, |it| {
        vec![format!("{}: from {} to {}", it.pool.as_deref().unwrap_or("All threads"), it.first, it.last)]
    })?;
    page.section("Virtual threads", &report.containers, |it| {
        vec![format!("{}: {}, {} blocked", it.name, counted(it.threads, "thread"), it.blocked)]
    })?;
    page.section("Pinned carriers", &report.pinned, |it| {
        let carrier = it.carrier.as_ref().map_or("A carrier".into(), |carrier| format!("\"{carrier}\""));
        vec![format!("{carrier} is pinned by virtual thread #{}{}", it.virtual_thread_id, at(&it.at))]
    })?;
    let groups: Vec<_> = report
        .stacks
        .iter()
        .filter(|group| all || is_calm && (group.count > 1 || group.activity != Activity::Idle))
        .collect();
    page.section("Identical stacks", &groups, |group| {
        let heading = format!(
            "{} {}{}: {}",
            counted(group.count, "thread"),
            group.activity.describe(),
            at(&group.at),
            names(&group.threads, limit - 1)
        );
        [heading].into_iter().chain(group.frames.iter().filter(|_| all).map(|frame| format!("at {frame}"))).collect()
    })
}

fn at(site: &Option<String>) -> String {
    site.as_ref().map(|site| format!(" in {site}")).unwrap_or_default()
}

fn conclusion(report: &ThreadReport) -> String {
    let lock = report.contended_locks.iter().find(|lock| !lock.deadlocked).map(|lock| {
        let holder = lock.owner.as_ref().map_or("an unknown thread".into(), |owner| format!("\"{owner}\""));
        let (waiters, verb) =
            (counted(lock.waiters.len(), "thread"), if lock.waiters.len() == 1 { "is" } else { "are" });
        format!("Contended lock: {holder} holds a {} that {waiters} {verb} waiting for.", lock.class)
    });
    let starved = report.starved_pools.first().map(|pool| {
        format!(
            "Starved pool: no worker of {} can make progress; most are {}{}.",
            pool.name,
            pool.blocked_by.map_or("blocked", Activity::describe),
            at(&pool.blocked_at)
        )
    });
    let deadlock = report.deadlocks.first().map(|cycle| {
        let others = report.deadlocks.len() - 1;
        let more = if others > 0 {
            format!(" So will the threads of {}.", counted(others, "other cycle"))
        } else {
            String::new()
        };
        format!("Deadlock: {} will wait for ever.{more}", names(cycle, 4))
    });
    let found: Vec<_> = [deadlock, lock, starved].into_iter().flatten().collect();
    if found.is_empty() {
        "No deadlock, contended lock or starved pool.".into()
    } else {
        found.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

fn names(names: &[String], limit: usize) -> String {
    let listed = names.iter().take(limit).map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
    if names.len() > limit { format!("{listed} and {} more", names.len() - limit) } else { listed }
}

struct Page<'a> {
    out: &'a mut dyn Write,
    limit: usize,
}

impl Page<'_> {
    /// An item's later lines are indented under its first.
    fn section<T>(&mut self, title: &str, items: &[T], lines: impl Fn(&T) -> Vec<String>) -> io::Result<()> {
        match items.len() {
            0 => return Ok(()),
            count if count > self.limit => {
                writeln!(self.out, "\n{title} ({} of {count}; --all lists every one)", self.limit)?
            }
            _ => writeln!(self.out, "\n{title}")?,
        }
        let mut lines = items.iter().take(self.limit).flat_map(|item| lines(item).into_iter().enumerate());
        lines.try_for_each(|(index, line)| {
            writeln!(self.out, "{}{}", if index == 0 { "  " } else { "    " }, printable(&line))
        })
    }
}

fn pool_line(pool: &Pool, dumps: usize) -> String {
    let cause = pool.blocked_by.map(|it| format!(", {}{}", it.describe(), at(&pool.blocked_at))).unwrap_or_default();
    let starved = match pool.starved_in {
        0 => String::new(),
        count => format!(" STARVED in {count} of {}.", counted(dumps, "dump")),
    };
    format!("{}:{starved} {} busy, {} idle, {} blocked{cause}", pool.name, pool.busy, pool.idle, pool.blocked)
}

fn deadlock_lines(deadlock: &Deadlock, limit: usize) -> Vec<String> {
    let Deadlock { threads, locks, sites, stuck_behind, .. } = deadlock;
    let steps = (0..threads.len()).take(limit.saturating_add(1)).map(|index| {
        format!(
            "\"{}\" waits{} for a {} held by \"{}\"",
            threads[index],
            at(&sites[index]),
            locks[index],
            threads[(index + 1) % threads.len()]
        )
    });
    let behind = (!stuck_behind.is_empty()).then(|| format!("stuck behind them: {}", names(stuck_behind, limit)));
    [format!("A cycle of {}", counted(threads.len(), "thread"))].into_iter().chain(steps).chain(behind).collect()
}

fn lock_lines(lock: &ContendedLock, dumps: usize, limit: usize) -> Vec<String> {
    let lasting = match (lock.same_owner, dumps) {
        (_, 1) => String::new(),
        (true, _) => format!(", with the same owner in {} of {dumps} dumps", lock.dumps),
        (false, _) => format!(", in {} of {dumps} dumps", lock.dumps),
    };
    let owner = match (&lock.owner, lock.owner_activity) {
        (Some(owner), Some(activity)) => {
            let taken = lock.taken_at.as_ref().map(|_| format!(", taken{}", at(&lock.taken_at))).unwrap_or_default();
            let leaf = lock
                .owner_stack
                .first()
                .filter(|&leaf| Some(leaf) != lock.owner_at.as_ref())
                .map(|leaf| format!(" ({leaf})"))
                .unwrap_or_default();
            let doing = if activity == Activity::Idle { "waiting" } else { activity.describe() };
            format!("held by \"{owner}\"{taken}; now {doing}{}{leaf}", at(&lock.owner_at))
        }
        _ => format!("owner unknown: {}", lock.owner_unknown.unwrap_or_default()),
    };
    let root = lock.root_blocker.as_ref().map(|root| {
        format!("root blocker, {} owners down the chain: \"{root}\"{}", lock.chain_length, at(&lock.root_blocker_at))
    });
    let waiters = format!("{} waiting{}: {}", lock.waiters.len(), at(&lock.waiting_at), names(&lock.waiters, limit));
    [format!("{} <{}>{lasting}", lock.class, lock.lock), owner].into_iter().chain(root).chain([waiters]).collect()
}
