//! Follows one node, and gives each of its sequences when it is whole.

use super::{Cut, MAX_EVENTS, Step};
use crate::corpus::{Nanos, Position, UNTIMED};
use crate::names::{Names, Symbol};
use motetrace_events::Phase;
use wildmatch::WildMatch;

/// A span that is never left is given up after so many more have been entered.
const MAX_OPEN: usize = 64;
/// A node has stopped if it is silent for so many times its longest pause,
const STOPPED_FACTOR: u64 = 3;
/// provided that it has come round so often.
const STOPPED_ROUNDS: u64 = 10;

/// What an event means for the cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// Whether the filters let it through. A marker cuts either way.
    pub is_kept: bool,
    /// Whether it is a marker, or enters a span that is cut out.
    pub begins: bool,
    /// For the exit of such a span, its entry.
    pub ends: Option<Symbol>,
}

/// The roles of all symbols.
#[derive(Default)]
pub struct Roles(pub Vec<Role>);

impl Roles {
    /// Adds those of the names that are new.
    pub fn update(&mut self, cut: &Cut, names: &mut Names, keeps: impl Fn(&str) -> bool) {
        while self.0.len() < names.len() {
            let symbol = self.0.len() as Symbol;
            let (text, (name, phase)) = (names.text(symbol), names.split(symbol));
            let among =
                |all: &[String], name| all.iter().any(|it| WildMatch::new(it).matches(name));
            let mut role = Role { is_kept: keeps(name), ..Role::default() };
            match (cut, phase) {
                (Cut::Marker(all), Some(Phase::Exit)) => {
                    role.begins = all.iter().any(|it| *it == **text)
                }
                (Cut::Marker(all), _) => role.begins = among(all, name) || among(all, text),
                (Cut::Span(all), Some(Phase::Enter)) => role.begins = among(all, name),
                (Cut::Span(all), Some(Phase::Exit)) if among(all, name) => {
                    role.ends = Some(names.add(&format!(">{name}")));
                }
                _ => {}
            }
            self.0.push(role);
        }
    }
}

/// The sequences that were not given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub set_aside: u64,
    pub unfinished: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Whole,
    /// It began before the trace did, or is what a node does to start.
    Headless,
    Damaged,
}

struct Open {
    state: State,
    /// Of a span.
    entry: Symbol,
    /// Where it begins in the events.
    start: usize,
    position: Position,
}

/// Takes a whole sequence.
pub type Give<'a> = &'a mut dyn FnMut(Position, &[Symbol]);

#[derive(Default)]
pub struct Cutter {
    /// Only spans can be open several at once.
    open: Vec<Open>,
    events: Vec<Symbol>,
    begun: u64,
    /// Whether any event has come since the boot.
    is_under_way: bool,
    /// Whether a gap has come since the last event.
    is_after_gap: bool,
    has_had_gap: bool,
    last: Nanos,
    longest_pause: Nanos,
    quiet_until: Nanos,
    pub losses: Losses,
}

impl Cutter {
    pub fn push(&mut self, cut: &Cut, roles: &Roles, step: Step, give: Give) {
        match step {
            Step::Event(symbol, time) => {
                self.event(cut, symbol, roles.0[symbol as usize], time, give)
            }
            Step::Quiet(time) => {
                self.quiet_until = time;
                if !self.is_after_gap && self.is_over(cut, time) {
                    self.close(give);
                }
            }
            Step::Gap => {
                self.open.iter_mut().for_each(|open| open.state = State::Damaged);
                (self.is_after_gap, self.has_had_gap) = (true, true);
            }
            // A reset loses whatever the mote had not sent.
            Step::Boot => {
                self.losses.set_aside += self.open.drain(..).count() as u64;
                self.events.clear();
                (self.is_under_way, self.is_after_gap) = (false, false);
            }
        }
    }

