//! Whether a figure keeps growing.

const MOST_PARTS: usize = 4;

pub(crate) struct Trend {
    pub first: f64,
    pub last: f64,
    pub per_second: f64,
    /// It grew in every part, and the growth has not died away.
    pub is_steady: bool,
}

/// A sawtooth's growth is that of its floor: the lowest point of each of a few parts, and of no more than `parts`.
pub(crate) fn floors(points: &[(i64, f64)], parts: usize) -> Vec<&(i64, f64)> {
    let parts = parts.min(MOST_PARTS);
    let part = |index: usize| &points[index * points.len() / parts..(index + 1) * points.len() / parts];
    (0..parts).filter_map(|index| part(index).iter().min_by(|a, b| a.1.total_cmp(&b.1))).collect()
}

impl Trend {
    /// Points are nanoseconds and values, in order. `None` if they do not grow.
    pub fn of(points: &[(i64, f64)]) -> Option<Self> {
        let floors = floors(points, points.len());
        let &[first, .., last] = floors.as_slice() else { return None };
        let slope =
            |from: &(i64, f64), to: &(i64, f64)| (to.1 - from.1) * 1e9 / to.0.saturating_sub(from.0).max(1) as f64;
        let per_second = slope(first, last);
        let is_steady = floors.len() > 2 && floors.windows(2).all(|pair| slope(pair[0], pair[1]) > per_second / 4.0);
        // Where it never falls back, its last point is a floor too.
        let end = points.last().filter(|_| points.is_sorted_by(|a, b| a.1 <= b.1)).unwrap_or(last);
        (per_second > 0.0).then_some(Self { first: first.1, last: end.1, per_second, is_steady })
    }

    pub fn growth(&self) -> f64 {
        self.last - self.first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(value: impl Fn(i64) -> i64) -> Option<Trend> {
        Trend::of(&(0..40).map(|second| (second * 1_000_000_000, value(second) as f64)).collect::<Vec<_>>())
    }

    #[test]
    fn a_leak_is_told_from_a_cache_that_fills_and_from_a_sawtooth() {
        let leak = trend(|second| 10 * second + 500 * (second % 5)).unwrap();
        assert!(leak.is_steady && leak.per_second == 10.0);
        assert!(!trend(|second| 10 * second.min(18)).unwrap().is_steady);
        assert!(trend(|second| 500 * (second % 5)).is_none());
    }
}
