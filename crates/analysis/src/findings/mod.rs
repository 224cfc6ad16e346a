//! The automated analysis: recordings, thread dumps and heap dumps in, ranked causes out.
//!
//! One pass gathers what all the rules want of a JVM. Each rule looks at the result, and then symptoms are folded under
//! their causes.

mod case;
mod causes;
pub(crate) mod caveats;
mod charts;
mod code;
mod files;
mod finding;
mod fleet;
mod fold;
mod inquiry;
mod more;
mod readings;
pub(crate) mod recorded;
mod retainers;
mod rules;
mod sites;
pub(crate) mod stacks;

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
use crate::weights::{ProfileRequest, Weighed};

pub use charts::{Chart, Flame};

pub use files::Files;
pub use finding::{Caveat, Cost, Evidence, Finding, Focus, Severity, Symptom};
pub use fleet::SourceRow;
use inquiry::Inquiry;
pub use rules::manual;
pub(crate) use vitals::{FAILURES, is_debugger_option};
pub(crate) use waits::contended_nanos;
use words::{bytes, counted};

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
    let inquiry = Inquiry { threads: threads.as_ref(), heaps: sources.heaps, request };
    let mut report = match sources.recordings {
        Some(recordings) if recordings.run_count() > 1 && request.filter.run.is_none() => {
            let (mut report, dumped) = (fleet::report(recordings, request)?, inquiry.of_dumps());
            report.findings.extend(dumped.findings);
            report.caveats.extend(dumped.caveats);
            fold::worst_first(&mut report.findings);
            report
        }
        Some(recordings) => {
            let profiler = sources.profiler.filter(|_| recordings.run_count() == 1);
            let of_run = |number, run: &Recordings, filter: &Filter| inquiry.in_full(number, run, filter, profiler);
            recordings.map_runs(&request.filter, of_run)?.swap_remove(0)
        }
        None => inquiry.of_dumps(),
    };
    report.caveats.extend(sources.recordings.and_then(caveats::incomplete_recording));
    report.about = report.overview.lines();
    report.about.extend(threads.iter().map(about_threads).chain(sources.heaps.iter().map(about_heap)));
    let texts = report.findings.iter_mut().flat_map(Finding::texts_mut).chain(&mut report.about);
    for text in texts.chain(report.sources.iter_mut().flat_map(|row| &mut row.title)) {
        *text = secrets::mask(text).into_owned();
    }
    Ok(report)
}

fn about_threads(threads: &ThreadReport) -> String {
    let last = threads.dumps.last().map_or(0, |dump| dump.threads.len());
    format!("{}, with {} in the last", counted(threads.dumps.len(), "thread dump"), counted(last, "thread"))
}

fn about_heap(HeapFacts { file, report }: &HeapFacts) -> String {
    let (size, objects) = (bytes(report.totals.bytes as f64), counted(report.totals.objects as usize, "object"));
    format!("{file}: a heap dump of {size} in {objects}")
}
