//! One row for each event of each profile, with the weight that the profile gives it.

use jheft_analysis::{Sample, Sampler};
use jheft_profile::Frame;

use super::stacks::frame_label;
use super::table::SAMPLES;
use super::texts::Label;
use super::worker::Worker;

pub struct SampleRows {
    /// Each profile's name and unit.
    profiles: Vec<[Label; 2]>,
    no_stack: Label,
}

impl SampleRows {
    pub fn new(sampler: &Sampler) -> Self {
        let profiles = sampler.profiles().map(|(kind, unit)| [kind.name(), unit.name()].map(Label::new));
        Self { profiles: profiles.collect(), no_stack: frame_label(&Frame::no_stack().name) }
    }

    #[inline]
    pub fn add(&self, sample: Sample, stack: Option<i64>, thread: Option<&Label>, source: &Label, worker: &mut Worker) {
        let stack = stack.unwrap_or_else(|| worker.stack([&self.no_stack].into_iter()));
        let [profile, unit] = &self.profiles[sample.profile];
        worker.row(SAMPLES, |columns| {
            columns[0].label(Some(profile));
            columns[1].integer(Some(sample.weight.try_into().unwrap_or(i64::MAX)));
            columns[2].label(Some(unit));
            columns[3].integer(Some(stack));
            columns[4].label(thread);
            columns[5].integer(Some(sample.time));
            columns[6].label(Some(source));
            source.text.len() + thread.map_or(0, |thread| thread.text.len())
        });
    }
}
