//! The one definition of a secret, which reports, the web page, `export` and `scrub` share.

mod find;
mod names;

use std::borrow::Cow;
use std::ops::Range;

use jheft_jfr::{Field, Object, Type};

pub use find::find;
pub use names::is_secret_name;

use crate::recordings::Recordings;

/// What stands in place of a secret, whatever its length.
pub const MASK: &str = "***";

/// The text with [`MASK`] in place of each password, token and key.
///
/// ```
/// let masked = jheft_analysis::secrets::mask("-Xmx1g -Ddb=postgres://shop:hunter2@db/orders -Dapi.token=f00");
/// assert_eq!(masked, "-Xmx1g -Ddb=postgres://shop:***@db/orders -Dapi.token=***");
/// ```
pub fn mask(text: &str) -> Cow<'_, str> {
    // In a finding, a value between backticks ends with them.
    let (mut counted, mut backticks) = (0, 0);
    let within_code = |range: Range<usize>| {
        let Some(end) = text[range.clone()].find('`') else { return range };
        (counted, backticks) = (range.start, backticks + text[counted..range.start].matches('`').count());
        if backticks % 2 == 1 { range.start..range.start + end } else { range }
    };
    mask_ranges(text, find(text).into_iter().map(within_code).collect())
}

/// The text with [`MASK`] in place of the ranges, which are sorted by their start and may overlap.
pub fn mask_ranges(text: &str, ranges: Vec<Range<usize>>) -> Cow<'_, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        if range.start > done || masked.is_empty() {
            masked.extend([&text[done..range.start], MASK]);
        }
        done = done.max(range.end);
    }
    (masked + &text[done..]).into()
}

/// How the text in one field of an event must be shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Showing {
    /// Through [`mask`].
    Masked,
    /// As [`MASK`] alone: an environment variable's value, another process's command line, a field named as a secret.
    Hidden,
    /// Hidden if the field at this position holds a secret's name, and otherwise masked: a property's value.
    ByKey(usize),
}

impl Showing {
    pub fn of(ty: &Type, field: &Field) -> Self {
        match (ty.name.as_str(), field.name.as_str()) {
            // JRockit writes one event that lists them all.
            ("jdk.InitialEnvironmentVariable", "value" | "variables")
            | ("jdk.SystemProcess", "commandLine" | "processes")
            | ("jdk.ProcessStart", "command") => Self::Hidden,
            (_, "value" | "oldValue" | "newValue") => {
                ty.field_index("key").or(ty.field_index("name")).map_or(Self::Masked, Self::ByKey)
            }
            (_, name) if is_secret_name(name) && !matches!(name, "key" | "signature") => Self::Hidden,
            _ => Self::Masked,
        }
    }

    /// Whether the whole of the field's text is a secret in this event.
    pub fn hides(self, event: Object) -> bool {
        match self {
            Self::Masked => false,
            Self::Hidden => true,
            Self::ByKey(key) => event.at(key).text().is_some_and(|key| is_secret_name(&key)),
        }
    }
}

/// The text of one of an event's fields, as it may be shown.
pub fn show<'t>(event: Object, field: &Field, text: &'t str) -> Cow<'t, str> {
    if !text.is_empty() && Showing::of(event.ty, field).hides(event) { MASK.into() } else { mask(text) }
}

/// Event types and their fields.
const ENVIRONMENT: [(&str, &str); 3] = [
    ("jdk.InitialEnvironmentVariable", "key"),
    ("jdk.InitialEnvironmentVariable", "value"),
    ("jdk.SystemProcess", "commandLine"),
];

impl Recordings {
    /// For one file, the bytes that spell environment variables and other processes' command lines.
    pub fn environment_texts(&self) -> Vec<Range<usize>> {
        let by_chunk = self.map_chunks(|_, chunk| {
            let (reader, mut ranges) = (chunk.reader(), Vec::new());
            for (event, field) in ENVIRONMENT {
                reader.each_named(event, |event| {
                    ranges.extend(event.ty.field_index(field).and_then(|index| event.text_range(index)))
                });
            }
            ranges
        });
        by_chunk.concat()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        let cases = [
            "-Dpassword=<two words> -Xmx1g",
            "shop.Shop --db-password <p;w,d> --port 80 --token=<abc> -storepass '<a b>'",
            "jdbc:mysql://db:3306/shop?user=me&password=<a;b>&ssl=true",
            "jdbc:sqlserver://db:1433;user=me@corp;password={<a;b>};encrypt=true",
            "jdbc:oracle:thin:scott/<tiger>@db:1521:orcl",
            "redis://:<p@ss>@cache:6379/0",
            "amqp://guest:<a/b>@mq/ https://<abc123>@example.org/repo.git",
            "-javaagent:a.jar=port=1,apiKey=<abc> -ea",
            "Authorization: <Basic dXNlcg==>\nAccept: */*",
            "sent Bearer <abc.123> twice",
            r#"{"user": "me", "password":"<a\"b>", "key": "k"}"#,
            r#"{\"secret\":\"<abc>\"}"#,
            "Config{user=me, password=<été>, port=1} password = <x> password: <y>",
            "\"pool password=<abc>\" #12 prio=5",
            "id <AKIAIOSFODNN7EXAMPLE>, <eyJhbGciOiJub25lIn0.e30.x>",
            "-----BEGIN RSA PRIVATE KEY-----<\nMIIB\n>-----END RSA PRIVATE KEY-----",
        ];
        for case in cases {
            let parts = case.split(['<', '>']).enumerate();
            let expected: String = parts.map(|(at, part)| if at % 2 == 0 { part } else { MASK }).collect();
            assert_eq!(mask(&case.replace(['<', '>'], "")), expected);
        }
    }

    #[test]
    fn a_backtick_ends_a_secret_only_where_it_closes_code() {
        assert_eq!(mask("`token=a`, `token=b`, token=c`d"), "`token=***`, `token=***`, token=***");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let cases = [
            "\tat a.PasswordEncoder.encode(PasswordEncoder.java:12) Secret::get",
            "Unexpected token: } BadCredentialsException: wrong; Bearer token is missing",
            "http://example.org:8080/people/me@example.org ssh://git@example.org file:///a@b",
            "-Djavax.net.ssl.keyStore=/etc/a.jks --password --verbose -Dpassword= -ea",
        ];
        for case in cases {
            assert_eq!(mask(case), case);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ranges_lie_in_order_on_whole_characters(
            text in r#"(password|-D|--|://|Bearer |-----BEGIN |PRIVATE KEY-----|[=:@/ "'\\{é;&a\n]){0,12}"#
        ) {
            let found = find(&text);
            prop_assert!(found.iter().all(|range| text.get(range.clone()).is_some()));
            prop_assert!(found.windows(2).all(|pair| pair[0].end <= pair[1].start));
        }
    }
}
