//! The files that are open.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use jheft_analysis::compare::{self, Comparison};
use jheft_analysis::explore::{DumpExplorer, Explorer, Neighbours, Recent, Watch};
use jheft_analysis::findings::{Files, HeapFacts, Report};
use jheft_analysis::heap::HeapDump;
use jheft_analysis::query::Filter;
use jheft_analysis::threads::ThreadDumps;
use jheft_analysis::{ProfileKind, ProfileRequest, Recordings};
use jheft_profile::Profile;
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::heap::HeapKeeper;
use super::question::Question;
use crate::compare_args::RequestArgs;
use crate::formats::FORMATS;
use crate::inputs::{InputArgs, or_anything_else};

#[derive(clap::Args)]
pub struct Subject {
    /// Recordings, thread dumps and heap dumps, plain or compressed; a folder for those in it; - for standard input
    #[arg(value_name = "FILE", required_unless_present = "before")]
    files: Vec<PathBuf>,
    /// Show the text of a heap dump's strings and arrays, which may hold secrets
    #[arg(long)]
    values: bool,
    /// Compare these runs with those of --after, as `jheft compare` does
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "after")]
    before: Vec<PathBuf>,
    /// The runs after the change
    #[arg(long, num_args = 1.., value_name = "FILE", requires = "before")]
    after: Vec<PathBuf>,
    #[command(flatten)]
    request: RequestArgs,
}

/// Ledgers take memory for each event, so beyond this many they are written only when a page asks.
const MOST_EVENTS_AHEAD: usize = 10_000_000;

pub struct Session {
    pub title: String,
    /// The application's packages; guessed if empty.
    pub app: Vec<String>,
    watch: Watch,
    explorer: Option<Explorer<'static>>,
    pub dumps: Option<&'static ThreadDumps>,
    dump_explorer: OnceLock<Option<DumpExplorer<'static>>>,
    pub heaps: Vec<HeapKeeper>,
    pub heap_facts: Recent<Vec<HeapFacts>>,
    pub reports: Recent<Report>,
    pub comparison: Option<Comparison>,
    rearranged: Recent<Profile>,
}

/// What is opened stays open until the process ends.
fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

impl Session {
    /// Does what may find the files or flags wrong. The rest waits for [`Self::prepare`] or the first question.
    pub fn open(Subject { files, before, after, values, request }: Subject) -> anyhow::Result<Self> {
        let (mut watch, request) =
            (Watch::default(), compare::Request { flames: true, ..request.request(compare::TOLERANCE) });
        let title =
            if files.is_empty() { "before and after".into() } else { InputArgs { files: files.clone() }.title() };
        let mut open = |files, stay_open| InputArgs { files }.open().inspect(|inputs| watch.add(inputs, stay_open));
        let comparison =
            (!before.is_empty()).then(|| compare::compare(open(before, false)?, open(after, false)?, &request));
        let comparison = comparison.transpose()?;
        let [recordings, heaps, texts] = Files::split(open(files, true)?);
        let dumps = (!texts.is_empty()).then(|| ThreadDumps::read(texts)).transpose();
        let recordings = (!recordings.is_empty()).then(|| Recordings::read(recordings)).transpose()?;
        Ok(Self {
            title,
            app: request.app,
            watch,
            explorer: recordings.map(keep).map(Explorer::new),
            dumps: dumps.map_err(or_anything_else)?.map(keep),
            dump_explorer: OnceLock::new(),
            heaps: HeapDump::each(heaps)?.into_iter().map(|dump| HeapKeeper::new(dump, values)).collect(),
            heap_facts: Recent::keeping(1),
            reports: Recent::keeping(8),
            comparison,
            rearranged: Recent::keeping(3),
        })
    }

    /// Works ahead while the browser starts and the first page is read. A failure is told to whoever asks.
    pub fn prepare(&self) {
        let _ = super::findings::report(self, Filter::default());
        if let Some(explorer) = self.explorer.as_ref().filter(|explorer| explorer.events <= MOST_EVENTS_AHEAD) {
            for kind in explorer.recordings.profile_kinds() {
                let _ = explorer.prepare(&ProfileRequest::of(kind));
            }
            let _ = super::findings::prepare(self);
        }
    }

    pub fn check_files(&self) -> Result<(), Failure> {
        self.watch.spoilt().map_or(Ok(()), |file| Err(Failure::Changed(file.to_owned())))
    }

    pub fn explorer(&self) -> Result<&Explorer<'static>, Failure> {
        self.explorer.as_ref().ok_or_else(|| Failure::Empty("no recording is open".into()))
    }

    /// Of the dumps that were given, or else of those in the recordings.
    pub fn dump_explorer(&self) -> Result<&DumpExplorer<'static>, Failure> {
        let explorer = self.dump_explorer.get_or_init(|| {
            let recorded = || self.explorer.as_ref().map(|explorer| keep(explorer.thread_dumps()));
            self.dumps.or_else(recorded).map(DumpExplorer::new).filter(|explorer| !explorer.dumps.is_empty())
        });
        explorer.as_ref().ok_or_else(|| Failure::Empty("the files hold no readable thread dump".into()))
    }

    /// Without a recording, thread dumps stand in as wall-clock samples.
    pub fn profile_kinds(&self) -> Vec<ProfileKind> {
        match &self.explorer {
            Some(explorer) => explorer.recordings.profile_kinds(),
            None => self.dumps.map(|_| ProfileKind::Wall).into_iter().collect(),
        }
    }

    /// `name` tells the profile from others.
    pub fn rearrange(
        &self,
        name: impl Debug,
        profile: &Profile,
        how: Option<Neighbours>,
    ) -> Result<Option<Arc<Profile>>, Failure> {
        how.map(|how| self.rearranged.get((name, &how), || Ok(how.of(profile)))).transpose()
    }
}

pub fn describe(session: &Session, _: &Question) -> Answer {
    let (explorer, kinds) = (session.explorer.as_ref(), session.profile_kinds());
    let recordings = explorer.map(|explorer| explorer.recordings);
    let has_profile = |request: &ProfileRequest| explorer.is_none_or(|it| it.has_profile(request));
    let profiles: Vec<_> = kinds.into_iter().filter(|&kind| has_profile(&ProfileRequest::of(kind))).collect();
    json(json!({
        "title": session.title,
        "hasFindings": explorer.is_some() || session.dumps.is_some() || !session.heaps.is_empty(),
        "hasComparison": session.comparison.is_some(),
        "runs": recordings.map(Recordings::describe_runs).unwrap_or_default(),
        "profiles": profiles,
        "formats": FORMATS.map(|it| it.name),
        "hasCollections": explorer.is_some_and(Explorer::has_collections),
        "hasLanes": explorer.is_some_and(Explorer::has_lanes),
        "hasDumps": session.dumps.is_some() || explorer.is_some_and(Explorer::has_thread_dumps),
        "heaps": session.heaps.iter().map(|heap| &heap.name).collect::<Vec<_>>(),
    }))
}

/// Decoding finds more damage, so the warnings are here and not in the description.
pub fn status(session: &Session, _: &Question) -> Answer {
    let (stage, done, total) = jheft_input::progress::current();
    let mut warnings = session.explorer.as_ref().map(|it| it.recordings.warnings()).unwrap_or_default();
    warnings.extend(session.dumps.iter().flat_map(|dumps| dumps.warnings.iter().cloned()));
    warnings.extend(session.comparison.iter().flat_map(|comparison| comparison.warnings.iter().cloned()));
    let changed: Vec<_> = session.watch.changed().collect();
    json(json!({ "stage": stage, "done": done, "total": total, "changed": changed, "warnings": warnings }))
}
