//! A profile's stacks, taken apart for rules to ask about.

use std::cell::{OnceCell, RefCell};

use jheft_profile::{Frame, FrameId, FrameKind, Profile, Weight};

use super::code::{Code, Owner};

/// So many frames lie between a system call and the code that wanted it.
const NEAR_LEAF: usize = 8;

pub(crate) struct Stacks<'a> {
    pub profile: &'a Profile,
    has_threads: bool,
    code: &'a Code,
    owners: OnceCell<Vec<Owner>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub names: &'a [Frame],
    /// Root first.
    pub code: &'a [FrameId],
    pub thread: Option<FrameId>,
    pub target: Option<FrameId>,
    pub weight: Weight,
}

/// A test of frame names that is made once for each frame, however many stacks have it.
pub(crate) struct Sought<'a> {
    test: Box<dyn Fn(&str) -> bool + 'a>,
    /// The address of the frames last asked about, and the answers so far.
    answers: RefCell<(usize, Vec<Option<bool>>)>,
}

impl<'a> Stacks<'a> {
    pub fn new(profile: &'a Profile, has_threads: bool, code: &'a Code) -> Self {
        Self { profile, has_threads, code, owners: OnceCell::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = Stack<'a>> + use<'a> {
        let (names, has_threads) = (self.profile.frames(), self.has_threads);
        self.profile.stacks().map(move |(ids, weight)| {
            let (thread, ids) = ids.split_at(usize::from(has_threads));
            let has_target = ids.len() > 1 && names[ids[ids.len() - 1].index()].kind == FrameKind::Label;
            let (code, target) = ids.split_at(ids.len() - usize::from(has_target));
            Stack { names, code, thread: thread.first().copied(), target: target.first().copied(), weight }
        })
    }

    /// By frame.
    pub(super) fn owners(&self) -> &[Owner] {
        let owner = |frame: &Frame| match frame.kind {
            FrameKind::Label => Owner::Nobody,
            _ if frame.class_length == 0 => Owner::Native,
            _ => self.code.owner(&frame.name),
        };
        self.owners.get_or_init(|| self.profile.frames().iter().map(owner).collect())
    }
}

impl<'a> Sought<'a> {
    pub fn new(test: impl Fn(&str) -> bool + 'a) -> Self {
        Self { test: Box::new(test), answers: RefCell::default() }
    }

    pub fn parts(parts: &'a [&str]) -> Self {
        Self::new(|frame| parts.iter().any(|part| frame.contains(part)))
    }
}

impl<'a> Stack<'a> {
    /// Leaf first.
    pub fn frames(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.names;
        self.code.iter().rev().map(move |id| names[id.index()].name.as_str())
    }

    /// The same, without native code.
    pub fn methods(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.names;
        self.code
            .iter()
            .rev()
            .map(move |id| &names[id.index()])
            .filter(|it| it.class_length > 0)
            .map(|it| it.name.as_str())
    }

    pub fn has(&self, sought: &Sought) -> bool {
        let (address, answers) = &mut *sought.answers.borrow_mut();
        if *address != self.names.as_ptr().addr() {
            (*address, *answers) = (self.names.as_ptr().addr(), vec![None; self.names.len()]);
        }
        self.code
            .iter()
            .any(|id| *answers[id.index()].get_or_insert_with(|| (sought.test)(&self.names[id.index()].name)))
    }

    pub fn near_leaf(&self) -> Self {
        Self { code: &self.code[self.code.len().saturating_sub(NEAR_LEAF)..], ..*self }
    }

    pub fn leaf(&self) -> &'a str {
        self.frames().next().unwrap_or_default()
    }

    pub fn target(&self) -> &'a str {
        self.target.map_or("", |id| &self.names[id.index()].name)
    }
}
