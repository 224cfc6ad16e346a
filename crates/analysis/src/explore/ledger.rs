//! A profile's events, weighed and with their stacks decoded, so that another range or thread takes only additions.

use std::borrow::Borrow;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Mutex;

use jheft_jfr::Reader;
use jheft_profile::{Frame, FrameId, FrameKind, ProfileBuilder};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::names;
use crate::query::{Filter, Groups, Pattern, Scope, fold};
use crate::recordings::Recordings;
use crate::weights::plan::Plan;
use crate::weights::scale::{Sum, bind, overlap};
use crate::weights::stacks::StackReader;
use crate::weights::{Events, ProfileRequest, Shape};

pub(super) struct Ledger<'a> {
    pub plan: Plan<'a>,
    /// By [`FrameId::index`].
    pub frames: Vec<Frame>,
    /// Root first.
    pub stacks: Vec<Vec<FrameId>>,
    pub threads: Vec<Option<String>>,
    pub targets: Vec<String>,
    sheets: Vec<Sheet>,
}

/// What events are booked to, as positions in the ledger's lists.
#[derive(Clone, Copy)]
pub(super) struct Account {
    pub stack: usize,
    pub thread: usize,
    pub target: usize,
}

/// The events of one part of a chunk.
struct Sheet {
    run: usize,
    span: Range<i64>,
    accounts: Vec<Account>,
    entries: Vec<Entry>,
}

struct Entry {
    /// One nanosecond, unless the weight is this time itself.
    span: Range<i64>,
    amount: f64,
    samples: u32,
    account: u32,
}

struct Numbering<T>(Mutex<FxHashMap<T, usize>>);

impl<T: Hash + Eq> Numbering<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn number<Q: ToOwned<Owned = T> + Hash + Eq + ?Sized>(&self, value: &Q) -> usize
    where
        T: Borrow<Q>,
    {
        let mut numbers = self.0.lock().expect("no panic under the lock");
        let next = numbers.len();
        numbers.get(value).copied().unwrap_or_else(|| *numbers.entry(value.to_owned()).or_insert(next))
    }

    fn into_list(self) -> Vec<T> {
        let mut numbered: Vec<_> = self.0.into_inner().expect("no panic under the lock").into_iter().collect();
        numbered.sort_unstable_by_key(|(_, number)| *number);
        numbered.into_iter().map(|(value, _)| value).collect()
    }
}

struct Clerk<'a> {
    scope: &'a Scope<'a>,
    plan: &'a Plan<'a>,
    shape: &'a Shape,
    frames: ProfileBuilder,
    stacks: Numbering<Vec<FrameId>>,
    threads: Numbering<Option<String>>,
    targets: Numbering<String>,
}

impl Clerk<'_> {
    fn read<'r>(&'r self, chunk: usize, reader: &'r Reader<'r>) -> Vec<Sheet> {
        let plan = &self.plan.chunks[chunk];
        let (selectors, scales) = bind(self.scope, chunk, reader, plan, self.shape);
        let pieces = fold(reader, &selectors, |(groups, entries): &mut (Groups<u32>, Vec<Entry>), at, event| {
            if let Some((Sum { amount, samples }, span)) = scales[at].weigh_within(&selectors[at], plan, event, true) {
                let next = groups.iter().len() as u32;
                let account = *groups.entry(at, &scales[at].key_fields, event, || next);
                entries.push(Entry { span, amount, samples: samples as u32, account });
            }
        });
        let (mut stack_reader, mut frames) = (StackReader::new(self.shape, &self.frames), Vec::new());
        let (mut stacks, mut threads, mut targets) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        let sheets = pieces.into_iter().map(|(groups, mut entries)| {
            let mut groups: Vec<_> = groups.iter().collect();
            groups.sort_unstable_by_key(|(.., account)| **account);
            let accounts = groups.into_iter().map(|(at, key, _)| {
                let (scale, mut raw) = (&scales[at], key.iter().copied());
                let [thread, stack] = [scale.thread, scale.stack].map(|field| Some((field?, raw.next()?)));
                let object = |(field, raw): (usize, u64)| reader.value(&selectors[at].ty.fields[field], raw).object();
                let target = &key[key.len() - raw.len()..];
                Account {
                    stack: *stacks.entry((at, stack)).or_insert_with(|| {
                        frames.clear();
                        stack_reader.append(stack.and_then(object), &mut frames);
                        self.stacks.number(frames.as_slice())
                    }),
                    thread: *threads.entry((at, thread)).or_insert_with(|| {
                        self.threads.number(&thread.and_then(object).map(|it| names::thread_name(&it).into_owned()))
                    }),
                    target: *targets
                        .entry((at, target.to_vec()))
                        .or_insert_with(|| self.targets.number(&scale.target_label(reader, target))),
                }
            });
            entries.shrink_to_fit();
            let spans = entries.iter().map(|entry| entry.span.clone());
            let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
            Sheet { run: self.scope.run_of(chunk), span, accounts: accounts.collect(), entries }
        });
        sheets.collect()
    }
}

impl<'a> Ledger<'a> {
    /// What is left of a request once everything is taken out that a ledger can do afterwards.
    pub fn request_for(request: &ProfileRequest) -> ProfileRequest {
        let filter = Filter { conditions: request.filter.conditions.clone(), ..Filter::default() };
        // A profile's stacks will be asked for next, but an event type's may never be.
        let has_frame_filter = !request.filter.include.is_empty() || !request.filter.exclude.is_empty();
        let without_frames =
            request.shape.without_frames && !has_frame_filter && matches!(request.events, Events::Type(_));
        let shape = Shape { without_frames, threads: true, targets: true, ..request.shape.clone() };
        ProfileRequest { filter, shape, time_slices: 0, ..request.clone() }
    }

