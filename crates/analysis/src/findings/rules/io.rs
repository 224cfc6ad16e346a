use super::{RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{Case, IO, WALL, WORKER_TIME};
use crate::findings::code::innermost;
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::{Site, tally};
use crate::findings::waits::{PORTS, is_in_socket_call, sampled_socket_site, waits_for_answer};
use crate::findings::words::{code, counted, listed, method, number, percent, time};

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "slow-file-io",
        about: "Time in file reads, writes and syncs, by their events or, where each is too short for one, by samples. A \
                warning from 20% of worker time.",
        peers: &["FileRead", "FileWrite", "FileForce"],
        check: files,
        ..RULE
    },
    Rule {
        name: "slow-socket-io",
        about: "Time spent waiting for answers on sockets, or in a blocking call of `HttpClient`, gRPC, Lettuce or a Kafka producer. A server that waits for its next request is left out. A warning \
                from 20% of worker time, if a wait takes 10 ms on average. Never one by wall-clock samples alone.",
        peers: &["SocketRead", "SocketWrite"],
        check: sockets,
        ..RULE
    },
    Rule {
        name: "child-processes",
        about: "The method that starts other programs. A warning from 25, at five a second.",
        profiles: &[PROCESSES],
        peers: &["ProcessStarted"],
        check: |case| one(processes(case)),
        ..RULE
    },
];

const PROCESSES: Wanted = Wanted::events("jdk.ProcessStart");
const SLOW: f64 = 0.2;
const NOTABLE: f64 = 0.05;

fn calls(site: &Site) -> String {
    let each = time(site.mean_seconds());
    format!(
        "{} of {each} on average, in {}.",
        counted(site.samples as usize, "call"),
        listed(site.threads.iter().map(|(name, _)| name))
    )
}

fn file_hypothesis(site: &Site, wanted: Wanted) -> &'static str {
    if innermost(&site.stack, 4).iter().any(|frame| frame.contains(".force") || frame.contains(".sync")) {
        "It waits for the disk at every sync. Sync once for a batch of writes, or on another thread."
    } else if wanted == IO && site.mean_seconds() > 0.001 {
        "Each call waits long for the disk. Read or write less, keep the data in memory, or move it off this thread."
    } else {
        "It makes very many small calls to the system. Put a buffer around the stream, and keep the file open."
    }
}

fn files(case: &Case) -> Vec<Finding> {
    let findings = case.waits.files.iter().enumerate().filter_map(|(rank, &(ref site, wanted))| {
        let share = site.seconds() / case.worker_seconds;
        let title =
            format!("{} spends {} of worker time in file I/O{}", site.call(), percent(share), site.called_from());
        let paths = site.targets.iter().take(3).map(|(path, amount)| [path.clone(), time(amount / 1e9)]);
        let is_loading = !site.is_application && case.is_cold();
        let by_samples =
            || format!("At least {}, by {}.", time(site.seconds()), counted(site.samples as usize, "sample"));
        let finding = Finding::new(title, file_hypothesis(site, wanted), case.more_of(wanted, Some(site)))
            .costing(share, WORKER_TIME)
            .fault_if(share >= SLOW && site.seconds() >= 0.5 && !is_loading)
            .fact(if wanted == IO { calls(site) } else { by_samples() })
            .table("Files", ["Path", "Time"], paths)
            .at("Heaviest stack", site);
        (share >= SLOW || rank == 0 && share >= NOTABLE).then(|| finding.explaining_nearby(WORK_SYMPTOMS))
    });
    findings.collect()
}

