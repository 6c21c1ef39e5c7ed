//! What a search prints. Its exit status says nothing.

use motetrace_events::Effort;

#[derive(Debug, Default)]
pub struct Search {
    pub effort: Effort,
    /// How many violations it has found. None, if it never came to say.
    pub errors: Option<u64>,
    pub has_trail: bool,
    /// What the runtime had to say, and of which line, field or link.
    pub remarks: Vec<(String, usize)>,
    /// Each set of the objective's facts that held in some state.
    pub combinations: Vec<u32>,
    /// Its last lines, for when it fails.
    pub tail: Vec<String>,
    /// Whether SPIN says that it stopped early, as it also does after a violation.
    pub is_incomplete: bool,
}

const TAIL: usize = 12;

/// SPIN's words for its limits, and ours.
const LIMITS: [(&str, &str); 4] = [
    ("max search depth too small", "depth"),
    ("out of memory", "memory"),
    ("reached -DMEMLIM bound", "memory"),
    ("Interrupted", "interrupted"),
];

impl Search {
    /// One that has not begun, for this reason.
    pub fn only(remark: &str) -> Self {
        Self { remarks: vec![(remark.into(), 0)], ..Self::default() }
    }

    /// Takes the next line. Gives the number of states so far, if that is what it says.
    pub fn read(&mut self, line: &str) -> Option<u64> {
        let words = Vec::from_iter(line.split([' ', ',', '\t']).filter(|word| !word.is_empty()));
        // SPIN prints large counts as 1.2e+08.
        let count = |word: &str| word.parse::<f64>().ok().map(|it| it as u64);
        match words[..] {
            ["@progress", states] => return count(states),
            ["@combination", facts] => self.combinations.extend(facts.parse::<u32>()),
            ["@remark", what, subject] => self.remark(what, subject.parse().unwrap_or(0)),
            ["State-vector", bytes, .., "errors:", errors] => {
                (self.effort.vector_bytes, self.errors) =
                    (count(bytes).unwrap_or(0), count(errors));
            }
            [states, "states", "stored", ..] => self.effort.states = count(states).unwrap_or(0),
            [transitions, "transitions", ..] => {
                self.effort.transitions = count(transitions).unwrap_or(0)
            }
            ["pan:", "wrote", _] => self.has_trail = true,
            ["Warning:", "Search", "not", "completed"] => self.is_incomplete = true,
            ["Depth=", ..] | [] => {}
            _ => {
                LIMITS
                    .iter()
                    .filter(|limit| line.contains(limit.0))
                    .for_each(|limit| self.remark(limit.1, 0));
                self.tail.push(line.into());
                self.tail.drain(..self.tail.len().saturating_sub(TAIL));
            }
        }
        None
    }

    pub fn remark(&mut self, what: &str, subject: usize) {
        if !self.remarks.iter().any(|known| known.0 == what && known.1 == subject) {
            self.remarks.push((what.into(), subject));
        }
    }

    pub fn has_remark(&self, what: &str) -> bool {
        self.remarks.iter().any(|remark| remark.0 == what)
    }
}
