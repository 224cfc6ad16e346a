//! The JDK's JSON, down to its white space, or the same values on one line for each event.

use jheft_jfr::{Field, Object, Value};

use super::nesting::{Entry, Nesting};
use super::{Append, java, limited};

pub(super) const BEGIN: &str = "{\n  \"recording\": {\n    \"events\": [";
pub(super) const END: &str = "]\n  }\n}\n";

pub(super) struct Json<'a> {
    pub text: &'a mut Vec<u8>,
    pub nesting: &'a mut Nesting,
    pub depth: usize,
    pub is_indented: bool,
}

impl Json<'_> {
    pub fn event(&mut self, event: &Object, is_first: bool) {
        self.text.put(if is_first { "{" } else { ", {" });
        self.member("type", 3, true);
        self.string(&event.ty.recorded_name);
        self.member("values", 3, false);
        self.object(event, 3);
        self.line(2);
        self.text.put(if self.is_indented { "}" } else { "}\n" });
    }

    fn line(&mut self, level: usize) {
        if self.is_indented {
            self.text.push(b'\n');
            self.text.indent(level);
        }
    }

    fn comma(&mut self, is_first: bool) {
        if !is_first {
            self.text.put(if self.is_indented { ", " } else { "," });
        }
    }

    fn member(&mut self, name: &str, level: usize, is_first: bool) {
        self.comma(is_first);
        self.line(level);
        self.string(name);
        self.text.put(if self.is_indented { ": " } else { ":" });
    }

    fn object(&mut self, object: &Object, level: usize) {
        self.text.push(b'{');
        for (index, (field, value)) in object.fields().enumerate() {
            self.member(&field.name, level + 1, index == 0);
            self.value(object, field, &value, level + 1);
        }
        self.line(level);
        self.text.push(b'}');
    }

    fn value(&mut self, owner: &Object, field: &Field, value: &Value, level: usize) {
        let offset = owner.reader().metadata().utc_offset_seconds;
        match value {
            Value::Object(object) if !field.pooled => self.object(object, level),
            Value::Object(constant) => match self.nesting.enter(constant, level, self.text) {
                Entry::Known => {}
                Entry::Circular => self.text.put("null"),
                Entry::New(start) => {
                    self.object(constant, level);
                    self.nesting.leave(constant, level, &self.text[start..]);
                }
            },
            Value::Array(items) => {
                self.text.push(b'[');
                for (index, item) in limited(*items, self.depth).iter().enumerate() {
                    self.comma(index == 0);
                    self.value(owner, field, &item, level);
                }
                self.text.push(b']');
            }
            Value::Text(text) => self.string(text),
            Value::Char(character) => self.string(character.encode_utf8(&mut [0; 4])),
            Value::Null => self.text.put("null"),
            Value::Float(_) | Value::Double(_) if !value.number().is_some_and(f64::is_finite) => self.text.put("null"),
            Value::Duration(_) | Value::Time(_) => {
                self.text.push(b'"');
                java::scalar(self.text, value, offset);
                self.text.push(b'"');
            }
            _ => java::scalar(self.text, value, offset),
        }
    }

    /// All but printable ASCII is escaped, so the text is safe on a terminal too.
    fn string(&mut self, mut rest: &str) {
        self.text.push(b'"');
        while let Some(at) =
            rest.bytes().position(|byte| !(b' '..=b'~').contains(&byte) || matches!(byte, b'"' | b'\\' | b'/'))
        {
            self.text.put(&rest[..at]);
            let mut characters = rest[at..].chars();
            match characters.next().unwrap_or_default() {
                '\n' => self.text.put("\\n"),
                '\r' => self.text.put("\\r"),
                '\t' => self.text.put("\\t"),
                plain @ ('"' | '\\' | '/') => self.text.extend([b'\\', plain as u8]),
                other => other
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|unit| self.text.put_fmt(format_args!("\\u{unit:04x}"))),
            }
            rest = characters.as_str();
        }
        self.text.put(rest);
        self.text.push(b'"');
    }
}
