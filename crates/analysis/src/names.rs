//! The JVM's names, spelled as in Java source.

use std::borrow::Cow;

use jheft_jfr::{Object, Value};

/// The target of an event that has none.
pub(crate) const NO_TARGET: &str = "[none]";
/// A method that the recording does not name.
pub const UNKNOWN: &str = "[unknown]";
/// Generated classes whose names end in a serial number.
const NUMBERED: [&str; 3] = ["$Proxy", "GeneratedMethodAccessor", "GeneratedConstructorAccessor"];

/// `java/lang/String` as `java.lang.String`, and `[B` as `byte[]`.
pub fn class_name(internal: &str) -> String {
    if internal.starts_with('[') { next_type(internal).0 } else { internal.replace('/', ".") }
}

/// The same without the addresses and numbers that differ from run to run.
pub fn stable_class_name(internal: &str) -> String {
    let name = class_name(internal);
    let element = name.trim_end_matches("[]");
    let stable = stable_prefix(element);
    if stable.len() == element.len() {
        return name;
    }
    // Proxies also live in numbered packages, such as `jdk.proxy2`.
    let stable = if stable.starts_with("jdk.proxy") { "jdk.proxy.$Proxy" } else { stable };
    [stable, &name[element.len()..]].concat()
}

fn stable_prefix(name: &str) -> &str {
    // No Java name has a part that starts with a digit, but the suffix of a hidden class does.
    let hidden = name.as_bytes().windows(2).position(|pair| matches!(pair[0], b'.' | b'+') && pair[1].is_ascii_digit());
    let name = &name[..hidden.unwrap_or(name.len())];
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match stem.strip_suffix('$') {
        Some(lambda) if lambda.ends_with("$$Lambda") => lambda,
        _ if NUMBERED.iter().any(|kind| stem.ends_with(kind)) => stem,
        _ => name,
    }
}

pub fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or_default()
}

/// The first type in a descriptor, and the rest of the descriptor.
fn next_type(descriptor: &str) -> (String, &str) {
    let element = descriptor.trim_start_matches('[');
    let mut characters = element.chars();
    let (code, mut rest) = (characters.next(), characters.as_str());
    let name: Cow<str> = match code {
        Some('L') => {
            let class;
            (class, rest) = rest.split_once(';').unwrap_or((rest, ""));
            class.replace('/', ".").into()
        }
        Some('B') => "byte".into(),
        Some('C') => "char".into(),
        Some('D') => "double".into(),
        Some('F') => "float".into(),
        Some('I') => "int".into(),
        Some('J') => "long".into(),
        Some('S') => "short".into(),
        Some('Z') => "boolean".into(),
        _ => element[..element.len() - rest.len()].into(),
    };
    (name.into_owned() + &"[]".repeat(descriptor.len() - element.len()), rest)
}

/// `(Ljava/lang/String;[I)V` as `(String, int[])`.
pub fn parameters(descriptor: &str) -> String {
    let mut rest = descriptor.strip_prefix('(').and_then(|rest| rest.rsplit_once(')')).map_or("", |(inside, _)| inside);
    let mut names = Vec::new();
    while !rest.is_empty() {
        let name;
        (name, rest) = next_type(rest);
        names.push(simple_name(&name).to_owned());
    }
    format!("({})", names.join(", "))
}

/// The text in a field, or nothing.
pub fn text<'a>(object: &Object<'a>, field: &str) -> Cow<'a, str> {
    object.get(field).text().unwrap_or_default()
}

pub fn thread_name<'a>(thread: &Object<'a>) -> Cow<'a, str> {
    Some(text(thread, "javaName")).filter(|name| !name.is_empty()).unwrap_or_else(|| text(thread, "osName"))
}

/// Tells threads apart across the chunks of one run. The JVM's own threads have only the system's id.
pub fn thread_id(thread: &Value) -> Option<i64> {
    thread
        .get("javaThreadId")
        .integer()
        .filter(|&id| id > 0)
        .or_else(|| thread.get("osThreadId").integer()?.checked_neg())
}

/// Whether a method stands for a function outside Java. Profilers give these a library as their class.
pub fn is_native_function(method: &Object) -> bool {
    matches!(&*text(method, "descriptor"), "()L;" | "(Lk;)L;")
}

/// `pkg.Class.method`, as in a profile.
pub fn frame_name(method: &Object) -> String {
    let class = method.get("type").get("name").text().filter(|class| !class.is_empty() && !is_native_function(method));
    let name = text(method, "name");
    class.map_or_else(|| name.to_string(), |class| format!("{}.{name}", stable_class_name(&class)))
}

/// `pkg.Class.method(int)`.
pub fn method_name(method: &Object) -> String {
    if is_native_function(method) {
        frame_name(method)
    } else {
        frame_name(method) + &parameters(&text(method, "descriptor"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_spelled_as_in_source() {
        assert_eq!(
            ["a/B$C", "[B", "[[Ljava/lang/String;"].map(class_name),
            ["a.B$C", "byte[]", "java.lang.String[][]"]
        );
        assert_eq!(parameters("(Ljava/util/Map$Entry;[[IJ)V"), "(Map$Entry, int[][], long)");
    }

    #[test]
    fn generated_names_are_the_same_in_every_run() {
        for name in
            ["A$$Lambda$64/2025269734", "A$$Lambda$86+0x00007f10.1131040331", "A$$Lambda.0x00007f10", "A$$Lambda/0x7f"]
        {
            assert_eq!(stable_class_name(name), "A$$Lambda");
        }
        assert_eq!(stable_class_name("java/lang/invoke/LambdaForm$MH+0x01/7"), "java.lang.invoke.LambdaForm$MH");
        assert_eq!(stable_class_name("jdk/proxy2/$Proxy31"), "jdk.proxy.$Proxy");
        assert_eq!(["a/v2/Base64$1", "[La/B$2;"].map(stable_class_name), ["a.v2.Base64$1", "a.B$2[]"]);
    }
}
