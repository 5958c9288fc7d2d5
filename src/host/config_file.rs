//! Reads `openclaw.json` as the host does, for the events and commands that come without its
//! config: JSON5, `$include` and `${VARIABLE}`.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::disk::{Error, Result, Stamp, optional, read};

const MAX_BYTES: u64 = 2 << 20;
/// With its includes, each counted as often as it is named.
const MAX_BYTES_IN_ALL: u64 = 4 << 20;
const MAX_INCLUDE_DEPTH: usize = 10;
const MAX_FILES: usize = 1_000;
const MAX_NESTING: usize = 100;

pub struct ConfigFile {
    /// Empty for a missing file, which means the host's defaults.
    pub json: Value,
    /// The file itself, and then each that it includes.
    sources: Vec<ConfigSource>,
}

struct ConfigSource {
    path: PathBuf,
    /// `None` for a missing file.
    stamp: Option<Stamp>,
    /// Whether the stamp will show the next change.
    settled: bool,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut config = Self::read_as_written(path)?;
        config.fill_in_variables();
        Ok(config)
    }

    /// With each `${VAR}` still in it, for a worker, which must not read the environment.
    pub fn read_as_written(path: &Path) -> Result<Self> {
        let mut config = Self {
            json: Value::Object(Map::new()),
            sources: Vec::new(),
        };
        if Stamp::of(path).is_none() && optional(read(path, MAX_BYTES))?.is_none() {
            config.sources.push(ConfigSource {
                path: path.to_owned(),
                stamp: None,
                settled: true,
            });
        } else {
            config.json = config.load(path, 0)?;
        }
        Ok(config)
    }

    pub fn fill_in_variables(&mut self) {
        let env = self.json["env"].clone();
        let own = |name: &str| {
            env["vars"][name]
                .as_str()
                .or(env[name].as_str())
                .map(str::to_owned)
        };
        substitute_all(&mut self.json, &|name| {
            std::env::var(name).ok().or_else(|| own(name))
        });
    }

    /// Whether this is what `path` still holds.
    pub fn is_current(&self, path: &Path) -> bool {
        let is_same =
            |source: &ConfigSource| source.settled && Stamp::of(&source.path) == source.stamp;
        self.sources[0].path == path && self.sources.iter().all(is_same)
    }

    /// The files that `$include` brought in.
    pub fn includes(&self) -> impl Iterator<Item = &Path> {
        self.sources
            .iter()
            .skip(1)
            .map(|source| source.path.as_path())
    }

    fn load(&mut self, path: &Path, depth: usize) -> Result<Value> {
        if depth > MAX_INCLUDE_DEPTH || self.sources.len() >= MAX_FILES {
            return Err(Error::invalid(
                path,
                format!("$include goes past {MAX_INCLUDE_DEPTH} levels or {MAX_FILES} files"),
            ));
        }
        let file = read(path, MAX_BYTES)?;
        self.sources.push(ConfigSource {
            path: path.to_owned(),
            stamp: Some(file.stamp),
            settled: file.settled,
        });
        let sizes = self
            .sources
            .iter()
            .filter_map(|source| Some(source.stamp?.size));
        if sizes.sum::<u64>() > MAX_BYTES_IN_ALL {
            return Err(Error::invalid(
                path,
                format!("with this $include the config passes {MAX_BYTES_IN_ALL} bytes in all"),
            ));
        }
        let mut json = from_text(&file.text, path)?;
        self.expand(&mut json, path, depth)?;
        Ok(json)
    }

    /// Replaces each `$include` in `value`, which was read from `path`.
    fn expand(&mut self, value: &mut Value, path: &Path, depth: usize) -> Result<()> {
        for item in value.as_array_mut().into_iter().flatten() {
            self.expand(item, path, depth)?;
        }
        let Value::Object(entries) = value else {
            return Ok(());
        };
        let include = entries.shift_remove("$include");
        for entry in entries.values_mut() {
            self.expand(entry, path, depth)?;
        }
        if let Some(include) = include {
            let mut merged = self.load_included(&include, path, depth)?;
            if !entries.is_empty() {
                merge(&mut merged, value.take());
            }
            *value = merged;
        }
        Ok(())
    }

    /// `include` is a path or a list of them, from the folder of `path`.
    fn load_included(&mut self, include: &Value, path: &Path, depth: usize) -> Result<Value> {
        let names = include
            .as_array()
            .map_or(std::slice::from_ref(include), Vec::as_slice);
        let mut merged = Value::Null;
        for name in names {
            let Some(name) = name.as_str() else {
                return Err(Error::invalid(path, "$include takes paths"));
            };
            let file = path.with_file_name("").join(name);
            merge(&mut merged, self.load(&file, depth + 1)?);
        }
        Ok(merged)
    }
}

