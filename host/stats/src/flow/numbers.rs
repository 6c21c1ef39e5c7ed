//! Follows one origin's sequence numbers, to tell a packet from the next with the same number.

/// A longer step is a jump to somewhere else, as with numbers that are drawn at random.
const LONGEST_STEP: u64 = 64;
/// After so many returns to 0 with no new greatest number, the numbers seem to wrap early.
const SUSPECT_RETURNS: u32 = 3;

/// How far the numbers had come when a packet was first seen.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    travelled: u64,
    boots: u64,
}

#[derive(Default)]
pub struct Numbers {
    latest: Option<u64>,
    greatest: u64,
    returns: u32,
    pub now: Mark,
}

impl Numbers {
    /// Unless the user has said otherwise, they have 8, 16 or 32 bits.
    fn modulus(&self, given: Option<u64>) -> u64 {
        let usual = [1 << 8, 1 << 16, 1 << 32].into_iter().find(|it| self.greatest < *it);
        given.or(usual).unwrap_or(u64::MAX)
    }

    pub fn see(&mut self, number: u64, given: Option<u64>) {
        if number > self.greatest {
            (self.greatest, self.returns) = (number, 0);
        }
        let modulus = self.modulus(given);
        let (number, latest) = (number % modulus, self.latest.unwrap_or(number) % modulus);
        let ahead = if number >= latest { number - latest } else { modulus - (latest - number) };
        let longest = LONGEST_STEP.min(modulus / 2);
        if ahead <= longest {
            self.now.travelled = self.now.travelled.saturating_add(ahead);
        } else if modulus - ahead <= longest {
            // An earlier packet is still under way.
            self.returns =
                self.returns.saturating_add((number == 0 && latest == self.greatest).into());
            return;
        }
        self.latest = Some(number);
    }

    pub fn boot(&mut self) {
        (self.latest, self.now.boots) = (None, self.now.boots + 1);
    }

    pub fn has_wrapped(&self, since: Mark, given: Option<u64>) -> bool {
        let modulus = self.modulus(given);
        self.now.travelled - since.travelled >= modulus - modulus / 4
    }

    pub fn has_booted(&self, since: Mark) -> bool {
        self.now.boots > since.boots
    }

    /// The modulus that they seem to have, if that is not the one in use.
    pub fn suspected_modulus(&self) -> Option<u64> {
        (self.returns >= SUSPECT_RETURNS).then(|| self.greatest + 1)
    }
}
