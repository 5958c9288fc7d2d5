//! Takes links, and the markup of Obsidian and its plugins, out of a note's text. A mark counts only
//! where it stands as markup does, since it may as well be part of a password.

use std::borrow::Cow;

/// The languages of code blocks that a plugin replaces with something else.
const QUERY_BLOCKS: &str = "base button chart compressed-json datacorejs datacorejsx dataview \
    dataviewjs leaflet meta-bind meta-bind-button query table-of-contents tasks todoist tracker";
const INLINE_QUERIES: [&str; 4] = ["= ", "=this.", "$= ", "$=dv."];
const TEMPLATE_VARIABLES: [&str; 3] = ["date", "time", "title"];
const PICTURES: [&str; 8] = ["avif", "bmp", "gif", "jpeg", "jpg", "png", "svg", "webp"];
/// Markup that is not closed within so many bytes is text. That bounds the time for a long line.
const MAX_MARKUP_BYTES: usize = 512;
const MAX_BRACKET_DEPTH: i32 = 4;
const MAX_KEY_BYTES: usize = 40;

/// `info` is what follows a code block's opening fence.
pub fn is_query_block(info: &str) -> bool {
    let language = info.split_whitespace().next().unwrap_or_default();
    let mut known = QUERY_BLOCKS.split(' ');
    known.any(|known| language.eq_ignore_ascii_case(known))
}

/// `markdown` without Templater's scripts, which run over many lines.
pub fn without_scripts(markdown: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut rest = markdown;
    while let Some(start) = memchr::memmem::find(rest.as_bytes(), b"<%*")
        && let Some((script, after)) = rest[start + 3..].split_once("%>")
    {
        let is_script = script.starts_with(char::is_whitespace);
        kept.push_str(
            &rest[..if is_script {
                start
            } else {
                rest.len() - after.len()
            }],
        );
        rest = after;
    }
    match rest.len() == markdown.len() {
        true => markdown.into(),
        false => (kept + rest).into(),
    }
}

/// What follows `[!note]`, if the line opens a callout.
pub fn callout_title(line: &str) -> Option<&str> {
    let (kind, title) = line.strip_prefix("[!")?.split_once(']')?;
    let is_kind = kind.starts_with(char::is_alphabetic) && !title.starts_with('(');
    is_kind.then(|| title.strip_prefix(['+', '-']).unwrap_or(title).trim_start())
}

/// Whether a line holds nothing but tags, which are then the whole note's.
pub fn is_tags(line: &str) -> bool {
    let is_tag = |word: &str| {
        let name = word.strip_prefix('#');
        name.is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    line.starts_with('#') && line.split(' ').all(is_tag)
}

/// A line as its reader sees it. `targets` gains each note that it links to under another name.
pub fn clean<'a>(line: &'a str, targets: &mut Vec<String>) -> Cow<'a, str> {
    let may_be_markup = |byte| matches!(byte, b'[' | b'=' | b'<' | b'{' | b'^');
    let has_markup = line
        .bytes()
        .fold(false, |found, byte| found | may_be_markup(byte));
    if !has_markup && !line.contains("::") {
        return line.into();
    }
    let line = without_block_id(line);
    let cleaned = match field(line) {
        Some((key, value)) => format!("{key}: {}", inline(value, targets)),
        None => inline(line, targets),
    };
    let words: Vec<_> = cleaned.split_whitespace().collect();
    words.join(" ").into()
}

fn without_block_id(line: &str) -> &str {
    let (before, last) = line.rsplit_once(' ').unwrap_or(("", line));
    let is_id =
        |id: &str| !id.is_empty() && id.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-');
    // After a label it is the value.
    let is_value = before.trim_end_matches('*').ends_with(':');
    match last.strip_prefix('^').is_some_and(is_id) && !is_value {
        true => before,
        false => line,
    }
}

/// Dataview's `key:: value`.
fn field(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once("::")?;
    let is_key = key.len() <= MAX_KEY_BYTES
        && key.ends_with(|c: char| c.is_alphabetic() || c == '*')
        && !key.contains([':', '[', '(', '`']);
    (is_key && (value.is_empty() || value.starts_with(' '))).then(|| (key, value.trim_start()))
}

fn inline(text: &str, targets: &mut Vec<String>) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['`', '!', '[', '(', '=', '<', '{']) {
        shown.push_str(&rest[..at]);
        rest = &rest[at..];
        let near = &rest[..rest.floor_char_boundary(MAX_MARKUP_BYTES)];
        let is_in_word = shown.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '=');
        let found = match is_in_word {
            true => code(near),
            false => markup(near, targets),
        };
        let (text, after) = found.unwrap_or((near[..1].into(), &near[1..]));
        shown.push_str(&text);
        rest = &rest[near.len() - after.len()..];
    }
    shown + rest
}

