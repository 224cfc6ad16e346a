//! A profile as a table.

use jheft_profile::{Frame, Grouping, Row, Unit};
use serde::Serialize;

use crate::error::Error;
use crate::query::DuringSummary;
use crate::recordings::Recordings;
use crate::weights::{Events, ProfileKind, ProfileRequest, Timeline};

/// How many of the first rows must come in the same order by samples as by weight for the two to agree.
const COMPARED_ROWS: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub enum By {
    Method,
    Line,
    Class,
    Package,
    /// The nearest application method.
    Site,
    Thread,
    /// The allocated or thrown class, the lock, the file or the host.
    Target,
    Field(String),
    Callers(String),
    Callees(String),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Top {
    pub title: String,
    pub unit: Unit,
    pub total: u64,
    pub samples: u64,
    pub cpu_total_nanos: Option<u64>,
    pub notes: Vec<String>,
    pub rows: Vec<Row>,
    /// The leading rows by count of samples, if that ranks them otherwise than weight does.
    pub by_samples: Vec<Row>,
    pub timeline: Timeline,
    pub during: Option<DuringSummary>,
}

impl By {
    /// The leaf of a wait or a throw is always the same JDK method, so those go by their site.
    pub fn default_for(events: &Events) -> Self {
        match events {
            Events::Profile(ProfileKind::Lock | ProfileKind::Io | ProfileKind::Exceptions | ProfileKind::Native) => {
                Self::Site
            }
            _ => Self::Method,
        }
    }
}

impl Recordings {
    pub fn top(&self, mut request: ProfileRequest, by: &By) -> Result<Top, Error> {
        let shape = &mut request.shape;
        match by {
            By::Line => shape.lines = true,
            By::Thread => (shape.without_frames, shape.threads) = (true, true),
            By::Target => (shape.without_frames, shape.targets) = (true, true),
            By::Field(field) => {
                (shape.without_frames, shape.targets, shape.target_field) = (true, true, Some(field.clone()))
            }
            _ => {}
        }
        let weighed = self.profile(&request)?;
        let (profile, total) = (&weighed.profile, weighed.profile.total());
        let rows = match by {
            By::Class => profile.ranking(Grouping::Class),
            By::Package => profile.ranking(Grouping::Package),
            By::Site => profile.ranking(Grouping::Site),
            By::Callers(method) => profile.callers(method_named(profile.frames(), method)?),
            By::Callees(method) => profile.callees(method_named(profile.frames(), method)?),
            _ => profile.ranking(Grouping::Frame),
        };
        let by_samples = if matches!(by, By::Callers(_) | By::Callees(_)) { Vec::new() } else { disagreement(&rows) };
        Ok(Top {
            unit: profile.unit.clone(),
            total: total.amount,
            samples: total.samples,
            title: weighed.title,
            cpu_total_nanos: weighed.cpu_total_nanos,
            notes: weighed.notes,
            rows,
            by_samples,
            timeline: weighed.timeline,
            during: weighed.during,
        })
    }
}

/// A method may be named without its package, or without its class too.
fn method_named<'a>(frames: &[Frame], name: &'a str) -> Result<impl Fn(&Frame) -> bool + use<'a>, Error> {
    let is_named = move |frame: &Frame| {
        let without_signature = frame.name.split('(').next().unwrap_or_default();
        [&frame.name, without_signature]
            .iter()
            .any(|full| full.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
    };
    if frames.iter().any(is_named) {
        Ok(is_named)
    } else {
        Err(Error::unknown("method in this profile called", name, frames.iter().map(|frame| frame.name.as_str())))
    }
}

fn disagreement(rows: &[Row]) -> Vec<Row> {
    let mut by_samples: Vec<&Row> = rows.iter().filter(|row| row.own > 0).collect();
    by_samples.sort_by_key(|row| std::cmp::Reverse(row.samples));
    by_samples.truncate(COMPARED_ROWS);
    let agrees = by_samples.iter().zip(rows).all(|(a, b)| a.name == b.name);
    if agrees { Vec::new() } else { by_samples.into_iter().cloned().collect() }
}
