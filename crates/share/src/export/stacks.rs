//! Stack ids. An id is a hash of the frames' names, so it is the same in every file, process and machine.

use jheft_analysis::names;
use jheft_jfr::Object;
use jheft_profile::Frame;
use rustc_hash::FxHashMap;

use super::worker::Worker;

pub struct NamedFrame {
    /// As in collapsed output.
    pub name: String,
    hash: u64,
}

impl NamedFrame {
    pub fn new(name: &str) -> Self {
        let name = name.replace(|c: char| c == ';' || c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_");
        let words = name.as_bytes().chunks(8).map(|bytes| bytes.iter().fold(0, |word, &it| word << 8 | u64::from(it)));
        Self { hash: hash(words), name }
    }
}

pub fn stack_id<'a>(frames: impl Iterator<Item = &'a NamedFrame>) -> i64 {
    hash(frames.map(|frame| frame.hash)) as i64
}

/// Written out, because the ids are part of the schema and no library promises to keep its hashes.
fn hash(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0x6a09_e667_f3bc_c908, |state, word| {
        let mixed = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        mixed ^ mixed >> 32
    })
}

/// The stacks of one chunk's events, named as the profiles name them.
pub struct ChunkStacks {
    /// By the stack's offset.
    ids: FxHashMap<usize, Option<i64>>,
    /// Positions in `frames`, by the raw method.
    methods: FxHashMap<u64, usize>,
    /// The first is the root of a truncated stack.
    frames: Vec<NamedFrame>,
    scratch: Vec<usize>,
}

impl ChunkStacks {
    pub fn new() -> Self {
        let (ids, methods, scratch) = Default::default();
        Self { ids, methods, frames: vec![NamedFrame::new(&Frame::truncated().name)], scratch }
    }

    /// A stack without frames has no id.
    #[inline]
    pub fn id(&mut self, stack: Object, worker: &mut Worker) -> Option<i64> {
        self.ids.get(&stack.offset).copied().unwrap_or_else(|| {
            let id = self.resolve(stack, worker);
            self.ids.insert(stack.offset, id);
            id
        })
    }

    fn resolve(&mut self, stack: Object, worker: &mut Worker) -> Option<i64> {
        let Self { methods, frames, scratch, .. } = self;
        let recorded = stack.get("frames").array().filter(|recorded| !recorded.is_empty())?;
        let method = recorded.item_type().field_index("method")?;
        scratch.clear();
        recorded.each_object(|frame| {
            scratch.push(*methods.entry(frame.raw_at(method).unwrap_or(0)).or_insert_with(|| {
                let name = frame.at(method).object().map(|method| names::frame_name(&method));
                frames.push(NamedFrame::new(name.as_deref().unwrap_or("[unknown]")));
                frames.len() - 1
            }));
        });
        scratch.extend(stack.get("truncated").is_true().then_some(0));
        Some(worker.stack(scratch.iter().rev().map(|&at| &frames[at])))
    }
}
