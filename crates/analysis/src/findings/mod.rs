//! The automated analysis: recordings, thread dumps and heap dumps in, ranked causes out.
//!
//! One pass gathers what all the rules want of a JVM. Each rule looks at the result, and then symptoms are folded under
//! their causes.

mod case;
mod causes;
pub(crate) mod caveats;
mod charts;
pub(crate) mod code;
mod files;
mod finding;
mod fleet;
mod fold;
mod readings;
pub(crate) mod recorded;
mod rules;
mod sites;
pub(crate) mod stacks;
mod trend;
mod vitals;
mod waits;
pub(crate) mod words;

use serde::Serialize;

use crate::error::Error;
use crate::heap::{Heap, HeapReport};
use crate::overview::Overview;
use crate::query::Filter;
use crate::recordings::Recordings;
use crate::secrets;
use crate::threads::{ThreadDumps, ThreadReport};
use crate::weights::{ProfileKind, ProfileRequest, Weighed};
use case::{Case, Dumps};
pub use charts::{Chart, Flame};
use code::Code;
pub use files::Files;
pub use finding::{Caveat, Cost, Evidence, Finding, Focus, Severity, Symptom};
pub use fleet::SourceRow;
use recorded::{Recorded, Wanted};
pub use rules::manual;
pub(crate) use vitals::{FAILURES, is_debugger_option};
pub(crate) use waits::contended_nanos;

#[derive(Default)]
pub struct Sources<'a> {
    pub recordings: Option<&'a Recordings>,
    pub threads: Option<&'a ThreadDumps>,
    pub heaps: &'a [HeapFacts],
    /// A quicker way to the profiles of the recordings, which is taken if they hold one JVM.
    pub profiler: Option<Profiler<'a>>,
}

pub type Profiler<'a> = &'a (dyn Fn(&ProfileRequest) -> Result<Weighed, Error> + Sync);

#[derive(Default)]
pub struct Request {
    pub filter: Filter,
    /// The application's packages; guessed if empty.
    pub app: Vec<String>,
}

/// What the rules need of a heap dump, so that its graph can be let go.
pub struct HeapFacts {
    pub file: String,
    pub report: HeapReport,
}

#[derive(Default, Serialize)]
pub struct Report {
    /// A line for each input.
    pub about: Vec<String>,
    /// Worst first.
    pub findings: Vec<Finding>,
    pub caveats: Vec<Caveat>,
    /// Where the recordings hold several JVMs: the odd one out first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceRow>,
    #[serde(flatten)]
    pub overview: Overview,
    /// Of a single JVM.
    #[serde(skip)]
    pub charts: Vec<Chart>,
}

impl HeapFacts {
    pub fn of(heap: &Heap) -> Self {
        Self { file: heap.file().to_owned(), report: heap.report() }
    }
}

/// Dumps are taken to be of the recorded JVM where there is only one.
pub fn report(sources: &Sources, request: &Request) -> Result<Report, Error> {
    let threads = sources.threads.map(ThreadDumps::report);
    let mut report = match sources.recordings {
        Some(recordings) if recordings.run_count() > 1 && request.filter.run.is_none() => {
            let mut report = of_fleet(recordings, request)?;
            let dumped = judge(&Recorded::default(), None, threads.as_ref(), sources.heaps, request);
            report.findings.extend(dumped.findings);
            report.caveats.extend(dumped.caveats);
            fold::worst_first(&mut report.findings);
            report
        }
        Some(recordings) => {
            let of_run = |number, run: &Recordings, filter: &Filter| {
                let profiler = sources.profiler.filter(|_| recordings.run_count() == 1);
                of_run(number, run, filter, threads.as_ref(), sources.heaps, profiler, request)
            };
            recordings.map_runs(&request.filter, of_run)?.swap_remove(0)
        }
        None => judge(&Recorded::default(), None, threads.as_ref(), sources.heaps, request),
    };
    let damaged = sources.recordings.iter().flat_map(|it| it.files()).find_map(|file| file.damage());
    let advice =
        "If nobody cut or copied it early, the JVM died or was killed: see its log, for an OutOfMemoryError above all.";
    report.caveats.extend(damaged.map(|damage| Caveat::new("incomplete-recording", damage, advice)));
    report.about = report.overview.lines();
    report.about.extend(threads.iter().map(|threads| {
        let last = threads.dumps.last().map_or(0, |dump| dump.threads.len());
        format!(
            "{}, with {} in the last",
            words::counted(threads.dumps.len(), "thread dump"),
            words::counted(last, "thread")
        )
    }));
    report.about.extend(sources.heaps.iter().map(|HeapFacts { file, report, .. }| {
        format!(
            "{file}: a heap dump of {} in {}",
            words::bytes(report.totals.bytes as f64),
            words::counted(report.totals.objects as usize, "object")
        )
    }));
    let texts = report.findings.iter_mut().flat_map(Finding::texts_mut).chain(&mut report.about);
    for text in texts.chain(report.sources.iter_mut().flat_map(|row| &mut row.title)) {
        *text = secrets::mask(text).into_owned();
    }
    Ok(report)
}

