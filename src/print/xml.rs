//! The JDK's XML.

use jheft_jfr::{Field, Object, Value};

use super::nesting::{Entry, Nesting};
use super::{Append, java, limited};

pub(super) const BEGIN: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<recording xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">\n  <events>\n";
pub(super) const END: &str = "  </events>\n</recording>\n";

pub(super) struct Xml<'a> {
    pub text: &'a mut Vec<u8>,
    pub nesting: &'a mut Nesting,
    pub depth: usize,
}

impl Xml<'_> {
    pub fn event(&mut self, event: &Object) {
        self.text.put("    <event type=\"");
        self.escaped(&event.ty.recorded_name);
        self.text.put("\">");
        self.fields(event, 2);
        self.text.put("</event>\n\n");
    }

    fn fields(&mut self, object: &Object, level: usize) {
        self.text.push(b'\n');
        object.fields().for_each(|(field, value)| self.element(object, field, None, &value, level + 1));
        self.text.indent(level);
    }

    /// `index` is for an item of an array.
    fn element(&mut self, owner: &Object, field: &Field, index: Option<usize>, value: &Value, level: usize) {
        let metadata = owner.reader().metadata();
        let tag = match metadata.value_type(field) {
            _ if field.array && index.is_none() => "array",
            ty if ty.fields.is_empty() => "value",
            _ => "struct",
        };
        self.text.indent(level);
        self.text.push(b'<');
        self.text.put(tag);
        match index {
            Some(index) => self.text.put_fmt(format_args!(" index=\"{index}")),
            None => {
                self.text.put(" name=\"");
                self.escaped(&field.name);
            }
        }
        match value {
            Value::Null => return self.text.put("\" xsi:nil=\"true\"/>\n"),
            Value::Array(items) => self.text.put_fmt(format_args!("\" size=\"{}\">\n", items.len())),
            _ => self.text.put("\">"),
        }
        match value {
            Value::Array(items) => {
                for (index, item) in limited(*items, self.depth).iter().enumerate() {
                    self.element(owner, field, Some(index), &item, level + 1);
                }
                self.text.indent(level);
            }
            Value::Object(object) if !field.pooled => self.fields(object, level),
            Value::Object(constant) => {
                if let Entry::New(start) = self.nesting.enter(constant, level, self.text) {
                    self.fields(constant, level);
                    self.nesting.leave(constant, level, &self.text[start..]);
                }
            }
            Value::Text(text) => self.escaped(text),
            Value::Char(character) => self.escaped(character.encode_utf8(&mut [0; 4])),
            _ => java::scalar(self.text, value, metadata.utc_offset_seconds),
        }
        self.text.put("</");
        self.text.put(tag);
        self.text.put(">\n");
    }

    fn escaped(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '"' => self.text.put("&quot;"),
                '&' => self.text.put("&amp;"),
                '\'' => self.text.put("&apos;"),
                '<' => self.text.put("&lt;"),
                '>' => self.text.put("&gt;"),
                ' '..='~' | '\n' | '\t' => self.text.push(character as u8),
                // XML cannot hold these at all, even as references.
                '\0'..='\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => self.text.put("&#65533;"),
                _ => self.text.put_fmt(format_args!("&#{};", u32::from(character))),
            }
        }
    }
}
