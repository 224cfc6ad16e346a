use super::{RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{Case, Dumps};
use crate::findings::code::{innermost, without_line};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::tally;
use crate::findings::vitals::YOUNG_SECONDS;
use crate::findings::waits::{is_in_socket_call, surely_borrows, waits_for_answer};
use crate::findings::words::{code, counted, listed, method, number};
use crate::threads::{Activity, Pool, pool_name};
use crate::trend::Trend;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "starved-pool",
        about: "A pool whose threads all wait for a future, a connection, a lock or another thread. A warning when several \
                dumps show it, when it is the only dump given, or when the recorded JVM stands still.",
        check: starved,
        ..RULE
    },
    Rule {
        name: "stuck-thread",
        about: "Threads that are held up at the same place in every dump given. A warning when they wait for a lock or a connection.",
        check: stuck,
        ..RULE
    },
    Rule {
        name: "thread-growth",
        about: "A number of threads that keeps rising, with the method that starts them. A warning from 25 more threads, unless they fill one pool of a young JVM.",
        reads: &[("JavaThreadStatistics", &["activeCount", "accumulatedCount"]), ("ThreadStart", &["thread"])],
        profiles: &[STARTS],
        check: |case| one(growth(case)),
        ..RULE
    },
    Rule {
        name: "thread-churn",
        about: "Threads started for short tasks. A warning from 100 a second.",
        check: |case| one(churn(case)),
        ..RULE
    },
];

const STARTS: Wanted = Wanted::events("jdk.ThreadStart");
const STARTING: &[&str] = &["java.lang.Thread.<init>", "java.lang.Thread.start"];
const MORE_THREADS: f64 = 25.0;

fn starved(case: &Case) -> Vec<Finding> {
    let Some(dumps) = case.dumps.iter().find(|dumps| !dumps.report.starved_pools.is_empty()) else { return Vec::new() };
    dumps.report.starved_pools.iter().take(3).filter_map(|pool| starved_pool(case, dumps, pool)).collect()
}

fn starvation_hypothesis(activity: Activity) -> &'static str {
    match activity {
        Activity::Future => {
            "Its tasks wait for other tasks. If those are queued on this same pool, they can never run: give \
             them their own pool, or chain them without blocking."
        }
        Activity::Resource => {
            "The connections or permits are all taken. Look for code that does not give them back, or that \
             holds one during slow work."
        }
        Activity::Lock => "One lock lets its threads run only one at a time, so more threads will not help.",
        _ => "Its threads wait for another thread to go on. See what that one is doing.",
    }
}

fn starved_pool(case: &Case, dumps: &Dumps, pool: &Pool) -> Option<Finding> {
    let (site, activity) = (case.code.blame_in(&pool.blocked_stack)?, pool.blocked_by?);
    let (size, taken) = (pool.threads.len(), dumps.report.dumps.len());
    let is_still = dumps.report.pools.iter().any(|last| last.name == pool.name && last.blocked == last.threads.len());
    let is_lasting = pool.starved_in > 1 && pool.starved_in * 2 > taken || dumps.is_given && taken == 1;
    let stands_still = !dumps.is_given && is_still && activity != Activity::Lock && case.program_cores < 0.1;
    // Threads that wait for a signal to start or to stop, or for a task, look the same.
    let is_vague = activity == Activity::Resource
        && !pool.blocked_stack.iter().any(|frame| frame.contains("Semaphore."))
        && !surely_borrows(pool.blocked_stack.iter().map(|frame| without_line(frame)));
    let may_be_idle = (activity == Activity::Handover || is_vague) && !dumps.is_given;
    let is_fault = (is_lasting || stands_still) && (size > 1 || activity != Activity::Lock) && !may_be_idle;
    let (all, are) = if size == 1 { ("The one thread".into(), "is") } else { (format!("All {size} threads"), "are") };
    let title = format!("{all} of pool {} {are} {} in {}", code(&pool.name), activity.describe(), method(site));
    let finding = Finding::new(title, starvation_hypothesis(activity), case.more_threads(dumps))
        .costing(size as f64 / dumps.working_threads().max(size) as f64, "working threads")
        .fault_if(is_fault)
        .blaming(Some(site))
        .fact(format!("Starved in {} of {}: {}.", pool.starved_in, counted(taken, "dump"), listed(&pool.threads)))
        .stack("Most of them", &pool.blocked_stack)
        .explaining_nearby(&["stuck-thread"]);
    (is_fault || dumps.is_given).then_some(finding)
}

