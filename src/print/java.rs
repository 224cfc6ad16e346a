//! Values spelled as Java's `toString` spells them, which is what `jfr print` puts in JSON and XML.

use std::fmt::{Debug, UpperExp};

use jheft_jfr::{ABSENT, FOREVER, Value};

use super::Append;

const SECOND: i128 = 1_000_000_000;

/// Anything but text, null, an object or an array.
pub(super) fn scalar(text: &mut Vec<u8>, value: &Value, utc_offset_seconds: i32) {
    match *value {
        Value::Boolean(it) => text.put(if it { "true" } else { "false" }),
        Value::Integer(it) => match i64::try_from(it) {
            Ok(small) => text.put(itoa::Buffer::new().format(small)),
            Err(_) => text.put(itoa::Buffer::new().format(it)),
        },
        Value::Float(it) => float(text, it),
        Value::Double(it) => float(text, it),
        Value::Duration(nanos) => duration(text, nanos),
        Value::Time(nanos) => time(text, nanos, utc_offset_seconds),
        _ => {}
    }
}

fn float<F: Into<f64> + UpperExp + Debug + Copy>(text: &mut Vec<u8>, number: F) {
    let wide: f64 = number.into();
    if wide.is_infinite() {
        text.put(if wide < 0.0 { "-Infinity" } else { "Infinity" });
    } else if wide == 0.0 || wide.is_nan() || (1e-3..1e7).contains(&wide.abs()) {
        text.put_fmt(format_args!("{number:?}"));
    } else {
        let spelled = format!("{number:E}");
        text.put(&if spelled.contains('.') { spelled } else { spelled.replace('E', ".0E") });
    }
}

fn duration(text: &mut Vec<u8>, nanos: i128) {
    let nanos = match nanos {
        0 => return text.put("PT0S"),
        ABSENT => i128::from(i64::MIN) * SECOND,
        FOREVER => i128::from(i64::MAX) * SECOND + SECOND - 1,
        _ => nanos,
    };
    let (sign, seconds, fraction) = (if nanos < 0 { "-" } else { "" }, nanos.abs() / SECOND, nanos.abs() % SECOND);
    text.put("PT");
    for (amount, unit) in
        [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')].into_iter().filter(|(amount, _)| *amount > 0)
    {
        text.put_fmt(format_args!("{sign}{amount}{unit}"));
    }
    match (seconds % 60, fraction) {
        (0, 0) => {}
        (whole, 0) => text.put_fmt(format_args!("{sign}{whole}S")),
        (whole, _) => text.put_fmt(format_args!("{sign}{whole}.{}S", format!("{fraction:09}").trim_end_matches('0'))),
    }
}

fn time(text: &mut Vec<u8>, nanos: i128, utc_offset_seconds: i32) {
    /// The calendar repeats after 400 years, which brings any of Java's dates into the library's range.
    const CYCLE: i128 = 146_097 * 86_400 * SECOND;
    if nanos == ABSENT {
        return text.put("-999999999-01-01T00:00+18:00");
    }
    let clock = crate::text::Clock::new(utc_offset_seconds);
    let Some(local) = clock.local(nanos % CYCLE) else { return };
    match i128::from(local.year()) + nanos / CYCLE * 400 {
        year @ 10_000.. => text.put_fmt(format_args!("+{year}")),
        year @ ..0 => text.put_fmt(format_args!("{year:05}")),
        year => digits(text, "", year as u32, 4),
    }
    for (separator, part) in [("-", local.month()), ("-", local.day()), ("T", local.hour()), (":", local.minute())] {
        digits(text, separator, part as u32, 2);
    }
    let fraction = local.subsec_nanosecond() as u32;
    if local.second() > 0 || fraction > 0 {
        digits(text, ":", local.second() as u32, 2);
    }
    if let Some((unit, width)) =
        [(1_000_000, 3), (1000, 6), (1, 9)].into_iter().find(|(unit, _)| fraction > 0 && fraction.is_multiple_of(*unit))
    {
        digits(text, ".", fraction / unit, width);
    }
    let offset = utc_offset_seconds.unsigned_abs();
    if offset == 0 {
        return text.put("Z");
    }
    digits(text, if utc_offset_seconds < 0 { "-" } else { "+" }, offset / 3600, 2);
    digits(text, ":", offset / 60 % 60, 2);
    if !offset.is_multiple_of(60) {
        digits(text, ":", offset % 60, 2);
    }
}

fn digits(text: &mut Vec<u8>, before: &str, number: u32, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    text.put(before);
    text.resize(text.len() + width.saturating_sub(digits.len()), b'0');
    text.put(digits);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(value: Value, offset: i32) -> String {
        let mut text = Vec::new();
        scalar(&mut text, &value, offset);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn values_are_spelled_as_by_java() {
        let durations =
            [10_000_000, 3_723 * SECOND + 5, -1, 120 * SECOND, ABSENT].map(|nanos| spelled(Value::Duration(nanos), 0));
        assert_eq!(
            durations,
            ["PT0.01S", "PT1H2M3.000000005S", "PT-0.000000001S", "PT2M", "PT-2562047788015215H-30M-8S"]
        );
        assert_eq!(spelled(Value::Time(0), -12_600), "1969-12-31T20:30-03:30");
        assert_eq!(spelled(Value::Time(i128::from(i64::MAX) * 1_000_000), 0), "+292278994-08-17T07:12:55.807Z");
        assert_eq!(
            [1e-4, 1.5e7, 100.0, 0.1].map(|it| spelled(Value::Float(it), 0)),
            ["1.0E-4", "1.5E7", "100.0", "0.1"]
        );
    }
}
