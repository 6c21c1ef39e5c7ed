//! Finds for each event that the host has shown the record that it came from.

use crate::Recording;
use serde_json::Value;
use std::time::Duration;
use xtask::Result;

/// An event, with the cycle and the time at which it really happened.
pub struct Placed<'a> {
    /// Its line of JSONL.
    pub event: &'a Value,
    /// By the mote's CPU.
    pub cycle: u64,
    /// Since the run's start.
    pub time: Duration,
}

impl<'a> Placed<'a> {
    /// A node's events among `rows`. Counting them and its lost records gives each its place.
    pub fn all(rows: &'a [Value], node: u16, truth: &Recording) -> Result<Vec<Self>> {
        let mut records = truth.emitted.iter().zip(&truth.emitted_at);
        let mut events = Vec::new();
        for row in rows.iter().filter(|row| row["node"] == node) {
            if row["kind"] == "gap" {
                (0..number(row, "lost")?).for_each(|_| _ = records.next());
            } else if row["kind"] == "event" {
                let (&cycle, &time) =
                    records.next().ok_or_else(|| format!("{row} never happened"))?;
                events.push(Self { event: row, cycle, time });
            }
        }
        Ok(events)
    }

    /// The true error of its time and the stated bound, in nanoseconds.
    pub fn error(&self) -> Result<[u64; 2]> {
        let error = number(self.event, "time_ns")?.abs_diff(self.time.as_nanos() as u64);
        Ok([error, number(self.event, "error_ns")?])
    }
}

fn number(row: &Value, key: &str) -> Result<u64> {
    Ok(row[key].as_u64().ok_or_else(|| format!("{row} has no `{key}`"))?)
}
