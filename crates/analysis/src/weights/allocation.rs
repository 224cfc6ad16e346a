//! A sample's weight is what its thread allocated since its previous sample, so a thread's first sample also holds
//! everything that it allocated before the recording began.

use jheft_jfr::{Chunk, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::families::ALLOCATION_SAMPLE;
use super::plan::Plan;
use crate::names;
use crate::recordings::Recordings;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sample {
    time: i64,
    weight: i64,
    chunk: usize,
    offset: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Counter {
    time: i64,
    allocated: i64,
    is_carrier: bool,
}

/// By thread id.
#[derive(Default)]
struct Threads {
    first_samples: FxHashMap<i64, Sample>,
    first_counters: FxHashMap<i64, Counter>,
    started: FxHashSet<i64>,
    virtual_samples: Vec<Sample>,
}

pub(super) fn leave_out_earlier_bytes(recordings: &Recordings, plan: &mut Plan) {
    if (0..plan.chunks.len()).all(|chunk| plan.weighing(chunk, ALLOCATION_SAMPLE).is_none()) {
        return;
    }
    let mut by_chunk = recordings.map_chunks(Threads::read);
    for stretch in recordings.runs().all.iter().flat_map(|run| &run.stretches) {
        let mut threads = Threads::default();
        stretch.chunks.iter().for_each(|&chunk| threads.absorb(std::mem::take(&mut by_chunk[chunk])));
        for Sample { weight, chunk, offset, .. } in threads.corrected_samples() {
            if let Some(weighing) = plan.weighing(chunk, ALLOCATION_SAMPLE) {
                weighing.corrections.insert(offset, weight as f64);
            }
        }
    }
}

fn keep_earliest<T: Ord + Copy>(earliest: &mut FxHashMap<i64, T>, thread: i64, candidate: T) {
    earliest.entry(thread).and_modify(|known| *known = candidate.min(*known)).or_insert(candidate);
}

impl Threads {
    fn read(chunk: usize, source: &Chunk) -> Self {
        let (reader, mut threads) = (source.reader(), Self::default());
        let time = |event: &jheft_jfr::Object| event.get("startTime").integer().unwrap_or(0);
        reader.each_named(ALLOCATION_SAMPLE, |event| {
            let sample = Sample {
                time: time(&event),
                weight: event.get("weight").integer().unwrap_or(0),
                chunk,
                offset: event.offset,
            };
            match event.get("eventThread") {
                thread if thread.get("virtual").is_true() => threads.virtual_samples.push(sample),
                thread => keep_earliest(&mut threads.first_samples, names::thread_id(&thread).unwrap_or(0), sample),
            }
        });
        reader.each_named("jdk.ThreadAllocationStatistics", |event| {
            let thread = event.get("thread");
            let is_carrier = matches!(thread.get("group").get("name"), Value::Text(group) if group == "CarrierThreads");
            if let Some((id, allocated)) = names::thread_id(&thread).zip(event.get("allocated").integer()) {
                keep_earliest(&mut threads.first_counters, id, Counter { time: time(&event), allocated, is_carrier });
            }
        });
        reader.each_named("jdk.ThreadStart", |event| threads.started.extend(names::thread_id(&event.get("thread"))));
        threads
    }

    fn absorb(&mut self, other: Self) {
        other
            .first_samples
            .into_iter()
            .for_each(|(thread, sample)| keep_earliest(&mut self.first_samples, thread, sample));
        other
            .first_counters
            .into_iter()
            .for_each(|(thread, counter)| keep_earliest(&mut self.first_counters, thread, counter));
        self.started.extend(other.started);
        self.virtual_samples.extend(other.virtual_samples);
    }

    fn corrected_samples(mut self) -> Vec<Sample> {
        self.first_samples.retain(|thread, _| !self.started.contains(thread));
        self.first_counters.retain(|thread, _| !self.started.contains(thread));
        let mut corrected = Vec::new();
        // A weight below the thread's counter began at some earlier recording's last sample: its excess is unknown.
        for (thread, sample) in &self.first_samples {
            let counter = self.first_counters.get(thread).copied().filter(|counter| sample.weight >= counter.allocated);
            corrected
                .push(Sample { weight: counter.map_or(0, |counter| sample.weight - counter.allocated), ..*sample });
            counter.and_then(|_| self.first_counters.remove(thread));
        }
        // A virtual thread uses its carrier's counter, and the first to be sampled there inherits the excess.
        let mut excesses: Vec<_> = self
            .first_counters
            .values()
            .filter(|counter| counter.is_carrier)
            .map(|counter| counter.allocated)
            .collect();
        excesses.sort_unstable();
        self.virtual_samples.sort_unstable();
        for excess in excesses.into_iter().rev() {
            if let Some(position) = self.virtual_samples.iter().position(|sample| sample.weight >= excess) {
                let sample = self.virtual_samples.remove(position);
                corrected.push(Sample { weight: sample.weight - excess, ..sample });
            }
        }
        corrected
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(offset: usize, weight: i64) -> Sample {
        Sample { time: offset as i64, weight, chunk: 0, offset }
    }

    fn weights(threads: Threads) -> Vec<(usize, i64)> {
        let mut weights: Vec<_> =
            threads.corrected_samples().iter().map(|sample| (sample.offset, sample.weight)).collect();
        weights.sort_unstable();
        weights
    }

    #[test]
    fn only_threads_older_than_the_recording_are_corrected() {
        let counter = Counter { time: 0, allocated: 2000, is_carrier: false };
        let threads = Threads {
            first_samples: [(1, sample(1, 2100)), (2, sample(2, 500)), (3, sample(3, 70)), (4, sample(4, 9))]
                .into_iter()
                .collect(),
            first_counters: [(1, counter), (2, counter)].into_iter().collect(),
            started: [3].into_iter().collect(),
            virtual_samples: Vec::new(),
        };
        assert_eq!(weights(threads), [(1, 100), (2, 0), (4, 0)]);
    }

    #[test]
    fn each_carrier_passes_its_excess_to_one_virtual_thread() {
        let carrier = |allocated| Counter { time: 0, allocated, is_carrier: true };
        let threads = Threads {
            first_counters: [(1, carrier(400)), (2, carrier(600))].into_iter().collect(),
            virtual_samples: vec![sample(1, 5), sample(2, 603), sample(3, 402), sample(4, 700)],
            ..Threads::default()
        };
        assert_eq!(weights(threads), [(2, 3), (3, 2)]);
    }
}
