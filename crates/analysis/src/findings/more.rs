//! The commands and pages that show more of a finding's evidence.

use std::ops::Range;
use std::path::Path;

use super::case::{Case, Dumps};
use super::finding::{Focus, More};
use super::recorded::Wanted;
use super::sites::Site;
use super::words::quoted;
use crate::query::Filter;

impl Case<'_> {
    /// A command on the recording, and the page with the same.
    pub fn more(&self, command: &str, options: &str, page: &'static str) -> More {
        More(
            format!("jheft {command} {} {options}", self.arguments).trim_end().into(),
            Focus { page, ..Focus::default() },
        )
    }

    pub fn more_of(&self, wanted: Wanted, site: Option<&Site>) -> More {
        let what = match wanted.kind() {
            Some(kind) => format!("-p {}", kind.name()),
            None => {
                let weight = wanted.weight().map(|field| format!(" --weight {field}")).unwrap_or_default();
                format!("--event {}{weight}", wanted.event().unwrap_or_default())
            }
        };
        let how = site.map_or("--by site".into(), |site| format!("--callers {}", quoted(&site.frame)));
        let More(command, focus) =
            self.more("top", &format!("{what} {how}"), if wanted.kind().is_some() { "profiles" } else { "events" });
        let event = wanted.event().filter(|_| wanted.kind().is_none()).map(str::to_owned);
        More(command, Focus { profile: wanted.kind(), event, ..focus })
    }

    pub fn more_events(&self, event: &str) -> More {
        let More(command, focus) = self.more(&format!("view {event}"), "", "events");
        More(command, Focus { event: Some(format!("jdk.{event}")), ..focus })
    }

    pub fn more_gc(&self) -> More {
        self.more("gc", "", "gc")
    }

    pub fn more_threads(&self, dumps: &Dumps) -> More {
        let mut files: Vec<_> = dumps.report.dumps.iter().map(|dump| dump.file).collect();
        files.dedup();
        More(format!("jheft threads {}", arguments(&files)), Focus { page: "threads", ..Focus::default() })
    }
}

/// Files for a command line. One in an archive goes by the archive, and many by their folder.
pub(super) fn arguments(files: &[&str]) -> String {
    const MOST: usize = 5;
    let on_disk =
        files.iter().map(|file| Path::new(file).ancestors().find(|path| path.is_file()).unwrap_or(Path::new(file)));
    let mut paths: Vec<_> = on_disk.collect();
    paths.dedup();
    let folder = paths
        .first()
        .and_then(|first| first.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder))));
    match folder.filter(|folder| paths.len() > MOST && !folder.as_os_str().is_empty()) {
        Some(folder) => quoted(&folder.to_string_lossy()),
        None => paths.iter().map(|path| quoted(&path.to_string_lossy())).collect::<Vec<_>>().join(" "),
    }
}

/// The ends of `span` that the filter gave, as options.
pub(super) fn time_options(filter: &Filter, span: &Range<i64>) -> String {
    let ends = [("from", filter.from, span.start), ("to", filter.to, span.end)];
    let options = ends.into_iter().filter_map(|(flag, given, nanos)| {
        given.and(jiff::Timestamp::from_nanosecond(nanos.into()).ok()).map(|time| format!(" --{flag} {time}"))
    });
    options.collect()
}
