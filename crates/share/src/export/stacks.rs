//! From a chunk's stack traces to stack ids.

use jheft_analysis::names;
use jheft_jfr::{Object, Recent};
use jheft_profile::{Frame, collapsed_name};
use rustc_hash::FxHashMap;

use super::texts::Label;
use super::worker::Worker;

pub fn frame_label(name: &str) -> Label {
    Label::new(collapsed_name(name))
}

/// The stacks of one chunk's events, named as the profiles name them.
pub struct ChunkStacks {
    /// Positions in `frames`, by the raw method.
    methods: FxHashMap<u64, usize>,
    recent: Recent,
    /// The first is the root of a truncated stack.
    frames: Vec<Label>,
    scratch: Vec<usize>,
}

impl ChunkStacks {
    pub fn new() -> Self {
        let (methods, recent, scratch) = Default::default();
        Self { methods, recent, frames: vec![frame_label(&Frame::truncated().name)], scratch }
    }

    /// A stack without frames has no id.
    pub fn id(&mut self, stack: Object, worker: &mut Worker) -> Option<i64> {
        let Self { methods, recent, frames, scratch } = self;
        let recorded = stack.get("frames").array().filter(|recorded| !recorded.is_empty())?;
        let method = recorded.item_type().field_index("method")?;
        scratch.clear();
        let mut look_up = |frame: Object, raw: u64, recent: &mut Recent| {
            let at = *methods.entry(raw).or_insert_with(|| {
                let name = frame.at(method).object().map(|method| names::frame_name(&method));
                frames.push(frame_label(name.as_deref().unwrap_or(names::UNKNOWN)));
                frames.len() - 1
            });
            recent.put(raw, at);
            at
        };
        recorded.each_object(
            #[inline(always)]
            |frame| {
                let raw = frame.raw_at(method).unwrap_or(0);
                scratch.push(recent.get(raw).unwrap_or_else(|| look_up(frame, raw, recent)));
            },
        );
        scratch.extend(stack.get("truncated").is_true().then_some(0));
        Some(worker.stack(scratch.iter().rev().map(|&at| &frames[at])))
    }
}
