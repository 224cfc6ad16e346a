//! One row for each event of each profile, with the weight that the profile gives it.

use jheft_analysis::{ProfileKind, ProfileRequest, Recordings, Samples, secrets};

use super::stacks::frame_label;
use super::table::SAMPLES;
use super::texts::Label;
use super::worker::{Worker, Workers};
use crate::Error;

/// `sources` names each run.
pub fn read(recordings: &Recordings, profile: ProfileKind, sources: &[Label], workers: &Workers) -> Result<(), Error> {
    let add = |samples: Samples| workers.with(|worker| add(profile, &samples, &sources[samples.run - 1], worker));
    match recordings.each_sample(&ProfileRequest::of(profile), add) {
        Err(Error::Analysis(jheft_analysis::Error::NoData(_))) => Ok(()),
        result => result,
    }
}

fn add(profile: ProfileKind, samples: &Samples, source: &Label, worker: &mut Worker) {
    let frames: Vec<_> = samples.frames.iter().map(|frame| frame_label(&frame.name)).collect();
    let threads: Vec<_> =
        samples.threads.iter().map(|name| Some(Label::new(secrets::mask(name.as_deref()?)))).collect();
    let (profile, unit) = (Label::new(profile.name()), Label::new(samples.unit.name()));
    let mut ids = vec![None; samples.stacks.len()];
    for sample in &samples.samples {
        let (stack, thread) = (sample.stack as usize, threads[sample.thread as usize].as_ref());
        let id =
            *ids[stack].get_or_insert_with(|| worker.stack(samples.stacks[stack].iter().map(|id| &frames[id.index()])));
        worker.row(SAMPLES, |columns| {
            columns[0].label(Some(&profile));
            columns[1].integer(Some(sample.weight.try_into().unwrap_or(i64::MAX)));
            columns[2].label(Some(&unit));
            columns[3].integer(Some(id));
            columns[4].label(thread);
            columns[5].integer(Some(sample.time));
            columns[6].label(Some(source));
            source.text.len() + thread.map_or(0, |thread| thread.text.len())
        });
    }
}
