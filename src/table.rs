//! Aligned columns of text.

use std::io::{self, Write};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text::printable;

const GAP: usize = 2;
const NARROWEST: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

/// Cells are made printable here, so that no name from a file can drive the terminal.
pub struct TextTable {
    aligns: Vec<Align>,
    rows: Vec<Vec<String>>,
    has_heading: bool,
}

/// Where a cell that is too wide loses text.
#[derive(Clone, Copy, PartialEq, Default, clap::ValueEnum)]
pub enum Cut {
    Beginning,
    #[default]
    End,
}

impl TextTable {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let (names, aligns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut table = Self { aligns, rows: Vec::new(), has_heading: names.iter().any(|name| !name.is_empty()) };
        if table.has_heading {
            table.row(names);
        }
        table
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| printable(cell.as_ref()).into_owned()).collect());
    }

    pub fn write(&self, out: &mut dyn Write, indent: usize) -> io::Result<()> {
        self.write_within(out, indent, usize::MAX, Cut::End)
    }

    /// Narrows the widest columns of text until the table fits.
    pub fn write_within(&self, out: &mut dyn Write, indent: usize, width: usize, cut: Cut) -> io::Result<()> {
        let widest =
            |column: usize| self.rows.iter().filter_map(|row| Some(row.get(column)?.width())).max().unwrap_or(0);
        let mut widths: Vec<_> = (0..self.aligns.len()).map(widest).collect();
        let mut excess =
            (indent + widths.iter().sum::<usize>() + GAP * widths.len().saturating_sub(1)).saturating_sub(width);
        while let Some((widest, _)) = widths
            .iter_mut()
            .zip(&self.aligns)
            .filter(|(_, align)| **align == Align::Left)
            .max_by_key(|(width, _)| **width)
            && excess > 0
            && *widest > NARROWEST
        {
            (*widest, excess) = (*widest - 1, excess - 1);
        }
        for (index, row) in self.rows.iter().enumerate() {
            self.write_row(out, indent, row, &widths, cut)?;
            if index == 0 && self.has_heading {
                self.write_row(
                    out,
                    indent,
                    &widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>(),
                    &widths,
                    cut,
                )?;
            }
        }
        Ok(())
    }

    fn write_row(
        &self,
        out: &mut dyn Write,
        indent: usize,
        row: &[String],
        widths: &[usize],
        cut: Cut,
    ) -> io::Result<()> {
        let mut line = " ".repeat(indent);
        for ((cell, &width), align) in row.iter().zip(widths).zip(&self.aligns) {
            let cell = fit(cell, width, cut);
            let padding = width.saturating_sub(cell.width());
            let before = if *align == Align::Right { padding } else { 0 };
            line.extend(std::iter::repeat_n(' ', before));
            line.push_str(&cell);
            line.extend(std::iter::repeat_n(' ', padding - before + GAP));
        }
        writeln!(out, "{}", line.trim_end())
    }
}

fn fit(text: &str, width: usize, cut: Cut) -> std::borrow::Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut room = width.saturating_sub(3);
    let fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
    match cut {
        Cut::End => text.chars().take_while(fits).chain("...".chars()).collect(),
        Cut::Beginning => {
            "...".chars().chain(text.chars().rev().take_while(fits).collect::<String>().chars().rev()).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widest_text_gives_way() {
        let mut table = TextTable::new([("Name", Align::Left), ("N", Align::Right)]);
        table.row(["a.very.long.Class.name", "12"]);
        let written = |cut| {
            let mut bytes = Vec::new();
            table.write_within(&mut bytes, 0, 17, cut).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        assert_eq!(written(Cut::End), "Name            N\n-------------  --\na.very.lon...  12\n");
        assert!(written(Cut::Beginning).ends_with("...Class.name  12\n"));
    }
}
