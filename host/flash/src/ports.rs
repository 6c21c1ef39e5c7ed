//! The serial ports of this computer, and what their USB ids suggest. None is opened.

use motetrace_boards::{Board, Link, Programmer, UsbId};
use serialport::{SerialPortInfo, SerialPortType};
use std::path::Path;

/// A serial port that the system lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attached {
    /// Such as `/dev/ttyUSB0` or `COM3`.
    pub name: String,
    /// Its USB adapter, if it has one.
    pub usb: Option<Usb>,
}

/// One port of a USB adapter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usb {
    /// The adapter's kind.
    pub id: UsbId,
    /// What it calls itself.
    pub product: Option<String>,
    /// Its serial number.
    pub serial: Option<String>,
    /// The socket that it is plugged into.
    pub socket: Option<String>,
    /// Which of its ports this is.
    pub interface: Option<u8>,
}

/// All ports that the system lists, in the order of their numbers.
pub fn attached() -> Vec<Attached> {
    // Without libudev, serialport panics where there is no sysfs to list.
    let listable = !cfg!(target_os = "linux") || Path::new("/sys/class/tty").is_dir();
    let listed = listable.then(serialport::available_ports).and_then(Result::ok);
    let mut ports = Vec::from_iter(listed.into_iter().flatten().map(Attached::from));
    // macOS lists each port twice, and opening this twin waits for a modem's carrier.
    ports.retain(|port| !port.name.starts_with("/dev/tty."));
    ports.sort_by_key(|port| (port.name.len(), port.name.clone()));
    ports
}

impl From<SerialPortInfo> for Attached {
    fn from(port: SerialPortInfo) -> Self {
        let usb = match port.port_type {
            SerialPortType::UsbPort(usb) => Some(Usb {
                id: UsbId { vendor: usb.vid, product: usb.pid },
                product: usb.product,
                serial: usb.serial_number,
                socket: usb.location.map(|location| location.to_string()),
                interface: usb.interface,
            }),
            _ => None,
        };
        Self { name: port.port_name, usb }
    }
}

impl Attached {
    /// Whether its adapter is of one of these kinds.
    pub fn is_among(&self, ids: &[UsbId]) -> bool {
        self.usb.as_ref().is_some_and(|usb| ids.contains(&usb.id))
    }

    /// Both ports of its adapter in their order, if that has just two.
    pub fn pair<'a>(&self, all: &'a [Attached]) -> Option<[&'a Attached; 2]> {
        let adapter = self.adapter()?;
        let mut ports = Vec::from_iter(all.iter().filter(|port| port.adapter() == Some(adapter)));
        ports.sort_by_key(|port| port.usb.as_ref().map(|usb| (usb.interface, &usb.serial)));
        ports.try_into().ok()
    }

    /// What tells its adapter from the others.
    fn adapter(&self) -> Option<(UsbId, Option<&str>)> {
        let usb = self.usb.as_ref()?;
        // FTDI's driver for Windows appends a port's letter to the serial number.
        let serial = usb.serial.as_deref().map(|s| s.strip_suffix(['A', 'B']).unwrap_or(s));
        Some((usb.id, usb.socket.as_deref().or(serial)))
    }

    /// The names of the boards and programmers that have its kind of adapter.
    pub fn seems(&self) -> Vec<String> {
        let boards = Board::all().filter(|board| self.is_among(&board.usb)).map(|b| b.name);
        let programmers = Programmer::all().filter(|p| self.is_among(&p.usb)).map(|p| p.name);
        boards.chain(programmers).collect()
    }

    /// `program` or `data`, if it is half of a programmer that has a port for each.
    pub fn role(&self, all: &[Attached]) -> Option<&'static str> {
        Programmer::all().find(|p| p.link == Link::Pair && self.is_among(&p.usb))?;
        Some(if self.pair(all)?[0] == self { "program" } else { "data" })
    }

    /// As in `mib520, data port`. It is empty if nothing is known.
    pub fn guess(&self, all: &[Attached]) -> String {
        let role = self.role(all).map(|role| format!(", {role} port"));
        self.seems().join(" or ") + &role.unwrap_or_default()
    }
}

/// What tells one port of a USB adapter when it returns, under whatever name.
#[derive(Clone, Debug)]
pub struct Adapter {
    usb: Usb,
    name: String,
    /// Whether no other is known to have its serial number. Cheap ones have none, or all the same.
    is_unique: bool,
}

impl Adapter {
    /// That of `port`, which is among `all`.
    pub fn of(port: &Attached, all: &[Attached]) -> Option<Self> {
        let usb = port.usb.clone()?;
        let mut adapter = Self { is_unique: usb.serial.is_some(), usb, name: port.name.clone() };
        adapter.beware_of_twins(all);
        Some(adapter)
    }

    /// Notes whether another that looks the same is among `all`, while this one has not moved.
    pub fn beware_of_twins(&mut self, all: &[Attached]) {
        let has_twin = self.alike(all).any(|port| !self.is_in_place(port));
        self.is_unique &= !has_twin;
    }

    /// Keeps what was known of twins when it was `earlier`.
    #[must_use]
    pub fn succeeding(self, earlier: &Self) -> Self {
        let had_twins = !earlier.is_unique && earlier.usb.serial == self.usb.serial;
        Self { is_unique: self.is_unique && !had_twins, ..self }
    }

    /// The port among `all` that it is now: in its old socket, or anywhere if its number is its own.
    pub fn find<'a>(&self, all: &'a [Attached]) -> Option<&'a Attached> {
        match Vec::from_iter(self.alike(all))[..] {
            [only] if self.is_unique => Some(only),
            ref alike => alike.iter().copied().find(|port| self.is_in_place(port)),
        }
    }

    fn alike<'a>(&self, all: &'a [Attached]) -> impl Iterator<Item = &'a Attached> {
        let marks = |usb: &Usb| (usb.id, usb.serial.clone(), usb.interface);
        all.iter().filter(move |port| port.usb.as_ref().map(marks) == Some(marks(&self.usb)))
    }

    fn is_in_place(&self, port: &Attached) -> bool {
        match &self.usb.socket {
            Some(socket) => {
                port.usb.as_ref().is_some_and(|usb| usb.socket.as_ref() == Some(socket))
            }
            None => port.name == self.name,
        }
    }
}

/// The listed port that has this name, or that a link of this name leads to.
pub fn find<'a>(name: &str, all: &'a [Attached]) -> Option<&'a Attached> {
    let name = real_name(name);
    all.iter().find(|port| real_name(&port.name) == name)
}

/// The same for all names of one port, as long as it is attached.
pub fn real_name(name: &str) -> String {
    // On Windows that would open the port, and so reset an Arduino.
    let real = cfg!(unix).then(|| std::fs::canonicalize(name).ok()).flatten();
    real.map_or(name.into(), |path| path.display().to_string())
}

/// Lists the ports, for an error's help.
pub(crate) fn candidates(all: &[Attached]) -> String {
    let described = all.iter().map(|port| match port.guess(all) {
        guess if guess.is_empty() => port.name.clone(),
        guess => format!("{} ({guess})", port.name),
    });
    match described.reduce(|a, b| format!("{a}, {b}")) {
        Some(list) => format!("the serial ports here are {list}"),
        None => "no serial port was found, so check the cable".into(),
    }
}
