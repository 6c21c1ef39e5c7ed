//! The checker's speed beside rtlola-cli's, and whether it depends on bounds and on the number of nodes.

mod tables;
mod timed;

use crate::release;
use crate::report::{Limit, OURS, Row, SPEED_UP};
use std::path::Path;
use timed::Timed;
use xtask::{Result, setup};

pub const LIMITS: &[Limit] = &[
    (SPEED_UP, "bound 10", 20.0),
    ("percent_of_smallest", "bound 100000", 150.0),
    ("percent_of_smallest", "nodes 1000", 150.0),
    ("percent_of_smallest", "keyed 1000", 150.0),
];

const RTLOLA: &str = "rtlola-cli";
const RTLOLA_VERSION: &str = "0.1.2";
const SAMPLES: u32 = 3;

const BOUNDS: [(u32, &str); 3] =
    [(10, "bound 10"), (1000, "bound 1000"), (100_000, "bound 100000")];
const NODES: [(u32, &str, &str); 4] = [
    (1, "nodes 1", "keyed 1"),
    (10, "nodes 10", "keyed 10"),
    (100, "nodes 100", "keyed 100"),
    (1000, "nodes 1000", "keyed 1000"),
];

struct Case {
    name: &'static str,
    ours: Timed,
    rtlola: Option<Timed>,
}

pub fn measure(keep: Option<&Path>) -> Result<Vec<Row>> {
    let scratch = release::scratch()?;
    let mut series = prepare(keep.unwrap_or(scratch.path()))?;
    // On two cores, the threads of rtlola-cli take up to twice the CPU time.
    release::keep_to_one_core()?;
    // In turns, so that a busy minute of the machine does not fall on one program.
    for sample in 1..=SAMPLES {
        eprintln!("timing: {sample} of {SAMPLES}");
        for case in series.iter_mut().flatten() {
            case.ours.sample()?;
            case.rtlola.iter_mut().try_for_each(Timed::sample)?;
        }
    }
    let mut rows = Vec::new();
    for cases in &series {
        for case in cases {
            rows.extend(case.rows(cases[0].ours.cpu_seconds)?);
        }
    }
    Ok(rows)
}

/// Three series, each from its smallest case to its largest.
fn prepare(folder: &Path) -> Result<[Vec<Case>; 3]> {
    let program = setup::crate_program(RTLOLA, RTLOLA_VERSION)?;
    std::fs::create_dir_all(folder)?;
    let [mut bounds, mut nodes, mut keyed] = [const { Vec::new() }; 3];
    let table = folder.join("wide.csv");
    tables::wide(&table)?;
    for (bound, name) in BOUNDS {
        let rtlola = Some(Timed::rtlola(&program, bound, &table)?);
        bounds.push(Case { name, ours: Timed::ours("wide", bound, &table), rtlola });
    }
    for (count, name, keyed_name) in NODES {
        let table = folder.join(format!("long-{count}.csv"));
        let bound = tables::long(&table, count)?;
        let case =
            |name, script| Case { name, ours: Timed::ours(script, bound, &table), rtlola: None };
        nodes.push(case(name, "nodes"));
        keyed.push(case(keyed_name, "keyed"));
    }
    Ok([bounds, nodes, keyed])
}

impl Case {
    fn rows(&self, smallest_seconds: f64) -> Result<Vec<Row>> {
        let row = |subject, metric, value| Row { subject, metric, case: self.name, value };
        let (mut rows, ours) = (Vec::new(), self.ours.alarms()?);
        for (subject, timed) in [(OURS, Some(&self.ours)), (RTLOLA, self.rtlola.as_ref())] {
            let Some(timed) = timed else { continue };
            let alarms = timed.alarms()?;
            if alarms != ours {
                let name = self.name;
                return Err(
                    format!("{name}: {OURS} raised {ours:?} alarms, {subject} {alarms:?}").into()
                );
            }
            let events_a_second = f64::from(tables::ROWS) / timed.cpu_seconds;
            rows.extend([
                row(subject, "events_a_second", events_a_second),
                row(subject, "event_ns", 1e9 / events_a_second),
                row(subject, "response_alarms", alarms[0] as f64),
                row(subject, "absence_alarms", alarms[1] as f64),
                row(subject, "recurrence_alarms", alarms[2] as f64),
            ]);
        }
        rows.push(row(
            OURS,
            "percent_of_smallest",
            100.0 * self.ours.cpu_seconds / smallest_seconds,
        ));
        let rtlola = self.rtlola.iter().map(|rtlola| rtlola.cpu_seconds / self.ours.cpu_seconds);
        rows.extend(rtlola.map(|times| row(OURS, SPEED_UP, times)));
        Ok(rows)
    }
}
