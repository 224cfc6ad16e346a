use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

use jheft_analysis::Recordings;
use jheft_analysis::query::{Filter, Moment, Pattern};
use jheft_analysis::secrets::{self, MASK, Showing};
use jheft_analysis::{EventTypes, names};
use jheft_input::progress;
use jheft_jfr::{Chunk, Editor, Field, Object, Type};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::known::Known;
use crate::Error;

const PRIVATE_EVENTS: [&str; 2] = ["jdk.InitialEnvironmentVariable", "jdk.SystemProcess"];
/// How the names end of the JVM's events that hold for a whole chunk, and without which weights would be wrong.
const TIMELESS: [&str; 6] = ["ActiveSetting", "ActiveRecording", "Information", "Configuration", "Flag", "Property"];
const ALL_TIME: Range<i64> = i64::MIN..i64::MAX;

/// An event stays if it passes every choice.
#[derive(Default)]
pub struct Request {
    pub events: Vec<Choice>,
    pub categories: Vec<Choice>,
    pub threads: Vec<Choice>,
    pub from: Option<Moment>,
    pub to: Option<Moment>,
    /// Only drop what the choices say, as the JDK's `scrub` does.
    pub keeps_secrets: bool,
}

/// Names, which may hold `*` and `?`.
pub struct Choice {
    pub includes: bool,
    pub names: Vec<String>,
}

#[derive(Default)]
pub struct Scrubbed {
    /// For each event type that lost any: the events removed, and all that there were.
    pub removed: BTreeMap<String, (u64, u64)>,
    /// The fields in which something was masked.
    pub masked: u64,
}

struct Plan {
    types: EventTypes,
    threads: Vec<(bool, Vec<Pattern>)>,
    /// `None` if secrets stay.
    known: Option<Known>,
}

struct ChunkEditor<'a> {
    plan: &'a Plan,
    window: &'a Range<i64>,
    /// By type index.
    rules: Vec<Rule>,
    /// By the field's address.
    showings: FxHashMap<usize, Showing>,
    /// By the thread's offset.
    threads: FxHashMap<Option<usize>, bool>,
    masked: u64,
}

struct Rule {
    is_kept: bool,
    is_timeless: bool,
    thread: Option<usize>,
    kept: u64,
}

/// Memory follows the size of a chunk, not of the file.
pub fn recording(recordings: &Recordings, request: &Request, mut out: impl Write) -> Result<Scrubbed, Error> {
    let plan = Plan::new(recordings, request)?;
    let windows = recordings.windows(&Filter { from: request.from, to: request.to, ..Filter::default() })?;
    let window = |chunk| if windows.is_empty() { &ALL_TIME } else { &windows[recordings.run_of(chunk)] };
    let chunks = recordings.chunks().enumerate().map(|(index, chunk)| (chunk, window(index)));
    let chunks: Vec<_> =
        chunks.filter(|(it, to)| it.header.start_nanos < to.end && to.start <= it.header.end_nanos()).collect();
    if chunks.is_empty() {
        return Err(jheft_analysis::Error::NoData("nothing was recorded between --from and --to".into()).into());
    }
    let mut scrubbed = Scrubbed::default();
    for (chunk, ty) in recordings.chunks().flat_map(|chunk| chunk.present_types().map(move |ty| (chunk, ty))) {
        let ((removed, all), count) = (scrubbed.removed.entry(ty.name.clone()).or_default(), chunk.tally(ty.id).count);
        (*removed, *all) = (*removed + count, *all + count);
    }
    progress::begin("scrubbing", chunks.len() as u64);
    for batch in chunks.chunks(rayon::current_num_threads()) {
        let copy = |&(chunk, window): &(_, _)| {
            let mut editor = ChunkEditor::new(&plan, chunk, window);
            (chunk, chunk.rewrite(window, &mut editor), editor)
        };
        for (chunk, bytes, editor) in batch.par_iter().map(copy).collect::<Vec<_>>() {
            out.write_all(&bytes)?;
            scrubbed.masked += editor.masked;
            for ty in chunk.present_types() {
                scrubbed.removed.entry(ty.name.clone()).and_modify(|it| it.0 -= editor.rules[ty.index].kept.min(it.0));
            }
            progress::advance(1);
        }
    }
    scrubbed.removed.retain(|_, (removed, _)| *removed > 0);
    Ok(scrubbed)
}

