//! The tags and entities that subtitles have among their words.

const TAGS: [&str; 11] = ["b", "i", "u", "s", "font", "c", "v", "lang", "ruby", "rt", "br"];
const ENTITIES: [(&str, &str); 9] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&apos;", "'"),
    ("&lrm;", ""),
    ("&rlm;", ""),
    ("&amp;", "&"),
];
/// It has no width. SRT has no escapes, but with this inside it a tag is not one.
const WORD_JOINER: &str = "\u{2060}";

/// The words of `row`. Only known tags go, so that "x < 3" stays.
pub(super) fn removed(row: &str, has_entities: bool) -> String {
    let mut words = String::new();
    let mut rest = row;
    while let Some(c) = rest.chars().next() {
        let tag = match c {
            '<' => rest[1..].split_once('>').filter(|(inside, _)| is_tag(inside)),
            '{' => rest[1..].split_once('}').filter(|(inside, _)| inside.starts_with('\\')),
            _ => None,
        };
        match tag {
            Some((inside, _)) if inside.starts_with("br") => words.push(' '),
            Some(_) => {}
            None => words.push(c),
        }
        rest = tag.map_or(&rest[c.len_utf8()..], |(_, after)| after);
    }
    if has_entities {
        words = ENTITIES.iter().fold(words, |words, (entity, plain)| words.replace(entity, plain));
    }
    words.replace(WORD_JOINER, "").trim().to_owned()
}

fn is_tag(inside: &str) -> bool {
    let name = inside.trim_matches('/').split([' ', '.']).next().unwrap_or_default();
    let is_time = inside.contains(':') && inside.chars().all(|c| c.is_ascii_digit() || c == ':' || c == '.');
    is_time || TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name))
}

/// `text` in a form that a player shows as it is, and takes for no tag or timing.
pub(super) fn disarmed(text: &str) -> String {
    let parted = |text: String, (before, after)| {
        text.replace(&format!("{before}{after}"), &format!("{before}{WORD_JOINER}{after}"))
    };
    [("<", ""), ("{", "\\"), ("--", ">")].into_iter().fold(text.to_owned(), parted)
}
