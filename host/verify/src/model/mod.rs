//! Joins an application and its annotation into one model.
//!
//! Most of the annotation ends up as rows of the tables that `runtime/runtime.h` declares.

mod bounds;
mod crypto;
mod memory;
mod messages;
mod network;
mod objectives;

pub use bounds::{Bounds, FAULTS};
pub use memory::Memory;
pub use network::Node;
pub use objectives::{Claim, Kind};

use crate::annotation::{Annotation, Values};
use crate::load::Loaded;
use crate::{Error, Job, TinyOs};
use motetrace_nesc::program::{Body, Program};
use motetrace_nesc::syntax::tree::{Expression, Name};
use motetrace_nesc::{Binding, Extractor, Fault, Files, Hook, Observation, Outside, Viewpoint};
use std::collections::HashMap;
use std::ops::RangeInclusive;

type Built<T> = Result<T, Fault>;

/// A struct of C, with the members that are not zero.
macro_rules! row {
    ($($member:ident: $value:expr),* $(,)?) => {
        format!("{{{}}}", [$(format!(concat!(".", stringify!($member), " = {}"), $value)),*].join(", "))
    };
}
pub(crate) use row;

/// What `models/c/verify.h` declares, and the runtime does.
const BUILT_IN: &str = "verify_assert verify_assume verify_choose verify_reading verify_random \
    verify_time verify_run_tasks verify_reserve verify_address verify_send verify_receive memcpy memmove memset";

const MAX_VALUES: usize = 4096;

pub struct Model<'a> {
    pub files: &'a Files,
    pub program: Program,
    pub memory: Memory,
    pub hooks: Vec<Hook>,
    pub tables: Tables,
    pub bounds: Bounds,
    /// The annotation's objectives, and last the checks that always apply.
    pub claims: Vec<Claim>,
    /// For each function that is ideal, its `mt_ideal`.
    pub ideals: HashMap<usize, String>,
}

#[derive(Default)]
pub struct Tables {
    pub nodes: Vec<Node>,
    /// Each in one direction.
    pub links: Vec<[usize; 2]>,
    pub max_payload: u32,
    pub messages: Vec<String>,
    pub fields: Vec<(Name, String)>,
    pub protocol: Vec<usize>,
    pub keys: Vec<String>,
    pub facts: Vec<String>,
    pub assumptions: Vec<usize>,
    pub values: Vec<i64>,
    /// For a function, the facts that a call of it makes true.
    pub watched: HashMap<usize, Vec<usize>>,
    /// The functions that the runtime calls, besides hooks and tasks.
    pub observers: Vec<usize>,
}

struct Builder<'a> {
    extractor: Extractor<'a>,
    annotation: &'a Annotation,
    tables: Tables,
    messages: Vec<messages::Shape>,
    /// The types that fields have in the annotation.
    sorts: Vec<String>,
    /// The names of fields.
    labels: Vec<String>,
}

impl<'a> Model<'a> {
    pub fn new(loaded: &'a Loaded, job: &Job) -> Result<Self, Error> {
        let Loaded { loader, roots, annotation, tinyos } = loaded;
        let built_in =
            BUILT_IN.split_whitespace().map(|it| Outside { name: it.into(), replaces: false });
        let ideal = annotation
            .ideals
            .iter()
            .map(|it| Outside { name: it.function.clone(), replaces: true });
        let outside = Vec::from_iter(built_in.chain(ideal));
        let mut builder = Builder {
            extractor: Extractor::new(loader, roots, &outside)?,
            annotation,
            tables: Tables::default(),
            messages: Vec::new(),
            sorts: vec!["node".into(), "key".into()],
            labels: Vec::new(),
        };
        let files = loader.files();
        let top = &roots[roots.len() - 1];
        let built = builder.build(top, *tinyos, job).map_err(|fault| files.explain(fault));
        let ((bounds, claims, ideals), hooks) = (built?, builder.extractor.hooks().to_vec());
        let (program, tables) = (builder.extractor.finish(), builder.tables);
        let memory = Memory::of(&program).map_err(|fault| files.explain(fault))?;
        Ok(Self { files, program, memory, hooks, tables, bounds, claims, ideals })
    }
}

