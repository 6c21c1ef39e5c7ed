//! Serial ports, and TCP connections that stand in for one.

use motetrace_formats::tinyos::saved::Reframer;
use serialport::SerialPort;
use socket2::{SockRef, TcpKeepalive};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

/// A read gives up after this long, so that its thread can see that the run is over.
const PATIENCE: Duration = Duration::from_millis(100);
/// A gateway that loses its power or its cable says nothing. So a silent one is asked this often
/// whether it is there, and is given up after three questions with no answer.
const KEEPALIVE: Duration = Duration::from_secs(5);
const CONNECT_PATIENCE: Duration = Duration::from_secs(5);
/// Long enough to discharge the capacitor between an Arduino's DTR and its reset pin.
const RESET_PULSE: Duration = Duration::from_millis(100);

/// How many ports one call of [`ready`] can wait for.
pub const AT_ONCE: usize = if cfg!(unix) { usize::MAX } else { 1 };

#[cfg(unix)]
type Serial = serialport::TTYPort;
#[cfg(windows)]
type Serial = serialport::COMPort;

/// Why a port cannot be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open {name}: {cause}\n  help: {help}")]
pub struct Error {
    name: String,
    cause: String,
    help: String,
}

/// What opening a port does to a board that resets when DTR rises, as an Arduino does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reset {
    /// What the system does, which is mostly to raise DTR.
    #[default]
    Usual,
    /// DTR is pulsed.
    Force,
    /// DTR is kept as it is, as far as the system allows.
    Avoid,
}

/// An open port. A serial one has 8 data bits, no parity and one stop bit.
pub struct Port {
    input: Input,
    /// Of a SerialForwarder's packets.
    reframer: Option<Reframer>,
    /// Why the board was not reset, though that was asked for.
    pub not_reset: Option<String>,
}

enum Input {
    Serial(Serial),
    Tcp(TcpStream),
}

