//! What the server sends. Every text in it passes the mask for secrets.

use std::borrow::Cow;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jheft_analysis::{Error, secrets};
use serde::Serialize;
use serde_json::{Value, json};

pub type Answer = Result<Response, Failure>;

#[derive(Clone)]
pub enum Failure {
    /// A sound question to which the files have nothing to say.
    Empty(String),
    Invalid(String),
    Unknown(String),
    /// With the name of the file.
    Changed(String),
}

pub fn json(answer: impl Serialize) -> Answer {
    let mut value = serde_json::to_value(answer)?;
    mask(&mut value);
    Ok(Json(value).into_response())
}

fn mask(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = secrets::mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => fields.values_mut().for_each(mask),
        _ => {}
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.downcast_ref() {
            Some(Error::NoData(why)) => Self::Empty(why.clone()),
            _ => Self::Invalid(format!("{error:#}")),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, kind, message) = match self {
            Self::Empty(why) => (StatusCode::NOT_FOUND, "empty", why),
            Self::Invalid(why) => (StatusCode::BAD_REQUEST, "invalid", why),
            Self::Unknown(why) => (StatusCode::NOT_FOUND, "invalid", why),
            Self::Changed(file) => (StatusCode::CONFLICT, "changed", format!("{file} has changed since it was opened")),
        };
        (status, Json(json!({ "kind": kind, "error": secrets::mask(&message) }))).into_response()
    }
}
