//! Values as text for a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use jheft_analysis::query::Cell;
use jheft_jfr::{FOREVER, Unit};
pub use jheft_profile::counted;
use jheft_profile::{format_bytes, format_count, format_nanos};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Control characters, and marks that reorder what is around them, as visible escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, is_hidden)
}

/// The same for text that may run over several lines.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    let has_lone_return = text.contains('\r') && text.split("\r\n").any(|line| line.contains('\r'));
    escape(text, |c| is_hidden(c) && !matches!(c, '\n' | '\t') && (c != '\r' || has_lone_return))
}

fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, is_hidden: impl Fn(char) -> bool + Copy) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let escaped = text.chars().fold(String::new(), |mut escaped, c| {
        let _ = if is_hidden(c) { write!(escaped, "{}", c.escape_default()) } else { escaped.write_char(c) };
        escaped
    });
    escaped.into()
}

/// Rounded, and with its unit.
pub fn cell(cell: &Cell, unit: Unit, clock: Clock) -> String {
    let number = cell.number().unwrap_or(0.0);
    match (cell, unit) {
        (Cell::Null, _) => "N/A".into(),
        _ if number.is_nan() || number == i64::MIN as f64 => "N/A".into(),
        (Cell::Duration(FOREVER), _) => "Forever".into(),
        (Cell::Duration(_), _) => format_nanos(number),
        (Cell::Time(time), _) => clock.time_of_day(*time),
        (Cell::Integer(address), Unit::Address) => format!("0x{:08X}", *address as u64),
        (Cell::Integer(_) | Cell::Number(_), Unit::Bytes) => format_bytes(number),
        (Cell::Integer(_) | Cell::Number(_), Unit::BytesPerSecond) => format_bytes(number) + "/s",
        (Cell::Integer(_) | Cell::Number(_), Unit::Bits) => format_bytes(number).replace('B', "bit"),
        (Cell::Integer(_) | Cell::Number(_), Unit::BitsPerSecond) => format_bytes(number).replace('B', "bit/s"),
        (Cell::Integer(_) | Cell::Number(_), Unit::Fraction) => format!("{:.2}%", number * 100.0),
        (Cell::Integer(whole), Unit::Hertz) => format_count(*whole) + " Hz",
        (Cell::Integer(whole), _) => whole.to_string(),
        _ => cell.text(),
    }
}

pub fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", part as f64 * 100.0 / whole.max(1) as f64)
}

pub fn nanos(nanos: i64) -> String {
    format_nanos(nanos as f64)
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
