//! The named views, a page at a time and without their secrets.

use std::sync::Arc;

use jheft_jfr::{Field, Metadata, Type};

use super::{Explorer, Page, Window};
use crate::error::Error;
use crate::query::{Cell, Filter};
use crate::secrets::{self, Showing};
use crate::views::{self, ViewTable};

impl Explorer<'_> {
    /// Values that are secret as a whole are hidden. Texts that may hold a secret are left to [`secrets::mask`].
    pub fn view(&self, name: &str, filter: &Filter) -> Result<Arc<ViewTable>, Error> {
        let view = views::all().find(|view| view.name == name);
        let view = view.ok_or_else(|| Error::unknown("view", name, views::all().map(|view| view.name)))?;
        self.views.get((name, filter), || {
            let (mut table, events) = (self.recordings.view(view, filter)?, view.events());
            for (metadata, ty) in self.recordings.all_types().filter(|(_, ty)| events.contains(&ty.name)) {
                table.hide_secrets(metadata, ty);
            }
            Ok(table)
        })
    }
}

impl ViewTable {
    /// In the columns that show fields of this event type.
    fn hide_secrets(&mut self, metadata: &Metadata, ty: &Type) {
        let column = |field: &Field| {
            let label = metadata.label(&field.annotations).unwrap_or(&field.name);
            self.columns.iter().position(|column| column.label == label)
        };
        for (field, at) in ty.fields.iter().filter_map(|field| Some((field, column(field)?))) {
            let key = match Showing::of(ty, field) {
                Showing::Masked => continue,
                Showing::Hidden => None,
                Showing::ByKey(key) => column(&ty.fields[key]),
            };
            for row in self.rows.iter_mut().filter(|row| matches!(row[at], Cell::Text(_))) {
                if key.is_none_or(|key| secrets::is_secret_name(&row[key].text())) {
                    row[at] = Cell::Text(secrets::MASK.into());
                }
            }
        }
    }

    /// Sorts by a column's position.
    pub fn page(&self, window: &Window) -> Page<&Vec<Cell>> {
        let text = |row: &Vec<Cell>| row.iter().map(Cell::text).collect::<Vec<_>>().join(" ");
        let cell = |row: &Vec<Cell>, column: &str| column.parse().ok().and_then(|at: usize| row.get(at)).cloned();
        window.page(&self.rows, text, |row, column| cell(row, column).unwrap_or_default())
    }
}
