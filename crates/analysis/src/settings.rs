//! The settings that were in force, which can change in the middle of a file.

use rustc_hash::FxHashMap;

use crate::recordings::Recordings;
use crate::weights::has_settings_for_profiles;

/// For each run, the history of each setting.
pub(crate) struct Settings(Vec<RunSettings>);

/// By event type, then by the setting's name.
#[derive(Default)]
pub(crate) struct RunSettings(FxHashMap<String, FxHashMap<String, Vec<(i64, String)>>>);

/// The value at a time, of values that each hold from their own. The first also holds before it was written down.
#[inline]
pub(crate) fn in_force<T>(history: &[(i64, T)], time: i64) -> Option<&T> {
    history.get(history.partition_point(|(since, _)| *since <= time).saturating_sub(1)).map(|(_, value)| value)
}

impl Settings {
    pub fn read(recordings: &Recordings) -> Self {
        let found = recordings.map_chunks(|_, chunk| {
            let (reader, mut found) = (chunk.reader(), Vec::new());
            reader.each_named("jdk.ActiveSetting", |setting| {
                let ty = setting.get("id").integer().and_then(|id| chunk.metadata().by_id(id as u64));
                if let Some(ty) = ty.filter(|ty| has_settings_for_profiles(&ty.name))
                    && let (Some(name), Some(value)) = (setting.get("name").text(), setting.get("value").text())
                {
                    let time = setting.get("startTime").integer().unwrap_or(0);
                    found.push((&ty.name, name.into_owned(), time, value.into_owned()));
                }
            });
            found
        });
        let runs = recordings.runs();
        let mut settings: Vec<_> = runs.all.iter().map(|_| RunSettings::default()).collect();
        for (&run, found) in runs.of_chunk.iter().zip(found) {
            for (event, name, time, value) in found {
                settings[run].0.entry(event.clone()).or_default().entry(name).or_default().push((time, value));
            }
        }
        for history in settings.iter_mut().flat_map(|run| run.0.values_mut()).flat_map(|event| event.values_mut()) {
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
    /// Each change of a setting, by time. Only those of the event types behind profiles are known.
    pub fn history(&self, event: &str, name: &str) -> &[(i64, String)] {
        self.0.get(event).and_then(|settings| settings.get(name)).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, event: &str, name: &str, time: i64) -> Option<&str> {
        in_force(self.history(event, name), time).map(String::as_str)
    }
}
