//! A first look: which JVM, when, and the top of each profile.

use std::fmt;

use jheft_profile::{counted, format_nanos};
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;

use crate::error::Error;
use crate::names;
use crate::query::Filter;
use crate::recordings::Recordings;
use crate::top::{By, Top};
use crate::weights::{ProfileKind, ProfileRequest, Weighed};

const ROWS: usize = 5;
const RUNS_LISTED: usize = 10;

#[derive(Default, Serialize)]
pub struct Overview {
    pub runs: Vec<RunDescription>,
    pub gc: Vec<crate::gc::Totals>,
    pub profiles: Vec<ProfileTop>,
}

/// One JVM's life. It leaves out the program's arguments, which may hold secrets.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunDescription {
    /// Counted from 1.
    pub run: usize,
    pub file: String,
    pub jvm: Option<String>,
    pub pid: Option<i64>,
    pub main: Option<String>,
    /// Since the epoch.
    pub start_nanos: i64,
    pub end_nanos: i64,
    pub utc_offset_seconds: i32,
}

#[derive(Serialize)]
pub struct ProfileTop {
    pub profile: ProfileKind,
    #[serde(flatten)]
    pub top: Top,
}

impl Overview {
    pub(crate) fn tops<'a>(
        profiles: impl Iterator<Item = (ProfileKind, &'a Weighed)>,
    ) -> Result<Vec<ProfileTop>, Error> {
        let top = |(profile, weighed)| {
            let by = if matches!(profile, ProfileKind::Cpu | ProfileKind::Wall) { By::Method } else { By::Site };
            let mut top = Top::of(weighed, &by)?;
            top.rows.truncate(ROWS);
            top.rows.retain(|row| row.own > 0);
            Ok(ProfileTop { profile, top })
        };
        let mut tops = profiles.map(top).collect::<Result<Vec<_>, Error>>()?;
        // Without native samples, the JDK's wall clock only repeats its CPU profile.
        tops.dedup_by(|wall, cpu| {
            wall.profile == ProfileKind::Wall && (wall.top.total, &wall.top.rows) == (cpu.top.total, &cpu.top.rows)
        });
        Ok(tops)
    }

    /// A line for each of the first runs, and one for its collections.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for run in self.runs.iter().take(RUNS_LISTED) {
            let number = if self.runs.len() > 1 { format!("Run {}, ", run.run) } else { String::new() };
            let offset = Offset::from_seconds(run.utc_offset_seconds).unwrap_or(Offset::UTC);
            let start = offset.to_datetime(Timestamp::from_nanosecond(run.start_nanos.into()).unwrap_or_default());
            let length = format_nanos(run.end_nanos.saturating_sub(run.start_nanos) as f64);
            lines.push(format!("{number}{run}, {length} from {} UTC{offset}", start.strftime("%F %T")));
            lines.extend(self.gc.iter().filter(|gc| gc.run == run.run && self.runs.len() == 1).map(|gc| {
                let [paused, longest] = [gc.pauses.total_nanos, gc.pauses.max_nanos].map(|it| format_nanos(it as f64));
                let (count, share) = (counted(gc.collections, "collection"), gc.paused_share * 100.0);
                format!("GC: {count} paused it for {paused}, {share:.1}% of the time, longest {longest}")
            }));
        }
        lines.extend(
            (self.runs.len() > RUNS_LISTED)
                .then(|| format!("and {}", counted(self.runs.len() - RUNS_LISTED, "more run"))),
        );
        lines
    }
}

impl fmt::Display for RunDescription {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let jvm: Vec<_> = [self.main.clone(), self.pid.map(|pid| format!("pid {pid}")), self.jvm.clone()]
            .into_iter()
            .flatten()
            .collect();
        write!(formatter, "{}: {}", self.file, if jvm.is_empty() { "JVM not recorded".into() } else { jvm.join(", ") })
    }
}

impl Recordings {
    /// Every profile that has weight, from one pass.
    pub(crate) fn all_profiles(&self, filter: &Filter) -> Vec<(ProfileKind, Weighed)> {
        let kinds = self.profile_kinds();
        let request = |&kind| ProfileRequest { filter: filter.clone(), ..ProfileRequest::of(kind) };
        let profiles = self.profiles(&kinds.iter().map(request).collect::<Vec<_>>(), |_, _| ());
        kinds.into_iter().zip(profiles).filter_map(|(kind, weighed)| Some((kind, weighed.ok()?))).collect()
    }

    pub fn describe_runs(&self) -> Vec<RunDescription> {
        let runs = (1..).zip(&self.runs().all).map(|(number, run)| {
            let first = self.chunk(run.chunks[0]);
            let information = run.chunks.iter().find_map(|&chunk| {
                let reader = self.chunk(chunk).reader();
                let event = reader.first_named("jdk.JVMInformation")?;
                let main = names::text(&event, "javaArguments")
                    .split_whitespace()
                    .next()
                    .map(|main| crate::secrets::mask(main).into_owned());
                Some((
                    Some(jvm_name(&names::text(&event, "jvmName"), &names::text(&event, "jvmVersion"))),
                    event.get("pid").integer(),
                    main,
                ))
            });
            let (jvm, pid, main) = information.unwrap_or_default();
            let utc_offset_seconds = first.metadata().utc_offset_seconds;
            RunDescription {
                run: number,
                file: first.file().to_owned(),
                jvm,
                pid,
                main,
                start_nanos: run.span.start,
                end_nanos: run.span.end,
                utc_offset_seconds,
            }
        });
        runs.collect()
    }
}

/// The JDK's version is a sentence with `JRE (VERSION)` in it; a profiler's is the version alone.
fn jvm_name(name: &str, version: &str) -> String {
    let inner = version
        .split_once(" JRE ")
        .and_then(|(_, rest)| rest.split(", built").next()?.rsplit_once('(')?.1.strip_suffix(')'));
    format!("{name} {}", inner.unwrap_or(version))
}
