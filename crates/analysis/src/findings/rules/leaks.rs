use super::heap::{describe, holder};
use super::{GC_SYMPTOMS, RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{ALLOC, Case};
use crate::findings::finding::{Finding, Severity};
use crate::findings::readings::Reading;
use crate::findings::recorded::Wanted;
use crate::findings::sites::{Site, tally};
use crate::findings::trend::Trend;
use crate::findings::words::{bytes, class, code, counted, number, percent, time};
use crate::gc::live_points;
use crate::weights::ProfileKind;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "metaspace-leak",
        about: "Class loaders or classes that keep being made and are not unloaded. A warning from 100 more loaders of one \
                kind, or from 1,000 more classes in a JVM past its first two minutes. Critical when metaspace ran out.",
        reads: &[
            ("ClassLoaderStatistics", &["classLoader.type"]),
            ("MetaspaceSummary", &["metaspace.used"]),
            ("MetaspaceOOM", &[]),
        ],
        peers: &["ClassLeak", "IncreasingMetaSpaceLiveSet", "MetaspaceOom"],
        check: |case| one(metaspace(case)),
        ..RULE
    },
    Rule {
        name: "heap-leak",
        about: "A heap that is fuller after each collection, with the method that allocates the survivors and, given a heap \
                dump, what retains them. A warning from 8 MiB of steady growth. Young collections leave old garbage too, so \
                with only those it takes a heap dump, half of all that is allocated surviving, or a heap that is half full.",
        reads: &[("OldObjectSample", &["object.type", "root.description", "root.system"])],
        profiles: &[SURVIVORS],
        peers: &["IncreasingLiveSet"],
        check: |case| one(heap(case)),
    },
    Rule {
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
    },
];

const SURVIVORS: Wanted = Wanted::profile(ProfileKind::Live).weighed_by("samples");
const UNFREED: Wanted = Wanted::profile(ProfileKind::Native).unfreed();
const MIB: f64 = 1024.0 * 1024.0;

fn allocated_in(site: Option<&Site>) -> String {
    site.map(|site| format!(", allocated in {}", site.name())).unwrap_or_default()
}

/// The survivors' own stacks or, where they have none, whatever allocates most of their class.
fn survivor_site(case: &Case, class: Option<&str>) -> Option<Site> {
    let by_class = || {
        case.sites_where(ALLOC, |stack| Some(stack.target()) == class)
            .into_iter()
            .next()
            .filter(|site| site.share >= 0.5)
    };
    case.sites(SURVIVORS).into_iter().find(|site| site.is_application && site.samples >= 2).or_else(by_class)
}

