//! The types that a chunk declares.

use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::element::{Element, Tree};
use crate::error::{Malformed, Parsed};
use crate::layout::{self, Layout};
use crate::unit::Unit;

/// JDK 9 and 10 (format 1.0) spell names with these prefixes; the second of each pair is today's.
const FORMER_NAMES: [(&str, &str); 4] = [
    ("com.oracle.jdk.", "jdk."),
    ("com.oracle.jfr.types.", "jdk.types."),
    ("com.oracle.jfr.settings.", "jdk.settings."),
    ("jdk.jfr.MemoryAmount", "jdk.jfr.DataAmount"),
];

pub struct Metadata {
    types: Vec<Type>,
    by_id: FxHashMap<u64, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
    pub(crate) string_type: Option<usize>,
    /// The recording machine's offset from UTC, daylight saving included.
    pub utc_offset_seconds: i32,
}

pub struct Type {
    /// The position in [`Metadata::types`].
    pub index: usize,
    pub id: u64,
    /// Today's spelling.
    pub name: String,
    /// The file's spelling.
    pub recorded_name: String,
    pub super_type: Option<String>,
    pub kind: Kind,
    /// A wrapper that stands for its only field, as a symbol does for its text.
    pub simple: bool,
    pub fields: Vec<Field>,
    pub settings: Vec<Setting>,
    pub annotations: Vec<Annotation>,
    pub(crate) layout: Layout,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    String,
    Struct,
}

pub struct Field {
    pub name: String,
    /// An index into [`Metadata::types`].
    pub type_index: usize,
    pub kind: Kind,
    /// The field holds a key into its type's constant pool.
    pub pooled: bool,
    pub array: bool,
    pub unsigned: bool,
    pub unit: Unit,
    pub annotations: Vec<Annotation>,
}

pub struct Setting {
    pub name: String,
    pub type_index: usize,
    pub annotations: Vec<Annotation>,
}

pub struct Annotation {
    pub type_index: usize,
    /// Pairs of element name and text. The items of an array are named `NAME-0`, `NAME-1` and so on.
    pub values: Vec<(String, String)>,
}

impl Metadata {
    /// Parses from the string table on.
    pub(crate) fn parse(mut cursor: Cursor) -> Parsed<Self> {
        let offset = cursor.position;
        let tree = Tree::parse(&mut cursor)?;
        Self::from_tree(tree.root()).map_err(|expected| Malformed { offset, expected })
    }

