use super::allocation::STARTS_GC;
use super::{GC_SYMPTOMS, RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{ALLOC, Case};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::words::{class, code, counted, percent, time};
use crate::gc::Collection;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "explicit-gc",
        about: "Collections that `System.gc()` asked for, and its caller. A warning from three that pause the program for 1% of the time or come every other second.",
        profiles: &[SYSTEM_GC],
        peers: &["SystemGc"],
        check: |case| one(explicit(case)),
        ..RULE
    },
    Rule {
        name: "humongous-allocation",
        about: "G1 collections started by objects of half a region or more, and who allocates those. A warning when they \
                are a quarter of all collections, and come twice a second or pause the program for 2% of the time.",
        check: |case| one(humongous(case)),
        ..RULE
    },
    Rule {
        name: "inspection-gc",
        about: "Pauses caused by a tool: heap dumps, histograms and `GC.run`. A warning from three that take 1% of the time.",
        peers: &["HeapInspectionGc", "HeapDump"],
        check: |case| one(by_tools(case)),
        ..RULE
    },
    Rule {
        name: "metaspace-gc",
        about: "Collections started because metaspace had to grow, if they pause the program for 100 ms. A warning from 5% of the time.",
        check: |case| one(by_metaspace(case)),
        ..RULE
    },
    Rule {
        name: "gc-locker",
        about: "Collections put off by native code that holds an array, if they are a tenth of all. A warning when they take 5% of the time.",
        peers: &["GcLocker"],
        check: |case| one(by_locker(case)),
        ..RULE
    },
];

const SYSTEM_GC: Wanted = Wanted::events("jdk.SystemGC");
const TOOLS: [&str; 3] = ["Heap Inspection", "Heap Dump", "Diagnostic Command"];

/// Some of the collections.
pub(super) struct Chosen {
    pub count: usize,
    pub paused_seconds: f64,
    pub paused_share: f64,
}

impl Chosen {
    pub fn of(case: &Case, is_chosen: impl Fn(&Collection) -> bool) -> Option<Self> {
        let chosen = case.collections.iter().filter(|it| is_chosen(it));
        let (count, paused_seconds) =
            chosen.fold((0, 0.0), |(count, sum), it| (count + 1, sum + it.pause_nanos as f64 / 1e9));
        (count > 0).then(|| Self { count, paused_seconds, paused_share: case.per_second(paused_seconds) })
    }

    /// Follows a subject: "... paused the program for 1.2 s, 4% of the time".
    pub fn paused(&self) -> String {
        format!("paused the program for {}, {} of the time", time(self.paused_seconds), percent(self.paused_share))
    }

    /// The symptoms that they explain: all or none, by whether they are most of the pauses.
    fn symptoms(&self, case: &Case) -> &'static [&'static str] {
        if self.paused_share >= case.paused_share() / 2.0 { GC_SYMPTOMS } else { &[] }
    }

    pub fn finding(&self, case: &Case, title: String, hypothesis: &str) -> Finding {
        Finding::new(title, hypothesis, case.more_gc()).costing(self.paused_share, "the time").fact(format!(
            "{} of all {}, with a pause of {} on average.",
            self.count,
            counted(case.collections.len(), "collection"),
            time(self.paused_seconds / self.count.max(1) as f64)
        ))
    }
}

fn has_cause(collection: &Collection, causes: &[&str]) -> bool {
    collection.cause.as_ref().is_some_and(|cause| causes.iter().any(|part| cause.contains(part)))
}

/// Someone asked for it, so it says nothing about the heap.
pub(super) fn is_requested(collection: &Collection) -> bool {
    has_cause(collection, &TOOLS) || has_cause(collection, &["System.gc"])
}

