//! Which columns an event type's fields become.

use jheft_jfr::{self as jfr, Field, Metadata, Type};

use super::table::{Column, Kind, SOURCE, STACK_ID, distinct};

pub struct Leaf<'a> {
    pub column: Column,
    /// A field's position in the event, then in each structure on the way.
    pub path: Vec<usize>,
    /// The field at the path's end, and the type that has it.
    pub field: &'a Field,
    pub owner: &'a Type,
    pub part: Part,
}

/// What a column takes from its field.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Value,
    StackId,
    ThreadId,
}

pub fn leaves<'a>(metadata: &'a Metadata, ty: &'a Type) -> Vec<Leaf<'a>> {
    let mut leaves = Vec::new();
    collect(metadata, ty, "", &[], &mut leaves);
    let mut taken = [SOURCE, STACK_ID].map(str::to_owned).into_iter().collect();
    for leaf in &mut leaves {
        let name = std::mem::take(&mut leaf.column.name);
        let is_own_stack = leaf.part == Part::StackId && leaf.path.first().copied() == ty.field_index("stackTrace");
        leaf.column.name = if is_own_stack { STACK_ID.into() } else { distinct(name, &mut taken) };
    }
    leaves
}

/// A structure that lies in the event itself gives a column for each of its fields.
fn collect<'a>(metadata: &'a Metadata, owner: &'a Type, prefix: &str, path: &[usize], leaves: &mut Vec<Leaf<'a>>) {
    for (index, field) in owner.fields.iter().enumerate() {
        let (name, path) = (format!("{prefix}{}", field.name), [path, &[index]].concat());
        let mut add = |name: &str, kind, part| {
            let unit = field.unit.name().filter(|_| part == Part::Value && !field.unit.is_time());
            let column = Column { unit, ..Column::new(name, kind) };
            leaves.push(Leaf { column, path: path.clone(), field, owner, part });
        };
        let ty = metadata.value_type(field);
        match (ty.kind, ty.name.as_str()) {
            _ if field.array => add(&name, Kind::Texts, Part::Value),
            (_, "jdk.types.StackTrace") => add(&format!("{name}_id"), Kind::Integer, Part::StackId),
            (_, "java.lang.Thread") => {
                add(&name, Kind::Text, Part::Value);
                add(&format!("{name}_id"), Kind::Integer, Part::ThreadId);
            }
            (jfr::Kind::Struct, _) if !field.pooled && ty.index == field.type_index => {
                collect(metadata, ty, &format!("{name}_"), &path, leaves)
            }
            (jfr::Kind::Struct | jfr::Kind::String | jfr::Kind::Char, _) => add(&name, Kind::Text, Part::Value),
            (jfr::Kind::Boolean, _) => add(&name, Kind::Boolean, Part::Value),
            (jfr::Kind::Float | jfr::Kind::Double, _) => add(&name, Kind::Double, Part::Value),
            _ if field.unit.is_time() => add(&name, Kind::Time, Part::Value),
            _ if field.unit.is_span() => add(&name, Kind::Duration, Part::Value),
            _ => add(&name, Kind::Integer, Part::Value),
        }
    }
}
