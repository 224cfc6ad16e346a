//! What is in the files, by event type.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::recordings::Recordings;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub version: String,
    pub chunks: usize,
    /// Since the epoch.
    pub start_nanos: i64,
    /// The chunks' durations, added up.
    pub duration_nanos: i64,
    /// Most frequent first. As in the JDK's summary, checkpoints and metadata have rows too.
    pub events: Vec<EventCount>,
}

#[derive(Serialize)]
pub struct EventCount {
    #[serde(rename = "type")]
    pub name: String,
    pub count: u64,
    pub bytes: u64,
}

impl Recordings {
    pub fn summary(&self) -> Summary {
        let declared = self.all_types().filter(|(_, ty)| ty.is_event() && ty.id > 1);
        let mut totals: BTreeMap<&str, (u64, u64)> = declared.map(|(_, ty)| (&*ty.recorded_name, (0, 0))).collect();
        for chunk in self.chunks() {
            let events = chunk.present_types().map(|ty| (ty.id, ty.recorded_name.as_str()));
            for (id, name) in [(0, "jdk.Metadata"), (1, "jdk.Checkpoint")].into_iter().chain(events) {
                let (total, tally) = (totals.entry(name).or_default(), chunk.tally(id));
                *total = (total.0 + tally.count, total.1 + tally.bytes);
            }
        }
        let mut events: Vec<_> =
            totals.into_iter().map(|(name, (count, bytes))| EventCount { name: name.into(), count, bytes }).collect();
        events.sort_by_key(|row| std::cmp::Reverse(row.count));
        let headers = || self.chunks().map(|chunk| chunk.header);
        Summary {
            version: headers().next().map(|header| format!("{}.{}", header.major, header.minor)).unwrap_or_default(),
            chunks: self.chunks().len(),
            start_nanos: headers().map(|header| header.start_nanos).min().unwrap_or(0),
            duration_nanos: headers().fold(0, |sum: i64, header| sum.saturating_add(header.duration_nanos)),
            events,
        }
    }
}
