//! The answers of `jheft heap` as text.

use std::io::{Result, Write};

use jheft_analysis::heap::{
    Branch, Change, ClassRow, Difference, Duplicate, HeapReport, Instances, Loaders, ObjectDetail, ObjectRow,
    PathGroup, Reference, ThreadRow, Waste, WasteRow,
};
use jheft_profile::{format_bytes, format_count};

use super::chain::path;
use crate::table::Align::{Left, Right};
use crate::table::TextTable;
use crate::text::{counted, printable};

fn size(bytes: u64) -> String {
    format_bytes(bytes as f64)
}

fn number(count: u64) -> String {
    format_count(count.into())
}

fn quoted(text: &Option<String>) -> Option<String> {
    text.as_ref().map(|text| format!("\"{text}\""))
}

/// Figures to the right, then one name.
fn table<const N: usize>(
    title: &str,
    columns: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    let mut table = TextTable::new(
        columns.iter().enumerate().map(|(index, &name)| (name, if index + 1 == N { Left } else { Right })),
    );
    rows.for_each(|row| table.row(row));
    writeln!(out, "{title}")?;
    table.write(out, 0)?;
    writeln!(out)
}

fn contents(rows: &[ClassRow]) -> String {
    let parts = rows
        .iter()
        .map(|row| format!("{} {} ({})", number(row.instances), row.class, size(row.retained_bytes.unwrap_or(0))));
    printable(&parts.collect::<Vec<_>>().join(", ")).into_owned()
}

pub fn report(report: &HeapReport, limit: usize, out: &mut dyn Write) -> Result<()> {
    for (rank, it) in (1..).zip(report.retainers.iter().flatten()) {
        let what = it.address.as_ref().map_or_else(
            || format!("{} {} together retain", number(it.instances as u64), it.class),
            |at| format!("{} at {at} retains", it.class),
        );
        writeln!(
            out,
            "{rank}. {} {}, {:.1}% of the live heap",
            printable(&what),
            size(it.retained_bytes),
            it.share * 100.0
        )?;
        if !it.holds.is_empty() {
            writeln!(out, "   holds {}", contents(&it.holds))?;
        }
        writeln!(out, "   {} {}\n", if it.instances > 1 { "mostly through" } else { "through" }, path(&it.chain))?;
    }
    write!(out, "{} in {}", size(report.totals.bytes), counted(report.totals.objects as usize, "object"))?;
    if let Some(reach) = &report.totals.reach {
        let [strong, soft, weak, none] =
            [reach.strong_bytes, reach.soft_bytes, reach.weak_bytes, reach.unreachable_bytes].map(size);
        write!(out, ": {strong} strongly reachable, {soft} only softly, {weak} only weakly, {none} unreachable")?;
        if reach.soft_bytes + reach.weak_bytes > report.totals.bytes / 20 {
            write!(out, "\nSoft and weak references alone hold {}", contents(&report.weakly_held))?;
        }
    }
    let rows = report.histogram.iter().take(limit);
    match report.totals.reach {
        Some(_) => {
            let row = |row: &ClassRow| {
                [
                    number(row.instances),
                    size(row.shallow_bytes),
                    size(row.retained_bytes.unwrap_or(0)),
                    row.class.clone(),
                ]
            };
            table("\n", ["Instances", "Shallow", "Retained", "Class"], rows.map(row), out)
        }
        None => table(
            "\n",
            ["Instances", "Shallow", "Class"],
            rows.map(|row| [number(row.instances), size(row.shallow_bytes), row.class.clone()]),
            out,
        ),
    }
}

const OBJECT_COLUMNS: [&str; 4] = ["Retained", "Shallow", "Address", "Object"];

fn object_row(row: &ObjectRow, name: String) -> [String; 4] {
    [row.retained_bytes.map_or("unreachable".into(), size), size(row.shallow_bytes), row.address.clone(), name]
}

pub fn tree(branches: &[Branch], out: &mut dyn Write) -> Result<()> {
    fn add(rows: &mut Vec<[String; 4]>, branches: &[Branch], level: usize) {
        for Branch { object, child_count, children } in branches {
            let more = if *child_count > children.len() {
                format!(" (dominates {})", number(*child_count as u64))
            } else {
                String::new()
            };
            rows.push(object_row(object, format!("{}{}{more}", "  ".repeat(level), object.class)));
            add(rows, children, level + 1);
        }
    }
    let mut rows = Vec::new();
    add(&mut rows, branches, 0);
    table("The dominator tree\n", OBJECT_COLUMNS, rows, out)
}

