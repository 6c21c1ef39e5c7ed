//! A mosquitto of the test's own on loopback. It has no persistence, so a restart makes it forget all.

use crate::ms;
use crate::program::Folder;
use std::fs::File;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

pub const PASSWORD: &str = "correct-horse";
pub const OPEN: &str = "allow_anonymous true";
pub const TLS: &str = "cafile ca.pem\ncertfile broker.pem\nkeyfile broker.key\npassword_file users";

pub struct Broker<'a> {
    folder: &'a Folder,
    pub port: u16,
    child: Option<Child>,
}

fn command(folder: &Folder, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    let path = std::env::var("PATH").unwrap() + ":/usr/sbin:/usr/local/sbin";
    command.args(words).env("PATH", path).current_dir(folder.path("."));
    command
}

/// Makes `ca`, and signed by it `broker` and `client`; `stranger`, another CA; and the user `lab`.
pub fn credentials(folder: &Folder) {
    let run = |line: &str| drop(xtask::output(&mut command(folder, line)).unwrap());
    let key = |name| {
        format!(
            "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -subj /CN={name}"
        )
    };
    for name in ["ca", "stranger"] {
        run(&format!("openssl req -x509 {} -days 2 -out {name}.pem", key(name)));
    }
    folder.write("extensions", "subjectAltName=IP:127.0.0.1\n");
    for name in ["broker", "client"] {
        run(&format!("openssl req -new {} -out request", key(name)));
        let by_ca = "-CA ca.pem -CAkey ca.key -CAcreateserial -extfile extensions";
        run(&format!("openssl x509 -req -in request {by_ca} -days 2 -out {name}.pem"));
    }
    folder.write("users", "");
    run(&format!("mosquitto_passwd -b users lab {PASSWORD}"));
    folder.write("password", format!("{PASSWORD}\r\n"));
}

impl<'a> Broker<'a> {
    pub fn new(folder: &'a Folder, settings: &str) -> Self {
        // Another test may take the port first.
        let started = (0..5).find_map(|_| {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            // Run by root, it would become a user who cannot read the folder.
            let config = format!("user root\nlistener {port} 127.0.0.1\n{settings}\n");
            folder.write(&format!("{port}.conf"), config);
            let mut broker = Self { folder, port, child: None };
            broker.try_start().then_some(broker)
        });
        started.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&folder.read("log"))))
    }

    fn try_start(&mut self) -> bool {
        let mut mosquitto = command(self.folder, &format!("mosquitto -c {}.conf", self.port));
        let log = File::create(self.folder.path("log")).unwrap();
        let child = mosquitto.stderr(log).spawn().expect("`cargo xtask test` installs mosquitto");
        let child = self.child.insert(child);
        while child.try_wait().unwrap().is_none() {
            if String::from_utf8_lossy(&self.folder.read("log")).contains(" running") {
                return true;
            }
            std::thread::sleep(ms(10));
        }
        false
    }

    pub fn start_again(&mut self) {
        assert!(self.try_start(), "{}", String::from_utf8_lossy(&self.folder.read("log")));
    }

    /// Sends a short message, as a client with no name and no password.
    pub fn publish(&self, topic: &str, message: &[u8]) {
        let mut client = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        client.write_all(b"\x10\x0C\0\x04MQTT\x04\x02\0\0\0\0").unwrap();
        client.read_exact(&mut [0; 4]).unwrap();
        let body = [&[0, topic.len() as u8], topic.as_bytes(), message].concat();
        client.write_all(&[&[0x30, body.len() as u8], &body[..], b"\xE0\0"].concat()).unwrap();
        client.read_to_end(&mut Vec::new()).unwrap();
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        let id = rustix::process::Pid::from_child(self.child.as_ref().unwrap());
        rustix::process::kill_process(id, signal).unwrap();
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill().and(child.wait());
        }
    }
}

impl Drop for Broker<'_> {
    fn drop(&mut self) {
        self.kill();
    }
}
