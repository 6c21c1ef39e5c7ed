//! The way from a mote to the host, a noisy wire and a USB adapter that gathers bytes, and the way back.

use fastrand::Rng;

/// What an FTDI adapter's USB packet holds. A full one does not wait for the latency timer.
const PACKET_BYTES: usize = 62;

pub struct Line {
    noise: f64,
    random: Rng,
    /// Zero without an adapter.
    latency_ns: u64,
    bytes: Vec<u8>,
    /// When the host gets `bytes`.
    due_ns: u64,
    delivered: Vec<(u64, Vec<u8>)>,
}

impl Line {
    /// The adapter's timer first expires at `phase_ns`.
    pub fn new(noise: f64, latency_ns: u64, phase_ns: u64, random: Rng) -> Self {
        Self {
            noise,
            random,
            latency_ns,
            bytes: Vec::new(),
            due_ns: phase_ns,
            delivered: Vec::new(),
        }
    }

    /// Carries a byte whose stop bit ends at `time_ns`.
    pub fn carry(&mut self, byte: u8, time_ns: u64) {
        if self.latency_ns == 0 {
            self.due_ns = time_ns;
        } else if self.due_ns < time_ns {
            self.deliver();
            // The timer runs on while there is nothing to send.
            self.due_ns += (time_ns - self.due_ns).next_multiple_of(self.latency_ns);
        }
        disturb(byte, self.noise, &mut self.random, &mut self.bytes);
        if self.latency_ns > 0 && self.bytes.len() >= PACKET_BYTES {
            self.due_ns = time_ns;
            self.deliver();
            self.due_ns += self.latency_ns;
        }
    }

    /// What has reached the host by `now_ns`, and when.
    pub fn take(&mut self, now_ns: u64) -> impl Iterator<Item = (u64, Vec<u8>)> {
        if self.latency_ns == 0 || self.due_ns <= now_ns {
            self.deliver();
        }
        // A mote's last instruction can end a little after `now_ns`.
        self.delivered.drain(..).map(move |(time_ns, bytes)| (time_ns.min(now_ns), bytes))
    }

    fn deliver(&mut self) {
        if !self.bytes.is_empty() {
            self.delivered.push((self.due_ns, std::mem::take(&mut self.bytes)));
        }
    }
}

/// The wire from the host to a mote.
pub struct Downlink {
    noise: f64,
    random: Rng,
    /// When its last byte ends.
    free_ns: u64,
}

impl Downlink {
    pub fn new(noise: f64, random: Rng) -> Self {
        Self { noise, random, free_ns: 0 }
    }

    /// The bytes that arrive, each with the end of its stop bit.
    pub fn carry(&mut self, bytes: &[u8], baud: u32, now_ns: u64) -> Vec<(u64, u8)> {
        let mut noisy = Vec::new();
        bytes.iter().for_each(|&byte| disturb(byte, self.noise, &mut self.random, &mut noisy));
        let byte_ns = 10_000_000_000 / u64::from(baud.max(1));
        let timed = noisy.into_iter().map(|byte| {
            self.free_ns = self.free_ns.max(now_ns).saturating_add(byte_ns);
            (self.free_ns, byte)
        });
        timed.collect()
    }
}

/// Adds a byte to `bytes`, which by chance is changed, lost, or followed by a stray one.
fn disturb(byte: u8, noise: f64, random: &mut Rng, bytes: &mut Vec<u8>) {
    if random.f64() >= noise {
        return bytes.push(byte);
    }
    match random.u8(..3) {
        0 => bytes.push(byte ^ random.u8(1..)),
        1 => bytes.extend([byte, random.u8(..)]),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_wait_for_the_timer_or_for_a_full_packet() {
        let mut line = Line::new(0.0, 1000, 300, Rng::with_seed(0));
        line.carry(1, 5400);
        line.carry(2, 6200);
        assert_eq!(line.take(6299).count(), 0);
        assert_eq!(Vec::from_iter(line.take(7000)), [(6300, vec![1, 2])]);
        (0..63).for_each(|n| line.carry(9, 7400 + n));
        assert_eq!(Vec::from_iter(line.take(9000)), [(7461, vec![9; 62]), (8461, vec![9])]);
    }
}