    /// The last sequence is whole only if the node has stopped for good, which is worth a look.
    pub fn finish(&mut self, give: Give) {
        let silence = self.quiet_until.saturating_sub(self.last);
        let has_stopped = self.begun >= STOPPED_ROUNDS
            && silence > self.longest_pause.saturating_mul(STOPPED_FACTOR);
        while let Some(open) = self.open.last_mut() {
            if open.state == State::Whole && !has_stopped {
                open.state = State::Headless;
            }
            self.close(give);
        }
    }

    /// Whether time alone has ended the open sequence.
    fn is_over(&self, cut: &Cut, now: Nanos) -> bool {
        let Some(open) = self.open.last() else { return false };
        match cut {
            Cut::Idle(pause) => now.saturating_sub(self.last) > pause.as_nanos() as Nanos,
            Cut::Time(length) => {
                now / length.as_nanos() as Nanos > open.position.from / length.as_nanos() as Nanos
            }
            _ => false,
        }
    }

    fn event(&mut self, cut: &Cut, symbol: Symbol, role: Role, time: Nanos, give: Give) {
        if !role.is_kept && !role.begins && role.ends.is_none() {
            return;
        }
        let is_span = matches!(cut, Cut::Span(_));
        if (role.begins && !is_span) || self.is_over(cut, time) {
            self.close(give);
        }
        if self.open.len() == MAX_OPEN && role.begins {
            let oldest = self.open.remove(0);
            self.count(oldest.state);
        }
        if role.begins || (self.open.is_empty() && !is_span) {
            let state = match cut {
                _ if role.begins => State::Whole,
                _ if self.is_after_gap => State::Damaged,
                Cut::Events(_) => State::Whole,
                _ if self.is_under_way => State::Whole,
                _ => State::Headless,
            };
            self.begin(state, symbol, time);
        }
        if self.is_under_way && time != UNTIMED {
            self.longest_pause = self.longest_pause.max(time.saturating_sub(self.last));
        }
        (self.is_under_way, self.is_after_gap, self.last) = (true, false, time);
        if role.is_kept && !self.open.is_empty() {
            self.events.push(symbol);
        }
        if let Some(entry) = role.ends {
            self.leave(entry, give);
        }
        let most = if let Cut::Events(count) = cut { *count } else { MAX_EVENTS };
        if self.events.len() >= most {
            self.chop(is_span, give);
        }
    }

    fn begin(&mut self, state: State, entry: Symbol, time: Nanos) {
        self.begun += u64::from(state != State::Headless);
        let position = Position { index: self.begun, from: time, until: time };
        self.open.push(Open { state, entry, start: self.events.len(), position });
    }

    fn leave(&mut self, entry: Symbol, give: Give) {
        let Some(place) = self.open.iter().rposition(|open| open.entry == entry) else {
            return self.count(if self.has_had_gap { State::Damaged } else { State::Headless });
        };
        for never_left in self.open.split_off(place + 1) {
            self.count(never_left.state);
        }
        self.close(give);
    }

    /// Ends the outermost sequence, which has as many events as one may have.
    fn chop(&mut self, is_span: bool, give: Give) {
        if !is_span {
            return self.close(give);
        }
        let mut inner = self.open.split_off(1);
        let kept =
            self.events[inner.first().map_or(self.events.len(), |open| open.start)..].to_vec();
        inner.iter_mut().for_each(|open| open.start -= self.events.len() - kept.len());
        self.close(give);
        (self.open, self.events) = (inner, kept);
    }

    /// Ends the innermost sequence.
    fn close(&mut self, give: Give) {
        let Some(Open { state, start, position, .. }) = self.open.pop() else { return };
        match (state, &self.events[start..]) {
            (State::Whole, []) => {}
            (State::Whole, events) => give(Position { until: self.last, ..position }, events),
            _ => self.count(state),
        }
        if self.open.is_empty() {
            self.events.clear();
        }
    }

    fn count(&mut self, state: State) {
        match state {
            State::Damaged => self.losses.set_aside += 1,
            State::Whole | State::Headless => self.losses.unfinished += 1,
        }
    }
}
