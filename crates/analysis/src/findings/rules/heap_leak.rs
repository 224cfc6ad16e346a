use super::{GC_SYMPTOMS, MIB, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{ALLOC, Case};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::retainers::holder;
use crate::findings::sites::{Site, allocated_in, tally};
use crate::findings::words::{bytes, code, counted, number, time};
use crate::gc::{live_points, use_after};
use crate::heap::Retainer;
use crate::trend::Trend;
use crate::weights::ProfileKind;

pub(super) const HEAP_LEAK: Rule = Rule {
    name: "heap-leak",
    about: "A heap that is fuller after each collection, with the method that allocates the survivors and, given a heap \
            dump, what retains them. A warning from 8 MiB of steady growth. Young collections leave old garbage too, so \
            with only those it takes a heap dump, half of all that is allocated surviving, or a heap that is half full. \
            Growth by a quarter of the heap that only its limit ended is a warning too.",
    reads: &[("OldObjectSample", &["object.type", "root.description", "root.system"])],
    profiles: &[SURVIVORS],
    peers: &["IncreasingLiveSet"],
    check: |case| one(Growth::steady(case).or_else(|| Growth::to_the_limit(case)).map(|growth| finding(case, &growth))),
};

const SURVIVORS: Wanted = Wanted::profile(ProfileKind::Live).weighed_by("samples");
const WEEK_SECONDS: f64 = 7.0 * 86_400.0;

/// The heap's use after collections, where that grows as a leak would.
struct Growth<'a> {
    trend: Trend,
    collections: usize,
    is_whole_heap: bool,
    /// Old garbage does not explain it.
    is_proven: bool,
    /// Collections were still coming when the recording ended.
    goes_on: bool,
    /// It stopped because the heap was full.
    has_filled: bool,
    /// Bytes a second, over the second half of the time.
    lately: f64,
    /// What holds much of it in a heap dump.
    retainer: Option<&'a Retainer>,
}

/// A dump holds only what is live, so it settles what young collections cannot.
fn retainer_of<'a>(case: &'a Case, trend: &Trend) -> Option<&'a Retainer> {
    case.largest_retainer().filter(|it| it.retained_bytes as f64 >= trend.growth() / 3.0 && it.share >= 0.2)
}

impl<'a> Growth<'a> {
    fn steady(case: &'a Case) -> Option<Self> {
        let (points, is_whole_heap) = live_points(&case.collections);
        let trend = Trend::of(&points).filter(|trend| trend.growth() >= 4.0 * MIB)?;
        let &[.., before_last, last] = points.as_slice() else { return None };
        let retainer = retainer_of(case, &trend);
        // A program that has loaded its data stops collecting, so the last points still rise.
        let gap = points.windows(2).map(|pair| pair[1].0.saturating_sub(pair[0].0)).max()?;
        let quiet = case.span.end.saturating_sub(last.0);
        let is_exhausted = case.heap_limit().is_some_and(|limit| trend.last >= 0.85 * limit);
        let goes_on = quiet <= gap.saturating_mul(3) || is_exhausted;
        let has_long_stopped = !goes_on && quiet as f64 / 1e9 > case.seconds / 4.0;
        let old = case.collections.iter().rfind(|it| !it.old.is_empty()).map(|it| it.start_nanos);
        let was_old_collected =
            old.is_some_and(|at| at > case.span.start.midpoint(case.span.end) && at < before_last.0);
        let middle = points.iter().rfind(|it| it.0 <= points[0].0.midpoint(last.0))?;
        let lately = (last.1 - middle.1) / (last.0.saturating_sub(middle.0) as f64 / 1e9);
        let is_proven = is_whole_heap || retainer.is_some() || was_old_collected;
        (trend.is_steady && !has_long_stopped || retainer.is_some()).then_some(Self {
            trend,
            collections: points.len(),
            is_whole_heap,
            is_proven,
            goes_on,
            has_filled: false,
            lately,
            retainer,
        })
    }

    /// A leak that has filled the heap grows no more, and most collections come after that.
    fn to_the_limit(case: &'a Case) -> Option<Self> {
        let (points, limit) = (case.collections.iter().filter_map(use_after).collect::<Vec<_>>(), case.heap_limit()?);
        let trend = Trend::of(&points).filter(|trend| trend.growth() >= limit / 4.0)?;
        let last_quarter = case.span.start.midpoint(case.span.end).midpoint(case.span.end);
        let late = || case.collections.iter().filter(|it| it.start_nanos >= last_quarter);
        let paused = late().map(|it| it.pause_nanos as f64 / 1e9).sum::<f64>() / (case.seconds / 4.0);
        let retainer = retainer_of(case, &trend);
        // Some collectors keep a third of the heap for new objects, and some never pause.
        let struggles = trend.last >= 0.9 * limit || trend.last >= 0.7 * limit && paused >= 0.1;
        (struggles && late().any(|it| !it.is_young())).then_some(Self {
            trend,
            collections: points.len(),
            is_whole_heap: false,
            is_proven: retainer.is_some(),
            goes_on: true,
            has_filled: true,
            lately: 0.0,
            retainer,
        })
    }

    fn seconds_until(&self, limit: f64) -> f64 {
        (limit - self.trend.last).max(0.0) / self.trend.per_second
    }

