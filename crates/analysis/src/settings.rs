//! The settings that were in force, which can change in the middle of a file.

use rustc_hash::FxHashMap;

use crate::recordings::Recordings;

/// For each run, the history of each setting.
pub(crate) struct Settings(Vec<RunSettings>);

#[derive(Default)]
pub(crate) struct RunSettings(FxHashMap<(&'static str, String), Vec<(i64, String)>>);

impl Settings {
    /// Reads the settings of these event types.
    pub fn read(recordings: &Recordings, events: &[&'static str]) -> Self {
        let found = recordings.map_chunks(|_, chunk| {
            let (reader, mut found) = (chunk.reader(), Vec::new());
            reader.each_named("jdk.ActiveSetting", |setting| {
                let ty = setting.get("id").integer().and_then(|id| chunk.metadata().by_id(id as u64));
                if let Some(&event) = ty.and_then(|ty| events.iter().find(|&&event| event == ty.name))
                    && let (Some(name), Some(value)) = (setting.get("name").text(), setting.get("value").text())
                {
                    found.push((
                        event,
                        name.into_owned(),
                        setting.get("startTime").integer().unwrap_or(0),
                        value.into_owned(),
                    ));
                }
            });
            found
        });
        let runs = recordings.runs();
        let mut settings: Vec<_> = runs.all.iter().map(|_| RunSettings::default()).collect();
        for (&run, found) in runs.of_chunk.iter().zip(found) {
            for (event, name, time, value) in found {
                settings[run].0.entry((event, name)).or_default().push((time, value));
            }
        }
        for history in settings.iter_mut().flat_map(|run| run.0.values_mut()) {
            history.sort();
            history.dedup_by(|later, earlier| later.1 == earlier.1);
        }
        Self(settings)
    }

    pub fn of_run(&self, run: usize) -> &RunSettings {
        &self.0[run]
    }
}

impl RunSettings {
    /// Each change of a setting, by time.
    pub fn history(&self, event: &'static str, name: &str) -> &[(i64, String)] {
        self.0.get(&(event, name.to_owned())).map_or(&[], Vec::as_slice)
    }

    /// The value at a time. The first value also holds before it was written down.
    pub fn at(&self, event: &'static str, name: &str, time: i64) -> Option<&str> {
        let history = self.history(event, name);
        history
            .get(history.partition_point(|(since, _)| *since <= time).saturating_sub(1))
            .map(|(_, value)| value.as_str())
    }
}
