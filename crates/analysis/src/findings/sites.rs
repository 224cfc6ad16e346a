//! A profile by the methods to blame, each with what explains its weight.

use std::cell::OnceCell;
use std::hash::Hash;

use jheft_profile::FrameId;
use rustc_hash::FxHashMap;

use super::causes::{CAUSES, Cause, cause_of};
use super::code::{Owner, blame, source_method};
use super::finding::Finding;
use super::stacks::{Sought, Stack, Stacks};
use super::words::method;

/// Of a stack in the evidence, how many frames show on each side of the blamed one.
const FRAMES_AROUND: usize = 6;
/// Of a site's weight, how much a cause or a callee must have to be the reason for it.
const REASON: f64 = 0.3;

pub(crate) struct Site {
    /// As the profile has it.
    pub frame: String,
    /// As the source has it.
    pub method: String,
    pub is_application: bool,
    pub amount: f64,
    pub samples: u64,
    /// Of all that was looked at.
    pub share: f64,
    pub cause: Option<&'static Cause>,
    /// The library method that it spends most in.
    pub reason: Option<String>,
    /// The heaviest application caller.
    pub caller: Option<String>,
    /// The heaviest, leaf first.
    pub stack: Vec<String>,
    /// Classes, locks, files or hosts, heaviest first.
    pub targets: Vec<(String, f64)>,
    pub threads: Vec<(String, f64)>,
}

/// Weights by key, heaviest first.
pub(super) fn tally<K: Hash + Ord>(items: impl IntoIterator<Item = (K, f64)>) -> Vec<(K, f64)> {
    let mut sums = FxHashMap::default();
    items.into_iter().for_each(|(key, amount)| *sums.entry(key).or_insert(0.0) += amount);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    sums
}

impl Stacks<'_> {
    /// The heaviest sites among the stacks that `keep` takes. The recorder's own work is left out.
    pub fn sites(&self, count: usize, keep: impl Fn(&Stack) -> bool) -> Vec<Site> {
        let (names, owners) = (self.profile.frames(), self.owners());
        let recorder = Sought::new(|frame: &str| {
            frame.starts_with("jdk.jfr.internal.") || frame.starts_with("oracle.jrockit.jfr.")
        });
        let (mut by_site, mut total, mut scratch) = (FxHashMap::<FrameId, (f64, Vec<_>)>::default(), 0.0, Vec::new());
        for stack in self.iter().filter(|stack| keep(stack)) {
            scratch.clear();
            scratch.extend(stack.code.iter().rev().map(|id| owners[id.index()]));
            // An exception's own constructors are on every stack that throws it.
            if stack.leaf().ends_with("Throwable.<init>") {
                let thrown = stack.frames().position(|frame| frame.strip_suffix(".<init>") == Some(stack.target()));
                scratch.iter_mut().take(thrown.map_or(0, |at| at + 1)).for_each(|owner| *owner = Owner::Native);
            }
            let blamed = blame(&scratch);
            if blamed.is_none_or(|at| scratch[at] < Owner::Library) && stack.has(&recorder) {
                continue;
            }
            total += stack.weight.amount as f64;
            if let Some(at) = blamed.map(|at| stack.code.len() - 1 - at) {
                let (amount, stacks) = by_site.entry(stack.code[at]).or_default();
                *amount += stack.weight.amount as f64;
                stacks.push((stack, at));
            }
        }
        let ranked = tally(by_site.iter().map(|(&site, (amount, _))| (site, *amount)));
        let causes = vec![OnceCell::new(); names.len()];
        let cause = |id: &FrameId| *causes[id.index()].get_or_init(|| cause_of(&names[id.index()].name));
        let site = |&(site, amount): &(FrameId, f64)| describe(&by_site[&site].1, amount, total, owners, cause);
        ranked.iter().take(count).map(site).collect()
    }
}

