//! One row for each event, for spreadsheets. Times are ISO 8601, and durations are nanoseconds.

use jheft_analysis::query::Cell;
use jheft_analysis::{EventTypes, Recordings};
use jheft_jfr::{FOREVER, Object, Value};

use super::nesting::Nesting;
use super::{Append, java};
use crate::text::printable_lines;

/// The fields of all the types that have events, each name once.
pub fn columns(recordings: &Recordings, types: &EventTypes) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let present = recordings.chunks().flat_map(|chunk| chunk.present_types()).filter(|ty| types.contains(&ty.name));
    present.flat_map(|ty| &ty.fields).filter(|field| seen.insert(&field.name)).map(|field| field.name.clone()).collect()
}

pub(super) fn heading(columns: &[String]) -> Vec<u8> {
    let mut text = b"eventType".to_vec();
    for column in columns {
        text.push(b',');
        quoted(&mut text, column);
    }
    text.push(b'\n');
    text
}

pub(super) fn event(text: &mut Vec<u8>, nesting: &mut Nesting, event: &Object, columns: &[String], depth: usize) {
    quoted(text, &event.ty.recorded_name);
    for value in columns.iter().map(|column| event.get(column)) {
        text.push(b',');
        if let Value::Object(object) = &value {
            nesting
                .once(object, text, |text| quoted(text, &Cell::with_depth(&value, depth).text().replace('\n', " < ")));
            continue;
        }
        match Cell::of(&value) {
            Cell::Duration(FOREVER) => text.put("forever"),
            Cell::Time(_) => java::scalar(text, &value, event.reader().metadata().utc_offset_seconds),
            Cell::Number(number) if !number.is_finite() => {}
            cell @ (Cell::Integer(_) | Cell::Number(_) | Cell::Duration(_)) => text.put(&cell.text()),
            cell => quoted(text, &cell.text()),
        }
    }
    text.push(b'\n');
}

/// A spreadsheet takes text that starts with one of `=+-@` for a formula, unless an apostrophe comes first.
fn quoted(text: &mut Vec<u8>, cell: &str) {
    let cell = printable_lines(cell);
    let guard =
        if cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']) { "'" } else { "" };
    if cell.contains([',', ';', '"', '\n', '\r', '\t']) {
        text.put_fmt(format_args!("\"{guard}{}\"", cell.replace('"', "\"\"")));
    } else {
        text.put_fmt(format_args!("{guard}{cell}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_becomes_a_formula() {
        let columns = ["=1+1", " @SUM(A1)", "-x,\"y\"", "\t=2", "a-b"].map(String::from);
        assert_eq!(heading(&columns), b"eventType,'=1+1,' @SUM(A1),\"'-x,\"\"y\"\"\",\"'\t=2\",a-b\n");
    }
}