fn value(reference: &Reference) -> String {
    let parts = [Some(reference.value.clone()), reference.class.clone(), quoted(&reference.text)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn instances(instances: &Instances, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}", counted(instances.count, "instance"))?;
    let rows = instances.instances.iter().map(|row| {
        let field = |it: &Reference| format!(" {}={}", it.field, quoted(&it.text).as_ref().unwrap_or(&it.value));
        let content =
            quoted(&row.text).map_or_else(|| row.fields.iter().map(field).collect(), |text| format!(" {text}"));
        object_row(row, row.class.clone() + &content)
    });
    table("", OBJECT_COLUMNS, rows, out)
}

pub fn object(detail: &ObjectDetail, out: &mut dyn Write) -> Result<()> {
    let ObjectRow { address, class, shallow_bytes, retained_bytes, text, fields } = &detail.object;
    let retains = retained_bytes.map(|bytes| format!(", retains {}", size(bytes))).unwrap_or_default();
    writeln!(
        out,
        "{} at {address}: {}{retains}; {}\n{}",
        printable(class),
        size(*shallow_bytes),
        detail.reachability,
        path(&detail.chain)
    )?;
    text.iter().try_for_each(|text| writeln!(out, "\"{}\"", printable(text)))?;
    table("", ["Field", "Value"], fields.iter().map(|it| [it.field.clone(), value(it)]), out)?;
    table(
        &format!("Referred to by {}\n", counted(detail.referrer_count, "object")),
        ["Field", "Of"],
        detail.referrers.iter().map(|it| [it.field.clone(), value(it)]),
        out,
    )
}

pub fn paths(paths: &[PathGroup], limit: usize, out: &mut dyn Write) -> Result<()> {
    if paths.is_empty() {
        return writeln!(out, "The class has no instances.");
    }
    paths
        .iter()
        .take(limit)
        .try_for_each(|group| writeln!(out, "{:>4.0}%  {}", group.share * 100.0, path(&group.chain)))
}

pub fn threads(threads: &[ThreadRow], limit: usize, out: &mut dyn Write) -> Result<()> {
    for thread in threads.iter().take(limit) {
        let threw = if thread.threw_out_of_memory { ", and threw OutOfMemoryError" } else { "" };
        writeln!(
            out,
            "\"{}\" at {} retains {}{threw}",
            printable(&thread.name),
            thread.address,
            size(thread.retained_bytes)
        )?;
        thread.stack.iter().try_for_each(|frame| writeln!(out, "    at {}", printable(frame)))?;
        writeln!(out)?;
    }
    writeln!(out, "{} in all.", counted(threads.len(), "thread"))
}

pub fn loaders(all: &Loaders, limit: usize, out: &mut dyn Write) -> Result<()> {
    let loaders = all.loaders.iter().take(limit).map(|it| {
        [
            size(it.retained_bytes),
            number(it.classes as u64),
            number(it.instances),
            it.address.clone().unwrap_or_default(),
            it.class.clone(),
        ]
    });
    table(
        &format!("{}\n", counted(all.loaders.len(), "class loader")),
        ["Retained", "Classes", "Instances", "Address", "Loader"],
        loaders,
        out,
    )?;
    let duplicates = all.duplicate_classes.iter().take(limit).map(|it| [it.loaders.to_string(), it.class.clone()]);
    table("Classes that several loaders have loaded\n", ["Loaders", "Class"], duplicates, out)
}

pub fn waste(waste: &Waste, out: &mut dyn Write) -> Result<()> {
    let duplicate = |it: &Duplicate| {
        let name = quoted(&it.text).unwrap_or(it.class.clone());
        [size(it.wasted_bytes), number(it.copies as u64), number(it.length.into()), it.address.clone(), name]
    };
    for (what, bytes, rows) in [
        ("strings", waste.duplicate_string_bytes, &waste.duplicate_strings),
        ("arrays", waste.duplicate_array_bytes, &waste.duplicate_arrays),
    ] {
        table(
            &format!("Duplicate {what}: {}\n", size(bytes)),
            ["Wasted", "Copies", "Length", "One is at", "Value"],
            rows.iter().map(duplicate),
            out,
        )?;
    }
    let row = |it: &WasteRow| [size(it.wasted_bytes), number(it.instances), it.class.clone()];
    let kinds = [
        ("Empty collections\n", &waste.empty_collections),
        ("Sparse collections\n", &waste.sparse_collections),
        ("Boxed values\n", &waste.boxed_values),
    ];
    kinds
        .into_iter()
        .try_for_each(|(title, rows)| table(title, ["Bytes", "Instances", "Class"], rows.iter().map(row), out))
}

pub fn difference(difference: &Difference, limit: usize, out: &mut dyn Write) -> Result<()> {
    let signed = |before: u64, after: u64, format: fn(u64) -> String| {
        format!("{}{}", if after < before { '-' } else { '+' }, format(after.abs_diff(before)))
    };
    let Difference { before_bytes, after_bytes, retainers, classes } = difference;
    writeln!(
        out,
        "From {} to {}: {}\n",
        size(*before_bytes),
        size(*after_bytes),
        signed(*before_bytes, *after_bytes, size)
    )?;
    let known = |bytes: u64| if bytes == 0 { "small".into() } else { size(bytes) };
    table(
        "Retainers\n",
        ["Before", "After", "Path"],
        retainers.iter().take(limit).map(|it| [known(it.before_bytes), known(it.after_bytes), it.name.clone()]),
        out,
    )?;
    let row = |it: &Change| {
        [
            signed(it.before_bytes, it.after_bytes, size),
            signed(it.before_instances, it.after_instances, number),
            size(it.after_bytes),
            it.name.clone(),
        ]
    };
    table("Classes\n", ["Change", "Instances", "Now", "Class"], classes.iter().take(limit).map(row), out)
}
