//! A profile as a table.

use jheft_profile::{Frame, Grouping, Row, Unit};
use serde::Serialize;

use crate::error::Error;
use crate::query::DuringSummary;
use crate::recordings::Recordings;
use crate::weights::{Events, ProfileKind, ProfileRequest, Shape, Timeline, Weighed};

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
    /// The call tree, down to its heaviest nodes of this number.
    Tree(usize),
    /// The JVM.
    Source,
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
    /// Adds what the rows need to a profile's stacks.
    pub fn shape(&self, shape: &mut Shape) {
        match self {
            Self::Line => shape.lines = true,
            Self::Thread => (shape.without_frames, shape.threads) = (true, true),
            Self::Target => (shape.without_frames, shape.targets) = (true, true),
            Self::Field(field) => {
                (shape.without_frames, shape.targets, shape.target_field) = (true, true, Some(field.clone()))
            }
            _ => {}
        }
    }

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
        by.shape(&mut request.shape);
        if *by == By::Source {
            return self.top_by_source(request);
        }
        Top::of(&self.profile(&request)?, by)
    }

    /// Each JVM's weight, with the site that has most of it there.
    fn top_by_source(&self, mut request: ProfileRequest) -> Result<Top, Error> {
        request.shape.condensed = true;
        let whole = Shape { without_frames: true, threads: true, ..Shape::default() };
        let whole = Top::of(&self.profile(&ProfileRequest { shape: whole, ..request.clone() })?, &By::Thread)?;
        let rows = self.map_runs(&request.filter, |number, run, filter| {
            let weighed =
                match run.profile(&ProfileRequest { filter: filter.clone(), time_slices: 0, ..request.clone() }) {
                    Err(Error::NoData(_) | Error::Unknown { .. }) => return Ok(None),
                    weighed => weighed?,
                };
            let (total, site) = (weighed.profile.total(), weighed.profile.ranking(Grouping::Site).swap_remove(0));
            let share = site.own as f64 * 100.0 / total.amount as f64;
            let name = format!("{} (run {number}): {share:.0}% in {}", run.chunk(0).file(), site.name);
            Ok(Some(Row { name, own: total.amount, total: total.amount, samples: total.samples, depth: None }))
        })?;
        let mut rows: Vec<_> = rows.into_iter().flatten().collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.own));
        Ok(Top { rows, by_samples: Vec::new(), ..whole })
    }
}

impl Top {
    pub fn of(weighed: &Weighed, by: &By) -> Result<Self, Error> {
        let (profile, total) = (&weighed.profile, weighed.profile.total());
        let rows = match by {
            By::Class => profile.ranking(Grouping::Class),
            By::Package => profile.ranking(Grouping::Package),
            By::Site => profile.ranking(Grouping::Site),
            By::Callers(method) => profile.callers(method_named(profile.frames(), method)?),
            By::Callees(method) => profile.callees(method_named(profile.frames(), method)?),
            By::Tree(nodes) => profile.heaviest_calls(*nodes),
            _ => profile.ranking(Grouping::Frame),
        };
        let by_samples =
            if matches!(by, By::Callers(_) | By::Callees(_) | By::Tree(_)) { Vec::new() } else { disagreement(&rows) };
        Ok(Top {
            unit: profile.unit.clone(),
            total: total.amount,
            samples: total.samples,
            title: weighed.title.clone(),
            cpu_total_nanos: weighed.cpu_total_nanos,
            notes: weighed.notes.clone(),
            rows,
            by_samples,
            timeline: weighed.timeline.clone(),
            during: weighed.during.clone(),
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
