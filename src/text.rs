//! Values as text for a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Control characters, and marks that reorder what is around them, as visible escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let escaped = text.chars().fold(String::new(), |mut escaped, c| {
        let _ = if is_hidden(c) { write!(escaped, "{}", c.escape_default()) } else { escaped.write_char(c) };
        escaped
    });
    escaped.into()
}

pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", part as f64 * 100.0 / whole.max(1) as f64)
}

pub fn nanos(nanos: i64) -> String {
    jheft_profile::format_nanos(nanos as f64)
}

/// `1 chunk`, `1,024 chunks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", jheft_profile::format_count(count as i128), if count == 1 { "" } else { "s" })
}

/// The recording machine's clock.
#[derive(Clone, Copy)]
pub struct Clock(pub Offset);

impl Clock {
    pub fn new(utc_offset_seconds: i32) -> Self {
        Self(Offset::from_seconds(utc_offset_seconds).unwrap_or(Offset::UTC))
    }

    pub fn of(recordings: &jheft_analysis::Recordings) -> Self {
        Self::new(recordings.chunk(0).metadata().utc_offset_seconds)
    }

    pub fn local(self, epoch_nanos: i128) -> Option<DateTime> {
        let (seconds, nanos) = (epoch_nanos.div_euclid(1_000_000_000), epoch_nanos.rem_euclid(1_000_000_000));
        Some(self.0.to_datetime(Timestamp::new(seconds.try_into().ok()?, nanos as i32).ok()?))
    }

    pub fn format(self, epoch_nanos: impl Into<i128>, format: &str) -> String {
        self.local(epoch_nanos.into()).map_or_else(|| "N/A".into(), |local| local.strftime(format).to_string())
    }

    pub fn time_of_day(self, epoch_nanos: impl Into<i128>) -> String {
        self.format(epoch_nanos, "%T%.3f")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible() {
        assert_eq!(printable("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }
}