fn of_run(
    number: usize,
    run: &Recordings,
    filter: &Filter,
    threads: Option<&ThreadReport>,
    heaps: &[HeapFacts],
    profiler: Option<Profiler>,
    request: &Request,
) -> Result<Report, Error> {
    let mut wanted: Vec<_> = ProfileKind::ALL.map(Wanted::profile).into();
    for more in
        rules::all().flat_map(|rule| rule.profiles).chain(&[case::IN_NATIVE, waits::HOSTS, waits::PATHS, waits::PORTS])
    {
        wanted.extend((!wanted.contains(more)).then_some(more));
    }
    let by_rules = rules::all().flat_map(|rule| rule.reads);
    let wishes: Vec<_> = by_rules.chain(caveats::READS).chain(charts::READS).chain(FAILURES).copied().collect();
    let may_condense = request.app.iter().all(|package| jheft_profile::is_site(&format!("{package}.")));
    let mut recorded = Recorded::read(run, filter, &wanted, &wishes, may_condense, profiler, |_, _| ())?;
    if !filter.is_empty() && (recorded.span == (0..0) || recorded.is_partial && recorded.profiles.is_empty()) {
        return Err(Error::NoData(format!("{}: nothing passes the filters", run.title())));
    }
    let report = judge(&recorded, Some(run), threads, heaps, request);
    let charts = charts::charts(&recorded);
    let profiles =
        ProfileKind::ALL.into_iter().filter_map(|kind| Some((kind, recorded.profile(Wanted::profile(kind))?)));
    let profiles = Overview::tops(profiles)?;
    recorded.run.iter_mut().for_each(|run| run.run = number);
    recorded.gc.iter_mut().for_each(|gc| gc.run = number);
    let overview =
        Overview { runs: recorded.run.into_iter().collect(), gc: recorded.gc.into_iter().collect(), profiles };
    Ok(Report { overview, charts, ..report })
}

fn of_fleet(recordings: &Recordings, request: &Request) -> Result<Report, Error> {
    let runs = recordings.map_runs(&request.filter, |number, run, filter| {
        match of_run(number, run, filter, None, &[], None, request) {
            Err(Error::NoData(_)) => Ok(None),
            report => Ok(Some((number, run.chunk(0).file().to_owned(), report?))),
        }
    })?;
    let (mut all, mut members, mut counts) = (Report::default(), Vec::new(), Vec::<(Caveat, usize)>::new());
    for (run, file, report) in runs.into_iter().flatten() {
        members.push(fleet::Member { run, file, findings: report.findings });
        all.overview.runs.extend(report.overview.runs);
        all.overview.gc.extend(report.overview.gc);
        for caveat in report.caveats {
            match counts.iter_mut().find(|(known, _)| (known.rule, &known.advice) == (caveat.rule, &caveat.advice)) {
                Some((_, count)) => *count += 1,
                None => counts.push((caveat, 1)),
            }
        }
    }
    if members.is_empty() {
        return Err(Error::NoData(format!("{}: nothing passes the filters", recordings.title())));
    }
    let in_some = |(caveat, count): (Caveat, _)| Caveat {
        title: format!("{} (in {count} of {} JVMs)", caveat.title, members.len()),
        ..caveat
    };
    all.caveats = counts.into_iter().map(in_some).collect();
    all.overview.profiles =
        Overview::tops(recordings.all_profiles(&request.filter).iter().map(|(kind, weighed)| (*kind, weighed)))?;
    (all.findings, all.sources) = fleet::merge(members);
    Ok(all)
}

fn judge(
    recorded: &Recorded,
    recordings: Option<&Recordings>,
    threads: Option<&ThreadReport>,
    heaps: &[HeapFacts],
    request: &Request,
) -> Report {
    let mut files: Vec<_> = recordings.iter().flat_map(|it| it.chunks()).map(|chunk| chunk.file()).collect();
    files.dedup();
    let own = recorded.thread_dumps(files.first().unwrap_or(&""));
    let own = own.report();
    let dumps = threads
        .map(|report| Dumps { report, is_given: true })
        .into_iter()
        .chain([Dumps { report: &own, is_given: false }]);
    let dumps: Vec<_> = dumps.filter(|dumps| !dumps.report.dumps.is_empty()).collect();
    let code = Code::new(&request.app, recorded.run.as_ref().and_then(|run| run.main.as_deref()));
    let times = [("from", request.filter.from, recorded.span.start), ("to", request.filter.to, recorded.span.end)];
    let times = times.iter().filter_map(|(flag, given, nanos)| {
        given.and(jiff::Timestamp::from_nanosecond((*nanos).into()).ok()).map(|time| format!(" --{flag} {time}"))
    });
    let arguments = case::arguments(&files) + &times.collect::<String>();
    let case = Case::new(recorded, &code, &dumps, heaps, &arguments);
    let findings = rules::all()
        .flat_map(|rule| (rule.check)(&case).into_iter().map(|finding| Finding { rule: rule.name, ..finding }));
    let findings = fold::fold(findings.collect());
    Report { caveats: caveats::of(&case, recordings, &findings), findings, ..Report::default() }
}