impl Plan {
    fn new(recordings: &Recordings, request: &Request) -> Result<Self, jheft_analysis::Error> {
        let mut types = recordings.event_types(&[], &[])?;
        let by_name = request.events.iter().map(|it| (it, recordings.event_types(&it.names, &[])));
        let by_category = request.categories.iter().map(|it| (it, recordings.event_types(&[], &it.names)));
        for (choice, matching) in by_name.chain(by_category) {
            let matching = matching?;
            types.retain(|name| matching.contains(name) == choice.includes);
        }
        types.retain(|name| request.keeps_secrets || !PRIVATE_EVENTS.contains(&name.as_str()));
        let threads = request.threads.iter().map(|Choice { includes, names }| {
            Ok((*includes, names.iter().map(|name| Pattern::glob(name.trim())).collect::<Result<_, _>>()?))
        });
        let threads = threads.collect::<Result<_, jheft_analysis::Error>>()?;
        Ok(Self { types, threads, known: (!request.keeps_secrets).then(|| Known::gather(recordings)) })
    }
}

impl<'a> ChunkEditor<'a> {
    fn new(plan: &'a Plan, chunk: &Chunk, window: &'a Range<i64>) -> Self {
        let rule = |ty: &Type| Rule {
            is_kept: plan.types.contains(&ty.name),
            is_timeless: *window == ALL_TIME
                || ty.name.starts_with("jdk.") && TIMELESS.iter().any(|ending| ty.name.ends_with(ending)),
            thread: ty.field_index("sampledThread").or(ty.field_index("eventThread")),
            kept: 0,
        };
        let (rules, (showings, threads)) = (chunk.metadata().types().iter().map(rule).collect(), Default::default());
        Self { plan, window, rules, showings, threads, masked: 0 }
    }

    fn is_in_window(&self, event: Object) -> bool {
        let Some(start) = event.get("startTime").integer() else { return true };
        let end = start.saturating_add(event.get("duration").integer().unwrap_or(0));
        start < self.window.end && (start >= self.window.start || end > self.window.start)
    }

    fn is_of_chosen_thread(&mut self, event: Object) -> bool {
        let thread = self.rules[event.ty.index].thread.and_then(|index| event.at(index).object());
        *self.threads.entry(thread.map(|thread| thread.offset)).or_insert_with(|| {
            let name = thread.and_then(|thread| thread.get("javaName").text());
            let matches = |patterns: &[Pattern]| name.iter().any(|name| patterns.iter().any(|it| it.matches(name)));
            self.plan.threads.iter().all(|(includes, patterns)| matches(patterns) == *includes)
        })
    }
}

impl Editor for ChunkEditor<'_> {
    #[inline]
    fn keeps(&mut self, event: Object) -> bool {
        let rule = &self.rules[event.ty.index];
        let is_kept = rule.is_kept
            && (rule.is_timeless || self.is_in_window(event))
            && (self.plan.threads.is_empty() || self.is_of_chosen_thread(event));
        self.rules[event.ty.index].kept += u64::from(is_kept);
        is_kept
    }

    fn replace(&mut self, owner: Object, field: &Field, text: &str) -> Option<String> {
        let known = self.plan.known.as_ref().filter(|_| !text.is_empty())?;
        let showing =
            self.showings.entry(std::ptr::from_ref(field).addr()).or_insert_with(|| Showing::of(owner.ty, field));
        let masked = match (owner.ty.name.as_str(), field.name.as_str()) {
            _ if showing.hides(owner) => Some(MASK.to_owned()),
            ("jdk.types.Symbol", _) => mask_symbol(text, known),
            // The system's name may be the start of the other, cut in the middle of a secret.
            ("java.lang.Thread", "osName") => {
                mask(&names::text(&owner, "javaName"), known).or_else(|| mask(text, known))
            }
            _ => mask(text, known),
        };
        masked.filter(|masked| masked != text).inspect(|_| self.masked += 1)
    }
}

fn mask(text: &str, known: &Known) -> Option<String> {
    replace(text, secrets::find(text).into_iter().chain(known.copies(text)).collect())
}

/// Symbols mostly name code, which keeps its names even if the password is `postgres`.
fn mask_symbol(text: &str, known: &Known) -> Option<String> {
    if text.contains("://") {
        return mask(text, known);
    }
    replace(text, known.copies(text).filter(|copy| !text[copy.clone()].chars().all(char::is_alphabetic)).collect())
}

fn replace(text: &str, mut ranges: Vec<Range<usize>>) -> Option<String> {
    ranges.sort_unstable_by_key(|range| range.start);
    (!ranges.is_empty()).then(|| secrets::mask_ranges(text, ranges).into_owned())
}