fn sockets(case: &Case) -> Vec<Finding> {
    let hypothesis = "The other side answers slowly, or is asked too often. Batch or cache the calls, make them in parallel, and give them a time limit.";
    if case.run.is_none() {
        return one(by_dump(case, hypothesis));
    }
    if case.profile(IO).is_none() && case.waits.sockets.is_empty() {
        return one(by_samples(case, hypothesis));
    }
    let ports = case.sites(PORTS);
    let findings = case.waits.sockets.iter().enumerate().filter_map(|(rank, &(ref site, wanted))| {
        let share = site.seconds() / case.worker_seconds;
        let port =
            ports.iter().find(|it| it.frame == site.frame).map(|it| format!(":{}", it.target())).unwrap_or_default();
        let (waiter, peer) = match wanted {
            IO => (site.name(), code(&format!("{}{port}", site.target()))),
            _ => (site.call(), "answers".into()),
        };
        let title = format!("{waiter} waits {} of worker time for {peer}{}", percent(share), site.called_from());
        let mut finding = Finding::new(title, hypothesis, case.more_of(wanted, Some(site)))
            .costing(share, WORKER_TIME)
            .fault_if(share >= SLOW && site.samples >= 3 && site.mean_seconds() >= 0.01)
            .fact(calls(site))
            .at("Heaviest stack", site)
            .explaining_nearby(WORK_SYMPTOMS);
        // The other side may be this JVM, in which case its other findings are why it is slow.
        if wanted != IO || ["localhost", "127.0.0.1", "0:0:0:0:0:0:0:1"].contains(&site.target()) {
            finding = finding.at_most_warning().weighing(share * NOTABLE);
        }
        (share >= SLOW || rank == 0 && share >= NOTABLE).then_some(finding)
    });
    findings.collect()
}

fn by_samples(case: &Case, hypothesis: &str) -> Option<Finding> {
    let site = sampled_socket_site(case)?;
    let share = site.seconds() / (case.program_cores * case.seconds + site.seconds()).max(case.worker_seconds);
    let title = format!("{} waits {} of worker time on sockets{}", site.name(), percent(share), site.called_from());
    let finding = Finding::new(title, hypothesis, case.more_of(WALL, Some(&site)))
        .costing(share, WORKER_TIME)
        .fact("Samples cannot tell a slow answer from a quiet connection. The JDK's recorder times each read.");
    (share >= SLOW).then(|| finding.at("Heaviest stack", &site))
}

fn by_dump(case: &Case, hypothesis: &str) -> Option<Finding> {
    let dumps = case.dumps.first()?;
    let reading = dumps.working().filter(|group| is_in_socket_call(&group.frames));
    let reading: Vec<_> = reading
        .filter_map(|group| Some((case.code.blame_in(&group.frames)?, group)))
        .filter(|(site, group)| waits_for_answer(case, site, &group.frames))
        .collect();
    let &(site, count) = tally(reading.iter().map(|(site, group)| (*site, group.count as f64)))
        .first()
        .filter(|(_, count)| *count >= 4.0)?;
    let (share, group) = (count / dumps.working_threads() as f64, reading.iter().find(|(it, _)| *it == site)?.1);
    let title = format!("{} has {} waiting on sockets", method(site), counted(count as usize, "thread"));
    let finding = Finding::new(title, hypothesis, case.more_threads(dumps)).costing(share, "working threads");
    // A dump cannot tell a slow answer from a quiet connection for certain.
    let finding = finding.fault_if(share >= 0.5).at_most_warning();
    Some(finding.blaming(Some(site)).stack("Stack", innermost(&group.frames, 16)).explaining_nearby(&["stuck-thread"]))
}

fn processes(case: &Case) -> Option<Finding> {
    let site = case.site(PROCESSES).filter(|site| site.samples >= 5)?;
    let rate = case.per_second(site.amount);
    let title = format!("{} starts {} processes a second", site.name(), number(rate));
    let finding = Finding::new(
        title,
        "Starting a process takes milliseconds. Keep one running, or do the work in the JVM.",
        case.more_of(PROCESSES, Some(&site)),
    );
    Some(
        finding
            .fault_if(rate >= 5.0 && site.samples >= 25)
            .at("Heaviest stack", &site)
            .explaining(&["thread-churn"])
            .explaining_nearby(WORK_SYMPTOMS),
    )
}
