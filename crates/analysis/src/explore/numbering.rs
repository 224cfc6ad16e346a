//! Giving equal values one number, from several threads.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

pub(super) struct Numbering<T>(Mutex<FxHashMap<T, usize>>);

impl<T: Hash + Eq> Numbering<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn number<Q: ToOwned<Owned = T> + Hash + Eq + ?Sized>(&self, value: &Q) -> usize
    where
        T: Borrow<Q>,
    {
        let mut numbers = self.0.lock().expect("no panic under the lock");
        let next = numbers.len();
        numbers.get(value).copied().unwrap_or_else(|| *numbers.entry(value.to_owned()).or_insert(next))
    }

    /// The values by their numbers.
    pub fn into_list(self) -> Vec<T> {
        let mut numbered: Vec<_> = self.0.into_inner().expect("no panic under the lock").into_iter().collect();
        numbered.sort_unstable_by_key(|(_, number)| *number);
        numbered.into_iter().map(|(value, _)| value).collect()
    }
}
