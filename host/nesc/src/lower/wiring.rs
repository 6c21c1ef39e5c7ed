//! Wires, and the functions that pass a call on along them.

use super::instances::{Element, Operation, Port, Role};
use super::scopes::Symbol;
use super::{Extractor, Lowered};
use crate::program::{Place, Statement, Value};
use crate::source::Position;
use crate::syntax::tree::{Endpoint, Name};
use crate::types::{Integer, Type};

/// A port, and the arguments that pick one of a parameterised interface.
type End = (Port, Option<Vec<i64>>);

/// From the user's side to the provider's.
pub(super) struct Wire([End; 2]);

/// Where a call arrives, and which of the caller's arguments lead there.
struct Arrival {
    port: Port,
    /// Constants from the wiring, or else the caller's own go on.
    selectors: Option<Vec<i64>>,
    condition: Option<Vec<i64>>,
}

const MAX_PATHS: usize = 4000;

impl Extractor<'_> {
    pub(super) fn wire(
        &mut self,
        configuration: usize,
        from: &Endpoint,
        to: &Endpoint,
        equates: bool,
    ) -> Lowered<()> {
        let (users, providers) =
            (self.candidates(configuration, from)?, self.candidates(configuration, to)?);
        let pairs = users.iter().flat_map(|user| {
            providers.iter().map(move |provider| [user.clone(), provider.clone()])
        });
        // Seen from within, what a configuration provides is a user.
        let supplies = |end: &End| self.element_at(end.0).provides != (end.0.0 == configuration);
        let outer = |ends: &[End; 2]| ends.iter().any(|end| end.0.0 == configuration);
        let fitting = pairs.filter(|ends| outer(ends) == equates && self.fit(ends));
        let directed =
            fitting.filter_map(|[one, other]| match (supplies(&one), supplies(&other)) {
                (false, true) => Some([one, other]),
                (true, false) if equates => Some([other, one]),
                _ => None,
            });
        let (mut wires, at) = (Vec::from_iter(directed.map(Wire)), from.path.first.at);
        let (from, to) = (&from.path, &to.path);
        match wires.len() {
            1 => self.wires.append(&mut wires),
            0 => {
                let help = "`->` goes from a user to a provider of the same interface, with the same types and \
                    parameters; `=` joins one of the configuration's own";
                let is_modelled = |end: &End| {
                    self.loader
                        .units
                        .get(&self.instances[end.0.0].component)
                        .is_some_and(|it| self.files().is_model(it.name().at))
                };
                let offered = providers
                    .iter()
                    .filter(|end| is_modelled(end))
                    .map(|end| &*self.element_at(end.0).name);
                let help = match Vec::from_iter(offered).join(", ") {
                    offered if offered.is_empty() => help.into(),
                    offered => format!("{help}. {to} is a model here, which has only: {offered}"),
                };
                return Err(at.fault(format!("{from} cannot be wired to {to}")).help(help));
            }
            _ => {
                return Err(at
                    .fault(format!("{from} can be wired to {to} in several ways"))
                    .help("name both interfaces"));
            }
        }
        Ok(())
    }

    fn candidates(&mut self, configuration: usize, endpoint: &Endpoint) -> Lowered<Vec<End>> {
        let first = &endpoint.path.first;
        let ports =
            match (self.instances[configuration].inner.get(&first.text), &endpoint.path.second) {
                (Some(&inner), Some(second)) => vec![self.port(inner, second)?],
                (Some(&inner), None) => {
                    (0..self.instances[inner].elements.len()).map(|it| (inner, it)).collect()
                }
                (None, second) => {
                    let own = self.port(configuration, first).ok().filter(|_| second.is_none());
                    vec![own.ok_or_else(|| {
                        first.at.fault(format!("{first} is not among the `components` above"))
                    })?]
                }
            };
        let values = endpoint
            .selectors
            .as_ref()
            .map(|it| it.iter().map(|it| self.constant(it)).collect::<Lowered<Vec<_>>>());
        let values = values.transpose()?;
        let end = |port: Port| {
            let types = &self.element_at(port).selectors;
            let wrap = |(value, of): (&i64, &Type)| {
                of.storage().map_or(*value, |it| it.integer.wrap(*value))
            };
            let fits = values.as_ref().is_none_or(|values| values.len() == types.len());
            fits.then(|| {
                (port, values.as_ref().map(|values| values.iter().zip(types).map(wrap).collect()))
            })
        };
        Ok(ports.into_iter().filter_map(end).collect())
    }

    fn fit(&self, ends: &[End; 2]) -> bool {
        let open =
            |end: &End| if end.1.is_some() { 0 } else { self.element_at(end.0).selectors.len() };
        let [one, other] = [0, 1].map(|side| self.element_at(ends[side].0));
        let shape = |it: &Element| {
            it.operations.first().map(|it| (it.is_command, it.signature.parameters.len()))
        };
        open(&ends[0]) == open(&ends[1])
            && match (&one.interface, &other.interface) {
                (Some(one), Some(other)) => {
                    one.0 == other.0 && one.1.iter().zip(&other.1).all(|(a, b)| a.matches(b))
                }
                (None, None) => shape(one) == shape(other),
                _ => false,
            }
    }

    /// In the order of the wiring.
    fn arrivals(&self, start: Port, forward: bool, at: Position) -> Lowered<Vec<Arrival>> {
        let (near, far) = if forward { (0, 1) } else { (1, 0) };
        let (mut open, mut arrivals) =
            (vec![Arrival { port: start, selectors: None, condition: None }], Vec::new());
        for step in 0..MAX_PATHS {
            let Some(here) = open.pop() else { return Ok(arrivals) };
            if step > 0 && self.instances[here.port.0].is_module {
                arrivals.push(here);
                continue;
            }
            for Wire(ends) in self.wires.iter().rev().filter(|wire| wire.0[near].0 == here.port) {
                let (selectors, condition) = match (&ends[near].1, &here.selectors) {
                    (None, selectors) => (selectors.clone(), here.condition.clone()),
                    (Some(wanted), None) => (None, Some(wanted.clone())),
                    (Some(wanted), Some(given)) if wanted == given => {
                        (None, here.condition.clone())
                    }
                    _ => continue,
                };
                open.push(Arrival {
                    port: ends[far].0,
                    selectors: ends[far].1.clone().or(selectors),
                    condition,
                });
            }
        }
        Err(at.fault("the wiring of this goes round in a circle"))
    }

    pub(super) fn implementation(
        &self,
        port: Port,
        operation: &Operation,
        at: Position,
    ) -> Lowered<usize> {
        let (element, module) = (self.element_at(port), &self.instances[port.0].component);
        // Commands and events outside interfaces can be wired under another name.
        let name = if element.interface.is_some() { &operation.name } else { &element.name };
        element.functions.get(&(name.clone(), Role::Implementation)).copied().ok_or_else(|| {
            let defined = self.loader.units.get(module).map_or(at, |unit| unit.name().at);
            defined.fault(format!("{module} does not implement {}.{name}", element.name))
        })
    }

    /// Calls each function that is wired, and combines their results; or else the default.
    pub(super) fn pass_on(
        &mut self,
        port: Port,
        operation: &Operation,
        at: Position,
    ) -> Lowered<Vec<Statement>> {
        let load = |local: usize| Value::Load(Place::Local(local));
        let store = |local: usize, value: Value| {
            Statement::Evaluate(Value::Store(Place::Local(local), Box::new(value)))
        };
        let all = Vec::from_iter((0..self.frame.locals.len()).map(load));
        let first = usize::from(matches!(operation.signature.result, Type::Record(_)));
        let own = first..first + self.element_at(port).selectors.len();
        let arrivals = self.arrivals(port, operation.runs_forward, at)?;
        let combiner =
            if arrivals.len() > 1 { self.combiner(&operation.signature.result, at)? } else { None };
        let [result, found, next] =
            [(); 3].map(|()| self.new_local("".into(), Integer::WIDE.into()));
        let mut statements = vec![store(found, Value::Constant(0))];
        for Arrival { port, selectors, condition } in &arrivals {
            let (function, mut arguments) =
                (self.implementation(*port, operation, at)?, all.clone());
            self.reach(function, at);
            if selectors.is_some() || condition.is_some() {
                arguments
                    .splice(own.clone(), selectors.iter().flatten().copied().map(Value::Constant));
            }
            let combined = combiner.map_or(load(next), |combiner| {
                Value::choose(load(found), Value::Combine(combiner, [result, next]), load(next))
            });
            let tests = own.clone().zip(condition.iter().flatten());
            let condition = tests.fold(Value::Constant(1), |so_far, (local, &wanted)| {
                Value::choose(
                    so_far,
                    Value::binary("==", load(local), Value::Constant(wanted), Integer::WIDE),
                    Value::Constant(0),
                )
            });
            let call = vec![
                store(next, Value::Call(function, arguments)),
                store(result, combined),
                store(found, Value::Constant(1)),
            ];
            statements.push(Statement::If(condition, call, Vec::new()));
        }
        let mut outcome = load(result);
        if arrivals.iter().all(|arrival| arrival.condition.is_some()) {
            let element = self.element_at(port);
            let default = element.functions.get(&(operation.name.clone(), Role::Default)).copied();
            let (module, name) = (&self.instances[port.0].component, &element.name);
            let default = default.ok_or_else(|| {
                at.fault(format!("{module}.{name} is not connected"))
                    .help(format!("wire it, or give `{}` a default", operation.name))
            })?;
            self.reach(default, at);
            outcome = Value::choose(load(found), outcome, Value::Call(default, all));
        }
        statements.push(Statement::Return(outcome));
        Ok(statements)
    }

    fn combiner(&mut self, result: &Type, at: Position) -> Lowered<Option<usize>> {
        let Type::Integer(_, Some(name)) = result else { return Ok(None) };
        match self.symbol(&Name { text: name.clone(), at })? {
            Symbol::Function(function) if self.reach(function, at).parameters.len() == 2 => {
                Ok(Some(function))
            }
            _ => Err(at.fault(format!("`{name}` cannot combine two results"))),
        }
    }
}