/// A JSON5 file as it is written, with no `$include` or variable expanded.
pub fn parse(path: &Path) -> Result<Value> {
    from_text(&read(path, MAX_BYTES)?.text, path)
}

fn from_text(text: &str, path: &Path) -> Result<Value> {
    if nesting(text) > MAX_NESTING {
        return Err(Error::invalid(
            path,
            format!("it is nested more than {MAX_NESTING} deep"),
        ));
    }
    json5::from_str(text).map_err(|error| {
        let line = error.position().map_or(1, |position| position.line + 1);
        Error::invalid(path, format!("line {line} is not valid JSON5"))
    })
}

/// No less than the deepest nesting, which the parser would follow until the stack ran out.
fn nesting(text: &str) -> usize {
    let mut depth = 0usize;
    let mut deepest = 0;
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, bytes.peek()) {
            (b'[' | b'{', _) => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            (b']' | b'}', _) => depth = depth.saturating_sub(1),
            (b'/', Some(b'/')) => drop(bytes.find(|byte| matches!(byte, b'\n' | b'\r'))),
            (b'/', Some(b'*')) => {
                bytes.next();
                while let Some(byte) = bytes.next() {
                    if byte == b'*' && bytes.peek() == Some(&b'/') {
                        break;
                    }
                }
                bytes.next();
            }
            (b'"' | b'\'', _) => {
                while let Some(inner) = bytes.next().filter(|inner| *inner != byte) {
                    bytes.next_if(|_| inner == b'\\');
                }
            }
            _ => {}
        }
    }
    deepest
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter()
                .for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(over)) => base.extend(over),
        (base, over) => *base = over,
    }
}

fn substitute_all(value: &mut Value, env: &dyn Fn(&str) -> Option<String>) {
    match value {
        Value::String(text) if text.contains("${") => *text = substitute(text, env),
        Value::Array(items) => items.iter_mut().for_each(|item| substitute_all(item, env)),
        Value::Object(entries) => entries
            .values_mut()
            .for_each(|entry| substitute_all(entry, env)),
        _ => {}
    }
}

/// Replaces each `${NAME}` that is set. `$${NAME}` stands for the text `${NAME}`.
fn substitute(text: &str, env: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escaped = result.ends_with('$');
        match piece
            .split_once('}')
            .filter(|_| !escaped)
            .and_then(|(name, rest)| Some((env(name)?, rest)))
        {
            Some((value, rest)) => result.extend([&value, rest]),
            None => result.extend([if escaped { "{" } else { "${" }, piece]),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn follows_includes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("openclaw.json");
        std::fs::write(
            &path,
            "\u{FEFF}// mine\n{ a: { $include: './a.json5', y: 3, }, }",
        )
        .unwrap();
        assert!(
            ConfigFile::read(&path)
                .err()
                .unwrap()
                .to_string()
                .contains("a.json5")
        );
        std::fs::write(folder.path().join("a.json5"), "{ x: 1, y: 2 }").unwrap();
        assert_eq!(
            ConfigFile::read(&path).unwrap().json,
            json!({ "a": { "x": 1, "y": 3 } })
        );
    }

    #[test]
    fn refuses_what_it_cannot_read_and_says_why() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("openclaw.json");
        assert_eq!(ConfigFile::read(&path).unwrap().json, json!({}));
        for (text, cause) in [
            ("{\n a: secret }".to_owned(), "line 2 is not valid JSON5"),
            ("[']', /* ] */".repeat(100_000), "nested more than 100"),
            ("{ $include: 'openclaw.json' }".to_owned(), "10 levels"),
        ] {
            std::fs::write(&path, text).unwrap();
            assert!(
                ConfigFile::read(&path)
                    .err()
                    .unwrap()
                    .to_string()
                    .contains(cause),
                "{cause}"
            );
        }
    }

    #[test]
    fn substitutes_variables() {
        assert_eq!(
            substitute("${A}/$${A}/${B}", |name| (name == "A").then(|| "1".into())),
            "1/${A}/${B}"
        );
    }
}
