//! One row for each event of each profile, with the weight that the profile gives it.

use jheft_analysis::{ProfileKind, ProfileRequest, Recordings, Samples, secrets};

use super::stacks::NamedFrame;
use super::table::SAMPLES;
use super::worker::{Worker, Workers};
use crate::Error;

/// `sources` names each run.
pub fn read(recordings: &Recordings, sources: &[String], workers: &Workers) -> Result<(), Error> {
    recordings.profile_kinds().into_iter().try_for_each(|profile| {
        let add = |samples: Samples| workers.with(|worker| add(profile, &samples, &sources[samples.run - 1], worker));
        match recordings.each_sample(&ProfileRequest::of(profile), add) {
            Err(Error::Analysis(jheft_analysis::Error::NoData(_))) => Ok(()),
            result => result,
        }
    })
}

fn add(profile: ProfileKind, samples: &Samples, source: &str, worker: &mut Worker) {
    let frames: Vec<_> = samples.frames.iter().map(|frame| NamedFrame::new(&frame.name)).collect();
    let threads: Vec<_> = samples.threads.iter().map(|name| name.as_deref().map(secrets::mask)).collect();
    let mut ids = vec![None; samples.stacks.len()];
    for sample in &samples.samples {
        let (stack, thread) = (sample.stack as usize, threads[sample.thread as usize].as_deref());
        let id =
            *ids[stack].get_or_insert_with(|| worker.stack(samples.stacks[stack].iter().map(|id| &frames[id.index()])));
        worker.row(SAMPLES, |columns| {
            columns[0].text(Some(profile.name()));
            columns[1].integer(Some(sample.weight.try_into().unwrap_or(i64::MAX)));
            columns[2].text(Some(samples.unit.name()));
            columns[3].integer(Some(id));
            columns[4].text(thread);
            columns[5].integer(Some(sample.time));
            columns[6].text(Some(source));
            source.len() + thread.map_or(0, str::len)
        });
    }
}