impl Builder<'_> {
    fn build(
        &mut self,
        top: &Name,
        tinyos: TinyOs,
        job: &Job,
    ) -> Built<(Bounds, Vec<Claim>, HashMap<usize, String>)> {
        let payload =
            self.extractor.constant_named(&Name { text: "VERIFY_MAX_PAYLOAD".into(), at: top.at });
        let payload =
            payload.and_then(|it| u32::try_from(it).ok()).filter(|it| (1..=250).contains(it));
        self.tables.max_payload =
            payload.ok_or_else(|| top.at.fault("TOSH_DATA_LENGTH must be 1 to 250"))?;
        let (program, files) = (self.extractor.program(), self.extractor.files());
        let mut own = program
            .functions
            .iter()
            .skip(1)
            .filter(|it| !files.is_model(it.at) && it.component.is_some())
            .peekable();
        if own.peek().is_some() && own.all(|it| matches!(it.body, Body::Unused)) {
            let help = "name the top-level configuration, which wires the modules to Main or MainC";
            return Err(top.at.fault(format!("nothing in {top} is ever run")).help(help));
        }
        self.network(top)?;
        self.messages()?;
        self.keys()?;
        for assumption in &self.annotation.assumptions {
            let function = self.condition(assumption, Viewpoint::Network, &[])?;
            self.tables.assumptions.push(function);
        }
        let claims = self.claims()?;
        Ok((self.bounds(tinyos, job)?, claims, self.ideals()?))
    }

    fn observe(
        &mut self,
        expression: &Expression,
        viewpoint: Viewpoint,
        bindings: &[Binding],
    ) -> Built<Observation> {
        let observation = self.extractor.observe(expression, viewpoint, bindings)?;
        self.tables.observers.push(observation.function);
        Ok(observation)
    }

    /// The function for an expression that gives a number.
    fn condition(
        &mut self,
        expression: &Expression,
        viewpoint: Viewpoint,
        bindings: &[Binding],
    ) -> Built<usize> {
        let observation = self.observe(expression, viewpoint, bindings)?;
        let wrong = || expression.at.fault("expected an integer");
        observation.of.storage().map(|_| observation.function).ok_or_else(wrong)
    }

    fn number(&mut self, expression: &Expression, range: RangeInclusive<i64>) -> Built<i64> {
        let value = self.extractor.constant_of(expression)?;
        let wrong = || {
            expression.at.fault(format!(
                "expected {} to {}, and not {value}",
                range.start(),
                range.end()
            ))
        };
        Some(value).filter(|value| range.contains(value)).ok_or_else(wrong)
    }

    fn values(&mut self, values: &Values, range: RangeInclusive<i64>) -> Built<Vec<i64>> {
        let mut all = Vec::new();
        for (first, last) in values {
            let low = self.number(first, range.clone())?;
            let high = last.as_ref().map_or(Ok(low), |it| self.number(it, low..=*range.end()))?;
            all.extend((low..=high).take(MAX_VALUES + 1));
            if all.len() > MAX_VALUES {
                let fault =
                    first.at.fault(format!("there may be {MAX_VALUES} values, and each is tried"));
                return Err(
                    fault.help("list the ones that the code tells apart, as in {0, 1, 65535}")
                );
            }
        }
        Ok(all)
    }

    /// Gives where they begin in `mt_values`.
    fn keep(&mut self, values: &[i64]) -> usize {
        self.tables.values.extend(values);
        self.tables.values.len() - values.len()
    }
}

/// The place of a name in a list, to which it is added if need be.
fn numbered(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|it| it == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}

fn unknown<'n>(name: &Name, kind: &str, known: impl Iterator<Item = &'n str>) -> Fault {
    let (fault, known) =
        (name.at.fault(format!("there is no {kind} {name}")), Vec::from_iter(known));
    fault.help(match known.is_empty() {
        true => "the annotation declares none".into(),
        false => format!("there are: {}", known.join(", ")),
    })
}
