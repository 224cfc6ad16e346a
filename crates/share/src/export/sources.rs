//! The JVMs that the events come from.

use std::collections::BTreeMap;
use std::ops::Range;

use jheft_analysis::{Recordings, secrets};

use super::table::SOURCES;
use super::texts::Label;
use super::worker::Worker;

/// Adds a row for each JVM in each file, and gives each run's name, which is the same in all of that JVM's files.
pub fn read(recordings: &Recordings, worker: &mut Worker) -> Vec<Label> {
    let runs = recordings.describe_runs();
    let mut jvm_starts = vec![None; runs.len()];
    let mut spans: BTreeMap<(usize, &str), Range<i64>> = BTreeMap::new();
    for (index, chunk) in recordings.chunks().enumerate() {
        let (run, own) = (recordings.run_of(index), chunk.header.start_nanos..chunk.header.end_nanos());
        let started = || chunk.reader().first_named("jdk.JVMInformation")?.get("jvmStartTime").integer();
        jvm_starts[run] = jvm_starts[run].or_else(started);
        let span = spans.entry((run, chunk.file())).or_insert(own.clone());
        *span = span.start.min(own.start)..span.end.max(own.end);
    }
    let mains: Vec<_> = runs.iter().map(|run| run.main.as_deref().map(secrets::mask)).collect();
    let names = runs.iter().zip(&mains).zip(jvm_starts).map(|((run, main), jvm_start)| match jvm_start {
        Some(nanos) => format!("{}:{}@{}", main.as_deref().unwrap_or("java"), run.pid.unwrap_or(0), nanos / 1_000_000),
        None => format!("{}@{}", run.file, run.start_nanos / 1_000_000),
    });
    let names: Vec<_> = names.map(Label::new).collect();
    for ((run, file), span) in spans {
        worker.row(SOURCES, |columns| {
            columns[0].label(Some(&names[run]));
            columns[1].text(Some(file));
            columns[2].text(mains[run].as_deref());
            columns[3].text(runs[run].jvm.as_deref());
            columns[4].integer(runs[run].pid);
            columns[5].integer(Some(span.start));
            columns[6].integer(Some(span.end));
            names[run].text.len() + file.len()
        });
    }
    names
}
