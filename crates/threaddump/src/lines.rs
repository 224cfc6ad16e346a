//! A file's lines, and the times in them.

use std::borrow::Cow;

/// Each line without its end, with the offset after it and whether it has an end.
pub(crate) fn split(bytes: &[u8]) -> impl Iterator<Item = (&[u8], usize, bool)> {
    let mut start = 0;
    let unended = (!bytes.is_empty() && !bytes.ends_with(b"\n")).then_some(bytes.len());
    memchr::memchr_iter(b'\n', bytes).chain(unended).map(move |end| {
        let line = &bytes[std::mem::replace(&mut start, end + 1)..end];
        (line.trim_ascii_end(), end, end < bytes.len())
    })
}

/// Out of the JSON object in which Docker, journald and others keep a line, and without a console's colours.
pub(crate) fn text(line: &[u8]) -> Cow<'_, str> {
    #[derive(serde::Deserialize)]
    struct Wrapped {
        #[serde(alias = "MESSAGE", alias = "message", alias = "textPayload")]
        log: String,
    }
    match (line.starts_with(b"{\"").then(|| serde_json::from_slice::<Wrapped>(line)), str::from_utf8(line)) {
        (Some(Ok(wrapped)), _) => plain(wrapped.log.trim_end()).to_owned().into(),
        // What was copied from a web page has no-break spaces.
        (_, Ok(text)) if memchr::memchr(0xc2, line).is_some() => {
            plain(text.replace('\u{a0}', " ").trim_ascii_end()).to_owned().into()
        }
        (_, Ok(text)) => plain(text).into(),
        _ => plain(&String::from_utf8_lossy(line)).to_owned().into(),
    }
}

fn plain(mut text: &str) -> &str {
    let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
    while let Some(rest) = text.strip_suffix('m').and_then(|it| it.trim_end_matches(is_parameter).strip_suffix("\x1b["))
    {
        text = rest.trim_ascii_end();
    }
    while let Some(rest) =
        text.strip_prefix("\x1b[").and_then(|it| it.trim_start_matches(is_parameter).strip_prefix('m'))
    {
        text = rest;
    }
    text
}

/// The last `2026-03-01 12:00:00` in the text, with a `T` or a fraction or neither, as nanoseconds since the epoch.
pub(crate) fn time_in(text: &str) -> Option<i64> {
    const SHAPE: &[u8] = b"0000-00-00 00:00:00";
    let fits = |window: &[u8]| {
        window
            .iter()
            .zip(SHAPE)
            .all(|(byte, shape)| if *shape == b'0' { byte.is_ascii_digit() } else { byte == shape || *byte == b'T' })
    };
    let rest = &text[text.as_bytes().windows(SHAPE.len()).rposition(fits)?..];
    let fraction = rest[SHAPE.len()..]
        .strip_prefix(['.', ','])
        .map_or(0, |digits| digits.bytes().take(9).take_while(u8::is_ascii_digit).count());
    let local: jiff::civil::DateTime = rest[..SHAPE.len() + fraction + usize::from(fraction > 0)].parse().ok()?;
    jiff::tz::Offset::UTC.to_timestamp(local).ok()?.as_nanosecond().try_into().ok()
}

/// The whole number at the start of the text.
pub(crate) fn leading_number(text: &str) -> Option<u64> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    u64::from_str_radix(&digits[..digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len())], radix).ok()
}

/// What follows the first `mark`.
pub(crate) fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.split_once(mark).map(|(_, rest)| rest)
}

/// A number that may have a decimal comma, times `unit`.
pub(crate) fn scaled(text: &str, unit: f64) -> Option<u64> {
    let number = &text[..text.find(|c: char| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(text.len())];
    Some((number.replace(',', ".").parse::<f64>().ok()? * unit).round() as u64)
}