fn explicit(case: &Case) -> Option<Finding> {
    let mut chosen = Chosen::of(case, |it| has_cause(it, &["System.gc"]))?;
    // The parallel collector runs a young collection before each full one.
    chosen.count -= case
        .collections
        .iter()
        .filter(|it| has_cause(it, &["System.gc"]) && it.name.as_deref() == Some("ParallelScavenge"))
        .count();
    let site = case.site(SYSTEM_GC).or_else(|| case.caller_of(&["java.lang.Runtime.gc", "java.lang.System.gc"]));
    let caller = site.as_ref().map(|site| format!(" in {}", site.name())).unwrap_or_default();
    let title = format!("{} from `System.gc`{caller} {}", counted(chosen.count, "collection"), chosen.paused());
    let hypothesis = match &site {
        Some(site) if site.stack.iter().any(|frame| frame == "java.nio.Bits.reserveMemory") => {
            "Direct buffers are at their limit, so the JDK collects to free some. Reuse the buffers, or raise \
             -XX:MaxDirectMemorySize. With -XX:+DisableExplicitGC the program would run out of memory."
        }
        _ => {
            "Remove the call. If a library makes it, -XX:+ExplicitGCInvokesConcurrent shortens the pauses. \
             -XX:+DisableExplicitGC ends them, but the JDK needs the call to free direct buffers."
        }
    };
    let is_fault = chosen.count >= 3 && (chosen.paused_share >= 0.01 || case.per_second(chosen.count as f64) >= 0.5)
        || chosen.paused_seconds >= 1.0;
    let finding = chosen.finding(case, title, hypothesis).fault_if(is_fault).at("The caller", site.as_ref());

    let unknown = site.is_none().then(|| "The caller is not recorded: jdk.SystemGC has it from JDK 17.".to_owned());
    Some(finding.facts(unknown).explaining(chosen.symptoms(case)).explaining_nearby(WORK_SYMPTOMS))
}

fn humongous(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| has_cause(it, &["Humongous"])).filter(|it| it.count >= 3)?;
    // G1's smallest region is 1 MiB, and only an array can fill half of it.
    let is_large = |weight: jheft_profile::Weight| weight.amount / weight.samples.max(1) >= 512 << 10;
    let site = case.site_where(ALLOC, |stack| stack.target().ends_with("[]") && is_large(stack.weight));
    let site = site.or_else(|| case.site(STARTS_GC)).or_else(|| case.caller_of(&[""]));
    let source = match &site {
        Some(site) if site.target().is_empty() => format!(", probably from {},", site.name()),
        Some(site) => format!(" of {} in {}", class(site.target()), site.name()),
        None => String::new(),
    };
    let title = format!(
        "Humongous allocations{source} started {} of {}",
        chosen.count,
        counted(case.collections.len(), "collection")
    );
    let hypothesis = "An object of half a G1 region or more goes straight to the old generation. Reuse the array, work in smaller pieces, or raise -XX:G1HeapRegionSize.";
    let is_fault = chosen.count * 4 >= case.collections.len()
        && (case.per_second(chosen.count as f64) >= 2.0 || chosen.paused_share >= 0.02);
    let finding = chosen
        .finding(case, title, hypothesis)
        .fault_if(is_fault)
        .fact(format!("Those collections {}.", chosen.paused()));
    Some(finding.at("Heaviest stack", site.as_ref()).explaining(GC_SYMPTOMS).explaining_nearby(WORK_SYMPTOMS))
}

fn by_tools(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| has_cause(it, &TOOLS)).filter(|it| it.paused_share >= 0.01)?;
    let cause = case.collections.iter().find(|it| has_cause(it, &TOOLS))?.cause.as_ref()?;
    let title = format!("{} for a tool ({}) {}", counted(chosen.count, "collection"), code(cause), chosen.paused());
    let hypothesis = "A heap dump, a class histogram or the ObjectCount event forces a full collection. Do not take them while measuring.";

    Some(chosen.finding(case, title, hypothesis).fault_if(chosen.count >= 3).explaining(chosen.symptoms(case)))
}

fn by_metaspace(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| has_cause(it, &["Metadata GC"])).filter(|it| it.paused_seconds >= 0.1)?;
    let title = format!("{} to make room for classes {}", counted(chosen.count, "collection"), chosen.paused());
    let hypothesis = "Each time metaspace outgrows its threshold, the JVM collects first. Set -XX:MetaspaceSize to what the program needs.";
    Some(chosen.finding(case, title, hypothesis).fault_if(chosen.paused_share >= 0.05))
}

fn by_locker(case: &Case) -> Option<Finding> {
    let chosen = Chosen::of(case, |it| has_cause(it, &["GCLocker"]))
        .filter(|it| it.count >= 3 && it.count * 10 >= case.collections.len())?;
    let title = format!("{} had to wait for native code, and {}", counted(chosen.count, "collection"), chosen.paused());
    let hypothesis = "Native code, such as zip compression, held an array while the heap was full. Pass it smaller pieces, or use G1 on JDK 22 or later.";
    Some(chosen.finding(case, title, hypothesis).fault_if(chosen.paused_share >= 0.05))
}
