use jheft_profile::Unit;

use super::{GC_SYMPTOMS, RULE, Rule, WORK_SYMPTOMS, one};
use crate::findings::case::{Case, THROWS};
use crate::findings::finding::Finding;
use crate::findings::recorded::Wanted;
use crate::findings::sites::Site;
use crate::findings::words::{bytes, class, code, number, times};
use crate::gc::Collection;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "exception-storm",
        about: "The method that throws most. Samples miss what that costs, so 1,000 throws a second from one site are a \
                warning in themselves. Where only the JVM's count was recorded, samples suggest the site.",
        reads: &[("ExceptionStatistics", &["throwables"])],
        peers: &["Exceptions"],
        check: storms,
        ..RULE
    },
    Rule {
        name: "errors",
        about: "An `Error` made in application code; the JVM records none of its own, such as a stack overflow. A warning from one a second.",
        profiles: &[ERRORS],
        peers: &["Errors"],
        check: |case| one(errors(case)),
        ..RULE
    },
    Rule {
        name: "out-of-memory",
        about: "A heap that two full collections in a row left 90% full, or a dump made for an `OutOfMemoryError`; the JVM \
                records no event for the error itself. Always critical.",
        reads: &[("HeapDump", &["onOutOfMemoryError"])],
        check: |case| one(out_of_memory(case)),
        ..RULE
    },
    Rule {
        name: "crash",
        about: "A JVM that ended with a fatal error. Always critical.",
        peers: &["Fatal Errors", "DumpReason"],
        check: |case| one(crash(case)),
        ..RULE
    },
];

const ERRORS: Wanted = Wanted::events("jdk.JavaErrorThrow").with_target("thrownClass");
/// The JVM itself makes and catches linkage errors while it links method handles and looks for classes.
const ROUTINE: [&str; 7] = [
    "NoSuchMethodError",
    "NoSuchFieldError",
    "NoClassDefFoundError",
    "LookaheadSuccess",
    "IncompatibleClassChangeError",
    "LinkageError",
    "UnsatisfiedLinkError",
];
const STORM: f64 = 1000.0;
const ADVICE: &str =
    "Each throw fills in a stack trace and unwinds slowly. Test for the expected case first, or return a value for it.";

fn storms(case: &Case) -> Vec<Finding> {
    let recorded = case.per_second(case.total(THROWS, &Unit::Count("throws".into())));
    let counted = case.rate("ExceptionStatistics", "throwables").filter(|_| !case.is_partial).unwrap_or(0.0);
    if counted >= STORM && recorded < counted / 4.0 {
        return vec![by_count(case, counted)];
    }
    let findings = case.sites(THROWS).into_iter().enumerate().filter_map(|(rank, site)| {
        let rate = case.per_second(site.amount);
        let thrower =
            if site.reason.as_ref().is_some_and(|it| it.ends_with("<init>")) { site.name() } else { site.call() };
        let title =
            format!("{} throws {} {} a second{}", thrower, number(rate), class(site.target()), site.called_from());
        let finding = storm(Finding::new(title, ADVICE, case.more_of(THROWS, Some(&site))), rate, Some(&site))
            .at("Heaviest stack", &site);
        (rate > STORM || rank == 0 && rate >= STORM / 10.0)
            .then(|| finding.fault_if(rate > STORM && site.amount > STORM))
    });
    findings.collect()
}

fn storm(finding: Finding, rate: f64, site: Option<&Site>) -> Finding {
    let is_symptom = site.and_then(|site| site.cause).is_some_and(|cause| cause.makes_exceptions);
    // A throw takes some microseconds, so a slight storm cannot be why the code around it is hot.
    let is_cause = !is_symptom && rate >= 10.0 * STORM;
    finding.weighing((rate * 5e-6).min(1.0)).explaining_nearby(if is_cause { WORK_SYMPTOMS } else { &[] })
}

fn by_count(case: &Case, rate: f64) -> Finding {
    let sampled = case.caller_of(&[
        "Throwable.<init>",
        "Throwable.fillInStackTrace",
        "Exception.<init>",
        "Exception.forInputString",
    ]);
    let site = sampled.as_ref().or(case.cpu_sites.first());
    let place = site.map(|site| format!(", probably in {}{}", site.name(), site.called_from())).unwrap_or_default();
    let title = format!("The program throws {} exceptions a second{place}", number(rate));
    let finding = Finding::new(title, ADVICE, case.more_events("ExceptionStatistics")).fault_if(true);
    storm(finding, rate, site)
        .fact("The throws themselves were not recorded, so the place is from samples. jdk.JavaExceptionThrow#enabled=true records them.")
        .at("Sampled stack", site)
}

fn errors(case: &Case) -> Option<Finding> {
    let site = case.site_where(ERRORS, |stack| !ROUTINE.iter().any(|name| stack.target().ends_with(name)));
    let site = site.filter(|site| site.is_application && site.samples > 1)?;
    let title = format!("{} throws {} {}", site.name(), class(site.target()), times(site.samples as usize));
    let finding = Finding::new(
        title,
        "An Error is not meant to happen in normal running. Find what causes it.",
        case.more_of(ERRORS, Some(&site)),
    );
    Some(finding.fault_if(case.per_second(site.amount) >= 1.0 && site.samples >= 5).at("Heaviest stack", &site))
}

fn out_of_memory(case: &Case) -> Option<Finding> {
    let is_dumped = case.events("HeapDump").iter().any(|it| it.is("onOutOfMemoryError"))
        || case.all("DumpReason").iter().any(|it| it.text("reason").to_lowercase().contains("out of memory"));
    let limit = case.heap_limit().unwrap_or(f64::INFINITY);
    let is_vain =
        |it: &Collection| it.is_full() && it.heap_after_bytes.is_some_and(|after| after as f64 >= 0.9 * limit);
    let is_exhausted = case.collections.windows(2).any(|pair| pair.iter().all(is_vain));
    let site = case.alloc_sites.first().filter(|site| site.share >= 0.5);
    let place = site.map(|site| format!(", with {} allocating most", site.name())).unwrap_or_default();
    let fact = if is_dumped {
        "A dump was made for an OutOfMemoryError.".into()
    } else {
        format!("Two full collections in a row left it over 90% of its {}.", bytes(limit))
    };
    let hypothesis = "What is live does not fit. Run with -XX:+HeapDumpOnOutOfMemoryError, and give jheft the dump to see what retains it.";
    let finding = Finding::new(format!("The heap ran out{place}"), hypothesis, case.more_gc())
        .fatal()
        .fact(fact)
        .at("Most allocation", site);
    (is_dumped || is_exhausted)
        .then(|| finding.explaining(GC_SYMPTOMS).explaining(&["heap-nearly-full"]).explaining_nearby(WORK_SYMPTOMS))
}

fn crash(case: &Case) -> Option<Finding> {
    let (event, reason) = case.crash()?;
    let hypothesis =
        "Read the hs_err_pid file in its working directory. Native libraries and Unsafe are the usual causes.";
    Some(
        Finding::new("The JVM crashed", hypothesis, case.more_events(event))
            .fatal()
            .fact(format!("Its reason for ending: {}.", code(reason))),
    )
}
