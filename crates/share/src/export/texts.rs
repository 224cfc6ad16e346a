//! Text columns. Most of their values repeat, so each is stored once and Parquet's writer hashes it once.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, StringBuilder};
use arrow_array::{Array, ArrayRef, DictionaryArray, StringArray};
use rustc_hash::FxHashMap;

use crate::Error;

/// A text that many rows hold, known by its hash.
pub struct Label {
    pub text: String,
    pub hash: u64,
}

impl Label {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let words =
            text.as_bytes().chunks(8).map(|bytes| bytes.iter().fold(1, |word: u64, &it| word << 8 | u64::from(it)));
        Self { hash: hash(words.chain([text.len() as u64])), text }
    }
}

/// Written out, because stack ids are part of the schema and no library promises to keep its hashes.
pub fn hash(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0x6a09_e667_f3bc_c908, |state, word| {
        let mixed = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        mixed ^ mixed >> 32
    })
}

pub struct Texts {
    /// For each row, a position in `values`.
    keys: Int32Builder,
    values: StringBuilder,
    count: i32,
    labels: FxHashMap<u64, i32>,
    last: Option<(u64, i32)>,
}

impl Texts {
    pub fn new() -> Self {
        let (keys, values) = (Int32Builder::with_capacity(0), StringBuilder::with_capacity(0, 0));
        Self { keys, values, count: 0, labels: FxHashMap::default(), last: None }
    }

    pub fn null(&mut self) {
        self.keys.append_null();
    }

    pub fn text(&mut self, text: &str) {
        self.keys.append_value(self.count);
        self.values.append_value(text);
        self.count += 1;
    }

    #[inline]
    pub fn label(&mut self, label: &Label) {
        let known = self.last.filter(|last| last.0 == label.hash).map(|last| last.1);
        let known = known.or_else(|| self.labels.get(&label.hash).copied());
        self.last = Some((label.hash, known.unwrap_or(self.count)));
        match known {
            Some(key) => self.keys.append_value(key),
            None => {
                self.labels.insert(label.hash, self.count);
                self.text(&label.text);
            }
        }
    }

    pub fn finish(mut self, as_dictionary: bool) -> Result<ArrayRef, Error> {
        let (keys, values) = (self.keys.finish(), self.values.finish());
        Ok(if as_dictionary && !values.is_empty() {
            Arc::new(DictionaryArray::try_new(keys, Arc::new(values))?)
        } else {
            Arc::new(keys.iter().map(|key| Some(values.value(key? as usize))).collect::<StringArray>())
        })
    }
}
