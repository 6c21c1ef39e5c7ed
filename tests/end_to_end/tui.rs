//! `--tui` on a pseudo-terminal.

use crate::flashing::mock::Cable;
use crate::ms;
use crate::program::Folder;
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{self, LocalModes, Winsize};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

const LEAVE: &str = "\x1b[?1049l";

/// The program, in a terminal of its own.
struct Window {
    terminal: Cable,
    child: Child,
    written: Vec<u8>,
}

impl Window {
    fn open(folder: &Folder, line: &str) -> Self {
        let terminal = Cable::new();
        let size = Winsize { ws_row: 30, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&terminal.far, size).unwrap();
        let mut settings = termios::tcgetattr(&terminal.far).unwrap();
        settings.local_modes |= LocalModes::ICANON;
        termios::tcsetattr(&terminal.far, termios::OptionalActions::Now, &settings).unwrap();
        let end = || Stdio::from(terminal.far.try_clone().unwrap());
        let mut command = folder.command(line);
        command.stdin(end()).stdout(end()).stderr(end()).env("TERM", "xterm").env("NO_COLOR", "1");
        // SAFETY: both are plain system calls, which are safe after a fork.
        unsafe {
            command.pre_exec(|| {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
            });
        }
        Self { child: command.spawn().unwrap(), terminal, written: Vec::new() }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.written).into()
    }

    fn wait_for(&mut self, part: &str) {
        while !self.text().contains(part) {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let bytes = self.terminal.receive(ms(100));
            assert!(!has_ended || !bytes.is_empty(), "no `{part}` in {}", self.text());
            self.written.extend(bytes);
        }
    }

    fn is_raw(&self) -> bool {
        !termios::tcgetattr(&self.terminal.far).unwrap().local_modes.contains(LocalModes::ICANON)
    }

    /// The exit status, and what is left on the restored terminal, which ends with `last`.
    fn finish(mut self, last: &str) -> (Option<i32>, String) {
        self.wait_for(LEAVE);
        let start = self.written.windows(LEAVE.len()).position(|it| it == LEAVE.as_bytes());
        self.written.drain(..start.unwrap());
        self.wait_for(last);
        let status = self.child.wait().unwrap().code();
        assert!(!self.is_raw() && self.text().contains("\x1b[?25h"));
        (status, self.text())
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait());
    }
}

#[test]
fn a_simulation_is_shown_until_q_and_leaves_its_alarms_its_summary_and_its_verdict() {
    let folder = Folder::new();
    folder.write("a.medl", "alarm noon = verdict;");
    let mut window = Window::open(&folder, "sim sense.elf --tui --check a.medl");
    ["drift", "reading=", "ALARM"].into_iter().for_each(|part| window.wait_for(part));
    assert!(window.is_raw());
    window.terminal.send(b"q");
    let (status, left) = window.finish("violated");
    assert!(
        status == Some(1) && left.contains("ALARM noon") && left.contains("0 lost, 1 boot"),
        "{left}"
    );
    assert!(!left.contains("reading="), "{left}");
}

#[test]
fn a_terminal_that_is_stuck_costs_a_capture_nothing_and_a_signal_restores_it() {
    let (folder, mote) = (Folder::empty(), Cable::new());
    let mut window = Window::open(&folder, &format!("capture {} --tui -o run.mcap", mote.port));
    window.wait_for("capturing");
    mote.send(b"a line of ordinary text, and then \x1b]0;title\x07\n");
    window.wait_for(r"\x1b]0;title\x07");
    assert!(!window.text().contains("\x1b]"));

    termios::tcflow(&window.terminal.far, termios::Action::OOff).unwrap();
    // Far more than the port holds, so this returns only if the capture goes on reading.
    mote.send(&b"another line of text\n".repeat(20_000));
    while !folder.ok("replay run.mcap --quiet").out.contains("20001 text lines") {
        std::thread::sleep(ms(200));
    }
    kill_process(Pid::from_child(&window.child), Signal::TERM).unwrap();
    termios::tcflow(&window.terminal.far, termios::Action::OOn).unwrap();
    assert_eq!(window.finish("20001 text lines").0, Some(0));
}

#[test]
fn an_error_is_left_on_a_restored_terminal_and_no_terminal_is_an_error() {
    let folder = Folder::new();
    let (status, left) = Window::open(&folder, "capture /dev/nowhere --tui").finish("help:");
    assert!(status == Some(2) && left.contains("cannot open /dev/nowhere"), "{left}");
    folder.refuses("sim sense.elf --tui", &["--tui needs a terminal", "help:"]);
}
