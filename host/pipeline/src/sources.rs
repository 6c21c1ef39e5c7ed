//! Turns what a capture was given into ports, their baud rates, and tables.

use crate::listen::Listener;
use crate::reconnect::{self, Sought};
use crate::whereabouts::Whereabouts;
use crate::{Capture, Error, run};
use motetrace_bridge::port::{self, Port};
use motetrace_bridge::{Format, Opened};
use motetrace_events::{Notice, Severity, nanos};
use motetrace_flash::ports::{self, real_name};
use motetrace_flash::{Deployment, Remembered, Tap};
use motetrace_image::Image;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

/// What the Mica family and TinyOS use.
const USUAL_BAUD: u32 = 57_600;
/// A gateway gathers bytes before it sends them, and its network adds to that.
const LEAST_DELAY_OF_TCP: Duration = Duration::from_millis(20);

struct Source {
    opened: Opened,
    baud: u32,
    /// Whether it comes from a deployment, and was not named itself.
    deployed: bool,
    is_present: bool,
}

pub struct Sources {
    ports: Vec<Source>,
    /// Those that deployment files name.
    pub nodes: Vec<u16>,
    pub images: Vec<Image>,
    pub notices: Vec<Notice>,
}

impl Sources {
    pub fn of(capture: &Capture, remembered: &Remembered) -> Result<Self, Error> {
        let given = run::load_images(&capture.elfs)?;
        let mut all = Self {
            ports: Vec::new(),
            nodes: Vec::new(),
            images: given.clone(),
            notices: Vec::new(),
        };
        let mut taps = Vec::new();
        for name in &capture.ports {
            if Deployment::is_file(Path::new(name)) {
                let listening = Deployment::load(Path::new(name))?.listening(&ports::attached())?;
                taps.extend(listening.taps.into_iter().map(|tap| (tap, true)));
                all.nodes.extend(listening.nodes);
                all.images.extend(listening.images);
                all.notices.extend(listening.notices);
            } else {
                let tap = Tap { port: name.clone(), baud: None, board_baud: None, node: None };
                taps.push((tap, false));
            }
        }
        let mut names = HashSet::new();
        for (source, (Tap { port, baud, board_baud, node }, deployed)) in (0..).zip(taps) {
            if !names.insert(real_name(&port)) {
                return Err(Error::Twice(port));
            }
            let flashed = || remembered.baud_on(&port);
            let baud = match capture.baud.or(baud) {
                Some(baud) => baud,
                None => only_baud(&given)?.or_else(flashed).or(board_baud).unwrap_or(USUAL_BAUD),
            };
            let usual_delay =
                motetrace_bridge::port::is_remote(&port).then_some(LEAST_DELAY_OF_TCP);
            let least_delay = capture.least_delay.or(usual_delay);
            let least_delay_ns = least_delay.map(nanos);
            let opened = Opened { source, name: port, baud: Some(baud), node, least_delay_ns };
            all.ports.push(Source { opened, baud, deployed, is_present: false });
        }
        Ok(all)
    }

    /// Opens the ports, and gives those who will read them.
    pub fn open(&mut self, capture: &Capture) -> Result<Vec<Listener>, Error> {
        let attached = if capture.reconnect { ports::attached() } else { Vec::new() };
        let (mut listeners, mut sought) = (Vec::new(), Vec::new());
        let acks = capture.acks && matches!(capture.options.format, None | Some(Format::TinyOs2));
        for group in self.ports.chunks(port::AT_ONCE) {
            let (to_listener, returns) = mpsc::channel();
            listeners.push(Listener::new(returns, acks));
            for Source { opened, .. } in group.iter().filter(|_| capture.reconnect) {
                let whereabouts = Whereabouts::of(&opened.name, &attached);
                sought.push(Sought::new(
                    whereabouts,
                    opened.clone(),
                    capture.reset,
                    to_listener.clone(),
                ));
            }
        }
        let mut seekers = reconnect::seekers(sought);
        for (at, port) in self.open_each(capture)?.into_iter().enumerate() {
            let source = self.ports[at].opened.source;
            listeners[at / port::AT_ONCE].adopt(source, port, seekers.remove(&source));
        }
        Ok(listeners)
    }

    /// One missing board of a deployment does not cost the traces of the others.
    fn open_each(&mut self, capture: &Capture) -> Result<Vec<Option<Port>>, Error> {
        let (mut all, mut missing) = (Vec::new(), Vec::new());
        for source in &mut self.ports {
            let name = &source.opened.name;
            match Port::open(name, source.baud, capture.reset) {
                Ok(port) => {
                    self.notices.extend(port.not_reset.iter().map(|reason| {
                        Severity::Warning
                            .notice(format!("cannot reset the board on {name}: {reason}"))
                    }));
                    source.is_present = true;
                    all.push(Some(port));
                }
                Err(error) if source.deployed => {
                    missing.push(error);
                    all.push(None);
                }
                Err(error) => return Err(error.into()),
            }
        }
        if missing.len() == all.len() && !missing.is_empty() {
            return Err(missing.remove(0).into());
        }
        self.notices
            .extend(missing.iter().map(|error| Severity::Warning.notice(error.to_string())));
        Ok(all)
    }

    /// Those that were opened.
    pub fn present(&self) -> impl Iterator<Item = &Opened> {
        self.ports.iter().filter(|source| source.is_present).map(|source| &source.opened)
    }

    pub fn absent(&self) -> impl Iterator<Item = &Opened> {
        self.ports.iter().filter(|source| !source.is_present).map(|source| &source.opened)
    }

    /// As in `COM3, COM4 at 57600 baud`. The host sets no rate for a source on the network.
    pub fn describe(&self) -> String {
        let present = Vec::from_iter(self.ports.iter().filter(|source| source.is_present));
        let baud = |it: &Source| (!port::is_remote(&it.opened.name)).then_some(it.baud);
        let groups = present.chunk_by(|a, b| baud(a) == baud(b)).map(|group| {
            let names = Vec::from_iter(group.iter().map(|port| &*port.opened.name)).join(", ");
            baud(group[0]).map_or(names.clone(), |baud| format!("{names} at {baud} baud"))
        });
        Vec::from_iter(groups).join(", ")
    }
}

fn only_baud(images: &[Image]) -> Result<Option<u32>, Error> {
    let bauds = images.iter().filter_map(|image| Some(image.build()?.baud));
    match Vec::from_iter(BTreeSet::from_iter(bauds))[..] {
        [] => Ok(None),
        [baud] => Ok(Some(baud)),
        ref several => Err(Error::Bauds(several.to_vec())),
    }
}
