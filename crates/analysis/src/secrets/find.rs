//! Finding secrets in text by what surrounds them, in one pass.

use std::ops::Range;

use super::names::{is_among, is_secret_name, is_secret_name_in_prose};

/// How the tokens of common services begin.
const TOKEN_PREFIXES: &[&str] = &[
    "eyJ",
    "AKIA",
    "ASIA",
    "AIza",
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "sk_live_",
    "sk-",
];
const SHORTEST_TOKEN: usize = 20;
/// Bounds each look ahead that may find nothing, which keeps the pass linear.
const LONGEST_LOOK: usize = 512;

/// Where the secrets lie in a text, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        let starts_word = || at == 0 || !is_name_byte(bytes[at - 1]);
        let secret = match byte {
            b'=' => assigned(text, at),
            b':' => in_url(text, at).or_else(|| labelled(text, at)),
            b'-' if starts_word() => private_key(text, at).or_else(|| after_option(text, at)),
            b'B' | b'b' if starts_word() => after_bearer(text, at),
            b'e' | b'A' | b'g' | b'x' | b's' if starts_word() => token(text, at),
            _ => None,
        };
        at += 1;
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            at = secret.end;
            found.push(secret);
        }
    }
    found
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

/// The first position from `start` on whose byte `ends`, or the text's end.
fn until(text: &str, start: usize, ends: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[start..].iter().position(|&byte| ends(byte)).map_or(text.len(), |length| start + length)
}

/// The name that ends at `end`, give or take a blank and a closing quote, and the byte before it.
fn name_before(text: &str, end: usize) -> (&str, u8) {
    let head = text[..end].strip_suffix(' ').unwrap_or(&text[..end]);
    let head = head.strip_suffix(['"', '\'']).map_or(head, |head| head.strip_suffix('\\').unwrap_or(head));
    let before = head.bytes().rposition(|byte| !is_name_byte(byte));
    before.map_or((head, b' '), |at| (&head[at + 1..], head.as_bytes()[at]))
}

/// `name=value`, in an option, a query, a connection string or prose.
fn assigned(text: &str, sign: usize) -> Option<Range<usize>> {
    let (name, before) = name_before(text, sign);
    if !is_secret_name(name.strip_prefix("-D").unwrap_or(name)) || text[sign + 1..].starts_with('=') {
        return None;
    }
    let start = sign + 1 + usize::from(text[..sign].ends_with(' ') && text[sign + 1..].starts_with(' '));
    let up_to = |ends: &[u8]| start..until(text, start, |byte| byte.is_ascii_whitespace() || ends.contains(&byte));
    Some(quoted(text, start).unwrap_or_else(|| match before {
        b'?' | b'&' => up_to(b"&\""),
        b';' => up_to(b";\""),
        // The JVM joins its options with blanks, so in a list of them a value runs up to the next.
        _ if name.starts_with("-D") && text.starts_with('-') => {
            let ends = |&at: &usize| text.as_bytes()[at] == b'\n' || text.as_bytes()[at..].starts_with(b" -");
            start..(start..text.len()).find(ends).unwrap_or(text.len())
        }
        _ if name.starts_with('-') => up_to(b""),
        _ => word(text, start),
    }))
}

/// `"name": "value"`, a header, or `name: value` in prose.
fn labelled(text: &str, colon: usize) -> Option<Range<usize>> {
    let (name, before) = name_before(text, colon);
    let has_blank = text[colon + 1..].starts_with(' ');
    let start = colon + 1 + usize::from(has_blank);
    if is_among(name, &["authorization", "proxy-authorization", "cookie", "set-cookie"]) {
        return quoted(text, start).or_else(|| Some(start..until(text, start, |byte| b"\r\n\"'".contains(&byte))));
    }
    let is_secret = if is_quote(before) && text[..colon].trim_end().ends_with(['"', '\'']) {
        name != "key" && is_secret_name(name)
    } else {
        has_blank && is_secret_name_in_prose(name)
    };
    is_secret.then(|| quoted(text, start).unwrap_or_else(|| word(text, start)))
}

