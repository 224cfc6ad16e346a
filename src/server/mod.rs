//! The server behind `jheft open`. It has one page, and answers that page's questions about the files it was given.

mod access;
mod answer;
mod compare;
mod dumps;
mod events;
mod findings;
mod gc;
mod heap;
mod profiles;
mod question;
mod session;

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};

pub use access::Token;
use answer::{Answer, Failure};
use question::Question;
pub use session::{Session, Subject};

/// Built from `web/src/app`.
const PAGE: &str = include_str!("assets/app.html");

type Endpoint = fn(&'static Session, &Question) -> Answer;

const ENDPOINTS: &[(&str, Endpoint)] = &[
    ("session", session::describe),
    ("status", session::status),
    ("findings", findings::list),
    ("compare", compare::verdict),
    ("compare/flame", compare::flame),
    ("timeline", profiles::timeline),
    ("flame", profiles::flame),
    ("top", profiles::top),
    ("export", profiles::export),
    ("locks", profiles::locks),
    ("lanes", profiles::lanes),
    ("gc", gc::overview),
    ("gc/collections", gc::collections),
    ("gc/collection", gc::collection),
    ("catalogue", events::catalogue),
    ("events", events::list),
    ("event", events::one),
    ("view", events::view),
    ("dumps", dumps::report),
    ("dumps/graph", dumps::graph),
    ("dumps/threads", dumps::threads),
    ("dumps/thread", dumps::thread),
    ("heap", heap::report),
    ("heap/classes", heap::classes),
    ("heap/children", heap::children),
    ("heap/instances", heap::instances),
    ("heap/treemap", heap::treemap),
    ("heap/object", heap::object),
    ("heap/paths", heap::paths),
    ("heap/threads", heap::threads),
    ("heap/loaders", heap::loaders),
    ("heap/waste", heap::waste),
];

/// Serves until the process is stopped.
pub fn serve(listener: std::net::TcpListener, session: Session, token: Token) -> anyhow::Result<()> {
    let session: &'static Session = Box::leak(Box::new(session));
    std::thread::spawn(|| session.prepare());
    let router = Router::new()
        .route("/", get(async || Html(PAGE)))
        .route("/api/{*name}", get(answer))
        .layer(middleware::from_fn_with_state(Arc::new(token), access::check))
        .with_state(session);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })?)
}

async fn answer(
    State(session): State<&'static Session>,
    Path(name): Path<String>,
    Query(parameters): Query<Vec<(String, String)>>,
) -> Response {
    let work = move || {
        let endpoint = ENDPOINTS.iter().find(|(known, _)| *known == name);
        let (_, endpoint) = endpoint.ok_or_else(|| Failure::Unknown(format!("there is no endpoint `{name}`")))?;
        let question = Question(parameters);
        if name == "status" {
            return endpoint(session, &question);
        }
        // Before, so that other bytes are not read with the old file's offsets, and after, for a change meanwhile.
        session.check_files()?;
        let answer = endpoint(session, &question);
        session.check_files().and(answer)
    };
    let answer = tokio::task::spawn_blocking(work).await;
    answer.unwrap_or_else(|error| Err(error.into())).into_response()
}
