//! A path from a GC root, on one line.

use jheft_analysis::heap::Chain;
use jheft_analysis::names::simple_name;
use jheft_profile::format_count;

use crate::text::printable;

pub fn path(chain: &Chain) -> String {
    let Some(root) = chain.root else { return "no strong path leads to it".into() };
    let is_local = |field: &str| field.starts_with("<local");
    let steps = chain.path_to_root.iter().enumerate().map(|(index, step)| {
        let class = if index == 0 || step.is_static { &step.class } else { simple_name(&step.class) };
        let repeats =
            if step.repeats > 1 { format!(" (×{})", format_count(step.repeats as i128)) } else { String::new() };
        match step.field.as_deref() {
            None => format!("{class}{repeats}"),
            Some("...") => format!("...{repeats}"),
            Some(field) if step.is_static => format!("static {class}.{field}"),
            Some(field) if is_local(field) => field.trim_matches(['<', '>']).to_owned(),
            Some("[element]") if class.ends_with("[]") => format!("an element of {class}{repeats}"),
            Some(field) if field.starts_with('[') => {
                format!("{}{repeats}{field}", class.strip_suffix("[]").unwrap_or(class))
            }
            Some(field) => format!("{class}{repeats}.{field}"),
        }
    });
    let (steps, first) = (steps.collect::<Vec<_>>().join(" → "), &chain.path_to_root[0]);
    let names_its_root = first.is_static || first.field.as_deref().is_some_and(is_local);
    printable(&if names_its_root { steps } else { format!("{root} {steps}") }).into_owned()
}