fn stuck(case: &Case) -> Vec<Finding> {
    let findings = case.dumps.iter().filter(|dumps| dumps.is_given).flat_map(|dumps| {
        let threads = dumps.report.stuck_threads.iter().filter(|it| it.activity != Activity::Handover);
        let places = tally(threads.clone().filter_map(|it| Some(((it.at.as_deref()?, it.activity), 1.0))));
        places.into_iter().take(3).filter_map(move |((at, activity), count)| {
            let names = threads.clone().filter(|it| it.at.as_deref() == Some(at)).map(|it| &it.name);
            let group = dumps.report.stacks.iter().find(|group| group.at.as_deref() == Some(at));
            let frames = group.map_or(&[][..], |group| innermost(&group.frames, 12));
            let (site, taken) =
                (case.code.blame_in(frames).unwrap_or(without_line(at)), counted(dumps.report.dumps.len(), "dump"));
            let title = format!(
                "{} {} in {} in all {taken}",
                counted(count as usize, "thread"),
                activity.describe(),
                method(site)
            );
            let is_idle = is_in_socket_call(frames) && !waits_for_answer(case, site, frames);
            let finding = Finding::new(
                title,
                "A call there takes very long, or never returns. Give it a time limit.",
                case.more_threads(dumps),
            )
            .fault_if(matches!(activity, Activity::Lock | Activity::Resource))
            .blaming(Some(site))
            .fact(format!("Threads: {}.", listed(names)))
            .stack("Stack", frames);
            (!is_idle).then_some(finding)
        })
    });
    findings.collect()
}

fn growth(case: &Case) -> Option<Finding> {
    let trend =
        Trend::of(&case.series("JavaThreadStatistics", "activeCount")).filter(|it| it.is_steady && it.growth() >= 10.0);
    let grown =
        case.dumps.iter().find_map(|dumps| Some((dumps, dumps.report.growth.iter().find(|it| it.pool.is_none())?)));
    let (first, last, more) = match (&trend, grown) {
        (Some(trend), _) => (trend.first, trend.last, case.more_events("JavaThreadStatistics")),
        (None, Some((dumps, all))) if dumps.is_given && all.last >= all.first + 10 => {
            (all.first as f64, all.last as f64, case.more_threads(dumps))
        }
        _ => return None,
    };
    let crowd = case
        .dumps
        .iter()
        .filter_map(|dumps| dumps.report.stacks.first())
        .find(|group| group.count as f64 >= (last - first) / 2.0);
    let pool = grown
        .and_then(|(dumps, _)| dumps.report.growth.iter().find_map(|it| Some((it.pool.as_ref()?, it.first, it.last))));
    let pool = pool.filter(|(_, before, after)| (after - before) as f64 >= (last - first) / 2.0);
    let starter = case.site(STARTS).filter(|site| site.share >= 0.3).or_else(|| case.caller_of(STARTING));
    // A pool of fixed size starts a thread for each task until it is full.
    let names = tally(case.events("ThreadStart").iter().map(|it| (pool_name(it.text("thread")), 1.0)));
    let is_one_pool = names.first().is_some_and(|(_, count)| *count >= 0.9 * (last - first))
        && starter
            .as_ref()
            .is_some_and(|site| site.stack.iter().any(|frame| frame.ends_with("ThreadPoolExecutor.addWorker")));
    let is_busy = crowd.is_some_and(|group| group.activity != Activity::Idle);
    let is_filling =
        is_one_pool && !is_busy && last <= 250.0 && case.age_seconds().is_some_and(|age| age < YOUNG_SECONDS);
    let waiting_in =
        crowd.and_then(|group| case.code.blame_in(&group.frames)).filter(|site| jheft_profile::is_site(site));
    let place = match (&starter, waiting_in) {
        (Some(site), _) => format!(", started in {}", site.name()),
        (None, Some(site)) => format!(", and most are in {}", method(site)),
        (None, None) => pool.map(|(name, ..)| format!(", most of them named {}", code(name))).unwrap_or_default(),
    };
    let title = format!("Threads keep growing, from {} to {}{place}", number(first), number(last));
    let hypothesis = "Threads or pools are made and never ended. Share one bounded pool, and shut down what is made for a single task.";
    let finding = Finding::new(title, hypothesis, more)
        .costing((last - first) / last, "threads")
        .fault_if(last - first >= MORE_THREADS && last >= 1.2 * first && !is_filling)
        .fact(format!("{} more threads were alive at the end than at the start.", number(last - first)))
        .blaming(waiting_in)
        .facts(pool.map(|(name, first, last)| format!("Those named {} went from {first} to {last}.", code(name))))
        .at("Started by", starter.as_ref())
        .stack("Where most of them are", crowd.map_or(&[], |group| innermost(&group.frames, 8)));
    Some(
        finding
            .explaining(&["thread-churn", "native-leak", "starved-pool", "stuck-thread"])
            .explaining_nearby(WORK_SYMPTOMS),
    )
}

fn churn(case: &Case) -> Option<Finding> {
    let rate = case.rate("JavaThreadStatistics", "accumulatedCount").filter(|&rate| rate >= 20.0)?;
    let site = case.site(STARTS).or_else(|| case.caller_of(STARTING));
    let title = format!(
        "{} starts {} threads a second",
        site.as_ref().map_or("The program".into(), |it| it.name()),
        number(rate)
    );
    let hypothesis = "Each task gets a thread of its own, which is costly to start. Use a pool, or virtual threads.";
    let finding = Finding::new(title, hypothesis, case.more_of(STARTS, site.as_ref()))
        .fault_if(rate >= 100.0)
        .fact(format!("About {} in all.", number(rate * case.seconds)));
    Some(finding.at("Started by", site.as_ref()).explaining_nearby(WORK_SYMPTOMS))
}