    fn from_tree(root: Element) -> Result<Self, &'static str> {
        let classes: Vec<_> = root.children("metadata").flat_map(|metadata| metadata.children("class")).collect();
        let types = classes.iter().enumerate().map(|(index, class)| Type::declare(index, *class));
        let types: Vec<Type> = types.collect::<Option<_>>().ok_or("a name and an id on each type of the metadata")?;
        let region = |name| root.children("region").find_map(|region| region.number(name)).unwrap_or(0);
        let mut metadata = Self {
            by_id: types.iter().map(|ty| (ty.id, ty.index)).collect(),
            by_name: FxHashMap::default(),
            string_type: types.iter().position(|ty| ty.kind == Kind::String),
            utc_offset_seconds: Some(region("gmtOffset").saturating_add(region("dst")) / 1000)
                .filter(|seconds| seconds.abs() <= 18 * 3600)
                .unwrap_or(0) as i32,
            types,
        };
        for (index, class) in classes.into_iter().enumerate() {
            metadata.define(index, class).ok_or("only declared types in the metadata")?;
        }
        layout::compile(&mut metadata.types)?;
        Ok(metadata)
    }

    fn define(&mut self, index: usize, class: Element) -> Option<()> {
        let fields: Vec<_> = class.children("field").map(|field| self.field(field)).collect::<Option<_>>()?;
        let settings = class.children("setting").filter_map(|setting| {
            let (name, type_index) = (setting.attribute("name")?.to_owned(), self.class_of(setting)?);
            Some(Setting { name, type_index, annotations: self.annotations(setting) })
        });
        let (settings, annotations) = (settings.collect(), self.annotations(class));
        let ty = &mut self.types[index];
        ty.simple &= fields.len() == 1;
        (ty.fields, ty.settings, ty.annotations) = (fields, settings, annotations);
        self.by_name.entry(ty.name.clone()).or_default().push(index);
        Some(())
    }

    fn field(&self, element: Element) -> Option<Field> {
        let (type_index, annotations) = (self.class_of(element)?, self.annotations(element));
        Some(Field {
            name: element.attribute("name")?.to_owned(),
            type_index,
            kind: self.types[type_index].kind,
            pooled: element.attribute("constantPool").is_some_and(|pooled| pooled != "false"),
            array: element.number("dimension").is_some_and(|dimension| dimension > 0),
            unsigned: self.annotation(&annotations, "jdk.jfr.Unsigned").is_some(),
            unit: annotations
                .iter()
                .fold(Unit::None, |unit, it| unit.with(&self.types[it.type_index].name, it.value())),
            annotations,
        })
    }

    fn annotations(&self, element: Element) -> Vec<Annotation> {
        let annotations = element.children("annotation").filter_map(|annotation| {
            let values = annotation.attributes().filter(|(key, _)| *key != "class");
            let values = values.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
            Some(Annotation { type_index: self.class_of(annotation)?, values })
        });
        annotations.collect()
    }

    fn class_of(&self, element: Element) -> Option<usize> {
        self.by_id.get(&(element.number("class")? as u64)).copied()
    }

    #[inline]
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    pub fn event_types(&self) -> impl Iterator<Item = &Type> {
        self.types.iter().filter(|ty| ty.is_event())
    }

    pub fn by_id(&self, id: u64) -> Option<&Type> {
        self.by_id.get(&id).map(|&index| &self.types[index])
    }

    /// Several types share a name when several class loaders define it.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Type> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.types[index])
    }

    /// The type of a field's values, with simple wrappers taken off.
    pub fn value_type(&self, field: &Field) -> &Type {
        let ty = &self.types[field.type_index];
        if ty.simple { &self.types[ty.fields[0].type_index] } else { ty }
    }

    pub fn annotation<'a>(&self, annotations: &'a [Annotation], name: &str) -> Option<&'a Annotation> {
        annotations.iter().find(|annotation| self.types[annotation.type_index].name == name)
    }

    pub fn label<'a>(&self, annotations: &'a [Annotation]) -> Option<&'a str> {
        self.annotation(annotations, "jdk.jfr.Label")?.value()
    }

    pub fn categories<'a>(&self, ty: &'a Type) -> impl Iterator<Item = &'a str> + use<'a> {
        self.annotation(&ty.annotations, "jdk.jfr.Category").into_iter().flat_map(|category| category.items("value"))
    }

    /// The annotation that marks the field as an id shared between event types, such as `jdk.types.GcId`.
    pub fn relation(&self, field: &Field) -> Option<&Type> {
        let mut annotation_types = field.annotations.iter().map(|annotation| &self.types[annotation.type_index]);
        annotation_types.find(|ty| self.annotation(&ty.annotations, "jdk.jfr.Relational").is_some())
    }
}

impl Type {
    fn declare(index: usize, class: Element) -> Option<Self> {
        let recorded_name = class.attribute("name")?;
        let renamed = FORMER_NAMES.iter().find_map(|(old, new)| Some([new, recorded_name.strip_prefix(old)?].concat()));
        Some(Self {
            index,
            id: class.number("id")? as u64,
            name: renamed.unwrap_or_else(|| recorded_name.to_owned()),
            recorded_name: recorded_name.to_owned(),
            super_type: class.attribute("superType").map(str::to_owned),
            kind: match recorded_name {
                "boolean" => Kind::Boolean,
                "byte" => Kind::Byte,
                "char" => Kind::Char,
                "short" => Kind::Short,
                "int" => Kind::Int,
                "long" => Kind::Long,
                "float" => Kind::Float,
                "double" => Kind::Double,
                "java.lang.String" => Kind::String,
                _ => Kind::Struct,
            },
            simple: class.attribute("simpleType").is_some_and(|simple| simple != "false"),
            fields: Vec::new(),
            settings: Vec::new(),
            annotations: Vec::new(),
            layout: Layout::default(),
        })
    }

    pub fn is_event(&self) -> bool {
        self.super_type.as_deref() == Some("jdk.jfr.Event")
    }

    /// The name without its package.
    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    #[inline]
    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl Field {
    /// Whether the field holds one number.
    pub fn is_number(&self) -> bool {
        !self.pooled && !self.array && !matches!(self.kind, Kind::Boolean | Kind::Char | Kind::String | Kind::Struct)
    }
}

impl Annotation {
    /// The text of the element called `value`.
    pub fn value(&self) -> Option<&str> {
        self.element("value")
    }

    pub fn element(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The items of an element that is an array.
    pub fn items(&self, name: &str) -> impl Iterator<Item = &str> {
        (0..).map_while(move |index| self.element(&format!("{name}-{index}")))
    }
}
