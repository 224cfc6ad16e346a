//! Reducing a group's values to one.

use std::hash::Hash;

use jheft_jfr::Unit;
use rustc_hash::FxHashSet;

use super::cell::{Cell, ordered_bits};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aggregate {
    Count,
    Sum,
    Min,
    Max,
    Mean,
    /// Between 0 and 100.
    Percentile(f64),
    /// Of the earliest event.
    First,
    /// Of the latest event.
    Last,
    /// The last less the first.
    Difference,
    /// How many different values there are.
    Distinct,
    /// The different values, sorted.
    Set,
}

/// Holds raw values within a chunk, and cells once chunks are merged.
pub(super) struct Accumulator<V> {
    count: u64,
    whole_sum: i128,
    fraction_sum: Option<f64>,
    /// The values with the least and the greatest rank, which is their size or their event's time.
    ends: Option<[(Rank, V); 2]>,
    numbers: Vec<f64>,
    set: FxHashSet<V>,
}

/// A size, or a time and then the place in the file, so that ties fall the same way in every run.
pub(super) type Rank = (i64, usize);

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Whole(i64),
    Fraction(f64),
}

impl Number {
    #[inline]
    pub fn approximate(self) -> f64 {
        match self {
            Self::Whole(it) => it as f64,
            Self::Fraction(it) => it,
        }
    }
}

impl<V> Default for Accumulator<V> {
    fn default() -> Self {
        Self { count: 0, whole_sum: 0, fraction_sum: None, ends: None, numbers: Vec::new(), set: FxHashSet::default() }
    }
}

impl<V: Clone + Eq + Hash> Accumulator<V> {
    /// `number` and `time` are asked for only if the aggregate needs them.
    #[inline(always)]
    pub fn add(
        &mut self,
        aggregate: Aggregate,
        value: V,
        number: impl FnOnce() -> Option<Number>,
        time: impl FnOnce() -> Rank,
    ) {
        match aggregate {
            Aggregate::Count => {}
            Aggregate::First | Aggregate::Last | Aggregate::Difference => self.rank((time(), value)),
            Aggregate::Distinct | Aggregate::Set => drop(self.set.insert(value)),
            _ => match (aggregate, number()) {
                (_, None) => return,
                (Aggregate::Min | Aggregate::Max, Some(Number::Whole(it))) => self.rank(((it, 0), value)),
                (Aggregate::Min | Aggregate::Max, Some(Number::Fraction(it))) => {
                    self.rank(((ordered_bits(it), 0), value))
                }
                (Aggregate::Percentile(_), Some(it)) => self.numbers.push(it.approximate()),
                (_, Some(Number::Whole(it))) => self.whole_sum += i128::from(it),
                (_, Some(Number::Fraction(it))) => *self.fraction_sum.get_or_insert(0.0) += it,
            },
        }
        self.count += 1;
    }

    #[inline(always)]
    fn rank(&mut self, ranked: (Rank, V)) {
        match &mut self.ends {
            None => self.ends = Some([ranked.clone(), ranked]),
            Some([least, _]) if ranked.0 < least.0 => *least = ranked,
            Some([_, greatest]) if ranked.0 >= greatest.0 => *greatest = ranked,
            Some(_) => {}
        }
    }

    pub fn merge<W>(&mut self, other: &Accumulator<W>, convert: impl Fn(&W) -> V) {
        self.count += other.count;
        self.whole_sum += other.whole_sum;
        if let Some(sum) = other.fraction_sum {
            *self.fraction_sum.get_or_insert(0.0) += sum;
        }
        other.ends.iter().flatten().for_each(|(rank, value)| self.rank((*rank, convert(value))));
        self.numbers.extend(&other.numbers);
        self.set.extend(other.set.iter().map(convert));
    }
}

