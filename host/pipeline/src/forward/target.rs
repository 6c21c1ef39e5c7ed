//! Where a run is forwarded to, and how that is opened.

use motetrace_formats::tinyos::Version;
use std::fmt;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::str::FromStr;
use std::time::Duration;

const LOOPBACK: &str = "127.0.0.1";
const GREETING_PATIENCE: Duration = Duration::from_secs(5);

/// What a consumer is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Rows of JSON.
    Jsonl,
    /// TinyOS's packets, as from a SerialForwarder.
    Packets(Version),
}

/// One `--forward`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A line for the shell.
    Command(String),
    /// An address to listen on.
    Server(Language, String),
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORMS: &str = "write exec:COMMAND, tcp:PORT, sf:PORT or sf1:PORT; to listen on more \
                             than this computer, as in tcp:0.0.0.0:PORT";
        let (scheme, rest) = text.split_once(':').ok_or(FORMS)?;
        let language = match scheme {
            "exec" if !rest.trim().is_empty() => return Ok(Self::Command(rest.into())),
            "tcp" => Language::Jsonl,
            "sf" => Language::Packets(Version::Two),
            "sf1" => Language::Packets(Version::One),
            _ => return Err(FORMS),
        };
        let rest = rest.trim_start_matches('/');
        let (host, port) = rest.rsplit_once(':').unwrap_or(("", rest));
        let (host, port) =
            (if host.is_empty() { LOOPBACK } else { host }, port.parse::<u16>().or(Err(FORMS))?);
        Ok(Self::Server(language, format!("{host}:{port}")))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(line) => write!(f, "`{line}`"),
            Self::Server(_, address) => f.write_str(address),
        }
    }
}

pub fn start(line: &str) -> io::Result<Child> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    // Ctrl-C is for the run, whose last rows the command is still to get.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args([flag, line]).stdin(Stdio::piped()).spawn()
}

/// Exchanges a SerialForwarder's greetings with a client.
pub fn greet(stream: &mut TcpStream, version: Version) -> io::Result<()> {
    // The older greeting of 1.x has no platform, and each of its clients falls back to that.
    let (ours, mut theirs) = (if version == Version::Two { b"U " } else { b"T " }, [0; 2]);
    stream.set_read_timeout(Some(GREETING_PATIENCE))?;
    stream.write_all(ours)?;
    stream.read_exact(&mut theirs)?;
    if theirs[0] == ours[0] {
        stream.set_read_timeout(None)
    } else {
        Err(io::ErrorKind::InvalidData.into())
    }
}
