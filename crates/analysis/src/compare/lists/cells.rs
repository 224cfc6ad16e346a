//! Rows, cells and numbers, whichever marks a tool or a spreadsheet has put between them.

use csv::StringRecord;

use crate::compare::Request;
use crate::quantity::{nanos_in, split};

/// The number, and its unit if it has one.
pub(super) fn value(cell: &str) -> Option<(f64, Option<f64>)> {
    let with_unit = |text: &str| {
        let with_unit = || split(text).and_then(|(number, unit)| Some((number, Some(nanos_in(unit)?))));
        text.parse()
            .ok()
            .map(|number| (number, None))
            .or_else(with_unit)
            .filter(|(number, _): &(f64, _)| number.is_finite())
    };
    if cell.contains(',') { with_unit(&cell.replace(',', ".")) } else { with_unit(cell) }
}

/// Calls `visit` with each row that has anything in it, and its line.
pub(super) fn each_row(
    text: &str,
    delimiter: u8,
    mut visit: impl FnMut(u64, &StringRecord) -> Result<(), String>,
) -> Result<(), String> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).comment(Some(b'#')).from_reader(text.as_bytes());
    let (mut raw, mut row) = (StringRecord::new(), StringRecord::new());
    while reader.read_record(&mut raw).map_err(|error| error.to_string())? {
        row.clear();
        row.extend(raw.iter().map(str::trim).filter(|cell| delimiter != b' ' || !cell.is_empty()));
        if !row.as_slice().is_empty() {
            visit(raw.position().map_or(0, csv::Position::line), &row)?;
        }
    }
    Ok(())
}

/// `12,5` is one number or two. A heading with a comma says two; a first part that counts up or never changes may be two.
fn are_commas_decimal(lines: &[&str], request: &Request) -> Result<bool, String> {
    let first = lines.iter().position(|line| value(line).is_some()).unwrap_or(0);
    let heading = first.checked_sub(1).map(|at| lines[at]);
    if heading.is_some_and(|heading| heading.split(',').count() == 2 && !heading.contains(", "))
        || request.column.as_ref().is_some_and(|it| it.parse() == Ok(2))
    {
        return Ok(request.decimal_comma);
    }
    let wholes: Vec<_> = lines.iter().filter_map(|line| line.split_once(',')?.0.parse::<i64>().ok()).collect();
    let is_in_all = lines.iter().all(|line| line.contains(',') || value(line).is_none());
    let is_counter = wholes.is_sorted_by(|a, b| a < b)
        || wholes.iter().all(|whole| (100..600).contains(whole) && *whole == wholes[0]);
    if is_in_all && is_counter && !request.decimal_comma && heading.is_none() {
        return Err(
            "its commas may be decimal commas or may separate two columns; give --decimal-comma or --column 2".into()
        );
    }
    Ok(true)
}

pub(super) fn delimiter(lines: &[&str], typical: &str, request: &Request) -> Result<u8, String> {
    let is_one_number = value(typical.trim_matches('"')).is_some();
    Ok(match b"\t;,".iter().copied().find(|&mark| typical.contains(char::from(mark))) {
        Some(b',') if is_one_number && (typical.starts_with('"') || are_commas_decimal(lines, request)?) => 0,
        Some(b',')
            if typical.split_whitespace().count() > 1
                && typical.split_whitespace().all(|it| value(it).is_some() && !it.ends_with(',')) =>
        {
            b' '
        }
        Some(mark) => mark,
        None if is_one_number => 0,
        None => b' ',
    })
}

/// What a file's numbers say about its commas and points.
#[derive(Default)]
pub(super) struct Commas {
    before_three_digits: bool,
    surely_decimal: bool,
    /// The least whole number, and the largest with a point: infinite once a point cannot mark thousands.
    least_whole: Option<f64>,
    largest_pointed: Option<f64>,
}

impl Commas {
    /// The position of a file whose commas may mark thousands: `987` and `1,234` are in it, or in it and another.
    pub(super) fn doubtful(files: &[&Self]) -> Option<usize> {
        let has_whole = files.iter().any(|it| it.least_whole.is_some() && !it.surely_decimal);
        files.iter().position(|it| has_whole && it.before_three_digits && !it.surely_decimal)
    }

    /// `896` and `1.931` are in it, and no fraction comes near the whole numbers.
    pub(super) fn points_may_group(&self) -> bool {
        self.least_whole.zip(self.largest_pointed).is_some_and(|(whole, pointed)| pointed < whole && whole < 1000.0)
    }

    /// Where commas are decimal, spreadsheets put semicolons between the columns.
    pub(super) fn note(&mut self, cell: &str, number: f64, delimiter: u8) {
        let may_group = |whole: &str, rest: &str| {
            whole.len() <= 3 && !whole.starts_with('0') && rest.bytes().take_while(u8::is_ascii_digit).count() == 3
        };
        match cell.split_once(',') {
            Some((whole, rest)) if delimiter != b';' && may_group(whole, rest) => self.before_three_digits = true,
            Some(_) => self.surely_decimal = true,
            None => match cell.split_once('.') {
                Some((whole, rest)) => {
                    let number = if may_group(whole, rest) && rest.len() == 3 { number } else { f64::INFINITY };
                    self.largest_pointed = Some(self.largest_pointed.unwrap_or(number).max(number));
                }
                None => self.least_whole = Some(self.least_whole.unwrap_or(number).min(number)),
            },
        }
    }
}