impl Accumulator<Cell> {
    pub fn finish(mut self, aggregate: Aggregate, unit: Unit) -> Cell {
        let whole = |number: i128| match unit {
            _ if unit.is_span() => Cell::Duration(number),
            _ if unit.is_time() => Cell::Time(number),
            _ => Cell::Integer(number),
        };
        let measured = |number: f64| {
            if unit.is_span() || unit.is_time() { whole(number.round() as i128) } else { Cell::Number(number) }
        };
        let sum = self.fraction_sum.unwrap_or(0.0) + self.whole_sum as f64;
        self.set.remove(&Cell::Null);
        match (aggregate, self.ends) {
            (Aggregate::Count, _) => Cell::Integer(self.count.into()),
            (Aggregate::Distinct, _) => Cell::Integer(self.set.len() as i128),
            _ if self.count == 0 => Cell::Null,
            (Aggregate::Sum, _) if self.fraction_sum.is_none() => whole(self.whole_sum),
            (Aggregate::Sum, _) => measured(sum),
            (Aggregate::Mean, _) => measured(sum / self.count as f64),
            (Aggregate::Percentile(rank), _) => percentile(&mut self.numbers, rank).map_or(Cell::Null, measured),
            (Aggregate::Set, _) => {
                Cell::List(self.set.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect())
            }
            (Aggregate::Min | Aggregate::First, Some([(_, cell), _]))
            | (Aggregate::Max | Aggregate::Last, Some([_, (_, cell)])) => cell,
            // One value has not changed by zero: its change is unknown.
            _ if self.count == 1 => Cell::Null,
            (_, Some([(_, first), (_, last)])) => match (first, last) {
                (Cell::Integer(first), Cell::Integer(last)) => Cell::Integer(last - first),
                (Cell::Time(first) | Cell::Duration(first), Cell::Time(last) | Cell::Duration(last)) => {
                    Cell::Duration(last.saturating_sub(first))
                }
                (Cell::Number(first), Cell::Number(last)) => Cell::Number(last - first),
                _ => Cell::Null,
            },
            (_, None) => Cell::Null,
        }
    }
}

/// Interpolates between the two values around position `(n + 1) * rank / 100`. Reorders `numbers`.
pub fn percentile(numbers: &mut [f64], rank: f64) -> Option<f64> {
    let position = position(numbers.len(), rank)?;
    let (_, &mut below, above) = numbers.select_nth_unstable_by(position as usize, f64::total_cmp);
    Some(above.iter().copied().reduce(f64::min).map_or(below, |above| below + (above - below) * position.fract()))
}

pub(crate) fn percentile_of_sorted(numbers: &[f64], rank: f64) -> Option<f64> {
    let position = position(numbers.len(), rank)?;
    let (below, above) = (numbers[position as usize], numbers[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}

fn position(count: usize, rank: f64) -> Option<f64> {
    Some(((count + 1) as f64 * rank / 100.0 - 1.0).clamp(0.0, count.checked_sub(1)? as f64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn accumulate(aggregate: Aggregate, events: &[(i64, i64)]) -> Accumulator<Cell> {
        let mut accumulator = Accumulator::default();
        for &(time, number) in events {
            accumulator.add(aggregate, Cell::Integer(number.into()), || Some(Number::Whole(number)), || (time, 0));
        }
        accumulator
    }

    #[test]
    fn percentiles_interpolate() {
        // Python's statistics.quantiles([1, 2, 4, 8, 16], n=4) gives 1.5, 4 and 12.
        let found =
            [0.0, 25.0, 50.0, 75.0, 99.0].map(|rank| percentile(&mut [16.0, 1.0, 8.0, 2.0, 4.0], rank).unwrap());
        assert_eq!(found, [1.0, 1.5, 4.0, 12.0, 16.0]);
    }

    #[test]
    fn first_and_last_go_by_time() {
        let result =
            |aggregate| accumulate(aggregate, &[(2, 50), (3, 40), (1, 10)]).finish(aggregate, Unit::None).integer();
        assert_eq!(
            [Aggregate::First, Aggregate::Last, Aggregate::Difference, Aggregate::Max].map(result),
            [10, 40, 30, 50].map(Some)
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn splitting_into_chunks_changes_nothing(events in prop::collection::vec((0..50i64, -99..99i64), 0..40), cut in 0..40usize) {
            use Aggregate::*;
            for aggregate in [Count, Sum, Min, Max, Mean, Percentile(90.0), First, Last, Difference, Distinct, Set] {
                let (before, after) = events.split_at(cut.min(events.len()));
                let mut merged = accumulate(aggregate, before);
                merged.merge(&accumulate(aggregate, after), Cell::clone);
                prop_assert_eq!(merged.finish(aggregate, Unit::None), accumulate(aggregate, &events).finish(aggregate, Unit::None));
            }
        }
    }
}
