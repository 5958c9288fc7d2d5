//! What differs between systems. `unix` and `windows` have the same functions, and so do `linux`
//! and `not_linux`.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod not_linux;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use self::linux::*;
#[cfg(not(target_os = "linux"))]
pub use self::not_linux::*;
#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// Windows cannot lock a folder, so there this file stands for it while the lock is held.
pub const LOCK_FILE: &str = ".clawbrief.lock";