/// What is shown for the markup that a text starts with, and the text after it.
type Replaced<'a> = Option<(Cow<'a, str>, &'a str)>;

fn markup<'a>(text: &'a str, targets: &mut Vec<String>) -> Replaced<'a> {
    code(text)
        .or_else(|| wikilink(text, targets))
        .or_else(|| inline_field(text, targets))
        .or_else(|| link(text))
        .or_else(|| highlight(text, targets))
        .or_else(|| template(text))
}

/// Code stays as it is, unless it is one of Dataview's queries.
fn code(text: &str) -> Replaced<'_> {
    let inside = text.strip_prefix('`')?.trim_start_matches('`');
    let (code, after) = inside.split_once(&text[..text.len() - inside.len()])?;
    let is_query = INLINE_QUERIES.iter().any(|start| code.starts_with(start));
    let whole = &text[..text.len() - after.len()];
    Some((if is_query { "" } else { whole }.into(), after))
}

/// An embedded note is named and not read, since it may have other readers.
fn wikilink<'a>(text: &'a str, targets: &mut Vec<String>) -> Replaced<'a> {
    let embed = text.strip_prefix('!');
    let rest = embed.unwrap_or(text).strip_prefix("[[")?;
    let (inside, rest) = rest.split_at(rest.find(['[', ']'])?);
    let after = rest.strip_prefix("]]")?;
    if inside.starts_with(' ') || inside.is_empty() {
        return None;
    }
    let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
    // In a table, the bar is written `\|`.
    let mut parts = target.trim_end_matches('\\').split('#');
    let file = parts.next()?.rsplit('/').next()?;
    let headings = parts.filter(|part| !part.starts_with('^'));
    let names = [file.trim_end_matches(".md")].into_iter().chain(headings);
    let name = Vec::from_iter(names.filter(|name| !name.is_empty())).join(" > ");
    let is_size = label.bytes().all(|c| c.is_ascii_digit() || c == b'x');
    let is_name = !(label.is_empty() || embed.is_some() && is_size);
    let shown = if is_name {
        targets.push(name);
        label.into()
    } else if embed.is_some() && is_picture(file) {
        "".into()
    } else {
        name.into()
    };
    Some((shown, after))
}

fn is_picture(file: &str) -> bool {
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    PICTURES.contains(&&*extension.to_ascii_lowercase())
}

/// `[key:: value]` or `(key:: value)`.
fn inline_field<'a>(text: &'a str, targets: &mut Vec<String>) -> Replaced<'a> {
    let (inside, after) = bracketed(text, '[', ']').or_else(|| bracketed(text, '(', ')'))?;
    let (key, value) = field(inside)?;
    Some((format!("({key}: {})", inline(value, targets)).into(), after))
}

/// `[label](address)`. An address outside the vault may be what is asked for, so it stays.
fn link(text: &str) -> Replaced<'_> {
    let picture = text.strip_prefix('!');
    let (label, rest) = bracketed(picture.unwrap_or(text), '[', ']')?;
    let (address, after) = bracketed(rest, '(', ')')?;
    if !address.contains(['.', '/', ':', '#']) {
        return None;
    }
    let label = inline(label, &mut Vec::new());
    let is_outside = picture.is_none() && address.contains(':') && address != label;
    let shown = match is_outside {
        true => format!("{label} ({address})"),
        false => label,
    };
    Some((shown.into(), after))
}

/// What stands between the bracket that `text` starts with and its partner, and what follows.
fn bracketed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(open)?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0 || depth > MAX_BRACKET_DEPTH
    })?;
    (depth == 0).then(|| (&rest[..end], &rest[end + 1..]))
}

fn highlight<'a>(text: &'a str, targets: &mut Vec<String>) -> Replaced<'a> {
    let (inside, after) = text.strip_prefix("==")?.split_once("==")?;
    let is_marked = !inside.is_empty()
        && inside.trim_matches([' ', '=', '>']) == inside
        && !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '=');
    is_marked.then(|| (inline(inside, targets).into(), after))
}

/// Templater's `<% … %>`, or a variable of Obsidian's own templates.
fn template(text: &str) -> Replaced<'_> {
    let between = |open, close| text.strip_prefix(open)?.split_once(close);
    let is_command = |(code, _): &(&str, &str)| code.contains(' ') || code.contains("tp.");
    let is_variable = |(name, _): &(&str, &str)| {
        let name = name.split(':').next().unwrap_or_default();
        TEMPLATE_VARIABLES.contains(&name.trim())
    };
    let command = between("<%", "%>").filter(is_command);
    let (_, after) = command.or_else(|| between("{{", "}}").filter(is_variable))?;
    Some(("".into(), after))
}
