use super::{RULE, Rule, WORK_SYMPTOMS};
use crate::findings::case::Case;
use crate::findings::finding::Finding;
use crate::findings::sites::tally;
use crate::findings::words::{code, percent, time, times};

pub(super) const SAFEPOINT: Rule = Rule {
    name: "safepoint",
    about: "Pauses other than collections: VM operations such as thread and heap dumps and biased lock revocation, and the wait \
            for threads to stop. A warning from half a second that is 5% of the time, or from one pause of a second.",
    reads: &[("ExecuteVMOperation", &["operation", "safepoint", "caller"]), ("SafepointBegin", &[])],
    peers: &["VMOperations", "biasedLockingRevocation", "biasedLockingRevocationPause"],
    check: |case| by_operation(case).into_iter().chain(by_stragglers(case)).collect(),
    ..RULE
};

/// Parts of the names of the operations that the collector and the recorder need.
const COLLECTING: [&str; 7] = ["GC", "Collect", "G1", "CMS", "Shenandoah", "JFRCheckpoint", "JFRSafepoint"];
const DUMPING: &[&str] = &[
    "Thread.getAllStackTraces",
    "Thread.dumpThreads",
    "ThreadImpl.dump",
    "ThreadImpl.getThreadInfo",
    "ThreadImpl.find",
];

fn is_collection(operation: &str) -> bool {
    COLLECTING.iter().any(|part| operation.contains(part)) || operation.starts_with(['Z', 'X'])
}

/// Of pauses that last these `lengths` in seconds, if they matter.
fn pauses(case: &Case, what: &str, hypothesis: &str, event: &str, lengths: Vec<f64>) -> Option<Finding> {
    let (seconds, longest) = (lengths.iter().sum::<f64>(), lengths.iter().copied().fold(0.0, f64::max));
    let share = Some(case.per_second(seconds)).filter(|&share| share >= 0.02 && seconds >= 0.1 || longest >= 0.2)?;
    let (often, long) = (times(lengths.len()), time(seconds));
    let title = format!("{what} stopped the program {often}, for {long}, {} of the time", percent(share));
    let finding = Finding::new(title, hypothesis, case.more_events(event))
        .costing(share, "the time")
        .fault_if(share >= 0.05 && seconds >= 0.5 || longest >= 1.0);
    Some(finding.fact(format!("The longest took {}.", time(longest))))
}

/// The kind of operation that takes longest.
fn by_operation(case: &Case) -> Option<Finding> {
    let operations = case.events("ExecuteVMOperation").iter();
    let operations = operations.filter(|it| it.is("safepoint") && !is_collection(it.text("operation")));
    let kinds = tally(operations.clone().map(|it| (it.text("operation"), it.seconds)));
    let &(name, _) = kinds.first().filter(|(_, seconds)| *seconds >= 0.1)?;
    let own = operations.filter(|it| it.text("operation") == name);
    let hypothesis = if name.contains("Bias") {
        "Locks that several threads use lose their bias at a safepoint. Run with -XX:-UseBiasedLocking."
    } else {
        "Every thread stands still during this operation. Call what starts it less often; monitoring code is the \
         usual source."
    };
    let site = case.caller_of(DUMPING);
    let what = code(name) + &site.as_ref().map(|site| format!(" from {}", site.name())).unwrap_or_default();
    let callers = tally(own.clone().map(|it| (it.text("caller"), it.seconds)));
    let finding = pauses(case, &what, hypothesis, "ExecuteVMOperation", own.map(|it| it.seconds).collect())?
        .facts(callers.first().map(|(thread, _)| format!("Mostly for thread {}.", code(thread))));
    Some(finding.at("The caller", site.as_ref()).explaining_nearby(WORK_SYMPTOMS))
}

fn by_stragglers(case: &Case) -> Option<Finding> {
    let hypothesis = "One thread is slow to stop: a long counted loop, a huge array copy, or a host with too few cores. \
                      -Xlog:safepoint shows each.";
    let waits = case.events("SafepointBegin").iter().map(|it| it.seconds).collect();
    pauses(case, "Waiting for threads to reach a safepoint", hypothesis, "SafepointBegin", waits)
}
