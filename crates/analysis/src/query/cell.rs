//! A value that has left its chunk.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use jheft_jfr::{ABSENT, Object, Value};
use serde::{Serialize, Serializer};

use crate::names;

/// Structures are spelled out to this depth, since constants may refer to each other in a circle.
const DEEPEST: usize = 3;
const NESTED_FIELDS: usize = 12;

#[derive(Debug, Clone, Default)]
pub enum Cell {
    #[default]
    Null,
    Boolean(bool),
    Integer(i128),
    Number(f64),
    /// Nanoseconds, or [`jheft_jfr::FOREVER`].
    Duration(i128),
    /// Nanoseconds since the epoch.
    Time(i128),
    Text(String),
    /// A thread, which may share its name with others.
    Entity(String, i64),
    /// A stack's frames, leaf first, or the members of a set.
    List(Vec<Cell>),
}

impl Cell {
    pub fn of(value: &Value) -> Self {
        Self::at_depth(value, 0)
    }

    /// With at most this many frames of a stack.
    pub fn with_depth(value: &Value, frames: usize) -> Self {
        match value.get("frames").array() {
            Some(all) => Self::List(all.iter().take(frames).map(|frame| Self::of(&frame)).collect()),
            None => Self::of(value),
        }
    }

    fn at_depth(value: &Value, depth: usize) -> Self {
        match value {
            Value::Null | Value::Duration(ABSENT) | Value::Time(ABSENT) => Self::Null,
            Value::Boolean(it) => Self::Boolean(*it),
            Value::Integer(it) => Self::Integer(*it),
            // Through its shortest spelling, so that 0.1 stays 0.1.
            Value::Float(it) => Self::Number(it.to_string().parse().unwrap_or(f64::NAN)),
            Value::Double(it) => Self::Number(*it),
            Value::Char(it) => Self::Text(it.to_string()),
            Value::Text(it) => Self::Text(it.to_string()),
            Value::Duration(it) => Self::Duration(*it),
            Value::Time(it) => Self::Time(*it),
            Value::Array(_) | Value::Object(_) if depth > DEEPEST => Self::Text("...".into()),
            Value::Array(items) => Self::List(items.iter().map(|item| Self::at_depth(&item, depth + 1)).collect()),
            Value::Object(object) => Self::of_object(object, depth),
        }
    }

    fn of_object(object: &Object, depth: usize) -> Self {
        let field = |name| Self::at_depth(&object.get(name), depth + 1);
        match object.ty.name.as_str() {
            "java.lang.Thread" => {
                Self::Entity(names::thread_name(object).into(), names::thread_id(&Value::Object(*object)).unwrap_or(0))
            }
            "java.lang.Class" => Self::Text(names::stable_class_name(&names::text(object, "name"))),
            "jdk.types.Method" => Self::Text(names::method_name(object)),
            "jdk.types.StackFrame" => field("method"),
            "jdk.types.StackTrace" => field("frames"),
            "jdk.types.OldObject" => field("type"),
            "jdk.types.ThreadGroup" | "jdk.types.Module" => field("name"),
            "jdk.types.Package" => Self::Text(names::class_name(&names::text(object, "name"))),
            "jdk.types.ClassLoader" => match (field("type").text(), names::text(object, "name")) {
                (class, name) if class.is_empty() => {
                    Self::Text(if name.is_empty() { "bootstrap".into() } else { name.into() })
                }
                (class, name) if name.is_empty() => Self::Text(class),
                (class, name) => Self::Text(format!("{class} ({name})")),
            },
            _ => {
                let fields = object
                    .fields()
                    .take(if depth == 0 { usize::MAX } else { NESTED_FIELDS })
                    .map(|(field, value)| format!("{}={}", field.name, Self::at_depth(&value, depth + 1).text()));
                Self::Text(format!("{{{}}}", fields.collect::<Vec<_>>().join(", ")))
            }
        }
    }

    /// The plain value, without units or rounding.
    pub fn text(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Boolean(it) => it.to_string(),
            Self::Integer(it) | Self::Duration(it) | Self::Time(it) => it.to_string(),
            Self::Number(it) => it.to_string(),
            Self::Text(it) | Self::Entity(it, _) => it.clone(),
            Self::List(items) => items.iter().map(Self::text).collect::<Vec<_>>().join("\n"),
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(it) | Self::Duration(it) | Self::Time(it) => it.try_into().ok(),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(it) | Self::Duration(it) | Self::Time(it) => Some(it as f64),
            Self::Number(it) => Some(it),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Orders, compares and hashes cells of any kinds.
    fn key(&self) -> (u8, i128, &str, i64, &[Self]) {
        match self {
            Self::Null => (0, 0, "", 0, &[]),
            Self::Boolean(it) => (1, (*it).into(), "", 0, &[]),
            Self::Integer(it) | Self::Duration(it) | Self::Time(it) => (2, *it, "", 0, &[]),
            Self::Number(it) => (3, ordered_bits(*it).into(), "", 0, &[]),
            Self::Text(it) => (4, 0, it, 0, &[]),
            Self::Entity(it, id) => (4, 0, it, *id, &[]),
            Self::List(items) => (5, 0, "", 0, items),
        }
    }
}

/// A whole number that sorts as the float does.
pub(super) fn ordered_bits(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl Ord for Cell {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cell {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Cell {}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Boolean(it) => it.serialize(serializer),
            Self::Duration(jheft_jfr::FOREVER) => "forever".serialize(serializer),
            Self::Integer(it) | Self::Duration(it) | Self::Time(it) => it.serialize(serializer),
            Self::Number(it) => it.serialize(serializer),
            Self::Text(it) | Self::Entity(it, _) => it.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
        }
    }
}