impl Port {
    /// Opens `tcp://HOST:PORT`, `sf://HOST:PORT`, or the serial port with this name, whether or not the system lists it.
    pub fn open(name: &str, baud: u32, reset: Reset) -> Result<Self, Error> {
        let failed = |cause, help| Error { name: name.into(), cause, help };
        if let Some((scheme, rest)) = name.split_once("://")
            && (!is_remote(name) || rest.contains('@'))
        {
            // What stands before an `@` may be a password.
            let name = format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or_default());
            let help = "write tcp://HOST:PORT, sf://HOST:PORT, or for a broker mqtt://USER@HOST/TOPIC or mqtts://";
            return Err(Error {
                name,
                cause: "no source has such an address".into(),
                help: help.into(),
            });
        }
        let wants_reset = reset == Reset::Force;
        if let Some((scheme, address)) = name.split_once("://").filter(|_| is_remote(name)) {
            let help = match scheme {
                "sf" => {
                    "check the address, which is sf://HOST:PORT. TinyOS 2.x uses port 9002, and 1.x 9001"
                }
                _ => "check the address, which is tcp://HOST:PORT. A MIB600 sends on port 10002",
            };
            let failed = |error: io::Error| failed(error.to_string(), help.into());
            let mut stream = connect(address).map_err(failed)?;
            let reframer =
                (scheme == "sf").then(|| greet(&mut stream)).transpose().map_err(failed)?;
            let not_reset = wants_reset.then(|| "TCP has no DTR line".into());
            return Ok(Self { input: Input::Tcp(stream), reframer, not_reset });
        }
        let _held = (reset == Reset::Avoid).then(|| keep_dtr_after_closing(name));
        let opened = at_any_rate_if_pty(name, baud, |baud| {
            let port = serialport::new(name, baud).timeout(PATIENCE);
            // Unix has raised DTR by now, and lowering it would prepare the next reset.
            let keep_low = reset == Reset::Avoid && cfg!(windows);
            if keep_low { port.dtr_on_open(false) } else { port.preserve_dtr_on_open() }
                .open_native()
        });
        let mut port = opened.map_err(|error| failed(error.to_string(), help(name, &error)))?;
        let not_reset = wants_reset.then(|| pulse(&mut port).err()).flatten();
        let not_reset = not_reset.map(|error| format!("it has no DTR line ({error})"));
        Ok(Self { input: Input::Serial(port), reframer: None, not_reset })
    }

    /// What has arrived, which is nothing after a short wait in vain. An error means that the port
    /// is gone.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        let mut buffer = [0; 4096];
        let read = match &mut self.input {
            Input::Serial(port) => port.read(&mut buffer),
            Input::Tcp(stream) => stream.read(&mut buffer),
        };
        match read {
            Ok(0) => Err(io::Error::other("the other end has hung up")),
            Ok(length) => {
                let mut bytes = Vec::new();
                match &mut self.reframer {
                    Some(reframer) => reframer.push(&buffer[..length], &mut bytes),
                    None => bytes.extend(&buffer[..length]),
                }
                Ok(bytes)
            }
            // On Unix a socket's read ends with `WouldBlock`, and this is its keepalive.
            Err(error)
                if error.kind() == TimedOut && error.raw_os_error().is_some() && cfg!(unix) =>
            {
                Err(error)
            }
            Err(error) if matches!(error.kind(), TimedOut | WouldBlock | Interrupted) => Ok(vec![]),
            Err(error) => Err(error),
        }
    }

    /// Writes as much as the system takes at once. The rest is lost, as on a bad wire.
    #[cfg(unix)]
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
        self.check_sending()?;
        let flags = fcntl_getfl(self.descriptor())?;
        fcntl_setfl(self.descriptor(), flags | OFlags::NONBLOCK)?;
        let written = match &mut self.input {
            // serialport's own write would wait for room.
            Input::Serial(_) => rustix::io::write(self.descriptor(), bytes).map_err(Into::into),
            Input::Tcp(stream) => stream.write(bytes),
        };
        fcntl_setfl(self.descriptor(), flags)?;
        written.map(drop)
    }

    /// Here each port has a thread to itself, and a serial one waits no longer than for a read.
    #[cfg(not(unix))]
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.check_sending()?;
        match &mut self.input {
            Input::Serial(port) => port.write(bytes).map(drop),
            Input::Tcp(stream) => {
                stream.set_nonblocking(true)?;
                let written = stream.write(bytes);
                stream.set_nonblocking(false).and(written).map(drop)
            }
        }
    }

    /// A SerialForwarder would take a frame's bytes for packets.
    fn check_sending(&self) -> io::Result<()> {
        let refusal = || io::Error::other("nothing is sent through a SerialForwarder");
        self.reframer.as_ref().map_or(Ok(()), |_| Err(refusal()))
    }

    #[cfg(unix)]
    fn descriptor(&self) -> std::os::fd::BorrowedFd<'_> {
        use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
        match &self.input {
            Input::Tcp(stream) => stream.as_fd(),
            #[allow(unsafe_code, reason = "serialport gives its descriptor only as a number")]
            // SAFETY: the port keeps it open until it is dropped, and is borrowed for as long.
            Input::Serial(port) => unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) },
        }
    }
}

/// Waits until some of the ports have bytes or are gone, and gives their places in `ports`.
#[cfg(unix)]
pub fn ready(ports: &[Port], patience: Duration) -> Vec<usize> {
    use rustix::event::{PollFd, PollFlags, poll};
    let all = ports.iter().map(|port| PollFd::from_borrowed_fd(port.descriptor(), PollFlags::IN));
    let mut all = Vec::from_iter(all);
    if poll(&mut all, patience.try_into().ok().as_ref()).is_err() {
        // A signal, or no memory. The caller comes again, and must not spin.
        std::thread::sleep(patience.min(Duration::from_millis(1)));
    }
    (0..all.len()).filter(|&at| !all[at].revents().is_empty()).collect()
}

/// Here the read itself waits.
#[cfg(not(unix))]
pub fn ready(ports: &[Port], patience: Duration) -> Vec<usize> {
    if ports.is_empty() {
        std::thread::sleep(patience);
    }
    (0..ports.len()).collect()
}

/// Whether a name is an address on the network.
pub fn is_remote(name: &str) -> bool {
    name.starts_with("tcp://") || name.starts_with("sf://")
}

