//! A profile's events, weighed and with their stacks decoded, so that another range or thread takes only additions.

use std::ops::Range;

use jheft_profile::{Frame, FrameId, FrameKind, Profile, ProfileBuilder, Weight};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::names::NO_TARGET;
use crate::query::{Comparison, Condition, Filter, Pattern, Scope};
use crate::weights::plan::Plan;
use crate::weights::scale::{Sum, overlap, thread_label};
use crate::weights::{Events, ProfileKind, ProfileRequest, Shape};

pub(super) struct Ledger<'a> {
    pub plan: Plan<'a>,
    /// By [`FrameId::index`].
    pub frames: Vec<Frame>,
    /// Root first.
    pub stacks: Vec<Vec<FrameId>>,
    pub threads: Vec<Option<String>>,
    pub targets: Vec<Option<String>>,
    pub accounts: Vec<Account>,
    pub sheets: Vec<Sheet>,
}

/// What events are booked to, as positions in the ledger's lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Account {
    pub stack: usize,
    pub thread: usize,
    pub target: usize,
}

/// The events of one part of a chunk.
pub(super) struct Sheet {
    pub run: usize,
    pub span: Range<i64>,
    pub entries: Vec<Entry>,
}

pub(super) struct Entry {
    /// One nanosecond, unless the weight is this time itself.
    pub span: Range<i64>,
    pub amount: f64,
    pub samples: u32,
    pub account: u32,
}

/// A total that can be made in parts.
pub(super) trait Total: Default + Clone + Send {
    fn merge(&mut self, part: Self);
}

impl Total for Sum {
    fn merge(&mut self, part: Self) {
        (self.amount, self.samples) = (self.amount + part.amount, self.samples + part.samples);
    }
}

/// Slices of time, or none if nothing was added.
impl Total for Vec<f64> {
    fn merge(&mut self, part: Self) {
        self.resize(self.len().max(part.len()), 0.0);
        self.iter_mut().zip(part).for_each(|(total, part)| *total += part);
    }
}

fn has_frame_filter(filter: &Filter) -> bool {
    !filter.include.is_empty() || !filter.exclude.is_empty()
}

/// The allocated class is the ledger's target, so choosing one needs no new pass over millions of events.
fn names_target(request: &ProfileRequest, condition: &Condition) -> bool {
    (&request.events, &request.shape.target_field) == (&Events::Profile(ProfileKind::Alloc), &None)
        && (condition.field.as_str(), condition.comparison) == ("objectClass", Comparison::Equal)
        && !condition.value.contains('*')
}

