//! Chooses a cut: the one by which the trace can be written down most briefly, as a dictionary of
//! sequences and a list of its entries. Cut too finely, the list is long; too coarsely, or at an
//! event that stops coming, few sequences repeat.

use super::{Cut, Cutter, Role, Roles, Step};
use crate::corpus::{Nanos, Patterns, UNTIMED};
use crate::names::{Names, Symbol};
use std::time::Duration;

/// So many steps are looked at, of all nodes together,
const SAMPLE: usize = 200_000;
/// in so many stretches of each node's trace, so that a late change counts.
const STRETCHES: usize = 8;
const SHORTEST_STRETCH: usize = 500;
/// The commonest events are tried as markers.
const CANDIDATES: usize = 48;
/// Nodes with different firmware need different markers.
const MAX_MARKERS: usize = 8;
/// Costs so close are a tie, as between the events of one loop.
const TIE: f64 = 1.05;
/// An event that usually comes sooner after the one before is in the middle of a piece of work.
const BUSY: Nanos = 500_000;
/// Rather than cut there, cut after a pause that is so long,
const RESTED: Nanos = 5_000_000;
/// unless that costs more by this factor.
const PRICE_OF_REST: f64 = 1.3;
/// Between the pauses within sequences and those between them, for a cut at pauses.
const CLEAR_RATIO: f64 = 4.0;
const FALLBACK: Cut = Cut::Events(20);

struct Trial {
    cost: f64,
    /// For each tape, whether most of its events are in whole sequences.
    covers: Vec<bool>,
    /// Whether sequences repeat often enough, and are long enough, to be compared.
    is_useful: bool,
}

struct Chooser<'a> {
    tapes: Vec<Vec<Step>>,
    names: &'a Names,
}

fn events(tape: &[Step]) -> impl Iterator<Item = (Symbol, Nanos)> {
    tape.iter().filter_map(|step| {
        if let Step::Event(symbol, time) = *step { Some((symbol, time)) } else { None }
    })
}

/// Each event that follows another, with the pause before it.
fn pauses(tape: &[Step]) -> impl Iterator<Item = (Symbol, Nanos)> {
    tape.windows(2).filter_map(|pair| match *pair {
        [Step::Event(_, before), Step::Event(symbol, time)] if time != UNTIMED => {
            Some((symbol, time.saturating_sub(before)))
        }
        _ => None,
    })
}

/// `is_kept` says by symbol what the filters let through.
pub fn choose(tapes: &[Vec<Step>], names: &Names, is_kept: &[bool]) -> Cut {
    let stretch = (SAMPLE / STRETCHES / tapes.len().max(1)).max(SHORTEST_STRETCH);
    let counts = |step: &&Step| match **step {
        Step::Event(symbol, _) => is_kept[symbol as usize],
        Step::Quiet(_) => false,
        Step::Gap | Step::Boot => true,
    };
    let sample = |tape: &Vec<Step>| {
        let parts = tape.chunks(tape.len().div_ceil(STRETCHES).max(1));
        let stretches = parts.flat_map(|part| {
            let rest = (part.len() > stretch).then_some(&Step::Gap);
            part.iter().take(stretch).chain(rest)
        });
        Vec::from_iter(stretches.filter(counts).copied())
    };
    let chooser = Chooser { tapes: tapes.iter().map(sample).collect(), names };
    let markers = chooser.markers();
    let by_markers = markers.map(|(markers, cost)| {
        let name = |&symbol: &Symbol| names.text(symbol).trim_start_matches('>').to_owned();
        (Cut::Marker(markers.iter().map(name).collect()), cost / TIE)
    });
    let by_pauses = chooser.idle().and_then(|cut| {
        let trial = chooser.trial(&cut, &[]);
        trial.is_useful.then_some((cut, trial.cost))
    });
    let best = by_markers.into_iter().chain(by_pauses).min_by(|a, b| a.1.total_cmp(&b.1));
    best.map_or(FALLBACK, |(cut, _)| cut)
}

