//! Prose with tables, for a terminal or as Markdown. Names from files stay text in both.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use crate::output::{self, Out};
use crate::table::{Align, TextTable};
use crate::text::printable;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    Html,
    Json,
}

#[derive(clap::Args)]
pub struct DocumentArgs {
    /// Give the result as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// [default: by the ending of -o, or text]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file: .md, .html, .json, or text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub struct Document<'a> {
    out: &'a mut dyn Write,
    is_markdown: bool,
    indent: usize,
}

impl DocumentArgs {
    fn format(&self) -> Format {
        self.format.or(self.json.then_some(Format::Json)).unwrap_or(match &*output::ending(self.output.as_deref()) {
            "json" => Format::Json,
            "md" | "markdown" => Format::Markdown,
            "html" | "htm" => Format::Html,
            _ => Format::Text,
        })
    }

    pub fn is_file(&self) -> bool {
        self.output.is_some()
    }

    pub fn is_html(&self) -> bool {
        self.format() == Format::Html
    }

    pub fn write(
        &self,
        result: &impl Serialize,
        prose: impl FnOnce(&mut Document) -> io::Result<()>,
        page: impl FnOnce(Out) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        output::write(self.output.as_deref(), |out| match self.format() {
            Format::Json => output::json(result, out),
            Format::Html => page(out),
            format => prose(&mut Document { out, is_markdown: format == Format::Markdown, indent: 0 }),
        })
    }
}

/// What stands between backticks is code. Everything else that Markdown or HTML would act on is escaped.
pub fn markdown(text: &str) -> String {
    let text = printable(text);
    let parts: Vec<_> = text.split('`').collect();
    let part = |(index, part): (usize, &&str)| match index % 2 == 1 {
        true if index + 1 < parts.len() && !part.is_empty() => format!("`{part}`"),
        _ => escaped(part),
    };
    parts.iter().enumerate().map(part).collect()
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '*' | '_' | '[' | ']' | '#' | '~' | '$' | '@' => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

impl<'a> Document<'a> {
    pub fn text(out: &'a mut dyn Write) -> Self {
        Self { out, is_markdown: false, indent: 0 }
    }

    fn plain(&mut self, lead: &str, text: &str) -> io::Result<()> {
        writeln!(self.out, "{:1$}{lead}{2}", "", self.indent, printable(text))
    }

    pub fn heading(&mut self, text: &str) -> io::Result<()> {
        if self.is_markdown {
            writeln!(self.out, "### {}\n", markdown(text))
        } else {
            writeln!(self.out, "\n{}", printable(text))
        }
    }

    /// A heading with nothing above it.
    pub fn title(&mut self, text: &str) -> io::Result<()> {
        if self.is_markdown { self.heading(text) } else { writeln!(self.out, "{}\n", printable(text)) }
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        if self.is_markdown { writeln!(self.out, "{}\n", markdown(text)) } else { self.plain("", text) }
    }

    pub fn items(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let lead = if self.indent > 0 { "- " } else { "" };
        for item in items {
            if self.is_markdown {
                writeln!(self.out, "- {}", markdown(item.as_ref()))
            } else {
                self.plain(lead, item.as_ref())
            }?;
        }
        if self.is_markdown { writeln!(self.out) } else { Ok(()) }
    }

    /// Indented in Markdown too, since no line can end such a block.
    pub fn code(&mut self, lines: &[String]) -> io::Result<()> {
        if !self.is_markdown {
            return lines.iter().try_for_each(|line| self.plain("  ", line));
        }
        lines.iter().try_for_each(|line| writeln!(self.out, "    {}", printable(line)))?;
        writeln!(self.out)
    }

    /// A column whose cells all begin as figures do is aligned to the right.
    pub fn table(
        &mut self,
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> io::Result<()> {
        let rows: Vec<_> = rows.into_iter().collect();
        let is_figure =
            |cell: &String| cell.is_empty() || cell.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
        let align = |at: usize| if rows.iter().all(|row| is_figure(&row[at])) { Align::Right } else { Align::Left };
        let aligns: Vec<_> = (0..columns.len()).map(align).collect();
        if !self.is_markdown {
            let mut table = TextTable::new(columns.iter().map(AsRef::as_ref).zip(aligns));
            rows.iter().for_each(|row| table.row(row));
            return table.write(self.out, self.indent);
        }
        let cell = |text: &str| format!(" {} |", markdown(text).replace('|', "\\|"));
        let heading: String = columns.iter().map(|name| cell(name.as_ref())).collect();
        let rules: String = aligns.iter().map(|&align| if align == Align::Right { "--:|" } else { "---|" }).collect();
        writeln!(self.out, "|{heading}\n|{rules}")?;
        // As code, a name cannot become a link either. A cell that has its own backticks is a sentence.
        let is_name =
            |cell: &str| cell.contains(['.', ':', '@']) && !cell.contains('`') && cell.parse::<f64>().is_err();
        let shown = |(text, &align): (&String, &Align)| {
            if align == Align::Left && is_name(text) { cell(&format!("`{text}`")) } else { cell(text) }
        };
        for row in &rows {
            writeln!(self.out, "|{}", row.iter().zip(&aligns).map(shown).collect::<String>())?;
        }
        writeln!(self.out)
    }

    pub fn indented(&mut self, content: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        self.indent += 2;
        let result = content(self);
        self.indent -= 2;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_markdown() {
        assert_eq!(markdown("`A$B.<init>` in <b>[x](y)\n`<i>"), r"`A$B.<init>` in &lt;b>\[x\](y)\\n&lt;i>");
    }
}