impl Ledger<'_> {
    /// Whether a ledger gives the same as reading the events does. A filter needs every frame, with its usual name.
    pub fn can_answer(ProfileRequest { filter, shape, states, .. }: &ProfileRequest) -> bool {
        let has_plain_frames = !(shape.leaf_only || shape.condensed || shape.signatures || shape.simple_names);
        (has_plain_frames || !has_frame_filter(filter)) && states.is_empty() && filter.during.is_none()
    }

    /// What is left of a request once everything is taken out that a ledger can do afterwards.
    pub fn request_for(request: &ProfileRequest) -> ProfileRequest {
        let conditions = request.filter.conditions.iter().filter(|condition| !names_target(request, condition));
        let filter = Filter { conditions: conditions.cloned().collect(), ..Filter::default() };
        // A profile's stacks will be asked for next, but an event type's may never be.
        let needs_frames = has_frame_filter(&request.filter) || matches!(request.events, Events::Profile(_));
        let without_frames = request.shape.without_frames && !needs_frames;
        let shape = Shape { without_frames, threads: true, targets: true, ..request.shape.clone() };
        ProfileRequest { filter, shape, time_slices: 0, ..request.clone() }
    }

    pub fn events(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.entries.len()).sum()
    }

    /// Adds up what passes the filter into `rows` totals. `row_of` gives the row, if any, for an account and its
    /// position, and `add` gets each event's weight and time inside the filter's range.
    pub fn total<T: Total>(
        &self,
        (scope, request): (&Scope, &ProfileRequest),
        rows: usize,
        row_of: impl Fn(usize, Account) -> Option<usize>,
        add: impl Fn(&mut T, Sum, Range<i64>) + Sync,
    ) -> Vec<T> {
        let passes = self.test(request);
        let row =
            |(at, &account): (usize, &Account)| row_of(at, account).filter(|_| passes(account)).map(|it| it as u32);
        let row_of: Vec<_> = self.accounts.iter().enumerate().map(row).collect();
        let window = |sheet: &Sheet| scope.clip(sheet.run, &(i64::MIN..i64::MAX));
        let is_met = |sheet: &&Sheet| scope.has_run(sheet.run) && overlap(&sheet.span, &window(sheet)) > 0.0;
        let sheets: Vec<_> = self.sheets.iter().filter(is_met).collect();
        let shares = sheets.par_chunks(sheets.len().div_ceil(rayon::current_num_threads()).max(1)).map(|sheets| {
            let mut totals = vec![T::default(); rows];
            for sheet in sheets {
                let window = window(sheet);
                for Entry { span: whole, amount, samples, account } in &sheet.entries {
                    let span = whole.start.max(window.start)..whole.end.min(window.end);
                    if let Some(row) = row_of[*account as usize].filter(|_| !span.is_empty()) {
                        let share = if span == *whole { 1.0 } else { overlap(&span, whole) / overlap(whole, whole) };
                        add(
                            &mut totals[row as usize],
                            Sum { amount: amount * share, samples: (*samples).into() },
                            span,
                        );
                    }
                }
            }
            totals
        });
        let all = shares.reduce_with(|mut all, more| {
            all.iter_mut().zip(more).for_each(|(total, part)| total.merge(part));
            all
        });
        all.unwrap_or_else(|| vec![T::default(); rows])
    }

    /// The accounts that have any weight within the filter.
    pub fn balances(&self, within: (&Scope, &ProfileRequest)) -> impl Iterator<Item = (Account, Sum)> {
        let sums =
            self.total(within, self.accounts.len(), |at, _| Some(at), |total: &mut Sum, part, _| total.merge(part));
        self.accounts.iter().copied().zip(sums).filter(|(_, sum)| sum.samples > 0 || sum.amount > 0.0)
    }

    pub fn profile(&self, scope: &Scope, request: &ProfileRequest) -> Profile {
        let (Shape { without_frames, threads, targets, .. }, mut sums) =
            (&request.shape, FxHashMap::<_, Sum>::default());
        for (Account { stack, thread, target }, sum) in self.balances((scope, request)) {
            let key = (threads.then_some(thread), (!without_frames).then_some(stack), targets.then_some(target));
            sums.entry(key).or_default().merge(sum);
        }
        let builder = ProfileBuilder::default();
        let (mut batch, mut ids, label) =
            (builder.batch(), Vec::new(), |name: String| builder.frame(&Frame::label(name)));
        let [mut frames, mut threads, mut targets] =
            [self.frames.len(), self.threads.len(), self.targets.len()].map(|count| vec![None; count]);
        for ((thread, stack, target), sum) in sums {
            ids.clear();
            ids.extend(thread.map(|at| {
                let name = thread_label(self.threads[at].as_deref());
                *threads[at]
                    .get_or_insert_with(|| label(if stack.is_some() { format!("[{name}]") } else { name.into() }))
            }));
            let own = stack.map_or(&[][..], |at| &self.stacks[at]).iter().map(|id| id.index());
            ids.extend(own.map(|at| *frames[at].get_or_insert_with(|| builder.frame(&self.frames[at]))));
            let target = target.filter(|&at| stack.is_none() || self.targets[at].is_some());
            ids.extend(target.map(|at| *targets[at].get_or_insert_with(|| label(self.target_label(at).into()))));
            batch.add(&ids, Weight { amount: sum.amount.round() as u64, samples: sum.samples });
        }
        drop(batch);
        builder.finish(self.plan.unit.clone())
    }

    pub fn target_label(&self, target: usize) -> &str {
        self.targets[target].as_deref().unwrap_or(NO_TARGET)
    }

    fn test(&self, request: &ProfileRequest) -> impl Fn(Account) -> bool + use<> {
        let Filter { include, exclude, conditions, .. } = &request.filter;
        let threads = threads_passing(&self.threads, &request.filter);
        let classes: Vec<_> = conditions.iter().filter(|condition| names_target(request, condition)).collect();
        let is_class = |at| classes.iter().all(|class| class.value == self.target_label(at));
        let targets: Vec<_> = (0..self.targets.len()).map(is_class).collect();
        let stacks_with = |patterns: &[Pattern]| {
            (!patterns.is_empty()).then(|| {
                let is_match =
                    |frame: &Frame| frame.kind != FrameKind::Label && patterns.iter().any(|it| it.matches(&frame.name));
                let frames: Vec<_> = self.frames.iter().map(is_match).collect();
                self.stacks.iter().map(|stack| stack.iter().any(|id| frames[id.index()])).collect::<Vec<_>>()
            })
        };
        let (included, excluded) = (stacks_with(include), stacks_with(exclude));
        move |Account { stack, thread, target }| {
            threads[thread]
                && targets[target]
                && included.as_ref().is_none_or(|stacks| stacks[stack])
                && excluded.as_ref().is_none_or(|stacks| !stacks[stack])
        }
    }
}

pub(super) fn threads_passing(names: &[Option<String>], filter: &Filter) -> Vec<bool> {
    names.iter().map(|name| filter.takes_thread(name.as_deref())).collect()
}
