//! One unit for each thing that can be wrong.

mod allocation;
mod collector;
mod compiler;
mod cpu;
mod deadlock;
mod exceptions;
mod heap;
mod heap_leak;
mod io;
mod locks;
mod machine;
mod metaspace_leak;
mod native_leak;
mod options;
mod pauses;
mod pinning;
mod pool_wait;
mod safepoints;
mod threads;

use super::case::Case;
use super::finding::Finding;
use super::readings::Wish;
use super::recorded::Wanted;

pub(super) struct Rule {
    pub name: &'static str,
    /// For the manual: what it looks for, and from where on that is a warning.
    about: &'static str,
    /// Beyond what every case has.
    pub reads: &'static [Wish],
    pub profiles: &'static [Wanted],
    /// The ids of Mission Control's rules on the same subject.
    peers: &'static [&'static str],
    pub check: fn(&Case) -> Vec<Finding>,
}

const RULE: Rule = Rule { name: "", about: "", reads: &[], profiles: &[], peers: &[], check: |_| Vec::new() };

const MIB: f64 = 1024.0 * 1024.0;

/// What a full or churning heap brings with it.
const GC_SYMPTOMS: &[&str] = &[
    "gc-overhead",
    "long-gc-pause",
    "full-gc",
    "allocation-stall",
    "evacuation-failure",
    "gc-parallelism",
    "gc-locker",
];
/// What any costly piece of code also shows up as.
const WORK_SYMPTOMS: &[&str] = &["cpu-hot-spot", "allocation-pressure"];

/// Causes come before their symptoms, since the first to claim a symptom has it.
const SUBJECTS: [(&str, &[Rule]); 13] = [
    ("Locks", locks::RULES),
    ("Threads", threads::RULES),
    ("Leaks", &[metaspace_leak::METASPACE_LEAK, heap_leak::HEAP_LEAK, native_leak::NATIVE_LEAK]),
    ("Exceptions", exceptions::RULES),
    ("Input and output", io::RULES),
    ("What starts collections", collector::RULES),
    ("CPU", cpu::RULES),
    ("Allocation", allocation::RULES),
    ("The heap's contents", heap::RULES),
    ("Pauses", pauses::RULES),
    ("The compiler and class loading", compiler::RULES),
    ("The machine", machine::RULES),
    ("Options", options::RULES),
];

/// Mission Control's rules that are no rule here, and what stands in their place.
const OTHER_PEERS: [(&str, &str); 10] = [
    ("BufferLost", "The caveat `lost-events`"),
    ("CompareCpu, ManyRunningProcesses", "The caveat `busy-host`"),
    ("StackdepthSetting", "The caveat `truncated-stacks`"),
    ("OverAggressiveRecordingSetting", "The caveat `heavy-recording`"),
    ("DebugNonSafepoints", "The caveat `inexact-frames`"),
    ("GarbageCollectionInfoRule", "The report's heading, and `jheft gc`"),
    ("StringDeduplication", "`jheft heap --waste`, which measures the duplicates"),
    ("FewSampledThreads", "None: one busy thread is no fault. `cpu-hot-spot` weighs it by its own time."),
    ("JfrPeriodicEventsFix, FlightRecordingSupport", "None: they are about early builds of the recorder"),
    ("DMSIncident", "None: it reads WebLogic's events"),
];

pub(super) fn all() -> impl Iterator<Item = &'static Rule> {
    SUBJECTS.iter().flat_map(|(_, rules)| *rules)
}

/// Every rule as Markdown.
pub fn manual() -> String {
    let mut page = String::from(
        "# Rules\n\n`jheft report --rules` prints this page. [Findings](findings.md) explains costs, severities and caveats.\n",
    );
    for (subject, rules) in SUBJECTS {
        page += &format!("\n## {subject}\n\n| Rule | What it finds | In Mission Control |\n|---|---|---|\n");
        page.extend(
            rules.iter().map(|rule| format!("| `{}` | {} | {} |\n", rule.name, rule.about, rule.peers.join(", "))),
        );
    }
    page += "\n## Mission Control's other rules\n\n| Rule | In jheft |\n|---|---|\n";
    page.extend(OTHER_PEERS.iter().map(|(peer, place)| format!("| {peer} | {place} |\n")));
    page
}

/// For a rule that finds at most one thing.
fn one(finding: Option<Finding>) -> Vec<Finding> {
    finding.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symptoms_are_rules() {
        assert!(
            GC_SYMPTOMS.iter().chain(WORK_SYMPTOMS).all(|name| all().filter(|rule| rule.name == *name).count() == 1)
        );
    }
}
