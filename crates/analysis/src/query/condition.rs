//! `FIELD=VALUE` and its kin. The field's type and unit decide how the value is read.

use std::cmp::Ordering;
use std::str::FromStr;

use jheft_jfr::{ABSENT, Field, Kind, Metadata, Unit, Value};

use super::cell::Cell;
use super::filter::parse_instant;
use super::pattern::Pattern;
use crate::error::Error;
use crate::quantity::{parse_bytes, parse_fraction, parse_nanos};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Longer signs first, so that `<=` is not read as `<`.
const SIGNS: [(&str, Comparison); 7] = [
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("==", Comparison::Equal),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

#[derive(Debug, Clone)]
pub struct Condition {
    pub field: String,
    pub comparison: Comparison,
    /// For messages.
    pub value: String,
    /// What a text must match, if not simply equal `value`.
    pattern: Option<Pattern>,
}

/// The value, read for one field.
pub(super) enum Operand {
    Whole(i128),
    Number(f64),
    Boolean(bool),
    Text,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid =
            || Error::Invalid(format!("`{text}` is no condition: write FIELD=VALUE, or use !=, <, <=, > or >="));
        let (field, rest) = text.split_at(text.find(['=', '!', '<', '>']).filter(|&at| at > 0).ok_or_else(invalid)?);
        let (value, comparison) =
            SIGNS.iter().find_map(|(sign, it)| Some((rest.strip_prefix(sign)?.trim(), *it))).ok_or_else(invalid)?;
        let pattern = value.contains('*').then(|| Pattern::glob(value)).transpose()?;
        Ok(Self { pattern, ..Self::new(field.trim(), comparison, value) })
    }
}

impl Condition {
    /// Takes the value as it is, without wildcards.
    pub fn new(field: &str, comparison: Comparison, value: impl ToString) -> Self {
        Self { field: field.to_owned(), comparison, value: value.to_string(), pattern: None }
    }

    pub fn equal(field: &str, value: impl ToString) -> Self {
        Self::new(field, Comparison::Equal, value)
    }

    pub fn matching(field: &str, pattern: Pattern) -> Self {
        Self { pattern: Some(pattern), ..Self::equal(field, "") }
    }

    /// Fails with what such a field needs.
    pub(super) fn operand(&self, metadata: &Metadata, field: &Field) -> Result<Operand, &'static str> {
        let text = self.value.as_str();
        let whole = |number: Option<i64>| number.map(|number| Operand::Whole(number.into()));
        let plain = || match text.strip_prefix("0x") {
            Some(hex) => i128::from_str_radix(hex, 16).ok().map(Operand::Whole),
            None => text.parse().ok().map(Operand::Whole).or_else(|| parse_fraction(text).map(Operand::Number)),
        };
        match (metadata.value_type(field).kind, field.unit) {
            (Kind::String | Kind::Struct | Kind::Char, _) => Ok(Operand::Text),
            _ if field.array => Ok(Operand::Text),
            (Kind::Boolean, _) => text.parse().map(Operand::Boolean).or(Err("true or false")),
            (_, unit) if unit.is_span() => whole(parse_nanos(text)).ok_or("a time with its unit, such as 20ms"),
            (_, unit) if unit.is_time() => whole(parse_instant(text)).ok_or("a time such as 2026-03-01T12:00:00Z"),
            (_, Unit::Bytes | Unit::BytesPerSecond) => {
                plain().or_else(|| whole(parse_bytes(text))).ok_or("a size such as 1MiB")
            }
            _ => plain().ok_or("a number"),
        }
    }

    /// A missing value differs from everything, and is neither less nor greater.
    pub(super) fn holds(&self, operand: &Operand, value: &Value) -> bool {
        let ordering = match (operand, value) {
            (_, Value::Null | Value::Duration(ABSENT) | Value::Time(ABSENT)) => None,
            (Operand::Whole(given), Value::Integer(it) | Value::Duration(it) | Value::Time(it)) => Some(it.cmp(given)),
            (Operand::Whole(given), _) => value.number().and_then(|it| it.partial_cmp(&(*given as f64))),
            (Operand::Number(given), Value::Float(it)) => it.partial_cmp(&(*given as f32)),
            (Operand::Number(given), _) => value.number().and_then(|it| it.partial_cmp(given)),
            (Operand::Boolean(given), _) => Some(value.is_true().cmp(given)),
            (Operand::Text, Value::Text(text)) => self.compare_text(text),
            (Operand::Text, _) => self.compare_text(&Cell::of(value).text()),
        };
        match self.comparison {
            Comparison::Equal => ordering.is_some_and(Ordering::is_eq),
            Comparison::NotEqual => ordering.is_none_or(Ordering::is_ne),
            Comparison::Less => ordering.is_some_and(Ordering::is_lt),
            Comparison::AtMost => ordering.is_some_and(Ordering::is_le),
            Comparison::Greater => ordering.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => ordering.is_some_and(Ordering::is_ge),
        }
    }

    /// For a value without metadata: as numbers where both sides are, and otherwise as text.
    pub(crate) fn holds_for_text(&self, text: &str) -> bool {
        match (self.value.parse(), text.parse(), self.value.parse(), text.parse()) {
            (Ok(given), Ok(it), ..) => self.holds(&Operand::Whole(given), &Value::Integer(it)),
            (.., Ok(given), Ok(it)) => self.holds(&Operand::Number(given), &Value::Double(it)),
            _ => self.holds(&Operand::Text, &Value::Text(text.into())),
        }
    }

    fn compare_text(&self, text: &str) -> Option<Ordering> {
        match &self.pattern {
            Some(pattern) => pattern.matches(text).then_some(Ordering::Equal),
            None => Some(text.cmp(&self.value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_sign_splits_field_from_value() {
        let parts = |text: &str| text.parse::<Condition>().map(|it| (it.field, it.comparison, it.value)).ok();
        assert_eq!(parts("duration >= 20 ms"), Some(("duration".into(), Comparison::AtLeast, "20 ms".into())));
        assert_eq!(parts("path=/a?b=<c"), Some(("path".into(), Comparison::Equal, "/a?b=<c".into())));
        assert_eq!([parts("gcId"), parts("=1"), parts("a!b")], [None, None, None]);
    }
}
