//! What the tables look like: their names, columns and types.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use jheft_analysis::Recordings;
use rustc_hash::FxHashSet;

use super::leaves::leaves;

/// Raised when a column changes its name, type or meaning.
const SCHEMA_VERSION: &str = "1";
pub const VERSION_KEY: &str = "jheft.schema.version";

/// The positions of the tables that every export has. Those of event types follow.
pub const SAMPLES: usize = 0;
pub const STACKS: usize = 1;
pub const SOURCES: usize = 2;

pub const SOURCE: &str = "source";
pub const STACK_ID: &str = "stack_id";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Integer,
    Double,
    /// Nanoseconds, as a plain number: not every reader has a type for them.
    Duration,
    Time,
    Text,
    Texts,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub unit: Option<&'static str>,
}

pub struct Table {
    /// The event type's, or one of our own.
    pub name: String,
    /// Safe in a path, and unlike every other table's even where case does not count.
    pub file_stem: String,
    pub columns: Vec<Column>,
    pub schema: SchemaRef,
}

impl Kind {
    pub fn data_type(self) -> DataType {
        match self {
            Self::Boolean => DataType::Boolean,
            Self::Integer | Self::Duration => DataType::Int64,
            Self::Double => DataType::Float64,
            Self::Time => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            Self::Text => DataType::Utf8,
            Self::Texts => DataType::new_list(DataType::Utf8, true),
        }
    }
}

impl Column {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, unit: None }
    }

    /// Makes room for the values of another declaration of the field.
    fn widen(&mut self, other: &Self) {
        use Kind::{Double, Duration, Integer, Text};
        self.kind = match (self.kind, other.kind) {
            (own, theirs) if own == theirs => own,
            (Integer, Double) | (Double, Integer) => Double,
            (Integer, Duration) | (Duration, Integer) => Integer,
            _ => Text,
        };
        self.unit = self.unit.filter(|_| self.unit == other.unit);
    }

    fn field(&self) -> Field {
        let metadata: HashMap<_, _> = self.unit.map(|unit| ("unit".to_owned(), unit.to_owned())).into_iter().collect();
        Field::new(&self.name, self.kind.data_type(), true).with_metadata(metadata)
    }
}

/// Types of one name share a table, whose columns are those of all their declarations.
pub fn tables(recordings: &Recordings) -> Vec<Table> {
    let mut events: BTreeMap<&str, Vec<Column>> = BTreeMap::new();
    for (metadata, ty) in recordings.all_types().filter(|(_, ty)| ty.is_event()) {
        let columns = events.entry(&ty.name).or_default();
        for leaf in leaves(metadata, ty) {
            match columns.iter_mut().find(|column| column.name == leaf.column.name) {
                Some(column) => column.widen(&leaf.column),
                None => columns.push(leaf.column),
            }
        }
    }
    let events = events.into_iter().map(|(name, mut columns)| {
        columns.push(Column::new(SOURCE, Kind::Text));
        (name, columns)
    });
    let mut stems = FxHashSet::default();
    let table = |(name, columns): (&str, Vec<Column>)| {
        let metadata = HashMap::from([(VERSION_KEY.to_owned(), SCHEMA_VERSION.to_owned())]);
        let schema = Schema::new_with_metadata(columns.iter().map(Column::field).collect::<Vec<_>>(), metadata);
        let safe = |c: char| if c.is_alphanumeric() || "._$-".contains(c) { c } else { '_' };
        let stem = name.trim_start_matches('.').chars().map(safe).take(60).collect();
        Table { name: name.to_owned(), file_stem: distinct(stem, &mut stems), columns, schema: Arc::new(schema) }
    };
    own_tables().into_iter().chain(events).map(table).collect()
}

/// The name, with a number after it if it is taken in any case of letters.
pub fn distinct(name: String, taken: &mut FxHashSet<String>) -> String {
    let mut candidate = name.clone();
    for number in 2.. {
        if taken.insert(candidate.to_lowercase()) {
            break;
        }
        candidate = format!("{name}_{number}");
    }
    candidate
}

fn own_tables<'a>() -> [(&'a str, Vec<Column>); 3] {
    use Kind::{Integer, Text, Texts, Time};
    let columns = |columns: &[(&str, Kind)]| columns.iter().map(|&(name, kind)| Column::new(name, kind)).collect();
    let samples = [
        ("profile", Text),
        ("weight", Integer),
        ("unit", Text),
        (STACK_ID, Integer),
        ("thread", Text),
        ("time", Time),
        (SOURCE, Text),
    ];
    let sources = [
        (SOURCE, Text),
        ("file", Text),
        ("main", Text),
        ("jvm", Text),
        ("pid", Integer),
        ("start_time", Time),
        ("end_time", Time),
    ];
    [
        ("samples", columns(&samples)),
        ("stacks", columns(&[(STACK_ID, Integer), ("frames", Texts)])),
        ("sources", columns(&sources)),
    ]
}
