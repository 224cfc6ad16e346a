use super::{RULE, Rule, one};
use crate::findings::case::{Case, WORKER_TIME};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::tally;
use crate::findings::words::{bytes, code, method, number, percent, time, times};

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "code-cache",
        about: "A code cache that is 90% full. A warning once it has been full, which stops the compiler.",
        reads: &[
            ("CodeCacheFull", &[]),
            (
                "CodeCacheStatistics",
                &["codeBlobType", "startAddress", "reservedTopAddress", "unallocatedCapacity", "fullCount"],
            ),
        ],
        peers: &["CodeCache"],
        check: |case| one(code_cache(case)),
        ..RULE
    },
    Rule {
        name: "deoptimization",
        about: "One method whose compiled code is thrown away or left again and again: 100 times, and ten a second. A warning from 100 a second, if it goes on for half of the time.",
        reads: &[("Deoptimization", &["method", "reason"])],
        check: |case| one(deoptimization(case)),
        ..RULE
    },
    Rule {
        name: "class-loading",
        about: "Time spent loading classes, where `jdk.ClassLoad` is on. A warning from 20% of worker time in a JVM that is no longer cold.",
        profiles: &[LOADS],
        peers: &["ClassLoading"],
        check: |case| one(class_loading(case)),
        ..RULE
    },
];

const LOADS: Wanted = Wanted::events("jdk.ClassLoad").weighed_by("duration");

fn code_cache(case: &Case) -> Option<Finding> {
    let statistics = case.events("CodeCacheStatistics");
    let heaps = statistics.iter().filter_map(|it| {
        let size = Some(it.number("reservedTopAddress")? - it.number("startAddress")?).filter(|&size| size > 0.0)?;
        Some((1.0 - it.number("unallocatedCapacity")? / size, size, it.text("codeBlobType")))
    });
    let fullest = heaps.max_by(|a, b| a.0.total_cmp(&b.0));
    let was_full =
        !case.events("CodeCacheFull").is_empty() || statistics.iter().any(|it| it.number("fullCount") > Some(0.0));
    let title = match fullest {
        _ if was_full => "The code cache has been full, so methods were left to the interpreter".to_owned(),
        Some((used, ..)) if used >= 0.9 => format!("The code cache is {} full", percent(used)),
        _ => return None,
    };
    let finding = Finding::new(
        title,
        "Raise -XX:ReservedCodeCacheSize, or generate less code.",
        case.more_events("CodeCacheStatistics"),
    );
    let detail = fullest.map(|(used, size, name)| format!("{} used {} of {}.", code(name), percent(used), bytes(size)));
    // It slows all code alike, so it comes before any one hot method.
    Some(
        finding
            .weighing(f64::from(was_full))
            .fault_if(was_full)
            .facts(detail.or(Some("By its jdk.CodeCacheFull events.".into())))
            .explaining(&["deoptimization"]),
    )
}

fn deoptimization(case: &Case) -> Option<Finding> {
    let places = tally(case.events("Deoptimization").iter().map(|it| ((it.text("method"), it.text("reason")), 1.0)));
    let &((signature, reason), count) =
        places.first().filter(|(_, count)| *count >= 100.0 && case.per_second(*count) >= 10.0)?;
    let (name, rate) = (signature.split('(').next().unwrap_or(signature), case.per_second(count));
    let title = format!("{} is deoptimised {} times a second, for {}", method(name), number(rate), code(reason));
    let hypothesis = "The compiler keeps assuming something that turns out wrong, and the method falls back to the interpreter. Split off the rare path, or give it fewer types to see.";
    // When code is thrown away, each of thousands of waiting threads leaves it once, in one burst.
    let own = case.events("Deoptimization").iter().filter(|it| it.text("method") == signature);
    let tenths =
        tally(own.map(|it| ((it.time.saturating_sub(case.span.start) as f64 / 1e8 / case.seconds) as i64, 1.0)));
    let finding = Finding::new(title, hypothesis, case.more_events("Deoptimization"))
        .fault_if(rate >= 100.0 && tenths.get(4).is_some_and(|(_, fifth)| *fifth >= count / 50.0));
    Some(finding.blaming(Some(name)).fact(format!("{} in all.", times(count as usize))))
}

fn class_loading(case: &Case) -> Option<Finding> {
    let site = case.site(LOADS)?;
    let share = Some(site.seconds() / case.worker_seconds).filter(|&share| share >= 0.05)?;
    let title = format!("{} spends {} loading classes", site.name(), time(site.seconds()));
    let hypothesis = "Load classes once and early, shorten the class path, or use class data sharing.";
    let finding = Finding::new(title, hypothesis, case.more_of(LOADS, Some(&site))).costing(share, WORKER_TIME);
    Some(finding.fault_if(share >= 0.2 && !case.is_cold()).at("Heaviest stack", &site))
}
