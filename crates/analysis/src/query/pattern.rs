//! Matching names that users type.

use std::sync::Arc;

use regex::Regex;

use crate::error::Error;

/// Copies share the expression's working memory too.
#[derive(Debug, Clone)]
pub struct Pattern(Arc<Regex>);

impl Pattern {
    /// The whole name, where `*` is any text and `?` any character.
    pub fn glob(text: &str) -> Result<Self, Error> {
        Self::compile(text, &format!("^(?s:{})$", glob_source(text)))
    }

    /// The whole name, as a glob or as a regular expression.
    pub fn whole(text: &str) -> Result<Self, Error> {
        match Regex::new(text) {
            Ok(_) => Self::compile(text, &format!("^(?s:{}|{text})$", glob_source(text))),
            Err(_) => Self::glob(text),
        }
    }

    /// Part of a name, as written or as a regular expression: `A$B` and `A.(get|put)` both do what they seem to.
    /// With a `*` in front, which no regular expression has, it is a glob.
    pub fn part(text: &str) -> Result<Self, Error> {
        if text.starts_with('*') {
            return Self::glob(text);
        }
        Self::compile(text, text)?;
        Self::compile(text, &format!("{}|{text}", regex::escape(text)))
    }

    fn compile(text: &str, source: &str) -> Result<Self, Error> {
        Regex::new(source).map(Arc::new).map(Self).map_err(|error| {
            let cause = error.to_string();
            Error::Invalid(format!(
                "`{text}` is no pattern: {}",
                cause.lines().last().unwrap_or_default().trim_start_matches("error: ")
            ))
        })
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

fn glob_source(glob: &str) -> String {
    regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".")
}

pub(super) fn any_matches(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_pattern_takes_the_whole_name() {
        let matches = |pattern, name| Pattern::whole(pattern).unwrap().matches(name);
        assert!(matches("worker-*", "worker-10") && matches("worker-.*", "worker-10") && matches("GC (x", "GC (x"));
        assert!(!matches("worker-1", "worker-10"));
    }

    #[test]
    fn a_frame_pattern_takes_any_part() {
        let matches = |pattern| Pattern::part(pattern).unwrap().matches("a.Cart$Line.total");
        assert!(["Cart$Line", "(Cart|Order)", "*Cart*", ".*total", "^a\\."].into_iter().all(matches));
        assert!(!matches("*Cart") && !matches("Order"));
        assert!(Pattern::part("(").unwrap_err().to_string().contains("unclosed group"));
    }
}
