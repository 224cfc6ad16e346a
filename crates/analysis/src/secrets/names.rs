//! Which names of properties, options, parameters and fields stand for a secret.

/// Count anywhere in a word, as in `PGPASSWORD`.
const STEMS: &[&str] =
    &["password", "passwd", "passphrase", "secret", "credential", "apikey", "accesskey", "privatekey", "authtoken"];
/// Count as the last word only: `tokenizer` and `key.serializer` are no secrets.
const ENDINGS: &[&str] = &[
    "token",
    "tokens",
    "key",
    "pwd",
    "pw",
    "pass",
    "storepass",
    "keypass",
    "accesstoken",
    "licensekey",
    "auth",
    "authorization",
    "cookie",
    "jsessionid",
    "sig",
    "signature",
    "jwt",
    "creds",
    "psk",
];
/// As the last word, these say something about a secret without being it.
const ABOUT: &[&str] = &[
    "file",
    "path",
    "dir",
    "directory",
    "location",
    "url",
    "uri",
    "endpoint",
    "name",
    "type",
    "class",
    "provider",
    "encoder",
    "algorithm",
    "policy",
    "enabled",
    "required",
    "length",
    "count",
    "timeout",
    "ttl",
    "exception",
    "error",
];
const HARMLESS_KEYS: &[&str] =
    &["primary", "foreign", "partition", "sort", "cache", "routing", "public", "row", "group", "map", "duplicate"];

/// Whether a value under this name is a secret: `db.password`, `AWS_SECRET_ACCESS_KEY`, `apiKey`.
pub fn is_secret_name(name: &str) -> bool {
    let mut words = words_from_the_end(name);
    let Some(last) = words.next() else { return false };
    if is_among(last, ABOUT) {
        return false;
    }
    let is_harmless_key =
        last.eq_ignore_ascii_case("key") && words.next().is_some_and(|it| is_among(it, HARMLESS_KEYS));
    (is_among(last, ENDINGS) && !is_harmless_key) || has_stem(name)
}

/// Leaves out the words of ordinary prose, as in "Unexpected token: }".
pub(super) fn is_secret_name_in_prose(name: &str) -> bool {
    is_secret_name(name) && !is_among(name, &["key", "token", "tokens", "pass", "auth", "sig", "signature"])
}

pub(super) fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn has_stem(name: &str) -> bool {
    let name = name.as_bytes();
    (0..name.len()).filter(|&at| matches!(name[at] | 0x20, b'p' | b's' | b'c' | b'a')).any(|at| {
        STEMS
            .iter()
            .any(|stem| name.get(at..at + stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem.as_bytes())))
    })
}

/// Words end at anything but a letter, and where a capital follows a small letter.
fn words_from_the_end(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit(|c: char| !c.is_ascii_alphabetic()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let hump =
                rest.as_bytes().windows(2).rposition(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
            let word;
            (rest, word) = rest.split_at(hump.map_or(0, |at| at + 1));
            (!word.is_empty()).then_some(word)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_secrets_are_told_from_their_neighbours() {
        let secret = "db.password PGPASSWORD AWS_SECRET_ACCESS_KEY apiKey X-Api-Key GITHUB_TOKEN token2 \
                      javax.net.ssl.keyStorePassword newrelic.config.license_key db.password.primary storepass";
        let plain = "user.name javax.net.ssl.keyStore jmxremote.password.file tokenizer key.serializer partitionKey \
                     java.class.path monkey bypass oauth.token.url keystore.type jmxremote.authenticate";
        assert_eq!(secret.split(' ').find(|name| !is_secret_name(name)), None);
        assert_eq!(plain.split(' ').find(|name| is_secret_name(name)), None);
    }
}
