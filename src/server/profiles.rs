//! Profiles: as flame graphs, as tables, over time and as files.

use std::path::Path;
use std::sync::Arc;

use axum::http::header;
use axum::response::IntoResponse;
use jheft_analysis::explore::{CutTree, FlameView, Neighbours};
use jheft_analysis::top::{By, Top};
use jheft_analysis::{Events, ProfileRequest, Shape, Weighed};
use jheft_profile::{Export, Format};
use serde_json::json;

use super::answer::{Answer, Failure, json};
use super::question::Question;
use super::session::Session;
use crate::args::{ProfileArgs, key_named};
use crate::formats::FORMATS;

const MOST_SLICES: usize = 4000;
/// The only fields to rank by, since a field that is grouped by cannot be told from a secret.
const FIELDS: [&str; 2] = ["address", "previousOwner"];

#[derive(clap::Args)]
pub struct FlameArgs {
    #[arg(long)]
    pub inverted: bool,
    #[arg(long)]
    callers: Option<String>,
    #[arg(long)]
    callees: Option<String>,
    #[arg(long)]
    focus: Vec<String>,
    #[arg(long, default_value = "")]
    query: String,
    #[arg(long)]
    regex: bool,
}

impl FlameArgs {
    pub fn split(self) -> (Option<Neighbours>, FlameView) {
        let Self { inverted, callers, callees, focus, query, regex } = self;
        let around = callers.map(Neighbours::Callers).or(callees.map(Neighbours::Callees));
        (around.or(inverted.then_some(Neighbours::Inverted)), FlameView { focus, query, regex })
    }
}

fn request(session: &Session, question: &Question) -> Result<ProfileRequest, Failure> {
    Ok(question.read::<ProfileArgs>()?.request(&session.profile_kinds(), Shape::default()))
}

fn weigh(session: &Session, request: &ProfileRequest) -> Result<Arc<Weighed>, Failure> {
    Ok(match (session.explorer(), session.dumps) {
        (Err(_), Some(dumps)) => Arc::new(dumps.profile(request)?),
        (explorer, _) => explorer?.profile(request)?,
    })
}

fn key(question: &Question, request: &ProfileRequest) -> Result<Option<By>, Failure> {
    let neighbours = question.text("callers").map(|name| By::Callers(name.into()));
    let neighbours = neighbours.or(question.text("callees").map(|name| By::Callees(name.into())));
    match neighbours.or(question.text("by").map(|name| key_named(name, false))) {
        Some(By::Field(field)) if !FIELDS.contains(&field.as_str()) || matches!(request.events, Events::Type(_)) => {
            Err(Failure::Invalid(format!("the page does not rank by `{field}`; `jheft top --by` does")))
        }
        by => Ok(by),
    }
}

fn slices(question: &Question) -> Result<usize, Failure> {
    Ok(question.number("slices")?.unwrap_or(200).clamp(1, MOST_SLICES))
}

pub fn flame(session: &Session, question: &Question) -> Answer {
    let (request, (neighbours, view)) = (request(session, question)?, question.read::<FlameArgs>()?.split());
    let weighed = weigh(session, &request)?;
    let rearranged = session.rearrange(&request, &weighed.profile, neighbours)?;
    json(CutTree::of(rearranged.as_deref().unwrap_or(&weighed.profile), &view))
}

pub fn top(session: &Session, question: &Question) -> Answer {
    let mut request = request(session, question)?;
    let by = key(question, &request)?.unwrap_or_else(|| By::default_for(&request.events));
    let top = match session.explorer() {
        Ok(explorer) => explorer.top(request, &by)?,
        Err(_) => {
            by.shape(&mut request.shape);
            Arc::new(Top::of(&*weigh(session, &request)?, &by)?)
        }
    };
    let (page, Top { title, unit, total, samples, notes, .. }) = (top.page(&question.window()?), &*top);
    json(json!({
        "title": title, "unit": unit, "total": total, "samples": samples, "notes": notes,
        "count": page.count, "rows": page.rows,
    }))
}

pub fn timeline(session: &Session, question: &Question) -> Answer {
    let mut request = request(session, question)?;
    let by = key(question, &request)?;
    if by.is_none() {
        By::Thread.shape(&mut request.shape);
    }
    json(session.explorer()?.breakdown(&request, by.as_ref(), slices(question)?)?)
}

pub fn locks(session: &Session, question: &Question) -> Answer {
    let (classes, notes) = session.explorer()?.lock_classes(&question.filter()?)?;
    json(json!({ "classes": classes, "notes": notes }))
}

pub fn lanes(session: &Session, question: &Question) -> Answer {
    json(session.explorer()?.lanes(&question.filter()?, slices(question)?, &question.window()?)?)
}

pub fn export(session: &Session, question: &Question) -> Answer {
    let name = question.required("format")?;
    let file = FORMATS.into_iter().find(|it| it.name == name).ok_or(Failure::Invalid("no such format".into()))?;
    let (request, inverted) = (request(session, question)?, question.read::<FlameArgs>()?.inverted);
    let weighed = weigh(session, &request)?;
    let reversed = (inverted && file.format != Format::Html).then(|| Neighbours::Inverted.of(&weighed.profile));
    let (title, mut bytes) = (format!("{}: {}", weighed.title, session.title), Vec::new());
    let profile = reversed.as_ref().unwrap_or(&weighed.profile);
    Export { profile, title: &title, notes: &weighed.notes, inverted, kind_suffixes: false }
        .write(file.format, &mut bytes)?;
    let what = if let Events::Profile(kind) = request.events { kind.name() } else { "events" };
    let name = file.default_path(Path::new(&session.title), what).display().to_string();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-");
    Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], bytes).into_response())
}