fn heap(case: &Case) -> Option<Finding> {
    let (points, is_whole_heap) = live_points(&case.collections);
    let trend = Trend::of(&points.iter().map(|&(time, used)| (time, used as f64)).collect::<Vec<_>>())?;
    let retainer = case.heaps.last().and_then(|heap| heap.report.retainers.as_ref()?.first());
    // A dump holds only what is live, so it settles what young collections cannot.
    let retainer = retainer.filter(|it| it.retained_bytes as f64 >= trend.growth() / 3.0 && it.share >= 0.2);
    // A program that has loaded its data stops collecting, so the last points still rise.
    let gap = points.windows(2).map(|pair| pair[1].0.saturating_sub(pair[0].0)).max()?;
    let has_stopped =
        case.span.end.saturating_sub(points.last()?.0) > gap.saturating_mul(3).max((case.seconds * 2.5e8) as i64);
    let is_exhausted = case.setting("GCHeapConfiguration", "maxSize").is_some_and(|limit| trend.last >= 0.85 * limit);
    if !(trend.is_steady && (!has_stopped || is_exhausted) || retainer.is_some()) || trend.growth() < 4.0 * MIB {
        return None;
    }
    let samples = case.events("OldObjectSample");
    let classes = tally(samples.iter().map(|it| (it.text("object.type"), 1.0)));
    let site = survivor_site(case, classes.first().map(|(class, _)| *class));
    let kept = retainer.map(|it| format!(", kept by {}", holder(case, it))).unwrap_or_default();
    let (first, last, rate) = (bytes(trend.first), bytes(trend.last), bytes(trend.per_second));
    let old = case.collections.iter().rfind(|it| !it.old.is_empty());
    let is_proven = is_whole_heap
        || retainer.is_some()
        || old.is_some_and(|it| {
            it.start_nanos > case.span.start.midpoint(case.span.end) && it.start_nanos < points[points.len() - 2].0
        });
    let survives = case
        .gc
        .as_ref()
        .and_then(|gc| gc.allocated_bytes_per_second)
        .is_some_and(|allocated| trend.per_second >= allocated / 2.0);
    let verdict = if is_proven { "leaks" } else { "may leak" };
    let title =
        format!("The heap {verdict} {rate} a second, from {first} to {last}{}{kept}", allocated_in(site.as_ref()));
    let hypothesis = match retainer {
        Some(_) => {
            "Objects are added there and never removed. Bound it, expire its entries, or remove them when they are done with."
        }
        None => {
            "Something keeps objects that it no longer needs. Take a heap dump with `jheft dump heap`, and give it along with the recording."
        }
    };
    let limit = case.setting("GCHeapConfiguration", "maxSize");
    let left = limit.map(|limit| (limit, (limit - trend.last).max(0.0) / trend.per_second));
    let is_large = trend.growth() >= 8.0 * MIB && left.is_none_or(|(_, seconds)| seconds < 7.0 * 86_400.0);
    let root = samples.iter().map(|it| it.text("root.description")).find(|text| !text.is_empty());
    let finding = Finding::new(title, hypothesis, case.more_gc())
        .costing(trend.growth() / trend.last, "the live heap")
        .fault_if(
            retainer.is_some()
                || is_large
                    && (is_proven || survives || limit.is_some_and(|limit| trend.last >= limit / 2.0))
                    && trend.growth() >= trend.first / 10.0,
        )
        .fact(format!(
            "By the heap's use after {}.",
            counted(points.len(), if is_whole_heap { "whole-heap collection" } else { "collection" })
        ))
        .facts((!is_proven).then(|| "Young collections leave old garbage too, so a heap dump must confirm it.".into()))
        .facts(left.map(|(limit, seconds)| {
            format!("At this rate it reaches its limit of {} in {}.", bytes(limit), time(seconds))
        }))
        .facts(root.map(|root| format!("A survivor's root: {}.", code(root))))
        .table(
            "Sampled survivors",
            ["Class", "Samples"],
            classes.iter().take(3).map(|(class, count)| [(*class).to_owned(), number(*count)]),
        )
        .at("Where survivors were allocated", site.as_ref())
        .explaining(GC_SYMPTOMS)
        .explaining(&["heap-nearly-full", "out-of-memory"])
        .explaining_nearby(WORK_SYMPTOMS);
    let finding =
        if is_proven { finding } else { Finding { severity: finding.severity.min(Severity::Warning), ..finding } };
    Some(retainer.iter().fold(finding, |finding, retainer| describe(finding, retainer).explaining(&["heap-retainer"])))
}

/// The kind of class loader that grew most, from the first census of them to the last.
fn loader_growth<'a>(case: &'a Case) -> Option<(&'a str, f64)> {
    let censuses: Vec<_> =
        case.events("ClassLoaderStatistics").chunk_by(|a, b| b.time.saturating_sub(a.time) < 200_000_000).collect();
    let count = |census: &'a [Reading], sign: f64| census.iter().map(move |it| (it.text("classLoader.type"), sign));
    // One census alone, at the end of a recording that began with its JVM, has all the growth.
    let first = censuses.first().filter(|_| censuses.len() > 1).copied().or(case.is_cold().then_some(&[]))?;
    let grown = tally(count(first, -1.0).chain(count(censuses.last()?, 1.0)));
    grown.into_iter().find(|(kind, _)| !kind.is_empty() && !kind.ends_with("DelegatingClassLoader"))
}

