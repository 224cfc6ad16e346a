use super::{RULE, Rule};
use crate::findings::case::{CPU, Case, WORKER_TIME};
use crate::findings::code::innermost;
use crate::findings::finding::Finding;
use crate::findings::sites::{Site, tally};
use crate::findings::words::{code, counted, method, number, percent};

pub(super) const RULES: &[Rule] = &[Rule {
    name: "cpu-hot-spot",
    about: "The application method that uses most CPU, its caller, and the usual causes: a regular expression, formatter or \
            other reusable object built at each call, reflection, logging, stack traces, linear search, colliding keys, \
            resizing, string building and boxing. A warning from half of the program's CPU; from 35% for the last three \
            causes, and from 15% for the others. Never one in a JVM that uses under a quarter of a core.",
    peers: &["MethodProfiling", "HighJvmCpu", "PrimitiveToObjectConversion"],
    check: hot_spots,
    ..RULE
}];

const BUSY_CORES: f64 = 0.25;
const FEWEST_SAMPLES: u64 = 10;

fn hot_spots(case: &Case) -> Vec<Finding> {
    if case.cpu_sites.is_empty() {
        return by_dumps(case).into_iter().collect();
    }
    let findings = case.cpu_sites.iter().enumerate().filter_map(|(rank, site)| {
        let is_fault = is_fault(case, site);
        let is_notable =
            rank == 0 && site.samples >= FEWEST_SAMPLES / if site.is_application { 2 } else { 1 } && site.share >= 0.2;
        let finding = (is_fault || is_notable).then(|| hot_spot(case, site).fault_if(is_fault))?;
        Some(if case.barely_sampled.is_some() { finding.at_most_warning() } else { finding })
    });
    findings.collect()
}

fn is_fault(case: &Case, site: &Site) -> bool {
    let runner_up = case.cpu_sites.get(1).map_or(0.0, |next| next.share);
    let least = match site.cause {
        Some(cause) if cause.is_waste => 0.15,
        Some(_) => 0.35,
        None if site.share >= 3.0 * runner_up => 0.4,
        None => 0.5,
    };
    let (cores, error) =
        (site.share * case.program_cores, site.share * ((1.0 - site.share) / site.samples as f64).sqrt());
    // Copying arrays is not sampled, so beside heavy allocation elsewhere a few samples are a biased few.
    let is_biased = case.sampled_cores() < case.program_cores / 4.0
        && case
            .alloc_sites
            .first()
            .is_some_and(|it| it.method != site.method && it.share >= 0.8 && case.per_second(it.amount) >= 1e9);
    !is_biased
        && case.used_cores().unwrap_or(case.program_cores) >= BUSY_CORES
        && site.samples >= FEWEST_SAMPLES
        && site.share - error >= least
        && cores >= BUSY_CORES / 2.0
        && cores * case.seconds >= 0.75
}

fn hot_spot(case: &Case, site: &Site) -> Finding {
    let cores = site.share * case.program_cores;
    let cpu = if case.barely_sampled.is_some() { "the sampled CPU" } else { "the program's CPU" };
    let title = format!("{} takes {} of {cpu}{}", site.call(), percent(site.share), site.called_from());
    let about = if case.barely_sampled.is_some() { "At most" } else { "About" };
    let hypothesis = site.hypothesis(
        "does more work than it must, or is called too often. Try a better algorithm, or keep its results.",
    );
    let of_cores = case.cores().map(|all| format!(" of {}", number(all))).unwrap_or_default();
    let whole =
        case.used_cores().map(|used| format!(" The whole JVM used {used:.2}{of_cores} cores.")).unwrap_or_default();
    let finding = Finding::new(title, hypothesis, case.more_of(CPU, Some(site)))
        .costing(cores * case.seconds / case.worker_seconds, WORKER_TIME)
        .fact(format!("{about} {cores:.2} cores, by {}.{whole}", counted(site.samples as usize, "sample")))
        .at("Heaviest stack", site);
    // Without a cause of its own, it is what allocates there that explains it.
    if site.cause.is_some() { finding.explaining_nearby(&["allocation-pressure", "exception-storm"]) } else { finding }
}

/// Thread dumps give each thread's CPU time, and one stack.
fn by_dumps(case: &Case) -> Option<Finding> {
    let dumps = case.dumps.iter().find(|dumps| dumps.is_given)?;
    let stack_of = |name: &String| dumps.report.stacks.iter().find(|group| group.threads.contains(name));
    let busy = dumps.report.cpu.iter().take(100).filter_map(|it| Some((it, stack_of(&it.name)?, it.share?)));
    let busy: Vec<_> = busy
        .filter_map(|(thread, group, cores)| Some((case.code.blame_in(&group.frames)?, thread, group, cores)))
        .collect();
    let &(site, cores) = tally(busy.iter().map(|(site, .., cores)| (*site, *cores)))
        .first()
        .filter(|(_, cores)| *cores >= BUSY_CORES)?;
    let (_, thread, group, _) = busy.iter().find(|(it, ..)| *it == site)?;
    let stays = dumps.report.stuck_threads.iter().any(|it| it.name == thread.name);
    let title = format!("Threads in {} used {cores:.2} cores between the dumps", method(site));
    let hypothesis =
        "A loop there spins, or does heavy work. A recording would show where the time goes: `jheft record`.";
    let all: f64 = busy.iter().map(|(.., cores)| cores).sum();
    let finding = Finding::new(title, hypothesis, case.more_threads(dumps)).costing(cores / all.max(1.0), WORKER_TIME);
    Some(
        finding
            .fault_if(stays)
            .explaining_nearby(&["stuck-thread"])
            .blaming(Some(site))
            .stack(format!("Thread {}", code(&thread.name)), innermost(&group.frames, 12)),
    )
}