impl Chooser<'_> {
    fn trial(&self, cut: &Cut, markers: &[Symbol]) -> Trial {
        let role = |symbol| Role { is_kept: true, begins: markers.contains(&symbol), ends: None };
        let roles = Roles((0..self.names.len() as Symbol).map(role).collect());
        let (mut patterns, mut counts) = (Patterns::default(), Vec::<usize>::new());
        let (mut covers, mut inside, mut outside, mut list) = (Vec::new(), 0, 0, 0.0);
        for tape in &self.tapes {
            let (mut cutter, mut taken) = (Cutter::default(), 0);
            // Each node has a list of its own, in which its usual sequences are cheap.
            let mut own = foldhash::HashMap::<usize, f64>::default();
            let mut give = |_, sequence: &[Symbol]| {
                let pattern = patterns.add(sequence);
                counts.resize(patterns.len(), 0);
                counts[pattern] += 1;
                *own.entry(pattern).or_default() += 1.0;
                taken += sequence.len();
            };
            tape.iter().for_each(|&step| cutter.push(cut, &roles, step, &mut give));
            let mut own = Vec::from_iter(own.into_values());
            own.sort_by(f64::total_cmp);
            let sequences: f64 = own.iter().sum();
            list += own.iter().map(|count| count * (sequences / count).ln()).sum::<f64>();
            let all = events(tape).count();
            covers.push(2 * taken >= all);
            (inside, outside) = (inside + taken, outside + all - taken);
        }
        let written = outside + patterns.iter().map(|events| events.len() + 1).sum::<usize>();
        let sequences: usize = counts.iter().sum();
        Trial {
            cost: list + written as f64 * (self.names.len() as f64).ln(),
            covers,
            is_useful: sequences >= 3 && inside >= 2 * sequences,
        }
    }

    /// Adds the best marker for the nodes that have none, until all have one.
    fn markers(&self) -> Option<(Vec<Symbol>, f64)> {
        let (cut, mut markers) = (Cut::Marker(Vec::new()), Vec::new());
        let mut best = self.trial(&cut, &markers);
        while markers.len() < MAX_MARKERS {
            let lacking = self.tapes.iter().zip(&best.covers).filter(|(_, covered)| !**covered);
            let lacking =
                Chooser { tapes: lacking.map(|(tape, _)| tape.clone()).collect(), ..*self };
            let trials = lacking
                .candidates()
                .into_iter()
                .map(|marker| (marker, self.trial(&cut, &[&markers[..], &[marker]].concat())));
            let trials = trials.filter(|(_, it)| it.is_useful && it.cost < best.cost);
            let Some((marker, trial)) = self.pick(trials.collect(), &best) else { break };
            markers.push(marker);
            best = trial;
        }
        (!markers.is_empty()).then_some((markers, best.cost))
    }

    /// Of those that are about as cheap as any, the one before which the node has rested longest.
    fn pick(&self, trials: Vec<(Symbol, Trial)>, before: &Trial) -> Option<(Symbol, Trial)> {
        let (marker, cheapest) = trials.iter().min_by(|a, b| a.1.cost.total_cmp(&b.1.cost))?;
        let (least, is_busy) = (cheapest.cost, self.usual_pause(*marker) < BUSY);
        // Factors apply to the cost of the nodes which this marker is for, and not of all.
        let settled = before.cost - self.uncovered_cost(&before.covers);
        let own = (least - settled - self.uncovered_cost(&cheapest.covers)).max(0.0);
        let paused =
            trials.into_iter().map(|(marker, trial)| (self.usual_pause(marker), marker, trial));
        let tied = paused.filter(|(pause, _, trial)| {
            let factor = if is_busy && *pause >= RESTED { PRICE_OF_REST } else { TIE };
            trial.cost <= least + own * (factor - 1.0)
        });
        // Short pauses differ by chance, and the choice should not.
        tied.min_by_key(|it| (std::cmp::Reverse(it.0.max(BUSY / 5)), it.1))
            .map(|(_, marker, trial)| (marker, trial))
    }

    fn uncovered_cost(&self, covers: &[bool]) -> f64 {
        let uncovered = self.tapes.iter().zip(covers).filter(|(_, covered)| !**covered);
        uncovered.map(|(tape, _)| events(tape).count()).sum::<usize>() as f64
            * (self.names.len() as f64).ln()
    }

    fn candidates(&self) -> Vec<Symbol> {
        let mut counts = vec![0_usize; self.names.len()];
        self.tapes
            .iter()
            .flat_map(|tape| events(tape))
            .for_each(|(it, _)| counts[it as usize] += 1);
        // `--cut` could not name these.
        let can_be_named = |symbol| !self.names.text(symbol).contains([',', '*', '?']);
        let mut symbols = Vec::from_iter(
            self.names.symbols().filter(|&it| counts[it as usize] > 2 && can_be_named(it)),
        );
        symbols.sort_by_key(|&symbol| std::cmp::Reverse(counts[symbol as usize]));
        symbols.truncate(CANDIDATES);
        symbols
    }

    fn usual_pause(&self, marker: Symbol) -> Nanos {
        let all = self.tapes.iter().flat_map(|tape| pauses(tape));
        let mut before =
            Vec::from_iter(all.filter(|(it, _)| *it == marker).map(|(_, pause)| pause));
        before.sort_unstable();
        before.get(before.len() / 2).copied().unwrap_or(0)
    }

    /// A round pause in the widest band that no pause falls in.
    fn idle(&self) -> Option<Cut> {
        let mut all =
            Vec::from_iter(self.tapes.iter().flat_map(|tape| pauses(tape)).map(|it| it.1));
        all.sort_unstable();
        let upper = all.get(all.len() / 2..all.len() - all.len() / 200)?;
        let ratio = |pair: &&[Nanos]| pair[1] as f64 / pair[0].max(1) as f64;
        let band = upper.windows(2).max_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let band = band.filter(|band| ratio(band) >= CLEAR_RATIO)?;
        let middle = (band[0].max(band[1] / 100).max(1) as f64 * band[1] as f64).sqrt();
        let unit = 10_f64.powf(middle.log10().floor());
        Some(Cut::Idle(Duration::from_nanos(((middle / unit).round() * unit) as Nanos)))
    }
}
