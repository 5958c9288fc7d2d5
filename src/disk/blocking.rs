//! Keeps I/O off the event loop. Each function here in `disk` that opens, lists, writes, locks or
//! sleeps starts with `off_loop`.

use std::path::Path;
use std::time::Duration;

use crate::util::event_loop;

/// Ends an attempt on the event loop, which was about to do `verb` to `path`.
pub fn off_loop(verb: &str, path: &Path) {
    event_loop::forbid(format_args!("{verb} {}", path.display()));
}

pub fn sleep(duration: Duration) {
    event_loop::forbid("sleep");
    std::thread::sleep(duration);
}