    fn is_fault(&self, case: &Case) -> bool {
        let (trend, limit) = (&self.trend, case.heap_limit());
        let is_large = trend.growth() >= (8.0 * MIB).max(trend.first / 10.0)
            && limit.is_none_or(|limit| self.seconds_until(limit) < WEEK_SECONDS);
        // All survives while a cache fills, and only what it drops late after that.
        let survives =
            case.allocation_rate().is_some_and(|allocated| trend.per_second.min(self.lately) >= allocated / 2.0);
        // Loading data looks the same for as long as it lasts.
        let is_likely = self.goes_on && (survives || limit.is_some_and(|limit| trend.last >= limit / 2.0));
        self.retainer.is_some() || is_large && (self.is_proven || is_likely)
    }
}

/// The survivors' own stacks or, where they have none, whatever allocates most of their class.
fn survivor_site(case: &Case, class: Option<&str>) -> Option<Site> {
    let by_class = || case.site_where(ALLOC, |stack| Some(stack.target()) == class).filter(|site| site.share >= 0.5);
    case.sites(SURVIVORS).into_iter().find(|site| site.is_application && site.samples >= 2).or_else(by_class)
}

fn finding(case: &Case, growth: &Growth) -> Finding {
    let &Growth { ref trend, collections, is_whole_heap, is_proven, has_filled, retainer, .. } = growth;
    let samples = case.events("OldObjectSample");
    let classes = tally(samples.iter().map(|it| (it.text("object.type"), 1.0)));
    let site = survivor_site(case, classes.first().map(|(class, _)| *class));
    let kept = retainer.map(|it| format!(", kept by {}", holder(case, it))).unwrap_or_default();
    let (first, last, rate) = (bytes(trend.first), bytes(trend.last), bytes(trend.per_second));
    let verdict = match (is_proven, has_filled) {
        (true, _) => format!("leaks {rate} a second,"),
        (_, true) => "may leak: it filled up".into(),
        _ => format!("may leak {rate} a second,"),
    };
    let title = format!("The heap {verdict} from {first} to {last}{}{kept}", allocated_in(site.as_ref()));
    let doubt = if has_filled {
        "Data that is meant to stay looks the same"
    } else {
        "Young collections leave old garbage too"
    };
    let hypothesis = if retainer.is_some() {
        "Objects are added there and never removed. Bound it, expire its entries, or remove them when they are done with."
    } else {
        "Something keeps objects that it no longer needs. Take a heap dump with `jheft dump heap`, and give it along \
         with the recording."
    };
    let kind = if is_whole_heap { "whole-heap collection" } else { "collection" };
    let reaches = |limit| {
        format!("At this rate it reaches its limit of {} in {}.", bytes(limit), time(growth.seconds_until(limit)))
    };
    let root = samples.iter().map(|it| it.text("root.description")).find(|text| !text.is_empty());
    let rows = classes.iter().take(3).map(|(class, count)| [(*class).to_owned(), number(*count)]);
    let finding = Finding::new(title, hypothesis, case.more_gc())
        .costing(trend.growth() / trend.last, "the live heap")
        .fault_if(growth.is_fault(case))
        .fact(format!("By the heap's use after {}.", counted(collections, kind)))
        .facts((!is_proven).then(|| format!("{doubt}, so a heap dump must confirm it.")))
        .facts(case.heap_limit().filter(|_| !has_filled).map(reaches))
        .facts(root.map(|root| format!("A survivor's root: {}.", code(root))))
        .table("Sampled survivors", ["Class", "Samples"], rows)
        .at("Where survivors were allocated", site.as_ref())
        .explaining(GC_SYMPTOMS)
        .explaining(&["heap-nearly-full", "out-of-memory"])
        .explaining_nearby(WORK_SYMPTOMS);
    match retainer {
        Some(retainer) => finding.with_retainer(retainer).explaining(&["heap-retainer"]),
        None if is_proven => finding,
        None => finding.at_most_warning(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::Severity;
    use crate::findings::recorded::Recorded;
    use crate::gc::{Collection, Totals};

    /// For 20 seconds, a collection each second follows 10 MiB of allocation.
    fn severity_after(seconds: i64, mebibytes_at: fn(i64) -> i64) -> Option<Severity> {
        let mut recorded = Recorded::default();
        (recorded.seconds, recorded.span) = (seconds as f64, 0..seconds * 1_000_000_000);
        recorded.gc = Some(Totals { allocated_bytes_per_second: Some(10.0 * MIB), ..Totals::default() });
        for second in 1..=20 {
            let mut collection = Collection::default();
            (collection.start_nanos, collection.heap_after_bytes) =
                (second * 1_000_000_000, Some(mebibytes_at(second) << 20));
            recorded.collections.push(collection);
        }
        let code = recorded.code(&[]);
        (HEAP_LEAK.check)(&Case::new(&recorded, &code, &[], &[], "")).first().map(|finding| finding.severity)
    }

    #[test]
    fn growth_that_has_ended_is_no_warning() {
        let severities = [21, 25, 40].map(|seconds| severity_after(seconds, |second| second * 10));
        assert_eq!(severities, [Some(Severity::Warning), Some(Severity::Info), None]);
    }

    #[test]
    fn a_cache_that_has_filled_is_no_warning() {
        assert_eq!(severity_after(21, |second| second.min(12) * 7 + second * 3), Some(Severity::Info));
    }
}