fn metaspace(case: &Case) -> Option<Finding> {
    let statistics = case.events("ClassLoadingStatistics").iter();
    let live: Vec<_> = statistics
        .filter_map(|it| Some((it.time, it.number("loadedClassCount")? - it.number("unloadedClassCount")?)))
        .collect();
    let (trend, ran_out) = (Trend::of(&live).filter(|trend| trend.is_steady), !case.events("MetaspaceOOM").is_empty());
    let loaders = loader_growth(case).filter(|(_, more)| *more >= 100.0);
    let is_old = case.age_seconds().is_some_and(|age| age >= 120.0);
    // Without new loaders, a young JVM is only still starting.
    let growth = trend.as_ref().map_or(0.0, Trend::growth);
    if !(ran_out || growth >= 100.0 && loaders.is_some() || growth >= 1000.0 && is_old) {
        return None;
    }
    let site = case.caller_of(&[
        "ClassLoader.defineClass",
        "Lookup.defineHiddenClass",
        "Lookup.defineClass",
        "Proxy$ProxyBuilder",
        "ClassLoader.<init>",
    ]);
    let place =
        site.as_ref().map(|site| format!(", defined in {}{}", site.name(), site.called_from())).unwrap_or_default();
    let title = match &trend {
        Some(trend) => format!("Classes keep growing, from {} to {}{place}", number(trend.first), number(trend.last)),
        None => format!("Metaspace ran out{place}"),
    };
    let hypothesis = "Classes are generated or reloaded, and their loaders stay reachable. Reuse the loader or the generated class; \
                      `jheft heap --loaders` on a heap dump shows what keeps them.";
    let used = Trend::of(&case.series("MetaspaceSummary", "metaspace.used"));
    let finding = Finding::new(title, hypothesis, case.more_events("ClassLoaderStatistics"))
        .costing(trend.map_or(1.0, |trend| trend.growth() / trend.last), "loaded classes")
        .fault_if(true)
        .facts(loaders.map(|(kind, more)| format!("There are {} more loaders of {}.", number(more), class(kind))))
        .facts(used.map(|used| format!("Metaspace grew from {} to {}.", bytes(used.first), bytes(used.last))))
        .at("Where classes are defined", site.as_ref())
        .explaining(&["heap-leak", "native-leak", "class-loading", "metaspace-gc", "out-of-memory"])
        .explaining_nearby(WORK_SYMPTOMS);
    let retainers = case.heaps.last().and_then(|heap| heap.report.retainers.as_ref());
    let finding = retainers.and_then(|all| all.first()).filter(|it| it.share >= 0.3).into_iter().fold(
        finding,
        |finding, retainer| {
            describe(finding.fact(format!("Most of the heap dump is kept by {}.", holder(case, retainer))), retainer)
                .explaining(&["heap-retainer"])
        },
    );
    Some(if ran_out { finding.fatal() } else { finding })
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

fn native(case: &Case) -> Option<Finding> {
    let other = beyond_the_heap(case);
    direct_buffers(case, other.is_some()).or(other)
}

fn beyond_the_heap(case: &Case) -> Option<Finding> {
    let is_large = |trend: &Trend| trend.is_steady && trend.growth() >= 64.0 * MIB;
    let usage = case.events("NativeMemoryUsage");
    let kinds = tally(usage.iter().map(|it| (it.text("type"), 1.0)))
        .into_iter()
        .filter(|(kind, _)| !["Java Heap", "GC", "Tracing"].contains(kind));
    let tracked = kinds.filter_map(|(kind, _)| {
        let points: Vec<_> = usage
            .iter()
            .filter(|it| it.text("type") == kind)
            .filter_map(|it| Some((it.time, it.number("committed")?)))
            .collect();
        Some((
            format!("Native memory of kind {}", code(kind)),
            Trend::of(&points).filter(is_large)?,
            "NativeMemoryUsage",
        ))
    });
    // A process also grows as it first touches its heap, so only what the heap cannot explain counts.
    let resident = || {
        let committed = case.series("GCHeapSummary", "heapSpace.committedSize").iter().map(|it| it.1).reduce(f64::max);
        let allocated =
            case.profile(ALLOC).map_or(f64::INFINITY, |_| 2.0 * case.total(ALLOC, &jheft_profile::Unit::Bytes));
        let touched = allocated.min(committed.or(case.setting("GCHeapConfiguration", "initialSize"))?);
        let trend = Trend::of(&case.series("ResidentSetSize", "size"))
            .filter(|it| it.is_steady && it.growth() >= 1.1 * touched + 64.0 * MIB)?;
        Some(("The process's memory, beyond its heap,".to_owned(), trend, "ResidentSetSize"))
    };
    let unfreed = case.site(UNFREED).filter(|site| site.amount >= 64.0 * MIB);
    let hypothesis = "Native memory is allocated and not freed. Drop or pool direct buffers, and close Inflaters and the like; \
                      `jheft record --engine async --event native` shows who allocates.";
    let finding = match (tracked.max_by(|a, b| a.1.growth().total_cmp(&b.1.growth())).or_else(resident), &unfreed) {
        (Some((what, trend, event)), _) => {
            let title = format!("{what} grows by {} a second, to {}", bytes(trend.per_second), bytes(trend.last));
            Finding::new(title, hypothesis, case.more_events(event))
                .costing(trend.growth() / trend.last, "native memory")
        }
        (None, Some(site)) => {
            let title = format!("{} leaves {} of native memory unfreed", site.call(), bytes(site.amount));
            Finding::new(title, hypothesis, case.more("top", "-p native --unfreed", "profiles"))
                .costing(site.share, "native memory")
        }
        (None, None) => return None,
    };
    let buffers = case.setting("DirectBufferStatistics", "memoryUsed").filter(|&used| used >= 16.0 * MIB);
    let site =
        unfreed.or_else(|| case.caller_of(&["DirectByteBuffer.<init>", "Unsafe.allocateMemory", "flater.<init>"]));
    let title = format!(
        "{}{}",
        finding.title,
        allocated_in(site.as_ref().filter(|site| !finding.title.contains(&site.name())))
    );
    Some(
        Finding { title, ..finding }
            .fault_if(true)
            .fact(buffers.map_or("The heap does not account for it.".into(), |used| {
                format!("Direct buffers hold {} of it.", bytes(used))
            }))
            .at("Where it is allocated", site.as_ref()),
    )
}
