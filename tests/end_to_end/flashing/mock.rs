//! A mock programmer, on a pseudo-terminal or on a TCP port of the loopback interface.

use super::chip::Chip;
use super::protocols::{Protocol, Session};
use motetrace_lab::{Firmware, simulate};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{self, Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// A pseudo-terminal. Its far end is held open, so what is sent waits there for a reader.
pub struct Cable {
    pub port: String,
    near: File,
    pub far: OwnedFd,
}

impl Cable {
    pub fn new() -> Self {
        let near = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&near, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&near).and_then(|()| pty::unlockpt(&near)).unwrap();
        let port = pty::ptsname(&near, Vec::new()).unwrap().into_string().unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let far = fs::open(&port, flags, Mode::empty()).unwrap();
        let mut settings = termios::tcgetattr(&far).unwrap();
        settings.make_raw();
        termios::tcsetattr(&far, OptionalActions::Now, &settings).unwrap();
        Self { port, near: near.into(), far }
    }

    pub fn send(&self, bytes: &[u8]) {
        (&self.near).write_all(bytes).unwrap();
    }

    /// Some of what was written to the port, or nothing after so long.
    pub fn receive(&self, patience: std::time::Duration) -> Vec<u8> {
        let mut ready = [PollFd::new(&self.near, PollFlags::IN)];
        let mut bytes =
            vec![0; 4096 * poll(&mut ready, Some(&patience.try_into().unwrap())).unwrap()];
        let length = if bytes.is_empty() { 0 } else { (&self.near).read(&mut bytes).unwrap() };
        bytes[..length].into()
    }
}

/// Its thread ends when it is dropped.
pub struct Mock {
    pub port: String,
    chip: Arc<Mutex<Chip>>,
    cable: Option<Cable>,
}

impl Mock {
    pub fn new(protocol: Protocol, chip: Chip) -> Self {
        let (cable, chip) = (Cable::new(), Arc::new(Mutex::new(chip)));
        let line = Line { file: cable.near.try_clone().unwrap(), chip: Arc::downgrade(&chip) };
        std::thread::spawn(move || line.serve(protocol));
        Self { port: cable.port.clone(), chip, cable: Some(cable) }
    }

    /// A MIB600, and the listener on its data port.
    pub fn on_network(chip: Chip) -> (Self, TcpListener) {
        let (programs, data) = std::iter::repeat_with(|| TcpListener::bind("127.0.0.1:0").unwrap())
            .find_map(|first| {
                let next = first.local_addr().unwrap().port().checked_add(1)?;
                Some((first, TcpListener::bind(("127.0.0.1", next)).ok()?))
            })
            .unwrap();
        let (port, chip) = (programs.local_addr().unwrap().to_string(), Arc::new(Mutex::new(chip)));
        let weak = Arc::downgrade(&chip);
        std::thread::spawn(move || {
            while wait_for(&programs, &weak).is_ok() {
                let file = OwnedFd::from(programs.accept().unwrap().0).into();
                let _ = Line { file, chip: weak.clone() }.serve(Protocol::Mib510);
            }
        });
        (Self { port, chip, cable: None }, data)
    }

    pub fn chip(&self) -> MutexGuard<'_, Chip> {
        self.chip.lock().unwrap()
    }

    /// What its chip sends in its first 1.2 s, when simulated on the board of `firmware`.
    pub fn boot(&self, firmware: &Firmware) -> Vec<u8> {
        let mut mote = firmware.mote(0).unwrap();
        mote.flash = self.chip().flash.clone();
        simulate(vec![mote], crate::ms(1200)).unwrap()[0].wire()
    }

    /// Sends that on the programmer's own port.
    pub fn run(&self, firmware: &Firmware) {
        self.cable.as_ref().unwrap().send(&self.boot(firmware));
    }
}

fn wait_for(input: impl AsFd, chip: &Weak<Mutex<Chip>>) -> io::Result<()> {
    let patience = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
    while chip.strong_count() > 0 {
        if poll(&mut [PollFd::new(&input, PollFlags::IN)], Some(&patience)) == Ok(1) {
            return Ok(());
        }
    }
    Err(io::ErrorKind::BrokenPipe.into())
}

struct Line {
    file: File,
    chip: Weak<Mutex<Chip>>,
}

impl Read for Line {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        wait_for(&self.file, &self.chip)?;
        self.file.read(buffer)
    }
}

impl Line {
    fn serve(mut self, protocol: Protocol) -> io::Result<()> {
        let mut session = Session::new(protocol);
        while wait_for(&self.file, &self.chip).is_ok()
            && let Some(chip) = self.chip.upgrade()
        {
            let answer = session.answer(&mut self, &chip)?;
            let baud = || termios::tcgetattr(&self.file).unwrap().output_speed();
            if chip.lock().unwrap().only_at_baud.is_none_or(|only| only == baud()) {
                self.file.write_all(&answer)?;
            }
        }
        Ok(())
    }
}
