//! Grouping one chunk's events by raw values, before anything is decoded.

use std::hash::Hasher;

use hashbrown::HashTable;
use jheft_jfr::{Event, Kind};
use rustc_hash::{FxHashMap, FxHasher};

/// A key is the selector's position, then the raw value of each key field.
pub(crate) struct Groups<'a, T> {
    keys: Vec<u64>,
    /// Where each group's key begins, and its state.
    groups: Vec<(usize, T)>,
    /// Each group's position and, so that comparing takes one fetch, that of its key.
    index: HashTable<(u32, u32)>,
    /// A string's raw value is its offset; equal strings take that of the first.
    strings: FxHashMap<&'a [u8], u64>,
    key: Vec<u64>,
}

impl<T> Default for Groups<'_, T> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            groups: Vec::new(),
            index: HashTable::new(),
            strings: FxHashMap::default(),
            key: Vec::new(),
        }
    }
}

#[inline]
fn hash(key: &[u64]) -> u64 {
    let mut hasher = FxHasher::default();
    key.iter().for_each(|&part| hasher.write_u64(part));
    hasher.finish()
}

fn key_of<'k, T>(keys: &'k [u64], groups: &[(usize, T)], group: usize) -> &'k [u64] {
    &keys[groups[group].0..groups.get(group + 1).map_or(keys.len(), |next| next.0)]
}

impl<'a, T> Groups<'a, T> {
    #[inline]
    pub fn entry(
        &mut self,
        selector: usize,
        fields: &[usize],
        event: &Event<'a, '_>,
        new: impl FnOnce() -> T,
    ) -> &mut T {
        self.key.clear();
        self.key.push(selector as u64);
        for &index in fields {
            let (field, raw) = (&event.object.ty.fields[index], event.raw[index]);
            let is_inline_text = !field.pooled && field.kind == Kind::String && !field.array;
            self.key.push(if is_inline_text {
                *self.strings.entry(event.object.reader().stored_text(raw)).or_insert(raw)
            } else {
                raw
            });
        }
        self.current(new)
    }

    #[inline]
    fn current(&mut self, new: impl FnOnce() -> T) -> &mut T {
        let Self { keys, groups, index, key, .. } = self;
        let is_same = |&(_, start): &(u32, u32)| keys[start as usize..].iter().zip(&*key).all(|(a, b)| a == b);
        let (group, _) = index.find(hash(key), is_same).copied().unwrap_or_else(|| {
            let entry = (groups.len() as u32, keys.len() as u32);
            groups.push((keys.len(), new()));
            keys.extend_from_slice(key);
            index.insert_unique(hash(key), entry, |&(group, _)| hash(key_of(keys, groups, group as usize)));
            entry
        });
        &mut groups[group as usize].1
    }

    /// Adds another piece of the same chunk.
    pub fn merge(&mut self, other: &Self, mut add: impl FnMut(&mut T, &T))
    where
        T: Default,
    {
        for (group, (_, state)) in other.groups.iter().enumerate() {
            self.key.clear();
            self.key.extend_from_slice(key_of(&other.keys, &other.groups, group));
            add(self.current(T::default), state);
        }
    }

    /// Each group's selector, raw key values and state.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u64], &T)> {
        self.groups.iter().enumerate().map(|(group, (_, state))| {
            let key = key_of(&self.keys, &self.groups, group);
            (key[0] as usize, &key[1..], state)
        })
    }
}
