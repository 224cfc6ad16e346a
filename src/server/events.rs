//! Events and views. Their cells are spelled as the command line spells them.

use jheft_analysis::explore::{EventQuestion, EventRow, EventTable};
use jheft_analysis::query::{Cell, Heading};
use jheft_analysis::{Relation, views};
use jheft_jfr::Unit;
use serde_json::{Value, json};

use super::answer::{Answer, json};
use super::question::Question;
use super::session::Session;
use crate::text::{self, Clock};

fn spell(cell: &Cell, unit: Unit, clock: Clock) -> String {
    if cell.is_null() { String::new() } else { text::cell(cell, unit, clock) }
}

fn column<'a>(sort: Option<String>, heading: &Heading, mut cells: impl Iterator<Item = &'a Cell>) -> Value {
    let is_text = |cell: &Cell| cell.number().is_none() && !cell.is_null();
    let is_numeric = !heading.unit.is_time() && !cells.any(is_text);
    json!({ "label": heading.label, "sort": sort, "numeric": is_numeric })
}

pub fn catalogue(session: &Session, _: &Question) -> Answer {
    let explorer = session.explorer()?;
    let views = views::CATALOGUES.iter().flat_map(|(group, views)| {
        let with_data = views.iter().filter(|view| explorer.recordings.has_view(view));
        with_data.map(move |view| json!({ "name": view.name, "title": view.title, "group": group }))
    });
    json(json!({ "types": explorer.event_types(), "views": views.collect::<Vec<_>>() }))
}

pub fn list(session: &Session, question: &Question) -> Answer {
    let (explorer, event) = (session.explorer()?, question.text("event").map(str::to_owned));
    let clock = Clock::of(explorer.recordings);
    let EventTable { columns, page } =
        explorer.events(&EventQuestion { event, filter: question.filter()? }, &question.window()?)?;
    let columns = columns.into_iter().enumerate().map(|(at, (sort, heading))| {
        let values = page.rows.iter().flat_map(|row| &row.cells[at]).map(|(_, cell, _)| cell);
        column(sort, &heading, values)
    });
    let row = |EventRow { place, cells }: &EventRow| {
        let part = |(name, cell, unit): &(String, Cell, Unit)| {
            format!("{name}{}{}", if name.is_empty() { "" } else { " = " }, spell(cell, *unit, clock))
        };
        let cells = cells.iter().map(|parts| parts.iter().map(part).collect::<Vec<_>>().join(", "));
        json!({ "place": place.to_string(), "cells": cells.collect::<Vec<_>>() })
    };
    let rows: Vec<_> = page.rows.iter().map(row).collect();
    json(json!({ "columns": columns.collect::<Vec<_>>(), "count": page.count, "rows": rows }))
}

pub fn one(session: &Session, question: &Question) -> Answer {
    let explorer = session.explorer()?;
    let (event, clock) = (explorer.event(question.required("place")?.parse()?)?, Clock::of(explorer.recordings));
    let fields: Vec<_> =
        event.fields.iter().map(|it| (&it.label, spell(&it.value, it.unit, clock), &it.condition)).collect();
    // As text, since a script's numbers cannot hold every id.
    let relation =
        |it: &Relation| json!({ "field": it.field, "value": it.value.text(), "run": it.run, "events": it.events });
    let related: Vec<_> = event.related.iter().map(relation).collect();
    json(json!({ "type": event.name, "fields": fields, "stack": event.stack, "related": related }))
}

pub fn view(session: &Session, question: &Question) -> Answer {
    let explorer = session.explorer()?;
    let (table, clock) =
        (explorer.view(question.required("name")?, &question.filter()?)?, Clock::of(explorer.recordings));
    let columns =
        table.columns.iter().enumerate().map(|(at, heading)| {
            column(Some(at.to_string()), heading, table.rows.iter().filter_map(|row| row.get(at)))
        });
    let page = table.page(&question.window()?).map(|row| {
        let cells = row.iter().zip(&table.columns).map(|(cell, heading)| spell(cell, heading.unit, clock));
        json!({ "cells": cells.collect::<Vec<_>>() })
    });
    json(json!({
        "title": table.title, "form": table.form, "notes": table.notes,
        "columns": columns.collect::<Vec<_>>(), "count": page.count, "rows": page.rows,
    }))
}
