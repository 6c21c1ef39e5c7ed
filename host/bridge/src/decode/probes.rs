//! Turns the hits of the simulator's probes into events.

use super::clock::Estimate;
use super::{Run, nanos};
use crate::probe::{self, Argument, Definition, Encoding, Hit};
use motetrace_events::{Event, Kind, Node, Origin, Phase, Point, Severity, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

#[derive(Default)]
pub struct Probes(BTreeMap<u32, Probe>);

struct Probe {
    point: Arc<Point>,
    arguments: Vec<Argument>,
    passed: bool,
}

impl Probes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn define(&mut self, definition: &Definition) -> Arc<Point> {
        let Definition { id, name, phase, args, file, line } = definition.clone();
        let point = Point {
            name,
            arguments: args.iter().map(|argument| argument.name.clone()).collect(),
            phase: phase.map(|phase| match phase {
                probe::Phase::Enter => Phase::Enter,
                probe::Phase::Exit => Phase::Exit,
            }),
            location: file.zip(line),
            origin: Origin::Probe,
            ..Point::default()
        };
        self.0
            .entry(id)
            .or_insert(Probe { point: point.into(), arguments: args, passed: false })
            .point
            .clone()
    }

    pub fn hit(&mut self, hit: &Hit, run: &mut Run) {
        let Some(probe) = self.0.get_mut(&hit.id) else {
            let message = "the capture has lost the name of a probe, whose events are left out";
            return run.say(Severity::Error.notice(message));
        };
        probe.passed = true;
        let mut bytes = &hit.bytes[..];
        let values = probe.arguments.iter().map_while(|argument| {
            Some(value(argument, bytes.split_off(..usize::from(argument.size))?))
        });
        let values: Vec<Value> = values.collect();
        let mut point = probe.point.clone();
        if values.len() < point.arguments.len() {
            Arc::make_mut(&mut point).arguments.truncate(values.len());
        }
        let event = Event { point, values, boot: None, cycles: Some(hit.cycles) };
        let time = Estimate { time: nanos(Duration::from_nanos(hit.time_ns)), error: Some(0) };
        run.emit(&Node::Id(hit.node), Some(time), Kind::Event(event));
    }

    /// Names the probes that gave nothing.
    pub fn finish(&self, run: &mut Run) {
        let names = |passed: bool| -> BTreeSet<&str> {
            let probes = self.0.values().filter(|probe| probe.passed == passed);
            probes.map(|probe| &*probe.point.name).collect()
        };
        for name in names(false).difference(&names(true)) {
            run.say(Severity::Note.notice(format!("the probe `{name}` was placed, and never hit")));
        }
    }
}

fn value(argument: &Argument, bytes: &[u8]) -> Value {
    if !(1..=8).contains(&bytes.len()) {
        return Value::Bytes(bytes.to_vec());
    }
    let number = bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
    if let Some((name, _)) = argument.variants.iter().find(|(_, code)| **code == number) {
        return Value::Text(name.as_str().into());
    }
    let unused = 64 - 8 * bytes.len();
    match (argument.encoding, bytes.len()) {
        (Encoding::Bool, _) if number < 2 => Value::Bool(number == 1),
        (Encoding::Unsigned | Encoding::Bool, _) => Value::Integer(number.into()),
        (Encoding::Signed, _) => Value::Integer((((number << unused) as i64) >> unused).into()),
        (Encoding::Float, 4) => Value::F32(f32::from_bits(number as u32)),
        (Encoding::Float, 8) => Value::F64(f64::from_bits(number)),
        (Encoding::Float | Encoding::Bytes, _) => Value::Bytes(bytes.to_vec()),
    }
}
