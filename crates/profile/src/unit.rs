//! What a weight counts, and how people read it.

use serde::{Serialize, Serializer};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Nanoseconds,
    /// A number of the things that this plural noun names.
    Count(String),
}

impl Unit {
    pub fn samples() -> Self {
        Self::Count("samples".into())
    }

    pub fn named(name: &str) -> Self {
        [Self::Bytes, Self::Nanoseconds]
            .into_iter()
            .find(|unit| unit.name() == name)
            .unwrap_or_else(|| Self::Count(name.into()))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Bytes => "bytes",
            Self::Nanoseconds => "nanoseconds",
            Self::Count(noun) => noun,
        }
    }

    /// The amount with its unit, such as `1.50 MiB` or `12 throws`.
    pub fn format(&self, amount: u64) -> String {
        match self {
            Self::Bytes => format_bytes(amount as f64),
            Self::Nanoseconds => format_nanos(amount as f64),
            Self::Count(noun) if amount == 1 => format!("1 {}", noun.strip_suffix('s').unwrap_or(noun)),
            Self::Count(noun) => format!("{} {noun}", format_count(amount.into())),
        }
    }
}

impl Serialize for Unit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

pub fn format_bytes(bytes: f64) -> String {
    let power = |n| 1024f64.powi(n);
    scaled(
        bytes,
        &[(1.0, "B"), (power(1), "KiB"), (power(2), "MiB"), (power(3), "GiB"), (power(4), "TiB"), (power(5), "PiB")],
    )
}

pub fn format_nanos(nanos: f64) -> String {
    if nanos == 0.0 {
        return "0 s".into();
    }
    scaled(nanos, &[(1.0, "ns"), (1e3, "µs"), (1e6, "ms"), (1e9, "s"), (6e10, "min"), (3.6e12, "h"), (8.64e13, "d")])
}

/// Three significant digits in the largest unit that fits.
fn scaled(amount: f64, units: &[(f64, &str)]) -> String {
    let (size, name) = units.iter().rfind(|(size, _)| amount.abs() >= size * 0.9995).unwrap_or(&units[0]);
    let number = amount / size;
    let decimals = if *size == 1.0 { 0 } else { usize::from(number.abs() < 99.95) + usize::from(number.abs() < 9.995) };
    format!("{number:.decimals$} {name}")
}

/// With commas between thousands.
pub fn format_count(count: i128) -> String {
    let mut text = count.to_string();
    let first_digit = usize::from(count < 0);
    for position in (first_digit + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// `1 chunk`, `1,024 chunks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_count(count as i128), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_well() {
        assert_eq!(
            [0.0, 1000.0, 1536.0, 16.0 * 1048576.0].map(format_bytes),
            ["0 B", "1000 B", "1.50 KiB", "16.0 MiB"]
        );
        assert_eq!([7.0, 999_999.0, 2.5e8, 9e10].map(format_nanos), ["7 ns", "1.00 ms", "250 ms", "1.50 min"]);
        assert_eq!(
            [0, 999, 1000, -123_456, 1_234_567].map(format_count),
            ["0", "999", "1,000", "-123,456", "1,234,567"]
        );
    }
}
