use super::{GC_SYMPTOMS, MIB, RULE, Rule, one};
use crate::findings::case::Case;
use crate::findings::finding::{Finding, Focus, More};
use crate::findings::retainers::holder;
use crate::findings::sites::tally;
use crate::findings::words::{bytes, class, counted, number, percent, quoted};
use crate::gc::live_points;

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

const RETAINER_ADVICE: &str = "If it grows with use, it is a leak: bound it, expire its entries, or remove them when they are \
                               done with. If it is meant to be this large, it sets the heap that the program needs.";

fn retainers(case: &Case) -> Vec<Finding> {
    let (first, last) = (&case.heaps[0], &case.heaps[case.heaps.len() - 1]);
    let is_all_there_is = case.run.is_none() && case.dumps.is_empty();
    let findings = last.report.retainers.iter().flatten().enumerate().filter_map(|(rank, retainer)| {
        let (size, share, keeper) = (retainer.retained_bytes as f64, retainer.share, holder(case, retainer));
        let mut before = first.report.retainers.iter().flatten().filter(|_| case.heaps.len() > 1);
        let earlier = before.find(|it| it.class == retainer.class && holder(case, it) == keeper);
        let earlier = earlier.map(|it| it.retained_bytes as f64);
        let is_fault = share >= 0.3 && size >= 8.0 * MIB && earlier.is_none_or(|earlier| size > 1.05 * earlier);
        let what = match retainer.instances {
            1 => format!("one {}", class(&retainer.class)),
            many => format!("{} of {}", counted(many, "object"), class(&retainer.class)),
        };
        let grown = earlier.map(|it| format!(", against {} in the first dump", bytes(it))).unwrap_or_default();
        let (size_text, share_text) = (bytes(size), percent(share));
        let title = match retainer.instances {
            _ if keeper != class(&retainer.class) => {
                format!("{keeper} retains {size_text}, {share_text} of the heap, in {what}{grown}")
            }
            1 => format!("{keeper} retains {size_text}, {share_text} of the heap{grown}"),
            _ => format!("{what} retain {size_text}, {share_text} of the heap{grown}"),
        };
        let more = More(format!("jheft heap {}", quoted(&last.file)), Focus { page: "heap", ..Focus::default() });
        let finding = Finding::new(title, RETAINER_ADVICE, more)
            .costing(share, "the heap")
            .fault_if(is_fault)
            .with_retainer(retainer)
            .explaining(&["heap-nearly-full", "out-of-memory"]);
        (is_fault || rank == 0 && (size >= MIB || is_all_there_is)).then_some(finding)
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
    let (points, is_whole_heap) = live_points(&case.collections);
    let (limit, latest) = (case.heap_limit()?, points.iter().rev().take(3).map(|&(_, used)| used));
    let live = latest.reduce(f64::min).filter(|&live| is_whole_heap && live >= 0.85 * limit)?;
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
    let counts = ours.filter_map(|it| Some((it, it.number("totalFinalizersRun")?)));
    let (most, run) = counts.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, run)| *run > 0.0)?;
    let (name, objects) = (most.text("finalizableClass"), most.number("objects"));
    let rate = run / (case.age_seconds()? + case.seconds);
    let title = format!("{} was finalized {} times, {} a second", class(name), number(run), number(rate));
    let hypothesis = "An object with a finalize method survives an extra collection and waits for one thread. Use try-with-resources, or a Cleaner.";
    let finding = Finding::new(title, hypothesis, case.more_events("FinalizerStatistics"))
        .fault_if(rate >= 1000.0 || objects >= Some((10.0 * run).max(5000.0)))
        .facts(objects.map(|objects| format!("{} more wait their turn or are in use.", number(objects))));
    Some(finding.explaining(GC_SYMPTOMS))
}
