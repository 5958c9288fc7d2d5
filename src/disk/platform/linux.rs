//! Linux's own call, which tells that an editor is in the middle of a save.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

const F_SETSIG: libc::c_int = 10;
/// NFS, CIFS and SMB2, which also refuse a lease when their server has lent them nothing.
const SHARES: [u32; 3] = [0x6969, 0xFF53_4D42, 0xFE53_4D42];

/// Whether anybody has `file` open for writing, which makes the kernel refuse a read lease. `None`
/// if it does not tell.
pub fn has_writer(file: &File) -> Option<bool> {
    if SHARES.contains(&(rustix::fs::fstatfs(file).ok()?.f_type as u32)) {
        return None;
    }
    // SAFETY: the descriptor is open, and both commands take a number.
    let set =
        |command, value: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, value) } == 0;
    // A writer that comes meanwhile has us signalled. The usual SIGIO would end the process, and
    // SIGURG does nothing.
    let is_granted = set(F_SETSIG, libc::SIGURG) && set(libc::F_SETLEASE, libc::F_RDLCK);
    let is_refused = !is_granted && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    // A child that is being spawned shares the descriptor, and would keep the lease with it.
    set(libc::F_SETLEASE, libc::F_UNLCK);
    (is_granted || is_refused).then_some(is_refused)
}
