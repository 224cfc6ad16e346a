//! Names and figures as a finding's sentences have them.

pub(crate) use jheft_profile::{counted, format_bytes as bytes};
use jheft_profile::{format_count, format_nanos};

use super::code::{source_method, without_line};
use crate::names::simple_name;

/// A backtick inside would end the name early.
pub(crate) fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

pub(super) fn class(name: &str) -> String {
    code(simple_name(name))
}

/// `Class.method`, without its package.
pub(crate) fn method(frame: &str) -> String {
    if frame.contains([' ', '/']) || frame.contains("::") {
        return code(frame);
    }
    let name = source_method(without_line(frame));
    code(name.rmatch_indices('.').nth(1).map_or(&name, |(dot, _)| &name[dot + 1..]))
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share.abs() < 0.0995), share * 100.0)
}

pub(crate) fn time(seconds: f64) -> String {
    format_nanos(seconds * 1e9)
}

pub(crate) fn number(count: f64) -> String {
    if count.abs() < 9.95 && count.fract() != 0.0 { format!("{count:.1}") } else { format_count(count.round() as i128) }
}

pub(super) fn times(count: usize) -> String {
    if count == 1 { "once".into() } else { counted(count, "time") }
}

/// The first few, and how many more there are.
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let mut names = names.into_iter();
    let first: Vec<_> = names.by_ref().take(SHOWN).map(|name| code(name.as_ref())).collect();
    match names.count() {
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), number(more as f64)),
    }
}

/// One word for a shell.
pub(super) fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}
