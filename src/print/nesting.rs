//! Events repeat the same threads, classes and methods at length, so the text of each constant is made once.

use std::ops::Range;

use jheft_jfr::Object;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_KEPT_BYTES: usize = 16 << 20;
/// A leak's path to its root is the deepest thing that a JVM writes, at two levels for each of 200 references.
const DEEPEST: usize = 500;

/// One thread's memory of one chunk.
#[derive(Default)]
pub(super) struct Nesting {
    /// By a constant's offset and its indentation.
    known: FxHashMap<(usize, usize), Range<usize>>,
    kept: Vec<u8>,
    /// The offsets of the stacks that have been written.
    stacks: FxHashSet<usize>,
    /// The offsets of the constants being written.
    open: Vec<usize>,
}

pub(super) enum Entry {
    /// Its text is appended.
    Known,
    /// It refers to itself, and must be written as null.
    Circular,
    /// Write it from this position on, then call [`Nesting::leave`].
    New(usize),
}

impl Nesting {
    #[inline]
    pub fn enter(&mut self, constant: &Object, level: usize, text: &mut Vec<u8>) -> Entry {
        if let Some(range) = self.known.get(&(constant.offset, level)) {
            text.extend_from_slice(&self.kept[range.clone()]);
            return Entry::Known;
        }
        if self.open.len() > DEEPEST || self.open.contains(&constant.offset) {
            return Entry::Circular;
        }
        self.open.push(constant.offset);
        Entry::New(text.len())
    }

    pub fn leave(&mut self, constant: &Object, level: usize, written: &[u8]) {
        self.open.pop();
        // Most stacks come only once, and are quickly made from their methods.
        if !constant.ty.fields.iter().any(|field| field.array) || !self.stacks.insert(constant.offset) {
            self.keep(constant, level, written);
        }
    }

    /// For an object whose text has no levels.
    pub fn once(&mut self, object: &Object, text: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        if let Some(range) = self.known.get(&(object.offset, 0)) {
            return text.extend_from_slice(&self.kept[range.clone()]);
        }
        let start = text.len();
        write(text);
        self.keep(object, 0, &text[start..]);
    }

    fn keep(&mut self, constant: &Object, level: usize, written: &[u8]) {
        if self.kept.len() + written.len() > MOST_KEPT_BYTES {
            self.known.clear();
            self.kept.clear();
        }
        self.known.insert((constant.offset, level), self.kept.len()..self.kept.len() + written.len());
        self.kept.extend_from_slice(written);
    }
}
