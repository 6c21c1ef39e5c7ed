//! A pseudo-terminal that stands in for a mote's serial port.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};
use std::io;
use std::os::fd::OwnedFd;

pub struct Pty {
    master: OwnedFd,
    pub path: String,
}

impl Pty {
    pub fn open() -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        fs::fcntl_setfl(&master, OFlags::NONBLOCK)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = pty::ptsname(&master, Vec::new())?;
        // Raw, so that even `cat` gets the bytes as they are. Closing it starts the hang-up that
        // `has_reader` looks for.
        let slave = fs::open(&path, OFlags::RDWR | OFlags::NOCTTY, Mode::empty())?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        Ok(Self { master, path: path.to_string_lossy().into() })
    }

    pub fn has_reader(&self) -> bool {
        let mut master = [PollFd::new(&self.master, PollFlags::OUT)];
        poll(&mut master, Some(&Timespec::default())).is_ok()
            && !master[0].revents().contains(PollFlags::HUP)
    }

    /// As on a cable, bytes that nobody takes are gone, and the mote never waits.
    pub fn send(&self, bytes: &[u8]) {
        if self.has_reader() {
            let _ = rustix::io::write(&self.master, bytes);
        }
    }

    /// So many of the bytes that its reader has written, at most. The others wait.
    pub fn take(&self, most: usize) -> Vec<u8> {
        let mut bytes = vec![0; most];
        let length = rustix::io::read(&self.master, &mut bytes[..]).unwrap_or(0);
        bytes.truncate(length);
        bytes
    }
}
