//! The scripts of `examples/cookbook`, against their formulas and against Timescales's traces.

use crate::program::Folder;

/// A formula's value in each row.
type Signal = Vec<bool>;

struct Table {
    p: Signal,
    q: Signal,
    r: Signal,
    s: Signal,
}

#[derive(Clone, Copy, Debug)]
struct Bounds {
    min: usize,
    max: usize,
}

struct Pattern {
    script: &'static str,
    /// Its name in Timescales.
    name: &'static str,
    formula: fn(&Table, Bounds) -> Signal,
}

const PATTERNS: [Pattern; 10] = [
    Pattern { script: "absent-after", name: "AbsentAQ", formula: |t, b| after(&not(&t.p), t, b) },
    Pattern { script: "always-after", name: "AlwaysAQ", formula: |t, b| after(&t.p, t, b) },
    Pattern { script: "absent-before", name: "AbsentBR", formula: |t, b| before(&not(&t.p), t, b) },
    Pattern { script: "always-before", name: "AlwaysBR", formula: |t, b| before(&t.p, t, b) },
    Pattern {
        script: "absent-between",
        name: "AbsentBQR",
        formula: |t, b| between(&not(&t.p), t, b),
    },
    Pattern { script: "always-between", name: "AlwaysBQR", formula: |t, b| between(&t.p, t, b) },
    Pattern { script: "recur", name: "RecurGLB", formula: |t, b| once(&t.p, up_to(b.max)) },
    Pattern {
        script: "recur-between",
        name: "RecurBQR",
        formula: |t, b| between(&once(&or(&t.p, &t.q), up_to(b.max)), t, EVER),
    },
    Pattern { script: "respond", name: "RespondGLB", formula: respond },
    Pattern {
        script: "respond-between",
        name: "RespondBQR",
        formula: |t, b| between(&respond(t, b), t, EVER),
    },
];

const EVER: Bounds = up_to(usize::MAX);

const fn up_to(max: usize) -> Bounds {
    Bounds { min: 0, max }
}

fn not(a: &[bool]) -> Signal {
    a.iter().map(|a| !a).collect()
}

fn or(a: &[bool], b: &[bool]) -> Signal {
    a.iter().zip(b).map(|(a, b)| a | b).collect()
}

fn and(a: &[bool], b: &[bool]) -> Signal {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

fn implies(a: &[bool], b: &[bool]) -> Signal {
    or(&not(a), b)
}

/// `b` in some row that is within the bounds, and `a` in all rows after that one.
fn since(a: &[bool], b: &[bool], Bounds { min, max }: Bounds) -> Signal {
    let from = |then: usize, now: usize| b[then] && (then + 1..=now).all(|row| a[row]);
    (0..a.len()).map(|now| (min..=max.min(now)).any(|age| from(now - age, now))).collect()
}

fn once(a: &[bool], bounds: Bounds) -> Signal {
    since(&vec![true; a.len()], a, bounds)
}

fn after(a: &[bool], table: &Table, bounds: Bounds) -> Signal {
    implies(&once(&table.q, up_to(bounds.max)), &since(a, &table.q, EVER))
}

fn before(a: &[bool], table: &Table, bounds: Bounds) -> Signal {
    implies(&table.r, &not(&once(&not(a), up_to(bounds.max))))
}

fn between(a: &[bool], Table { q, r, .. }: &Table, bounds: Bounds) -> Signal {
    implies(&and(&and(r, &not(q)), &once(q, EVER)), &since(a, q, bounds))
}

fn respond(Table { p, s, .. }: &Table, bounds: Bounds) -> Signal {
    let overdue = since(&not(s), p, Bounds { min: bounds.max, ..EVER });
    and(&implies(s, &once(p, bounds)), &not(&overdue))
}

impl Table {
    /// Each column changes its density now and then, from nearly never to nearly always.
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let [p, q, r, s] = [(); 4].map(|()| {
            let mut column = Vec::new();
            for _ in 0..40 {
                let percent = random.choice([2, 10, 10, 25, 50, 90, 98]).unwrap();
                column.extend((0..40).map(|_| random.u8(..100) < percent));
            }
            column
        });
        Self { p, q, r, s }
    }

    fn csv(&self) -> String {
        let Self { p, q, r, s } = self;
        let rows = (0..p.len()).map(|n| format!("{n},{},{},{},{}\n", p[n], q[n], r[n], s[n]));
        format!("time,p,q,r,s\n{}", String::from_iter(rows))
    }
}

impl Pattern {
    fn text(&self) -> String {
        let path = xtask::root().join(format!("examples/cookbook/{}.medl", self.script));
        std::fs::read_to_string(path).unwrap()
    }

    /// The times of its alarms on the folder's `table`, which are the rows' numbers.
    fn alarms(&self, folder: &Folder, Bounds { min, max }: Bounds) -> Vec<usize> {
        let text = self.text();
        folder.write("script.medl", &text);
        let min = if text.contains("const MIN") { format!("--set MIN={min}") } else { "".into() };
        let outcome =
            folder.run(&format!("check script.medl table --format jsonl --set MAX={max} {min}"));
        assert_eq!(outcome.status, Some(1), "{}: {}", self.script, outcome.err);
        let rows = outcome.rows("alarm").into_iter().map(|alarm| {
            let time = alarm["time_ns"].as_u64().unwrap();
            assert!(alarm["certain"] == true && time % 1_000_000_000 == 0, "{alarm}");
            (time / 1_000_000_000) as usize
        });
        rows.collect()
    }
}

#[test]
fn each_script_alarms_in_just_the_rows_that_break_its_formula() {
    let folder = Folder::empty();
    for (seed, (min, max)) in (1..).zip([(3, 10), (3, 10), (1, 1), (1, 4), (4, 4), (7, 9)]) {
        let (table, bounds) = (Table::random(seed), Bounds { min, max });
        folder.write("table", table.csv());
        for pattern in &PATTERNS {
            let holds = (pattern.formula)(&table, bounds);
            // A property is reported only in the first row of each stretch.
            let lasts = pattern.text().contains("\nproperty ");
            let is_new = |row: usize| !lasts || row == 0 || holds[row - 1];
            let expected = Vec::from_iter((0..holds.len()).filter(|&n| !holds[n] && is_new(n)));
            let case = format!("{}, seed {seed}, {bounds:?}", pattern.script);
            assert_eq!(pattern.alarms(&folder, bounds), expected, "{case}");
        }
    }
}

#[test]
fn each_timescales_trace_first_fails_on_its_last_row() {
    let Some(corpus) = xtask::corpus("timescales") else { return };
    let (folder, specs) = (Folder::empty(), std::fs::read_to_string(corpus.join("specs.tsv")));
    let specs = specs.unwrap();
    for pattern in &PATTERNS {
        for (min, max) in [(3, 10), (300, 1000)] {
            let name = format!("{}{max}", pattern.name);
            let spec = specs.lines().find_map(|line| line.strip_prefix(&format!("{name}\t")));
            let last: usize = spec.unwrap().split('\t').nth(1).unwrap().parse().unwrap();
            folder.copy(&corpus.join(format!("{name}.csv.gz")), "table");
            assert_eq!(pattern.alarms(&folder, Bounds { min, max }), [last], "{name}");
        }
    }
}
