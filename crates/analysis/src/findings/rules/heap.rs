use super::{GC_SYMPTOMS, RULE, Rule, one};
use crate::findings::case::Case;
use crate::findings::code::Owner;
use crate::findings::finding::{Finding, Focus, More};
use crate::findings::sites::tally;
use crate::findings::words::{bytes, class, code, counted, method, number, percent, quoted};
use crate::gc::live_points;
use crate::heap::{Retainer, Step};
use crate::names::simple_name;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "heap-retainer",
        about: "What retains most of a heap dump, the field that keeps it alive, and its growth between the first dump and \
                the last. A warning from 30% of the heap and 8 MiB.",
        reads: &[("ObjectCount", &["objectClass", "totalSize", "gcId"])],
        peers: &["HeapContent"],
        check: |case| if case.heaps.is_empty() { one(by_object_counts(case)) } else { retainers(case) },
        ..RULE
    },
    Rule {
        name: "heap-nearly-full",
        about: "A live set that leaves the collector no room. A warning from 85% of the largest heap.",
        check: |case| one(nearly_full(case)),
        ..RULE
    },
    Rule {
        name: "finalizers",
        about: "Application classes whose `finalize` method runs. A warning from 1,000 objects a second, or when thousands wait and few are done.",
        reads: &[("FinalizerStatistics", &["finalizableClass", "objects", "totalFinalizersRun"])],
        peers: &["FinalizersRun"],
        check: |case| one(finalizers(case)),
        ..RULE
    },
];

fn step_text(step: &Step, class: &str) -> String {
    let repeats = if step.repeats > 1 { format!(" (×{})", number(step.repeats as f64)) } else { String::new() };
    match &step.field {
        Some(field) if field.starts_with(['[', '<']) => format!("{class}{repeats} {field}"),
        Some(field) => format!("{class}.{field}{repeats}"),
        None => format!("{class}{repeats}"),
    }
}

/// The application's field, or the local variable, that is nearest to the retainer on its path.
pub(super) fn holder(case: &Case, retainer: &Retainer) -> String {
    let steps = || retainer.chain.path_to_root.iter().rev().filter(|step| step.field.is_some());
    let is_ours = |step: &&Step| {
        case.code.owner(&format!("{}.", step.class)) == Owner::Application && !step.class.ends_with("[]")
    };
    let local =
        || steps().find_map(|step| step.field.as_ref()?.strip_prefix("<local")?.strip_suffix('>')?.rsplit_once(" in "));
    match (steps().find(is_ours), local()) {
        (None, Some((_, frame))) => format!("a local variable in {}", method(frame.split('(').next().unwrap_or(frame))),
        (step, _) => step
            .or(steps().next())
            .map_or(class(&retainer.class), |step| code(&step_text(step, simple_name(&step.class)))),
    }
}

pub(super) fn describe(finding: Finding, retainer: &Retainer) -> Finding {
    let mut path: Vec<_> = retainer.chain.path_to_root.iter().map(|step| step_text(step, &step.class)).collect();
    path.reverse();
    let root = if retainer.chain.path_to_root.iter().any(|step| step.is_static) {
        "static field"
    } else {
        retainer.chain.root.unwrap_or("unknown")
    };
    let holds = retainer
        .holds
        .iter()
        .map(|row| [row.class.clone(), number(row.instances as f64), bytes(row.shallow_bytes as f64)]);
    finding.stack(format!("Path to its root ({root})"), &path).table(
        "What it holds",
        ["Class", "Objects", "Size"],
        holds,
    )
}

