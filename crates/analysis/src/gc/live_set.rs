//! What stays in the heap after collections.

use serde::Serialize;

use super::Collection;
use crate::trend::floors;

/// Only some young collections come near the floor of the heap's use, so a part needs several.
const FEWEST_YOUNG_PER_PART: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LiveSet {
    pub first_bytes: i64,
    pub last_bytes: i64,
    pub bytes_per_second: f64,
    /// Otherwise the figures come from young collections, and hold old garbage too.
    pub after_whole_heap_collections: bool,
}

/// Its time, and the bytes in use after it.
pub(crate) fn use_after(collection: &Collection) -> Option<(i64, f64)> {
    Some((collection.start_nanos, collection.heap_after_bytes? as f64))
}

/// The heap's use after each collection of the whole of it or, where those are few, after every one; and which it is.
pub(crate) fn live_points(collections: &[Collection]) -> (Vec<(i64, f64)>, bool) {
    // G1's concurrent cycle only marks; the mixed collections after it free the old generation.
    let is_whole = |it: &&Collection| it.name.as_deref().is_some_and(|name| name != "G1Old" && !it.is_young());
    match collections.iter().filter(is_whole).filter_map(use_after).collect::<Vec<_>>() {
        points if points.len() >= 3 => (points, true),
        _ => (collections.iter().filter_map(use_after).collect(), false),
    }
}

impl LiveSet {
    pub(super) fn of(collections: &[Collection]) -> Option<Self> {
        let (points, after_whole_heap_collections) = live_points(collections);
        let fewest = if after_whole_heap_collections { 1 } else { FEWEST_YOUNG_PER_PART.min(points.len() / 2).max(1) };
        let floors = floors(&points, points.len() / fewest);
        let &[first, .., last] = floors.as_slice() else { return None };
        let bytes_per_second = (last.1 - first.1) * 1e9 / last.0.saturating_sub(first.0) as f64;
        (last.0 > first.0).then_some(Self {
            first_bytes: first.1 as i64,
            last_bytes: last.1 as i64,
            bytes_per_second,
            after_whole_heap_collections,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_live_set_follows_the_floor_of_a_sawtooth() {
        let young = |second: i64| Collection {
            start_nanos: second * 1_000_000_000,
            heap_after_bytes: Some(1000 + 10 * second + 500 * (second % 5)),
            ..Collection::default()
        };
        let live_set = LiveSet::of(&(0..40).map(young).collect::<Vec<_>>()).unwrap();
        assert!((live_set.bytes_per_second - 10.0).abs() < 1e-6 && live_set.first_bytes == 1000);
    }
}