fn greet(stream: &mut TcpStream) -> io::Result<Reframer> {
    let mut greeting = [0; 2];
    stream.set_read_timeout(Some(CONNECT_PATIENCE))?;
    let known =
        stream.read_exact(&mut greeting).ok().and_then(|()| Reframer::after_greeting(greeting));
    let (reframer, answer) =
        known.ok_or_else(|| io::Error::other("it does not greet as a SerialForwarder does"))?;
    stream.write_all(answer)?;
    stream.set_read_timeout(Some(PATIENCE)).map(|()| reframer)
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut failure = io::Error::other("the host has no address");
    for address in address.trim_end_matches('/').to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, CONNECT_PATIENCE) {
            // Whoever keeps trying a closed port of this computer is one day given that very port.
            Ok(stream) if stream.local_addr().ok() == Some(address) => {
                failure = ErrorKind::ConnectionRefused.into();
            }
            Ok(stream) => {
                let keepalive = TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE);
                #[cfg(unix)]
                let keepalive = keepalive.with_retries(3);
                SockRef::from(&stream).set_tcp_keepalive(&keepalive)?;
                return stream.set_read_timeout(Some(PATIENCE)).map(|()| stream);
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Whether a name leads to a pseudo-terminal.
pub fn is_pty(name: &str) -> bool {
    let real = cfg!(unix).then(|| std::fs::canonicalize(name).ok()).flatten();
    let path = real.map_or(name.into(), |path| path.display().to_string());
    ["/dev/ttys", "/dev/pts/"].iter().any(|start| path.starts_with(start))
}

/// On macOS a pseudo-terminal refuses every baud rate. At 0, serialport sets none.
fn at_any_rate_if_pty<T, E>(
    name: &str,
    baud: u32,
    open: impl Fn(u32) -> Result<T, E>,
) -> Result<T, E> {
    open(baud).or_else(|error| if is_pty(name) { open(0).map_err(|_| error) } else { Err(error) })
}

/// Some cables have RTS in the place of DTR.
fn pulse(port: &mut dyn SerialPort) -> serialport::Result<()> {
    let mut set = |level| {
        port.write_data_terminal_ready(level).and_then(|()| port.write_request_to_send(level))
    };
    set(false)?;
    std::thread::sleep(RESET_PULSE);
    set(true)
}

/// Unix raises DTR at each opening, so the only way to have no edge is not to lower it at closing.
/// The port must stay open until serialport has it. If this fails, so does that, and says why.
#[cfg(unix)]
fn keep_dtr_after_closing(name: &str) -> Option<std::os::fd::OwnedFd> {
    use rustix::fs::{Mode, OFlags};
    use rustix::termios::{self, ControlModes, OptionalActions};
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let port = rustix::fs::open(name, flags, Mode::empty()).ok()?;
    let mut settings = termios::tcgetattr(&port).ok()?;
    settings.control_modes.remove(ControlModes::HUPCL);
    termios::tcsetattr(&port, OptionalActions::Now, &settings).ok().map(|()| port)
}

#[cfg(not(unix))]
fn keep_dtr_after_closing(_: &str) {}

fn help(name: &str, error: &serialport::Error) -> String {
    if std::path::Path::new(name).is_file() {
        return format!("that is a file; read it with `motetrace replay {name}`");
    }
    match error.kind {
        serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
            "join the group that owns it (`sudo adduser $USER dialout`), and log in again".into()
        }
        serialport::ErrorKind::NoDevice => "close any other program that has it open".into(),
        _ => {
            // Without libudev, serialport panics where there is no sysfs to list.
            let listable =
                !cfg!(target_os = "linux") || std::path::Path::new("/sys/class/tty").is_dir();
            let ports = listable.then(serialport::available_ports).and_then(Result::ok);
            let names: Vec<String> =
                ports.into_iter().flatten().map(|port| port.port_name).collect();
            if names.is_empty() {
                "no serial port was found; check the cable".into()
            } else {
                format!("the serial ports here are {}", names.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_connection_whose_other_end_is_dead_is_given_up_within_twenty_seconds() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = connect(&server.local_addr().unwrap().to_string()).unwrap();
        let socket = SockRef::from(&stream);
        let asking =
            socket.tcp_keepalive_interval().unwrap() * socket.tcp_keepalive_retries().unwrap();
        assert!(socket.keepalive().unwrap());
        assert_eq!(socket.tcp_keepalive_time().unwrap() + asking, Duration::from_secs(20));
    }

    #[test]
    fn a_pty_may_refuse_its_baud_rate_as_on_macos_but_a_real_port_may_not() {
        let refusing = |baud| if baud == 0 { Ok(()) } else { Err("ENOTTY") };
        assert_eq!(at_any_rate_if_pty("/dev/ttys004", 57_600, refusing), Ok(()));
        assert_eq!(at_any_rate_if_pty("/dev/cu.usbserial-1", 57_600, refusing), Err("ENOTTY"));
    }
}
