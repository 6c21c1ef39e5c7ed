//! Opens sources again that have gone. That can take seconds, so it has threads of its own.

use crate::whereabouts::Whereabouts;
use motetrace_bridge::port::{self, Port, Reset};
use motetrace_bridge::{Opened, SourceId};
use motetrace_flash::ports::{self, Attached, real_name};
use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

const RETRY: Duration = Duration::from_millis(500);
/// A new port refuses for a moment, until udev has given it its group.
const USUAL_REFUSALS: u32 = 10;

/// What a listener hears of a source that it waits for.
pub enum Return {
    Open(Opened, Port),
    /// It is there, but does not open. The tries go on.
    Refused(port::Error),
}

/// A source that can return.
pub struct Sought {
    whereabouts: Whereabouts,
    opened: Opened,
    baud: u32,
    reset: Reset,
    listener: Sender<Return>,
    /// The device that is open for it.
    holds: Option<String>,
    refusals: u32,
}

impl Sought {
    pub fn new(whereabouts: Whereabouts, opened: Opened, reset: Reset, to: Sender<Return>) -> Self {
        let (baud, holds) = (opened.baud.unwrap_or_default(), Some(real_name(&opened.name)));
        // A board that has run on through a fault of its cable must not lose its state as well.
        let reset = if reset == Reset::Force { Reset::Usual } else { reset };
        Self { whereabouts, opened, baud, reset, listener: to, holds, refusals: 0 }
    }

    fn open(&mut self, name: String, attached: &[Attached]) {
        let (whereabouts, device) = (self.whereabouts.renewed(&name, attached), real_name(&name));
        let news = match Port::open(&name, self.baud, self.reset) {
            Ok(port) => {
                (self.whereabouts, self.holds, self.refusals) = (whereabouts, Some(device), 0);
                Return::Open(Opened { name, ..self.opened.clone() }, port)
            }
            Err(error) => {
                self.refusals = self.refusals.saturating_add(1);
                if self.refusals != USUAL_REFUSALS || self.whereabouts.is_remote() {
                    return;
                }
                Return::Refused(error)
            }
        };
        // If nobody listens any more, the run is over.
        let _ = self.listener.send(news);
    }
}

/// Starts to look after those that can return, and gives for each whom to tell that it is gone.
pub fn seekers(mut all: Vec<Sought>) -> HashMap<SourceId, Sender<SourceId>> {
    all.retain(|sought| sought.whereabouts.can_return());
    // Serial ports share a look at what is attached, while each connection may hang by itself.
    let remote = all.extract_if(.., |sought| sought.whereabouts.is_remote());
    let mut groups = Vec::from_iter(remote.map(|sought| vec![sought]));
    groups.push(all);
    let mut seekers = HashMap::new();
    for mut group in groups {
        let (sender, gone) = mpsc::channel();
        seekers.extend(group.iter().map(|sought| (sought.opened.source, sender.clone())));
        // Nobody waits for its end, so that Ctrl-C need not wait for a connection to time out.
        std::thread::spawn(move || while round(&mut group, &gone).is_some() {});
    }
    seekers
}

/// Waits until a source is gone and a try is due, and tries. `None` when the run is over.
fn round(group: &mut [Sought], gone: &Receiver<SourceId>) -> Option<()> {
    let is_local = group.iter().any(|sought| !sought.whereabouts.is_remote());
    let list = || if is_local { ports::attached() } else { Vec::new() };
    let mut next_try = group.iter().any(|s| s.holds.is_none()).then(|| Instant::now() + RETRY);
    loop {
        let source = match next_try.map(|at| at.saturating_duration_since(Instant::now())) {
            None => gone.recv().ok()?,
            Some(wait) => match gone.recv_timeout(wait) {
                Err(RecvTimeoutError::Timeout) => break,
                source => source.ok()?,
            },
        };
        next_try.get_or_insert(Instant::now() + RETRY);
        let (sources, attached) = (Vec::from_iter(gone.try_iter().chain([source])), list());
        for sought in group.iter_mut().filter(|sought| sources.contains(&sought.opened.source)) {
            sought.holds = None;
            sought.whereabouts.lose(&attached);
        }
    }
    let attached = list();
    // An adapter that returns may have taken the name under which another is expected.
    group.sort_by_key(|sought| !sought.whereabouts.is_recognisable());
    for at in 0..group.len() {
        if group[at].holds.is_none()
            && let Some(name) = group[at].whereabouts.locate(&attached)
            && let device = Some(real_name(&name))
            && group.iter().all(|other| other.holds != device)
        {
            group[at].open(name, &attached);
        }
    }
    Some(())
}
