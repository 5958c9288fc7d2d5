//! Holds off Ctrl-C and its kin, so that the installer can go back before it ends.

use std::sync::atomic::{AtomicBool, Ordering};

use super::InstallError;

static ASKED: AtomicBool = AtomicBool::new(false);

/// Gives the signals back to Node when it is dropped. On Windows an interrupt ends the process
/// between two steps.
pub struct DeferredSignals {
    #[cfg(unix)]
    before: [(libc::c_int, libc::sigaction); 3],
}

impl DeferredSignals {
    pub fn new() -> Self {
        ASKED.store(false, Ordering::Relaxed);
        Self {
            #[cfg(unix)]
            before: [libc::SIGINT, libc::SIGTERM, libc::SIGHUP]
                .map(|signal| (signal, catch(signal))),
        }
    }

    pub fn check(&self) -> Result<(), InstallError> {
        if ASKED.load(Ordering::Relaxed) {
            Err(InstallError::Interrupted)
        } else {
            Ok(())
        }
    }
}

/// Returns what `signal` did before. A crate would chain to Node's handler, which ends the process.
#[cfg(unix)]
fn catch(signal: libc::c_int) -> libc::sigaction {
    extern "C" fn note(_: libc::c_int) {
        ASKED.store(true, Ordering::Relaxed);
    }
    // SAFETY: all zeroes is a valid `sigaction`, and `note` only stores to an atomic.
    unsafe {
        let [mut action, mut before]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaction(signal, &action, &mut before);
        before
    }
}

#[cfg(unix)]
impl Drop for DeferredSignals {
    fn drop(&mut self) {
        for (signal, before) in &self.before {
            // SAFETY: `before` came from `sigaction`.
            unsafe { libc::sigaction(*signal, before, std::ptr::null_mut()) };
        }
    }
}