    /// Whether a ledger gives the same as reading the events does.
    pub fn can_answer(ProfileRequest { filter, shape, states, .. }: &ProfileRequest) -> bool {
        let has_one_key =
            usize::from(!shape.without_frames) + usize::from(shape.threads) + usize::from(shape.targets) == 1;
        let has_plain_frames = !(shape.leaf_only || shape.condensed || shape.signatures || shape.simple_names);
        has_one_key && has_plain_frames && states.is_empty() && filter.during.is_none()
    }

    pub fn new(recordings: &'a Recordings, request: &ProfileRequest) -> Result<Self, Error> {
        let plan = Plan::new(recordings, request)?;
        let scope = Scope::new(recordings, &request.filter, |ty| plan.reads(ty))?;
        let clerk = Clerk {
            scope: &scope,
            plan: &plan,
            shape: &request.shape,
            frames: ProfileBuilder::default(),
            stacks: Numbering::new(),
            threads: Numbering::new(),
            targets: Numbering::new(),
        };
        let sheets = recordings.map_chunks(|index, chunk| clerk.read(index, &chunk.reader()));
        let Clerk { frames, stacks, threads, targets, .. } = clerk;
        Ok(Self {
            frames: frames.into_frames(),
            stacks: stacks.into_list(),
            threads: threads.into_list(),
            targets: targets.into_list(),
            sheets: sheets.into_iter().flatten().collect(),
            plan,
        })
    }

    /// Adds up what passes the filter into `rows` totals. `row_of` says to which, if any, an account belongs, and
    /// `add` gets each event's weight and time inside the filter's range.
    pub fn total<T: Default + Clone + Send>(
        &self,
        (scope, filter): (&Scope, &Filter),
        rows: usize,
        row_of: impl Fn(Account) -> Option<usize> + Sync,
        add: impl Fn(&mut T, Sum, Range<i64>) + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Vec<T> {
        let passes = self.test(filter);
        let window = |sheet: &Sheet| scope.clip(sheet.run, &(i64::MIN..i64::MAX));
        let is_met = |sheet: &&Sheet| scope.has_run(sheet.run) && overlap(&sheet.span, &window(sheet)) > 0.0;
        let sheets: Vec<_> = self.sheets.iter().filter(is_met).collect();
        let shares = sheets.par_chunks(sheets.len().div_ceil(rayon::current_num_threads()).max(1)).map(|sheets| {
            let mut totals = vec![T::default(); rows];
            for sheet in sheets {
                let row = |&account: &Account| passes(account).then(|| row_of(account)).flatten();
                let (window, rows): (_, Vec<_>) = (window(sheet), sheet.accounts.iter().map(row).collect());
                for Entry { span: whole, amount, samples, account } in &sheet.entries {
                    let span = whole.start.max(window.start)..whole.end.min(window.end);
                    if let Some(row) = rows[*account as usize].filter(|_| !span.is_empty()) {
                        let share = if span == *whole { 1.0 } else { overlap(&span, whole) / overlap(whole, whole) };
                        add(&mut totals[row], Sum { amount: amount * share, samples: (*samples).into() }, span);
                    }
                }
            }
            totals
        });
        let all = shares.reduce_with(|mut all, more| {
            all.iter_mut().zip(more).for_each(|(total, part)| merge(total, part));
            all
        });
        all.unwrap_or_else(|| vec![T::default(); rows])
    }

    pub fn sums(&self, within: (&Scope, &Filter), rows: usize, row_of: impl Fn(Account) -> usize + Sync) -> Vec<Sum> {
        let merge = |total: &mut Sum, part: Sum| {
            (total.amount, total.samples) = (total.amount + part.amount, total.samples + part.samples);
        };
        self.total(within, rows, |account| Some(row_of(account)), |total, part, _| merge(total, part), merge)
    }

    fn test(&self, Filter { threads, include, exclude, .. }: &Filter) -> impl Fn(Account) -> bool + Sync + use<> {
        let matches = |patterns: &[Pattern], name: &str| patterns.iter().any(|pattern| pattern.matches(name));
        let thread_passes =
            |name: &Option<String>| threads.is_empty() || name.as_ref().is_some_and(|it| matches(threads, it));
        let threads: Vec<_> = self.threads.iter().map(thread_passes).collect();
        let stacks_with = |patterns: &[Pattern]| {
            (!patterns.is_empty()).then(|| {
                let is_match = |frame: &Frame| frame.kind != FrameKind::Label && matches(patterns, &frame.name);
                let frames: Vec<_> = self.frames.iter().map(is_match).collect();
                self.stacks.iter().map(|stack| stack.iter().any(|id| frames[id.index()])).collect::<Vec<_>>()
            })
        };
        let (included, excluded) = (stacks_with(include), stacks_with(exclude));
        move |Account { stack, thread, .. }| {
            threads[thread]
                && included.as_ref().is_none_or(|stacks| stacks[stack])
                && excluded.as_ref().is_none_or(|stacks| !stacks[stack])
        }
    }
}

/// Adds one row of time slices to another. A row that nothing was added to is empty.
pub(super) fn merge_slices(total: &mut Vec<f64>, part: Vec<f64>) {
    total.resize(total.len().max(part.len()), 0.0);
    total.iter_mut().zip(part).for_each(|(total, part)| *total += part);
}