fn retainers(case: &Case) -> Vec<Finding> {
    let (first, last) = (&case.heaps[0], &case.heaps[case.heaps.len() - 1]);
    let findings = last.report.retainers.iter().flatten().enumerate().filter_map(|(rank, retainer)| {
        let (size, holder) = (retainer.retained_bytes as f64, self::holder(case, retainer));
        let earlier = first.report.retainers.iter().flatten().find(|it| it.class == retainer.class && self::holder(case, it) == holder);
        let earlier = earlier.filter(|_| case.heaps.len() > 1).map(|it| it.retained_bytes as f64);
        let what = if retainer.instances > 1 { format!("{} of {}", counted(retainer.instances, "object"), class(&retainer.class)) } else { format!("one {}", class(&retainer.class)) };
        let grown = earlier.map(|earlier| format!(", against {} in the first dump", bytes(earlier))).unwrap_or_default();
        let title = format!("{holder} retains {}, {} of the heap, in {what}{grown}", bytes(size), percent(retainer.share));
        let hypothesis = "If it grows with use, it is a leak: bound it, expire its entries, or remove them when they are done with. \
                          If it is meant to be this large, it sets the heap that the program needs.";
        let more = More(format!("jheft heap {}", quoted(&last.file)), Focus { page: "heap", ..Focus::default() });
        let is_fault = retainer.share >= 0.3 && size >= 8.0 * 1024.0 * 1024.0 && earlier.is_none_or(|earlier| size > 1.05 * earlier);
        let finding = Finding::new(title, hypothesis, more).costing(retainer.share, "the heap").fault_if(is_fault);
        (is_fault || rank == 0 && (size >= 1024.0 * 1024.0 || case.run.is_none() && case.dumps.is_empty())).then(|| describe(finding, retainer).explaining(&["heap-nearly-full", "out-of-memory"]))
    });
    findings.collect()
}

fn by_object_counts(case: &Case) -> Option<Finding> {
    let counts = case.events("ObjectCount");
    let census = counts.iter().filter(|it| it.number("gcId") == counts.last().and_then(|last| last.number("gcId")));
    let classes = tally(census.filter_map(|it| Some((it.text("objectClass"), it.number("totalSize")?))));
    let (&(largest, size), all) = (classes.first()?, classes.iter().map(|(_, size)| size).sum::<f64>());
    let title = format!("{} takes {}, {} of the counted heap", class(largest), bytes(size), percent(size / all));
    let finding =
        Finding::new(title, "A heap dump shows what retains them: `jheft dump heap`.", case.more_events("ObjectCount"));
    (size / all >= 0.5).then(|| {
        finding.table(
            "Largest classes",
            ["Class", "Size"],
            classes.iter().take(3).map(|(name, size)| [(*name).to_owned(), bytes(*size)]),
        )
    })
}

fn nearly_full(case: &Case) -> Option<Finding> {
    let ((points, is_whole_heap), limit) =
        (live_points(&case.collections), case.setting("GCHeapConfiguration", "maxSize")?);
    let live = points
        .iter()
        .rev()
        .take(3)
        .map(|&(_, used)| used as f64)
        .reduce(f64::min)
        .filter(|&live| is_whole_heap && live >= 0.85 * limit)?;
    let title = format!(
        "The heap is {} full even after collections: {} of {}",
        percent(live / limit),
        bytes(live),
        bytes(limit)
    );
    let hypothesis = "The live objects need more than -Xmx allows. Raise it, or take a heap dump to see what could go.";
    Some(
        Finding::new(title, hypothesis, case.more_gc())
            .costing(live / limit, "the heap")
            .fault_if(true)
            .fact("By the last three collections of the whole heap.")
            .explaining(GC_SYMPTOMS),
    )
}

fn finalizers(case: &Case) -> Option<Finding> {
    let ours =
        case.events("FinalizerStatistics").iter().filter(|it| jheft_profile::is_site(it.text("finalizableClass")));
    let most = ours.clone().max_by(|a, b| {
        a.number("totalFinalizersRun").partial_cmp(&b.number("totalFinalizersRun")).unwrap_or(std::cmp::Ordering::Equal)
    })?;
    let (name, run) = (most.text("finalizableClass"), most.number("totalFinalizersRun").filter(|&run| run > 0.0)?);
    let rate = run / (case.age_seconds()? + case.seconds);
    let title = format!("{} was finalized {} times, {} a second", class(name), number(run), number(rate));
    let hypothesis = "An object with a finalize method survives an extra collection and waits for one thread. Use try-with-resources, or a Cleaner.";
    let finding = Finding::new(title, hypothesis, case.more_events("FinalizerStatistics"))
        .fault_if(rate >= 1000.0 || most.number("objects") >= Some((10.0 * run).max(5000.0)));
    Some(
        finding
            .facts(
                most.number("objects")
                    .map(|objects| format!("{} more wait their turn or are in use.", number(objects))),
            )
            .explaining(GC_SYMPTOMS),
    )
}
