use std::io::{self, Write};

use jheft_analysis::names::simple_name;
use jheft_jfr::{Annotation, Kind, Metadata, Type};
use serde_json::json;

use crate::args::TypeArgs;
use crate::inputs::InputArgs;
use crate::output::ReportArgs;
use crate::text::printable_lines;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    types: TypeArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.input.with(|recordings| {
        let (chosen, mut types) = (args.types.resolve(recordings)?, recordings.types());
        types.retain(|(_, ty)| !args.types.is_given() || chosen.contains(&ty.name));
        // As the JDK sorts them: plain types, annotations, settings, then events, each by package and name.
        types.sort_by_key(|(_, ty)| {
            let groups = [
                None,
                Some(""),
                Some("java.lang.annotation.Annotation"),
                Some("jdk.jfr.SettingControl"),
                Some("jdk.jfr.Event"),
            ];
            let name = ty.recorded_name.as_str();
            (
                groups.iter().position(|group| *group == ty.super_type.as_deref()).unwrap_or(1),
                &name[..name.len() - simple_name(name).len()],
                name,
            )
        });
        let described =
            json!({ "types": types.iter().map(|(metadata, ty)| describe(metadata, ty)).collect::<Vec<_>>() });
        args.report.write(&described, |_, out| types.iter().try_for_each(|(metadata, ty)| declare(metadata, ty, out)))
    })
}

fn describe(metadata: &Metadata, ty: &Type) -> serde_json::Value {
    let annotations =
        |annotations: &[Annotation]| annotations.iter().map(|it| spelled(metadata, it)).collect::<Vec<_>>();
    let fields = ty.fields.iter().map(|field| {
        let (name, value_type) = (&field.name, &metadata.value_type(field).recorded_name);
        json!({ "name": name, "type": value_type, "array": field.array, "annotations": annotations(&field.annotations) })
    });
    json!({ "name": ty.recorded_name, "superType": ty.super_type, "annotations": annotations(&ty.annotations), "fields": fields.collect::<Vec<_>>() })
}

fn declare(metadata: &Metadata, ty: &Type, out: &mut dyn Write) -> io::Result<()> {
    let annotations = |annotations: &[Annotation], indent: &str| -> String {
        let shown = annotations.iter().filter(|it| metadata.types()[it.type_index].name != "jdk.jfr.Name");
        shown.map(|it| format!("{indent}{}\n", spelled(metadata, it))).collect()
    };
    let fields = ty.fields.iter().map(|field| {
        let (value_type, brackets) =
            (simple_name(&metadata.value_type(field).recorded_name), if field.array { "[]" } else { "" });
        format!("{}  {value_type}{brackets} {};\n", annotations(&field.annotations, "  "), field.name)
    });
    let name =
        if ty.recorded_name.contains('.') { format!("@Name(\"{}\")\n", ty.recorded_name) } else { String::new() };
    let parent = ty.super_type.as_ref().map(|parent| format!(" extends {parent}")).unwrap_or_default();
    let (own, class, fields) =
        (annotations(&ty.annotations, ""), simple_name(&ty.recorded_name), fields.collect::<Vec<_>>().join("\n"));
    writeln!(out, "{}", printable_lines(&format!("{name}{own}class {class}{parent} {{\n{fields}}}\n")))
}

/// As in Java source.
fn spelled(metadata: &Metadata, annotation: &Annotation) -> String {
    let ty = &metadata.types()[annotation.type_index];
    let elements = ty.fields.iter().map(|element| {
        let quoted = |text: &str| if element.kind == Kind::String { format!("\"{text}\"") } else { text.to_owned() };
        let value = match annotation.items(&element.name).map(quoted).collect::<Vec<_>>().as_slice() {
            _ if !element.array => annotation.element(&element.name).map(quoted).unwrap_or_default(),
            [only] => only.clone(),
            items => format!("{{{}}}", items.join(", ")),
        };
        if ty.fields.len() == 1 && element.name == "value" { value } else { format!("{}={value}", element.name) }
    });
    let name = simple_name(&ty.recorded_name);
    if ty.fields.is_empty() {
        format!("@{name}")
    } else {
        format!("@{name}({})", elements.collect::<Vec<_>>().join(", "))
    }
}
