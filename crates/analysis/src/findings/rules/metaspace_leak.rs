use super::{RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::Case;
use crate::findings::finding::Finding;
use crate::findings::readings::Reading;
use crate::findings::retainers::holder;
use crate::findings::sites::tally;
use crate::findings::vitals::YOUNG_SECONDS;
use crate::findings::words::{bytes, class, number};
use crate::trend::Trend;

pub(super) const METASPACE_LEAK: Rule = Rule {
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
};

const DEFINING: &[&str] = &[
    "ClassLoader.defineClass",
    "Lookup.defineHiddenClass",
    "Lookup.defineClass",
    "Proxy$ProxyBuilder",
    "ClassLoader.<init>",
];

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
    let is_old = case.age_seconds().is_some_and(|age| age >= YOUNG_SECONDS);
    // Without new loaders, a young JVM is only still starting.
    let growth = trend.as_ref().map_or(0.0, Trend::growth);
    if !(ran_out || growth >= 100.0 && loaders.is_some() || growth >= 1000.0 && is_old) {
        return None;
    }
    let site = case.caller_of(DEFINING);
    let place =
        site.as_ref().map(|site| format!(", defined in {}{}", site.name(), site.called_from())).unwrap_or_default();
    let title = match &trend {
        Some(trend) => format!("Classes keep growing, from {} to {}{place}", number(trend.first), number(trend.last)),
        None => format!("Metaspace ran out{place}"),
    };
    let hypothesis = "Classes are generated or reloaded, and their loaders stay reachable. Reuse the loader or the generated class; \
                      `jheft heap --loaders` on a heap dump shows what keeps them.";
    let used = Trend::of(&case.series("MetaspaceSummary", "metaspace.used"));
    let mut finding = Finding::new(title, hypothesis, case.more_events("ClassLoaderStatistics"))
        .costing(trend.map_or(1.0, |trend| trend.growth() / trend.last), "loaded classes")
        .fault_if(true)
        .facts(loaders.map(|(kind, more)| format!("There are {} more loaders of {}.", number(more), class(kind))))
        .facts(used.map(|used| format!("Metaspace grew from {} to {}.", bytes(used.first), bytes(used.last))))
        .at("Where classes are defined", site.as_ref())
        .explaining(&["heap-leak", "native-leak", "class-loading", "metaspace-gc", "out-of-memory"])
        .explaining_nearby(WORK_SYMPTOMS);
    if let Some(retainer) = case.largest_retainer().filter(|it| it.share >= 0.3) {
        let kept = format!("Most of the heap dump is kept by {}.", holder(case, retainer));
        finding = finding.fact(kept).with_retainer(retainer).explaining(&["heap-retainer"]);
    }
    Some(if ran_out { finding.fatal() } else { finding })
}
