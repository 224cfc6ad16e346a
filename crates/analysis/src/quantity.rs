//! Amounts with units, as people and JFR settings write them.

const NANOS: [(&str, f64); 9] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("µs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("m", 6e10),
    ("min", 6e10),
    ("h", 3.6e12),
    ("d", 8.64e13),
];

pub(crate) fn split(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic() || c == '%').unwrap_or(text.len()));
    Some((number.trim().parse().ok()?, unit))
}

/// The nanoseconds in a unit such as `ms`.
pub fn nanos_in(unit: &str) -> Option<f64> {
    NANOS.iter().find(|(name, _)| *name == unit).map(|(_, size)| *size)
}

/// `20ms`, `1.5 s`, `5m`. Only zero needs no unit.
pub fn parse_nanos(text: &str) -> Option<i64> {
    let (number, unit) = split(text)?;
    nanos_in(unit).or((number == 0.0 && unit.is_empty()).then_some(0.0)).map(|size| (number * size).round() as i64)
}

/// `512`, `64k`, `1MiB`. As in the JVM's own flags, a megabyte is 1024 kilobytes however it is spelled.
pub fn parse_bytes(text: &str) -> Option<i64> {
    let (number, unit) = split(text)?;
    let unit = unit.to_lowercase();
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|name| *name == prefix)?;
    Some((number * 1024f64.powi(power as i32)).round() as i64)
}

/// `0.05` or `5%`.
pub fn parse_fraction(text: &str) -> Option<f64> {
    match split(text) {
        Some((number, "%")) => Some(number / 100.0),
        _ => text.trim().parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_read() {
        assert_eq!(
            ["20 ms", "1.5s", "-2m", "0", "5", "5 parsecs"].map(parse_nanos),
            [Some(20_000_000), Some(1_500_000_000), Some(-120_000_000_000), Some(0), None, None]
        );
        assert_eq!(
            ["512", "64k", "1MiB", "2 GB", "1x"].map(parse_bytes),
            [Some(512), Some(65_536), Some(1 << 20), Some(2 << 30), None]
        );
        assert_eq!(["5%", "0.5", "half"].map(parse_fraction), [Some(0.05), Some(0.5), None]);
    }
}
