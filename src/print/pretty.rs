//! The JDK's text for people.

use jheft_analysis::names;
use jheft_jfr::{ABSENT, FOREVER, Field, Object, Unit, Value};

use super::nesting::{Entry, Nesting};
use super::{Append, java};
use crate::text::{Clock, printable_lines};

const LONGEST_CHAIN: usize = 1000;

pub(super) struct Pretty<'a> {
    pub text: &'a mut Vec<u8>,
    pub nesting: &'a mut Nesting,
    pub depth: usize,
    pub exact: bool,
}

impl Pretty<'_> {
    pub fn event(&mut self, event: &Object) {
        self.line(format_args!("{} {{", event.ty.recorded_name));
        let is_late = |field: &Field| matches!(field.name.as_str(), "eventThread" | "stackTrace");
        let is_instant = |field: &Field, value: &Value| field.name == "duration" && matches!(value, Value::Duration(0));
        let early = event.fields().filter(|(field, value)| !is_late(field) && !is_instant(field, value));
        let late = event.fields().filter(|(field, value)| is_late(field) && !matches!(value, Value::Null));
        early.chain(late).for_each(|(field, value)| self.field(event, field, &value, 1));
        self.text.put("}\n\n");
    }

    fn line(&mut self, arguments: std::fmt::Arguments) {
        self.text.put(&printable_lines(&arguments.to_string()));
        self.text.push(b'\n');
    }

    fn field(&mut self, owner: &Object, field: &Field, value: &Value, level: usize) {
        self.text.indent(level);
        self.text.put(&printable_lines(&field.name));
        self.text.put(" = ");
        match value {
            Value::Object(loader) if loader.ty.name == "jdk.types.ClassLoader" => match loader.get("type").object() {
                Some(class) => {
                    let key = owner.ty.field_index(&field.name).and_then(|index| owner.raw_at(index));
                    self.line(format_args!("{} (id = {})", class_name(&class), key.unwrap_or(0)));
                }
                None => self.text.put("null\n"),
            },
            _ => self.value(owner, field, value, level),
        }
    }

    fn value(&mut self, owner: &Object, field: &Field, value: &Value, level: usize) {
        match value {
            Value::Object(object) if !field.pooled || object.ty.name == "jdk.types.OldObject" => {
                self.object(owner, object, level)
            }
            Value::Object(constant) => match self.nesting.enter(constant, level, self.text) {
                Entry::Known => {}
                Entry::Circular => self.text.put("N/A\n"),
                Entry::New(start) => {
                    self.object(owner, constant, level);
                    self.nesting.leave(constant, level, &self.text[start..]);
                }
            },
            Value::Array(items) => self.block("[", "]", level, |this| {
                for item in items.iter() {
                    this.text.indent(level + 1);
                    this.value(owner, field, &item, level + 1);
                }
            }),
            Value::Text(text) => self.line(format_args!("\"{text}\"")),
            Value::Char(character) => self.line(format_args!("{character}")),
            _ => {
                self.number(field, value, Clock::new(owner.reader().metadata().utc_offset_seconds));
                self.text.push(b'\n');
            }
        }
    }

    fn block(&mut self, open: &str, close: &str, level: usize, content: impl FnOnce(&mut Self)) {
        self.text.put_fmt(format_args!("{open}\n"));
        content(self);
        self.text.indent(level);
        self.text.put_fmt(format_args!("{close}\n"));
    }

    fn object(&mut self, owner: &Object, object: &Object, level: usize) {
        match object.ty.name.as_str() {
            "java.lang.Thread" => match object.get("javaThreadId").integer().filter(|&id| id > 0) {
                Some(id) => {
                    let kind = if object.get("virtual").is_true() { ", virtual" } else { "" };
                    self.line(format_args!("\"{}\" (javaThreadId = {id}{kind})", names::text(object, "javaName")));
                }
                None => self.line(format_args!(
                    "\"{}\" (osThreadId = {})",
                    names::text(object, "osName"),
                    object.get("osThreadId").integer().unwrap_or(0)
                )),
            },
            "java.lang.Class" => {
                let loader = object.get("classLoader");
                let name = loader.get("name").text().or_else(|| Some(class_name(&loader.get("type").object()?).into()));
                self.line(format_args!("{} (classLoader = {})", class_name(object), name.as_deref().unwrap_or("null")));
            }
            "jdk.types.Method" => {
                let class = object.get("type").object().map(|class| class_name(&class)).unwrap_or_default();
                self.line(format_args!(
                    "{class}.{}{}",
                    names::text(object, "name"),
                    names::parameters(&names::text(object, "descriptor"))
                ));
            }
            "jdk.types.StackTrace" => self.block("[", "]", level, |this| this.frames(object, level + 1)),
            "jdk.types.OldObject" => self.block(" [", "]", level, |this| {
                this.path_to_root(object, owner.get("arrayElements").integer(), level + 1)
            }),
            _ => self.block("{", "}", level, |this| {
                object.fields().for_each(|(field, value)| this.field(object, field, &value, level + 1))
            }),
        }
    }

    fn frames(&mut self, stack: &Object, level: usize) {
        let (mut read, mut shown) = (0, 0);
        for frame in
            stack.get("frames").array().iter().flat_map(|frames| frames.iter()).filter_map(|frame| frame.object())
        {
            if shown == self.depth {
                break;
            }
            read += 1;
            let method = frame.get("method");
            let Some(field) = frame.ty.field("method").filter(|_| !method.get("hidden").is_true()) else { continue };
            self.text.indent(level);
            self.value(&frame, field, &method, level);
            if let Some(line @ 0..) = frame.get("lineNumber").integer() {
                self.text.pop();
                self.text.put_fmt(format_args!(" line: {line}\n"));
            }
            shown += 1;
        }
        if stack.get("truncated").is_true() || read == self.depth {
            self.text.indent(level);
            self.text.put("...\n");
        }
    }

    fn path_to_root(&mut self, object: &Object, length: Option<i64>, level: usize) {
        self.text.indent(level);
        self.old_object(object, length);
        let referrers = std::iter::successors(object.get("referrer").object(), |reference| {
            reference.get("object").get("referrer").object()
        });
        for reference in referrers.take(LONGEST_CHAIN) {
            if reference.get("skip").integer().is_some_and(|skipped| skipped > 0) {
                self.text.indent(level);
                self.text.put("...\n");
            }
            let array = reference.get("array");
            let holder = reference
                .get("field")
                .get("name")
                .text()
                .or_else(|| Some(format!("[{}]", array.get("index").integer()?).into()));
            self.text.indent(level);
            self.text.put_fmt(format_args!("{} : ", printable_lines(&holder.unwrap_or_default())));
            reference.get("object").object().inspect(|object| self.old_object(object, array.get("size").integer()));
        }
    }

    fn old_object(&mut self, object: &Object, length: Option<i64>) {
        let class = object.get("type").object().map(|class| class_name(&class)).unwrap_or_default();
        let class = length
            .filter(|&length| length > 0)
            .map_or(class.clone(), |length| class.replacen("[]", &format!("[{length}]"), 1));
        let description = object.get("description").text().map(|text| format!(" {text}"));
        self.line(format_args!("{class}{}", description.unwrap_or_default()));
    }

    fn number(&mut self, field: &Field, value: &Value, clock: Clock) {
        let (exact, number) = (self.exact, value.number().unwrap_or(0.0));
        let absent = if field.kind == jheft_jfr::Kind::Int { i32::MIN.into() } else { i128::from(i64::MIN) };
        let spelled = match (value, field.unit) {
            (Value::Null | Value::Duration(ABSENT) | Value::Time(ABSENT), _) => "N/A".into(),
            (Value::Integer(whole), _) if *whole == absent => "N/A".into(),
            _ if number.is_nan() || number == f64::NEG_INFINITY => "N/A".into(),
            (Value::Duration(FOREVER), _) => "Forever".into(),
            (Value::Duration(nanos), _) if exact => format!("{:.9} s", *nanos as f64 / 1e9),
            (Value::Duration(nanos), _) => duration(*nanos),
            (Value::Time(nanos), _) => clock.format(*nanos, if exact { "%T%.9f (%F)" } else { "%T%.3f (%F)" }),
            (_, Unit::Fraction) => fixed(number * 100.0, if exact { 9 } else { 2 }) + "%",
            (Value::Integer(address), Unit::Address) => format!("0x{:08X}", *address as u64),
            (_, Unit::Bytes | Unit::Bits | Unit::BytesPerSecond | Unit::BitsPerSecond) => {
                amount(if let Value::Integer(whole) = value { *whole as i64 } else { number as i64 }, field.unit, exact)
            }
            (_, unit) => {
                java::scalar(self.text, value, 0);
                if unit == Unit::Hertz { " Hz" } else { "" }.into()
            }
        };
        self.text.put(&spelled);
    }
}

