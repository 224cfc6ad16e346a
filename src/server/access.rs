//! Who may ask: whoever has the token, and names this machine as the host.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{StatusCode, uri::Authority};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use jheft_share::drafts::{self, Watch};
use tempfile::NamedTempFile;

/// A page from elsewhere that has its name resolved to this machine still sends its own name.
const HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// The page's own policy is in the page, since it names the script by its hash.
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
];

/// Keeps out the machine's other users, who can reach the port too.
pub struct Token {
    secret: String,
    /// Removed when it is dropped, or on Ctrl-C.
    redirect: Mutex<Option<(NamedTempFile, Watch)>>,
}

impl Token {
    pub fn random() -> anyhow::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
        Ok(Self { secret: format!("{:032x}", u128::from_ne_bytes(bytes)), redirect: Mutex::default() })
    }

    /// Writes a page that only its owner can read, and that leads on to `url`. It lasts until the token is first used.
    pub fn write_redirect(&mut self, folder: &Path, url: &str) -> io::Result<PathBuf> {
        drafts::remove_on_signal()?;
        let (mut file, watch) =
            drafts::watched(|| tempfile::Builder::new().prefix("jheft-open-").suffix(".html").tempfile_in(folder))?;
        writeln!(
            file,
            r#"<!doctype html><meta http-equiv="refresh" content="0; url={url}"><a href="{url}">jheft</a>"#
        )?;
        let path = file.path().to_owned();
        self.redirect = Mutex::new(Some((file, watch)));
        Ok(path)
    }

    /// Takes as long however much of it is right.
    fn is(&self, given: &str) -> bool {
        given.len() == self.secret.len()
            && given.bytes().zip(self.secret.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
    }
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.secret)
    }
}

/// Any port will do, since a tunnel's near end may have another.
fn is_local(host: &HeaderValue) -> bool {
    Authority::try_from(host.as_bytes()).is_ok_and(|it| HOSTS.contains(&it.host()) && !it.as_str().contains('@'))
}

pub async fn check(State(token): State<Arc<Token>>, request: Request, next: Next) -> Response {
    let given = request.uri().query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("token="));
    let mut response = if !request.headers().get(header::HOST).is_some_and(is_local) {
        (StatusCode::FORBIDDEN, "jheft answers only at 127.0.0.1 and localhost.\n").into_response()
    } else if !given.is_some_and(|given| token.is(given)) {
        (StatusCode::FORBIDDEN, "Use the whole address that `jheft open` printed, with its token.\n").into_response()
    } else {
        token.redirect.lock().expect("no panic under the lock").take();
        next.run(request).await
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
