//! When to stop each JVM of a command that is recorded for a duration.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::error::Error;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// A recording that is only just beginning cannot be stopped yet. The tries outlast a JVM's own limit.
const TRIES: u32 = 10;

pub(crate) struct Schedule {
    pub deadline: Instant,
    length: Duration,
    last_look: Option<Instant>,
    /// By pid, when to stop it and the tries that are left.
    jvms: BTreeMap<u32, (Instant, u32)>,
}

impl Schedule {
    pub fn new(start: Instant, length: Duration) -> Self {
        Self { deadline: start + length, length, last_look: None, jvms: BTreeMap::new() }
    }

    pub fn is_over(&self) -> bool {
        self.last_look.is_some()
    }

    /// Stops those of the `running` JVMs whose time is up, and gives the failures that are final. One that began after
    /// the deadline gets the whole length.
    pub fn keep(
        &mut self,
        now: Instant,
        running: impl FnOnce() -> Vec<u32>,
        mut stop: impl FnMut(u32) -> Result<(), Error>,
    ) -> Vec<Error> {
        if now < self.last_look.map_or(self.deadline, |last| last + BETWEEN_LOOKS) {
            return Vec::new();
        }
        let due = if self.last_look.replace(now).is_some() { now + self.length } else { now };
        let mut failures = Vec::new();
        for pid in running() {
            let (due, tries) = self.jvms.entry(pid).or_insert((due, TRIES));
            if *due <= now && *tries > 0 {
                let failure = stop(pid).err();
                *tries = if failure.is_some() { *tries - 1 } else { 0 };
                failures.extend(failure.filter(|_| *tries == 0));
            }
        }
        failures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_jvm_is_stopped_once_and_a_late_one_after_the_whole_length() {
        let (start, second) = (Instant::now(), Duration::from_secs(1));
        let (mut schedule, mut tried, mut failures) = (Schedule::new(start, 3 * second), Vec::new(), 0);
        for time in 0..30 {
            let running = || if time < 5 { vec![1, 2, 4] } else { vec![1, 2, 3, 4] };
            let stop = |pid| {
                tried.extend((pid != 4).then_some((pid, time)));
                if (pid, time) == (2, 3) || pid == 4 { Err(Error::Refused(String::new())) } else { Ok(()) }
            };
            failures += schedule.keep(start + time * second, running, stop).len();
        }
        assert_eq!((tried, failures), (vec![(1, 3), (2, 3), (2, 4), (3, 8)], 1));
    }
}
