//! How quickly a report of a million events loads, zooms and pans in Chromium.

use crate::release::scratch;
use crate::report::{Limit, OURS, Row};
use motetrace_lab::Browser;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use xtask::Result;

const EVENTS: u64 = 1_000_000;
const CASES: [(&str, u64); 3] = [("1 node", 1), ("9 nodes", 9), ("250 nodes", 250)];
const LOADS: usize = 5;
/// Two frames of a 60 Hz screen.
pub const LIMITS: &[Limit] = &[
    ("frame_ms_median", "1 node", 34.0),
    ("frame_ms_median", "9 nodes", 34.0),
    ("frame_ms_median", "250 nodes", 34.0),
];

/// Turns the wheel once a frame: in from the whole run, sideways, and out again. For each frame it
/// gives the time to the next, and that which the page's own callback took.
const SWEEP: &str = r#"(async () => {
  const lanes = document.querySelector(".lanes");
  lanes.scrollIntoView({ block: "center" });
  const frame = () => new Promise((go) => requestAnimationFrame(() => go(performance.now())));
  const [frames, scripts] = [[], []];
  let last = await frame();
  for (const [count, turn] of [[40, { deltaY: -5, ctrlKey: true }], [60, { deltaX: 20 }],
      [80, { deltaY: -10, ctrlKey: true }], [60, { deltaX: -20 }], [100, { deltaY: 10, ctrlKey: true }]]) {
    for (let step = 0; step < count; step++) {
      const before = frame();
      lanes.dispatchEvent(new WheelEvent("wheel", { clientX: 700, cancelable: true, ...turn }));
      const [start, end] = await Promise.all([before, frame()]);
      frames.push(start - last);
      scripts.push(end - start);
      last = start;
    }
  }
  return [frames, scripts];
})()"#;

/// Twelve names, of which three are spans, each with an argument, at random times.
fn write_run(path: &Path, nodes: u64) -> Result {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    let mut is_open = vec![[false; 3]; nodes as usize];
    for number in 0..EVENTS {
        let (node, name) = (random.u64(..nodes), random.usize(..12));
        let phase = is_open[node as usize].get_mut(name).map_or("", |is_open| {
            *is_open = !*is_open;
            if *is_open { r#","phase":"enter""# } else { r#","phase":"exit""# }
        });
        let (time, level) = (number * 1_000_000 + random.u64(..900_000), random.u16(..1024));
        let place = format!(r#""node":{node},"time_ns":{time},"name":"point_{name}""#);
        writeln!(file, r#"{{"kind":"event",{place},"args":{{"level":{level}}}{phase}}}"#)?;
    }
    Ok(file.flush()?)
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}

pub fn measure(keep: Option<&Path>) -> Result<Vec<Row>> {
    let (scratch, mut rows) = (scratch()?, Vec::new());
    keep.map(std::fs::create_dir_all).transpose()?;
    let folder = keep.unwrap_or(scratch.path()).canonicalize()?;
    for (case, nodes) in CASES {
        let (run, page) = (scratch.path().join("run.jsonl"), folder.join(format!("{nodes}.html")));
        write_run(&run, nodes)?;
        let mut report = Command::new(motetrace_lab::program("motetrace")?);
        xtask::output(report.arg("report").arg(&run).arg("-o").arg(&page))?;
        let (mut browser, mut loads) = (Browser::start()?, Vec::new());
        for _ in 0..LOADS {
            let start = Instant::now();
            browser.open(&page)?;
            loads.push(start.elapsed().as_secs_f64());
        }
        let [mut frames, mut scripts]: [Vec<f64>; 2] =
            serde_json::from_value(browser.evaluate(SWEEP)?)?;
        if let Some(complaint) = browser.complaints.first() {
            return Err(format!("the page of {case} has failed: {complaint}").into());
        }
        let figures = [
            ("file_mb", page.metadata()?.len() as f64 / 1e6),
            ("load_seconds", quantile(&mut loads, 0.5)),
            ("frame_ms_median", quantile(&mut frames, 0.5)),
            ("frame_ms_p95", quantile(&mut frames, 0.95)),
            ("script_ms_median", quantile(&mut scripts, 0.5)),
            ("script_ms_p95", quantile(&mut scripts, 0.95)),
        ];
        rows.extend(figures.map(|(metric, value)| Row { subject: OURS, metric, case, value }));
    }
    Ok(rows)
}
