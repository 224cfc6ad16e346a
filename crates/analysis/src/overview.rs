//! A first look: which JVM, when, and the top of each profile.

use serde::Serialize;

use crate::error::Error;
use crate::names;
use crate::query::Filter;
use crate::recordings::Recordings;
use crate::top::{By, Top};
use crate::weights::{ProfileKind, ProfileRequest};

const ROWS: usize = 5;

#[derive(Serialize)]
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

impl Recordings {
    pub fn overview(&self, filter: &Filter) -> Result<Overview, Error> {
        let mut profiles: Vec<ProfileTop> = Vec::new();
        for profile in self.profile_kinds() {
            let by = if matches!(profile, ProfileKind::Cpu | ProfileKind::Wall) { By::Method } else { By::Site };
            match self.top(ProfileRequest { filter: filter.clone(), ..ProfileRequest::of(profile) }, &by) {
                Ok(mut top) => {
                    top.rows.truncate(ROWS);
                    top.rows.retain(|row| row.own > 0);
                    profiles.push(ProfileTop { profile, top });
                }
                Err(Error::NoData(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let runs = self.describe_runs().into_iter().filter(|it| filter.run.is_none_or(|run| run == it.run)).collect();
        // Without native samples, the JDK's wall clock only repeats its CPU profile.
        profiles.dedup_by(|wall, cpu| {
            wall.profile == ProfileKind::Wall && (wall.top.total, &wall.top.rows) == (cpu.top.total, &cpu.top.rows)
        });
        let gc = self.gc(&Filter { from: filter.from, to: filter.to, run: filter.run, ..Filter::default() })?.runs;
        Ok(Overview { runs, gc, profiles })
    }

    pub fn describe_runs(&self) -> Vec<RunDescription> {
        let runs = (1..).zip(&self.runs().all).map(|(number, run)| {
            let first = self.chunk(run.chunks[0]);
            let information = run.chunks.iter().find_map(|&chunk| {
                let reader = self.chunk(chunk).reader();
                let event = reader.first_named("jdk.JVMInformation")?;
                let main = names::text(&event, "javaArguments").split_whitespace().next().map(str::to_owned);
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
