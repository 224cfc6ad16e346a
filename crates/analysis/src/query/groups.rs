//! Grouping one chunk's events by raw values, before anything is decoded.

use std::ops::Range;

use jheft_jfr::{Event, Kind};
use rustc_hash::FxHashMap;

pub(crate) struct Groups<'a, T> {
    /// A key of several fields is followed one field at a time, so that the usual one field is one small lookup.
    /// From the selector or the step before, and a raw value, to the next step.
    steps: FxHashMap<(usize, u64), usize>,
    /// From the last step and the last raw value to the group.
    index: FxHashMap<(usize, u64), usize>,
    states: Vec<T>,
    /// Each group's selector, and its place in `keys`.
    groups: Vec<(usize, Range<usize>)>,
    keys: Vec<u64>,
    /// A string's raw value is its offset; equal strings take that of the first.
    strings: FxHashMap<&'a [u8], u64>,
}

impl<T> Default for Groups<'_, T> {
    fn default() -> Self {
        let (steps, index, states, groups, keys, strings) = Default::default();
        Self { steps, index, states, groups, keys, strings }
    }
}

impl<'a, T> Groups<'a, T> {
    #[inline(always)]
    pub fn entry(
        &mut self,
        selector: usize,
        fields: &[usize],
        event: &Event<'a, '_>,
        new: impl FnOnce() -> T,
    ) -> &mut T {
        // Steps count down from the top, so that none is taken for a selector.
        let mut last = (selector, 0);
        for (position, &field) in fields.iter().enumerate() {
            if position > 0 {
                let next = usize::MAX - self.steps.len();
                last.0 = *self.steps.entry(last).or_insert(next);
            }
            last.1 = self.raw(event, field);
        }
        if let Some(&group) = self.index.get(&last) {
            return &mut self.states[group];
        }
        let (group, start) = (self.states.len(), self.keys.len());
        for &field in fields {
            let raw = self.raw(event, field);
            self.keys.push(raw);
        }
        self.index.insert(last, group);
        self.groups.push((selector, start..self.keys.len()));
        self.states.push(new());
        &mut self.states[group]
    }

    #[inline(always)]
    fn raw(&mut self, event: &Event<'a, '_>, index: usize) -> u64 {
        let (field, raw) = (&event.object.ty.fields[index], event.raw[index]);
        let is_inline_text = !field.pooled && field.kind == Kind::String && !field.array;
        if is_inline_text { *self.strings.entry(event.object.reader().stored_text(raw)).or_insert(raw) } else { raw }
    }

    /// Each group's selector, raw key values and state.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u64], &T)> {
        self.groups.iter().zip(&self.states).map(|((selector, key), state)| (*selector, &self.keys[key.clone()], state))
    }
}
