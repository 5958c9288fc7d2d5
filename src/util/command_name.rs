//! How our command must be typed on this machine. Messages write it as `clawbrief` or as
//! `openclaw brief`, and the log and the terminal respell it.

use std::borrow::Cow;

use parking_lot::Mutex;

pub const ALONE: &str = "clawbrief";
pub const IN_HOST: &str = "openclaw brief";

static BY_CONFIG: Mutex<Option<String>> = Mutex::new(None);
static BY_TERMINAL: Mutex<Option<String>> = Mutex::new(None);

/// A gateway knows only its config.
pub fn set_by_config(name: String) {
    *BY_CONFIG.lock() = Some(name);
}

/// A command also knows the operator's PATH, so this wins.
pub fn set_by_terminal(name: String) {
    *BY_TERMINAL.lock() = Some(name);
}

pub fn get() -> String {
    let known = BY_TERMINAL.lock().clone();
    let known = known.or_else(|| BY_CONFIG.lock().clone());
    known.unwrap_or_else(|| IN_HOST.to_owned())
}

/// `message` with each command that stands in backticks as it must be typed.
pub fn respell(message: &str) -> Cow<'_, str> {
    if !message.contains('`') {
        return message.into();
    }
    let name = get();
    let respelt = |part: &str| {
        let mut written = [ALONE, IN_HOST].into_iter();
        let rest = written.find_map(|start| part.strip_prefix(start)?.strip_prefix(' '));
        rest.map_or_else(|| part.to_owned(), |rest| format!("{name} {rest}"))
    };
    let mut parts = message.split('`');
    let before = parts.next().map(str::to_owned);
    let parts: Vec<_> = before.into_iter().chain(parts.map(respelt)).collect();
    parts.join("`").into()
}
