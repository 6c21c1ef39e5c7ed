//! Follows one node, and gives each of its sequences when it is whole.

use super::{Cut, MAX_EVENTS, Role, Roles, Step};
use crate::corpus::{Nanos, Position, UNTIMED};
use crate::names::Symbol;

/// After so many sequences it is known what is usual for a node.
const SETTLED: u64 = 10;
/// A node has stopped if it is silent for so many times its longest pause.
const STOPPED_FACTOR: u64 = 3;
/// A node whose sequences are far shorter is stuck in a loop, which is shown in pieces so long.
const RUNAWAY: usize = 1000;
const FAR_SHORTER: usize = 8;
/// A span has been left without its exit if it is entered so often again, and is not recursive,
const MAX_REENTRIES: u32 = 16;
/// or if so many are open.
const MAX_OPEN: usize = 64;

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
    /// How often that span has been entered again.
    reentries: u32,
    /// How many events it had before the first time, and the last one's time.
    before_reentry: Option<(usize, Nanos)>,
}

/// Takes a whole sequence.
pub type Give<'a> = &'a mut dyn FnMut(Position, &[Symbol]);

/// What a node's sequences have been like.
#[derive(Default)]
struct Habits {
    sequences: u64,
    longest: usize,
    longest_pause: Nanos,
    events: foldhash::HashSet<Symbol>,
    is_recursive: bool,
}

#[derive(Default)]
pub struct Cutter {
    /// Only spans can be open several at once.
    open: Vec<Open>,
    events: Vec<Symbol>,
    begun: u64,
    habits: Habits,
    /// Whether any event has come since the boot.
    is_under_way: bool,
    /// Whether a gap has come since the last event.
    is_after_gap: bool,
    has_had_gap: bool,
    has_abandoned: bool,
    /// Whether a sequence has been cut in two since the last marker.
    is_runaway: bool,
    last: Nanos,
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
                self.quiet_until = self.quiet_until.max(time);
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

    /// The last sequence is given only if more events could not make it a usual one. If the node
    /// has stopped, this returns the time of its last event.
    pub fn finish(&mut self, give: Give) -> Option<Nanos> {
        let is_settled = self.habits.sequences >= SETTLED;
        let silence = self.quiet_until.saturating_sub(self.last);
        let has_stopped = is_settled
            && !self.is_after_gap
            && silence > self.habits.longest_pause.saturating_mul(STOPPED_FACTOR);
        while let Some(open) = self.open.last() {
            let events = &self.events[open.start..];
            let is_odd = events.len() > 2 * self.habits.longest
                || events.iter().any(|event| !self.habits.events.contains(event));
            let is_left = open.reentries > 0 && !self.habits.is_recursive;
            if is_left || has_stopped || (is_settled && is_odd) {
                self.abandon(self.open.len() - 1, give);
            } else if let Some(open) = self.open.pop() {
                self.count(open.state);
            }
        }
        has_stopped.then_some(self.last)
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
            self.is_runaway = false;
        } else if role.begins {
            self.enter(symbol, give);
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
            let pause = time.saturating_sub(self.last);
            self.habits.longest_pause = self.habits.longest_pause.max(pause);
        }
        (self.is_under_way, self.is_after_gap, self.last) = (true, false, time);
        if role.is_kept && !self.open.is_empty() {
            self.events.push(symbol);
        }
        if let Some(entry) = role.ends {
            self.leave(entry, give);
        }
        match cut {
            Cut::Events(count) if self.events.len() >= *count => self.close(give),
            Cut::Events(_) => {}
            _ if self.events.len() >= self.most_events() => {
                self.is_runaway = !is_span;
                self.abandon(0, give);
            }
            _ => {}
        }
    }

    fn most_events(&self) -> usize {
        let is_brief =
            self.habits.sequences >= SETTLED && self.habits.longest * FAR_SHORTER <= RUNAWAY;
        if is_brief && self.open.len() == 1 { RUNAWAY } else { MAX_EVENTS }
    }

    fn begin(&mut self, state: State, entry: Symbol, time: Nanos) {
        self.begun += u64::from(state != State::Headless);
        let position = Position { index: self.begun, from: time, until: time };
        let start = self.events.len();
        self.open.push(Open { state, entry, start, position, reentries: 0, before_reentry: None });
    }

    fn enter(&mut self, entry: Symbol, give: Give) {
        for open in self.open.iter_mut().filter(|open| open.entry == entry) {
            open.reentries = open.reentries.saturating_add(1);
            open.before_reentry.get_or_insert((self.events.len() - open.start, self.last));
        }
        let is_left = |open: &Open| open.reentries >= MAX_REENTRIES && !self.habits.is_recursive;
        let oldest = (self.open.len() == MAX_OPEN).then_some(0);
        if let Some(place) = self.open.iter().position(is_left).or(oldest) {
            self.has_abandoned = true;
            self.abandon(place, give);
        }
    }

    fn leave(&mut self, entry: Symbol, give: Give) {
        let Some(place) = self.open.iter().rposition(|open| open.entry == entry) else {
            self.habits.is_recursive |= self.has_abandoned && !self.has_had_gap;
            return self.count(if self.has_had_gap { State::Damaged } else { State::Headless });
        };
        while self.open.len() > place + 1 {
            self.abandon(self.open.len() - 1, give);
        }
        let open = &self.open[place];
        self.habits.is_recursive |= open.reentries > 0 && open.state == State::Whole;
        self.close(give);
    }

    /// Ends a sequence that has not come to its end: a span, where it was entered again.
    fn abandon(&mut self, place: usize, give: Give) {
        let open = self.open.remove(place);
        let early = open.before_reentry.filter(|_| !self.habits.is_recursive);
        let (length, until) = early.unwrap_or((self.events.len() - open.start, self.last));
        self.end(&open, length, until, give);
    }

    /// Ends the innermost sequence.
    fn close(&mut self, give: Give) {
        let Some(open) = self.open.pop() else { return };
        let events = &self.events[open.start..];
        if open.state == State::Whole && !self.is_runaway {
            self.habits.sequences += 1;
            self.habits.longest = self.habits.longest.max(events.len());
            self.habits.events.extend(events);
        }
        self.end(&open, events.len(), self.last, give);
    }

    fn end(&mut self, open: &Open, length: usize, until: Nanos, give: Give) {
        match (open.state, &self.events[open.start..][..length]) {
            (State::Whole, []) => {}
            (State::Whole, events) => give(Position { until, ..open.position }, events),
            (state, _) => self.count(state),
        }
        let unused = self.open.first().map_or(self.events.len(), |open| open.start);
        self.events.drain(..unused);
        self.open.iter_mut().for_each(|open| open.start -= unused);
    }

    fn count(&mut self, state: State) {
        match state {
            State::Damaged => self.losses.set_aside += 1,
            State::Whole | State::Headless => self.losses.unfinished += 1,
        }
    }
}