/// `--name value`.
fn after_option(text: &str, dash: usize) -> Option<Range<usize>> {
    let end = until(text, dash, |byte| !is_name_byte(byte));
    let has_value = text[end..].strip_prefix(' ').is_some_and(|rest| !rest.starts_with(['-', '=']));
    (has_value && is_secret_name(&text[dash..end])).then(|| {
        quoted(text, end + 1).unwrap_or_else(|| end + 1..until(text, end + 1, |byte| byte.is_ascii_whitespace()))
    })
}

/// The password in `scheme://user:password@host` and Oracle's `jdbc:oracle:thin:user/password@host`.
fn in_url(text: &str, colon: usize) -> Option<Range<usize>> {
    let (head, is_url) = (&text[..colon], text[colon..].starts_with("://"));
    if !is_url && !head.ends_with("oracle:thin") && !head.ends_with("oracle:oci") {
        return None;
    }
    let start = colon + if is_url { 3 } else { 1 };
    let rest = &text.as_bytes()[start..text.len().min(start + LONGEST_LOOK)];
    let rest = rest.split(|&byte| byte.is_ascii_whitespace() || byte == b'"').next()?;
    let first_at = rest.iter().position(|&byte| byte == b'@')?;
    // A password may hold an at sign itself; the host follows the last.
    let to_host = rest[first_at..].split(|byte| b"/?;,".contains(byte)).next()?;
    let user = &rest[..first_at + to_host.iter().rposition(|&byte| byte == b'@')?];
    let end = start + user.len();
    match user.iter().position(|byte| b":/?;[".contains(byte)).map(|at| (user[at], at + 1)) {
        Some((b'/', password)) if !is_url => Some(start + password..end),
        Some((b':', password)) if is_url => {
            let after_digits = user[password..].iter().position(|byte| !byte.is_ascii_digit());
            let is_port = after_digits.is_some_and(|digits| digits > 0 && b"/?;,".contains(&user[password + digits]));
            (!is_port).then_some(start + password..end)
        }
        // On the web, a user without a password is a token.
        None if head.ends_with("http") || head.ends_with("https") => Some(start..end),
        _ => None,
    }
}

fn after_bearer(text: &str, at: usize) -> Option<Range<usize>> {
    let start = at + text[at + 1..].starts_with("earer ").then_some("Bearer ".len())?;
    let value = word(text, start);
    // "Bearer token is missing" holds none.
    (value.len() > 15 || text[value.clone()].bytes().any(|byte| !byte.is_ascii_alphabetic())).then_some(value)
}

fn token(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = text.as_bytes().get(start..start + SHORTEST_TOKEN)?;
    TOKEN_PREFIXES.iter().find(|prefix| rest.starts_with(prefix.as_bytes()))?;
    let token = start..until(text, start, |byte| !is_name_byte(byte));
    let is_random = text[token.clone()].bytes().any(|byte| byte.is_ascii_uppercase());
    (token.len() >= SHORTEST_TOKEN && is_random).then_some(token)
}

fn private_key(text: &str, dash: usize) -> Option<Range<usize>> {
    const LABEL: &str = "PRIVATE KEY-----";
    let kind = text[dash..].strip_prefix("-----BEGIN ")?;
    let label = text.len() - kind.len() + kind.find('-')?.checked_sub("PRIVATE KEY".len())?;
    let start = text.as_bytes()[label..].starts_with(LABEL.as_bytes()).then_some(label + LABEL.len())?;
    Some(start..text[start..].find("-----END").map_or(text.len(), |length| start + length))
}

/// What lies between the quotes or braces that open at `start`, or up to the line's end if they never close.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let (inside, close) = match text.as_bytes()[start..] {
        [b'\\', b'"', ..] => (start + 2, b'\\'),
        [b'{', ..] => (start + 1, b'}'),
        [quote, ..] if is_quote(quote) => (start + 1, quote),
        _ => return None,
    };
    let mut end = inside;
    while let Some(&byte) = text.as_bytes().get(end).filter(|&&byte| byte != close && byte != b'\n') {
        end += if byte == b'\\' { 2 } else { 1 };
    }
    Some(inside..end.min(text.len()))
}

/// Up to the next blank, without the punctuation of the sentence around it.
fn word(text: &str, start: usize) -> Range<usize> {
    let word = &text[start..until(text, start, |byte| byte.is_ascii_whitespace())];
    start..start + word.trim_end_matches([',', ';', ')', ']', '}', '"', '\'']).len()
}
