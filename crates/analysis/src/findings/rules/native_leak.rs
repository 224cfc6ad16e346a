use jheft_profile::Unit;

use super::{MIB, RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{ALLOC, Case};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::{allocated_in, tally};
use crate::findings::words::{bytes, code, percent};
use crate::trend::Trend;
use crate::weights::ProfileKind;

pub(super) const NATIVE_LEAK: Rule = Rule {
    name: "native-leak",
    about: "Direct buffers, a category of Native Memory Tracking, unfreed `malloc` or the process beyond its heap, if \
            one keeps growing. A warning from 16 MiB for buffers, and from 64 MiB for the others.",
    reads: &[
        ("DirectBufferStatistics", &["memoryUsed", "count", "maxCapacity"]),
        ("NativeMemoryUsage", &["type", "committed"]),
        ("ResidentSetSize", &["size"]),
        ("GCHeapSummary", &["heapSpace.committedSize"]),
    ],
    profiles: &[UNFREED],
    check: |case| one(native(case)),
    ..RULE
};

const UNFREED: Wanted = Wanted::profile(ProfileKind::Native).unfreed();
const LARGE: f64 = 64.0 * MIB;
const ADVICE: &str = "Native memory is allocated and not freed. Drop or pool direct buffers, and close Inflaters and the like; \
                      `jheft record --engine async --event native` shows who allocates.";

fn native(case: &Case) -> Option<Finding> {
    let other = beyond_the_heap(case);
    direct_buffers(case, other.is_some()).or(other)
}

/// `is_growing` if the process as a whole is.
fn direct_buffers(case: &Case, is_growing: bool) -> Option<Finding> {
    let mut points = case.series("DirectBufferStatistics", "memoryUsed");
    if let (Some(age), true) = (case.age_seconds().filter(|&age| age < 2.0 || case.is_from_launch()), points.len() < 3)
    {
        points.insert(0, (case.span.start.saturating_sub((age * 1e9) as i64), 0.0));
    }
    let trend =
        Trend::of(&points).filter(|trend| (trend.is_steady || points.len() == 2) && trend.growth() >= 16.0 * MIB)?;
    let site = case.caller_of(&["ByteBuffer.allocateDirect", "DirectByteBuffer.<init>"]);
    // Two points cannot tell a leak from a pool that was filled once, but samples of the allocations can.
    let is_sure = trend.is_steady || is_growing || site.as_ref().is_some_and(|site| site.samples >= 3);
    let title = format!(
        "Direct buffers grow from {} to {}{}",
        bytes(trend.first),
        bytes(trend.last),
        allocated_in(site.as_ref())
    );
    let hypothesis = "A direct buffer's memory is freed only when the buffer is collected. Pool and reuse them, and drop references to those that are done with.";
    let limit = case.setting("DirectBufferStatistics", "maxCapacity");
    let finding = Finding::new(title, hypothesis, case.more_events("DirectBufferStatistics"))
        .costing(trend.growth() / trend.last, "direct memory")
        .fault_if(is_sure)
        .facts(
            limit.map(|limit| format!("That is {} of their limit of {}.", percent(trend.last / limit), bytes(limit))),
        );
    Some(
        finding
            .at("Where they are allocated", site.as_ref())
            .explaining(&["explicit-gc", "out-of-memory"])
            .explaining_nearby(WORK_SYMPTOMS),
    )
}

/// What grows, how, and the event that shows it.
type Growth = (String, Trend, &'static str);

/// The category of Native Memory Tracking that grew most.
fn tracked_growth(case: &Case) -> Option<Growth> {
    let usage = case.events("NativeMemoryUsage");
    let kinds = tally(usage.iter().map(|it| (it.text("type"), 1.0))).into_iter().map(|(kind, _)| kind);
    let growths = kinds.filter(|kind| !["Java Heap", "GC", "Tracing"].contains(kind)).filter_map(|kind| {
        let own = usage.iter().filter(|it| it.text("type") == kind);
        let points: Vec<_> = own.filter_map(|it| Some((it.time, it.number("committed")?))).collect();
        let trend = Trend::of(&points).filter(|trend| trend.is_steady && trend.growth() >= LARGE)?;
        Some((format!("Native memory of kind {}", code(kind)), trend, "NativeMemoryUsage"))
    });
    growths.max_by(|a, b| a.1.growth().total_cmp(&b.1.growth()))
}

/// A process also grows as it first touches its heap, so only what the heap cannot explain counts.
fn resident_growth(case: &Case) -> Option<Growth> {
    let committed = case.series("GCHeapSummary", "heapSpace.committedSize").iter().map(|it| it.1).reduce(f64::max);
    let allocated = case.profile(ALLOC).map_or(f64::INFINITY, |_| 2.0 * case.total(ALLOC, &Unit::Bytes));
    let touched = allocated.min(committed.or(case.setting("GCHeapConfiguration", "initialSize"))?);
    let trend = Trend::of(&case.series("ResidentSetSize", "size"))
        .filter(|it| it.is_steady && it.growth() >= 1.1 * touched + LARGE)?;
    Some(("The process's memory, beyond its heap,".to_owned(), trend, "ResidentSetSize"))
}

fn beyond_the_heap(case: &Case) -> Option<Finding> {
    let unfreed = case.site(UNFREED).filter(|site| site.amount >= LARGE);
    let (title, more, share, site) = match tracked_growth(case).or_else(|| resident_growth(case)) {
        Some((what, trend, event)) => {
            let site = unfreed
                .or_else(|| case.caller_of(&["DirectByteBuffer.<init>", "Unsafe.allocateMemory", "flater.<init>"]));
            let (rate, size) = (bytes(trend.per_second), bytes(trend.last));
            let title = format!("{what} grows by {rate} a second, to {size}{}", allocated_in(site.as_ref()));
            (title, case.more_events(event), trend.growth() / trend.last, site)
        }
        None => {
            let site = unfreed?;
            let title = format!("{} leaves {} of native memory unfreed", site.call(), bytes(site.amount));
            (title, case.more("top", "-p native --unfreed", "profiles"), site.share, Some(site))
        }
    };
    let fact = match case.setting("DirectBufferStatistics", "memoryUsed").filter(|&used| used >= 16.0 * MIB) {
        Some(used) => format!("Direct buffers hold {} of it.", bytes(used)),
        None => "The heap does not account for it.".into(),
    };
    let finding = Finding::new(title, ADVICE, more).costing(share, "native memory").fault_if(true);
    Some(finding.fact(fact).at("Where it is allocated", site.as_ref()))
}
