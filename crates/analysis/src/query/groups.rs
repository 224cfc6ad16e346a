//! Grouping one chunk's events by raw values, before anything is decoded.

use jheft_jfr::{Event, Kind};
use rustc_hash::FxHashMap;

/// Marks a selector whose key holds two values.
const PAIR: u32 = 1 << 30;

pub(crate) struct Groups<'a, T> {
    /// A key of several fields is followed one field at a time, so that the usual one field is one small lookup.
    /// From the selector or the step before, and a raw value, to the next step.
    steps: FxHashMap<(u32, u64), u32>,
    /// By the last step and the last raw value: where the group's selector and key begin in `keys`, and its state.
    groups: FxHashMap<(u32, u64), (u32, T)>,
    /// For each group its selector, the length of its key, and the key.
    keys: Vec<u64>,
    /// A string's raw value is its offset; equal strings take that of the first.
    strings: FxHashMap<&'a [u8], u64>,
}

impl<T> Default for Groups<'_, T> {
    fn default() -> Self {
        let (steps, groups, keys, strings) = Default::default();
        Self { steps, groups, keys, strings }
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
        let mut last = (selector as u32, 0);
        let mut fields_left = fields;
        // Two constants' keys, such as a stack's and a class's, mostly fit in one lookup.
        if let &[a, b] = fields
            && let [Ok(a), Ok(b)] = [a, b].map(|field| u32::try_from(raw(&mut self.strings, event, field)))
        {
            (last, fields_left) = ((last.0 | PAIR, u64::from(a) << 32 | u64::from(b)), &[]);
        }
        for (position, &field) in fields_left.iter().enumerate() {
            if position > 0 {
                let next = u32::MAX - self.steps.len() as u32;
                last.0 = *self.steps.entry(last).or_insert(next);
            }
            last.1 = raw(&mut self.strings, event, field);
        }
        let group = self.groups.entry(last).or_insert_with(|| {
            let start = self.keys.len() as u32;
            self.keys.extend([selector as u64, fields.len() as u64]);
            self.keys.extend(fields.iter().map(|&field| raw(&mut self.strings, event, field)));
            (start, new())
        });
        &mut group.1
    }

    /// Each group's selector, raw key values and state.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, &[u64], &T)> {
        self.groups.values().map(|(start, state)| {
            let record = &self.keys[*start as usize..];
            (record[0] as usize, &record[2..][..record[1] as usize], state)
        })
    }
}

#[inline(always)]
fn raw<'a>(strings: &mut FxHashMap<&'a [u8], u64>, event: &Event<'a, '_>, index: usize) -> u64 {
    let (field, raw) = (&event.object.ty.fields[index], event.raw[index]);
    let is_inline_text = !field.pooled && field.kind == Kind::String && !field.array;
    if is_inline_text { *strings.entry(event.object.reader().stored_text(raw)).or_insert(raw) } else { raw }
}