/// Each stack comes with the site's position in it.
fn describe(
    stacks: &[(Stack, usize)],
    amount: f64,
    total: f64,
    owners: &[Owner],
    cause: impl Fn(&FrameId) -> Option<usize>,
) -> Site {
    let (names, site) = (stacks[0].0.names, stacks[0].0.code[stacks[0].1]);
    let name = |id: FrameId| names[id.index()].name.clone();
    let (frame, method) = (name(site), source_method(&names[site.index()].name));
    let by = |key: &dyn Fn(&Stack, usize) -> Option<FrameId>| {
        tally(stacks.iter().filter_map(|(stack, at)| Some((key(stack, *at)?, stack.weight.amount as f64))))
    };
    let cause_frame = |stack: &Stack, at: usize| stack.code[at + 1..].iter().copied().find(|id| cause(id).is_some());
    let cause_frames = by(&cause_frame);
    let causes = tally(cause_frames.iter().filter_map(|(id, amount)| Some((cause(id)?, *amount))));
    let main_cause = causes.first().filter(|(_, part)| *part >= amount * REASON).map(|(cause, _)| *cause);
    let callee =
        |stack: &Stack, at: usize| stack.code[at + 1..].iter().copied().find(|id| owners[id.index()] > Owner::Nobody);
    let reason = match main_cause {
        Some(_) => cause_frames.iter().find(|(id, _)| cause(id) == main_cause).copied(),
        None => by(&callee).first().copied().filter(|(_, part)| *part >= amount * REASON),
    };
    let reason = reason.map(|(id, _)| id);
    let is_caller = |id: &FrameId| {
        *id != site
            && owners[id.index()] >= owners[site.index()].min(Owner::Callback)
            && source_method(&names[id.index()].name) != method
    };
    let caller = by(&|stack, at| stack.code[..at].iter().rev().copied().find(is_caller)).first().map(|(id, _)| *id);
    let shows = |stack: &Stack, id: Option<FrameId>| id.is_none_or(|id| stack.code.contains(&id));
    let typical =
        stacks.iter().max_by_key(|(stack, _)| (shows(stack, reason), shows(stack, caller), stack.weight.amount));
    let named = |sums: Vec<(FrameId, f64)>| sums.into_iter().map(|(id, amount)| (name(id), amount)).collect::<Vec<_>>();
    let mut threads = named(by(&|stack, _| stack.thread));
    threads.iter_mut().for_each(|(name, _)| *name = name[1..name.len() - 1].to_owned());
    Site {
        is_application: owners[site.index()] >= Owner::Callback,
        amount,
        samples: stacks.iter().map(|(stack, _)| stack.weight.samples).sum(),
        share: amount / total,
        cause: main_cause.map(|cause| &CAUSES[cause]),
        reason: reason.map(name),
        caller: caller.map(name),
        stack: typical.map_or_else(Vec::new, |(stack, at)| {
            let shown = &stack.code[at.saturating_sub(FRAMES_AROUND)..stack.code.len().min(at + 1 + FRAMES_AROUND)];
            shown.iter().rev().filter(|id| owners[id.index()] > Owner::Nobody).map(|&id| name(id)).collect()
        }),
        targets: named(by(&|stack, _| stack.target)),
        threads,
        frame,
        method,
    }
}

impl Site {
    pub fn name(&self) -> String {
        method(&self.method)
    }

    /// With its reason: `Invoice.render` → `Pattern.compile`.
    pub fn call(&self) -> String {
        self.reason.as_ref().map_or_else(|| self.name(), |reason| format!("{} → {}", self.name(), method(reason)))
    }

    /// By its cause or, without one, by what `otherwise` says of the method.
    pub fn hypothesis(&self, otherwise: &str) -> String {
        match self.cause {
            Some(cause) => format!("{} {}. {}", self.name(), cause.does, cause.advice),
            None => format!("{} {otherwise}", self.name()),
        }
    }

    pub fn called_from(&self) -> String {
        let place = |caller: &String| if source_method(caller) != *caller { "a lambda in " } else { "" };
        self.caller
            .as_ref()
            .map_or_else(String::new, |caller| format!(", called from {}{}", place(caller), method(caller)))
    }

    pub fn target(&self) -> &str {
        self.targets.first().map_or("", |(target, _)| target)
    }

    pub fn seconds(&self) -> f64 {
        self.amount / 1e9
    }

    pub fn mean_seconds(&self) -> f64 {
        self.seconds() / self.samples as f64
    }
}

impl Finding {
    /// Blames a site, if there is one, and shows its heaviest stack.
    pub(super) fn at<'a>(mut self, label: &str, site: impl Into<Option<&'a Site>>) -> Self {
        let Some(site) = site.into() else { return self };
        self.near.extend(site.caller.as_deref().map(source_method));
        self.focus.method = Some(site.frame.clone());
        self.blaming(Some(&site.method)).stack(label, &site.stack)
    }

    pub(super) fn blaming(mut self, frame: Option<&str>) -> Self {
        self.method = frame.map(source_method);
        self.near.extend(self.method.clone());
        self
    }
}

/// Ends a title about memory, if the site is known.
pub(super) fn allocated_in(site: Option<&Site>) -> String {
    site.map(|site| format!(", allocated in {}", site.name())).unwrap_or_default()
}
