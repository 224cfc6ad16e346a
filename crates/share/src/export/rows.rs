//! Rows on their way to becoming a batch.

use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, Float64Builder, Int64Builder, TimestampMicrosecondBuilder};
use arrow_array::{ArrayRef, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;

use super::table::{Kind, Table};
use super::texts::{Label, Texts};
use crate::Error;

/// One column's values. A value of another kind than the column's becomes a null.
pub enum Values {
    Booleans(BooleanBuilder),
    Integers(Int64Builder),
    Doubles(Float64Builder),
    Times(TimestampMicrosecondBuilder),
    Texts(Texts),
    /// Each list's length, and all their items.
    Lists(Vec<Option<usize>>, Texts),
}

impl Values {
    fn new(kind: Kind) -> Self {
        match kind {
            Kind::Boolean => Self::Booleans(BooleanBuilder::with_capacity(0)),
            Kind::Integer | Kind::Duration => Self::Integers(Int64Builder::with_capacity(0)),
            Kind::Double => Self::Doubles(Float64Builder::with_capacity(0)),
            Kind::Time => Self::Times(TimestampMicrosecondBuilder::with_capacity(0).with_data_type(kind.data_type())),
            Kind::Text => Self::Texts(Texts::new()),
            Kind::Texts => Self::Lists(Vec::new(), Texts::new()),
        }
    }

    pub fn null(&mut self) {
        match self {
            Self::Booleans(values) => values.append_null(),
            Self::Integers(values) => values.append_null(),
            Self::Doubles(values) => values.append_null(),
            Self::Times(values) => values.append_null(),
            Self::Texts(values) => values.null(),
            Self::Lists(lengths, _) => lengths.push(None),
        }
    }

    /// A time is given in nanoseconds since the epoch.
    #[inline(always)]
    pub fn integer(&mut self, number: Option<i64>) {
        match (self, number) {
            (Self::Integers(values), Some(number)) => values.append_value(number),
            (Self::Times(values), Some(nanos)) => values.append_value(nanos.div_euclid(1000)),
            (values, _) => values.widened(number),
        }
    }

    fn widened(&mut self, number: Option<i64>) {
        match self {
            Self::Doubles(values) => values.append_option(number.map(|number| number as f64)),
            values => values.text(number.map(|number| number.to_string()).as_deref()),
        }
    }

    pub fn text(&mut self, text: Option<&str>) {
        match (self, text) {
            (Self::Texts(values), Some(text)) => values.text(text),
            (values, _) => values.null(),
        }
    }

    #[inline(always)]
    pub fn label(&mut self, label: Option<&Label>) {
        match (self, label) {
            (Self::Texts(values), Some(label)) => values.label(label),
            (values, _) => values.null(),
        }
    }

    /// Gives the length of the items' texts.
    pub fn list<'a>(&mut self, items: impl ExactSizeIterator<Item = &'a Label>) -> usize {
        let Self::Lists(lengths, values) = self else {
            self.null();
            return 0;
        };
        lengths.push(Some(items.len()));
        items.inspect(|item| values.label(item)).map(|item| item.text.len() + 4).sum()
    }

    fn finish(self, as_dictionary: bool) -> Result<ArrayRef, Error> {
        Ok(match self {
            Self::Booleans(mut values) => Arc::new(values.finish()),
            Self::Integers(mut values) => Arc::new(values.finish()),
            Self::Doubles(mut values) => Arc::new(values.finish()),
            Self::Times(mut values) => Arc::new(values.finish()),
            Self::Texts(values) => values.finish(as_dictionary)?,
            Self::Lists(lengths, items) => {
                let items = items.finish(as_dictionary)?;
                let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
                let offsets = OffsetBuffer::from_lengths(lengths.iter().map(|length| length.unwrap_or(0)));
                Arc::new(ListArray::try_new(
                    field,
                    offsets,
                    items,
                    Some(lengths.iter().map(Option::is_some).collect()),
                )?)
            }
        })
    }
}

pub struct Rows {
    pub columns: Vec<Values>,
    /// Roughly, with every text spelled out.
    pub bytes: usize,
}

impl Rows {
    pub fn new(table: &Table) -> Self {
        Self { columns: table.columns.iter().map(|column| Values::new(column.kind)).collect(), bytes: 0 }
    }

    /// Without dictionaries, the arrays have the types of the table's schema.
    pub fn finish(self, with_dictionaries: bool) -> Result<Vec<ArrayRef>, Error> {
        self.columns.into_iter().map(|values| values.finish(with_dictionaries)).collect()
    }
}