fn class_name(class: &Object) -> String {
    names::class_name(&names::text(class, "name"))
}

/// Java pads a number's shortest spelling with zeros, where Rust goes on with the digits of its binary value.
fn fixed(number: f64, decimals: usize) -> String {
    match number.to_string().split_once('.') {
        Some((whole, fraction)) if fraction.len() <= decimals => format!("{whole}.{fraction:0<decimals$}"),
        _ => format!("{number:.decimals$}"),
    }
}

fn duration(nanos: i128) -> String {
    const SECOND: i128 = 1_000_000_000;
    let rounded = |unit: i128| (nanos + unit / 2) / unit * unit;
    let nanos = match nanos {
        0 => return "0 s".into(),
        ..0 => return format!("-{}", duration(-nanos)),
        1..1000 => return format!("{:.6} ms", nanos as f64 / 1e6),
        1000..60_000_000_000 => rounded(10i128.pow(nanos.ilog10() - 2)),
        60_000_000_000..3_600_000_000_000 => rounded(SECOND),
        3_600_000_000_000..86_400_000_000_000 => rounded(60 * SECOND),
        _ => rounded(3600 * SECOND),
    };
    match nanos / SECOND {
        0 => format!("{:.*} ms", 8 - nanos.ilog10() as usize, nanos as f64 / 1e6),
        ..60 => format!("{:.*} s", 11 - nanos.ilog10() as usize, nanos as f64 / 1e9),
        seconds @ ..3600 => format!("{} m {} s", seconds / 60, seconds % 60),
        seconds @ ..86_400 => format!("{} h {} m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{} d {} h", seconds / 86_400, seconds / 3600 % 24),
    }
}

fn amount(amount: i64, unit: Unit, exact: bool) -> String {
    let (one, small, large, rate) = match unit {
        Unit::Bits => ("bit", "bits", "bit", ""),
        Unit::BitsPerSecond => ("bit", "bps", "bps", "/s"),
        Unit::BytesPerSecond => ("byte", "byte/s", "B/s", "/s"),
        _ => ("byte", "bytes", "B", ""),
    };
    match amount.unsigned_abs() {
        _ if exact => format!("{amount} {one}{}{rate}", if amount > 1 { "s" } else { "" }),
        1 if rate.is_empty() => format!("{amount} {one}"),
        ..1024 => format!("{amount} {small}"),
        size => {
            let power = size.ilog2() / 10;
            // Java rounds a half up, where Rust rounds it to the even digit.
            let tenths = (amount as f64 / 1024f64.powi(power as i32) * 10.0).round();
            format!("{:.1} {}{large}", tenths / 10.0, char::from(b"kMGTPE"[power as usize - 1]))
        }
    }
}
