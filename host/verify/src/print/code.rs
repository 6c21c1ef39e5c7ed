//! The application's functions, as C for the host. No name of the application appears in it.

use crate::model::Model;
use motetrace_nesc::Position;
use motetrace_nesc::program::{Body, Function, INITIALISER, Local, Place, Statement, Value};
use motetrace_nesc::types::{Integer, Storage, Type};
use std::collections::{BTreeSet, HashMap};

const LIBRARY: [&str; 5] = ["memcmp", "strlen", "strcmp", "strncmp", "strcpy"];

pub struct Printer<'a> {
    model: &'a Model<'a>,
    /// The application's lines, which the runtime numbers from 1.
    pub lines: Vec<Position>,
    numbers: HashMap<(u32, u32), usize>,
    /// The functions whose address is taken.
    pub pointed_at: BTreeSet<usize>,
    /// The one that is being printed, and its number.
    function: &'a Function,
    number: usize,
    /// No interrupt comes in a model, and a counterexample does not show it.
    in_model: bool,
    /// But one does come in C's library.
    in_library: bool,
}

pub fn signature(number: usize, function: &Function) -> String {
    let parameters =
        Vec::from_iter((0..function.parameters).map(|it| format!("V l{it}"))).join(", ");
    format!("static V f{number}({})", if parameters.is_empty() { "void" } else { &parameters })
}

fn type_code(of: Integer) -> u8 {
    of.bytes | if of.is_signed { 16 } else { 0 }
}

pub fn constant(value: i64) -> String {
    match value {
        0..0x8000 => value.to_string(),
        _ => format!("(V){:#x}u", value.cast_unsigned()),
    }
}

impl<'a> Printer<'a> {
    pub fn new(model: &'a Model) -> Self {
        let function = &model.program.functions[INITIALISER];
        Self {
            model,
            lines: Vec::new(),
            numbers: HashMap::new(),
            pointed_at: BTreeSet::new(),
            function,
            number: INITIALISER,
            in_model: true,
            in_library: false,
        }
    }

    pub fn function(&mut self, number: usize) -> String {
        let (model, function) = (self.model, &self.model.program.functions[number]);
        (self.function, self.number) = (function, number);
        self.in_model =
            number == INITIALISER || function.is_wiring || model.files.is_model(function.at);
        self.in_library = function.component.is_none() && LIBRARY.contains(&&*function.name);
        let watched = model.tables.watched.get(&number).into_iter().flatten();
        let mut lines = Vec::from_iter(watched.map(|fact| format!("mt_called({fact});")));
        match &function.body {
            Body::Statements(statements) => {
                if !function.is_wiring || function.locals.iter().any(|it| it.is_in_memory) {
                    lines.push(
                        "mt_frame frame __attribute__((cleanup(mt_leave))) = mt_enter();".into(),
                    );
                }
                if !self.in_model && function.interface.is_some() {
                    lines.push(format!("MT_SHOW(\"@enter {number}\\n\");"));
                }
                lines.extend(
                    function
                        .locals
                        .iter()
                        .enumerate()
                        .filter_map(|(index, it)| self.local(index, it)),
                );
                lines.extend(self.block(statements));
            }
            Body::Outside(result) => lines.extend(self.outside(number, result)),
            Body::Unused => {}
        }
        let component = function.component.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
        format!(
            "/* {component}{} */\n{} {{\n{}}}\n",
            function.name,
            signature(number, function),
            indented(lines).join("\n") + "\n"
        )
    }

    fn outside(&self, number: usize, result: &Type) -> Vec<String> {
        let arguments =
            Vec::from_iter((0..self.function.parameters).map(|it| format!("l{it}"))).join(", ");
        let ideal = self.model.ideals.get(&number);
        let call = match &*self.function.name {
            _ if ideal.is_some() => format!("mt_idealised(&ideal, (V[]){{{arguments}}})"),
            "memcpy" | "memmove" => format!("mt_memmove({arguments}, mt_callers_how)"),
            "memset" => format!("mt_memset({arguments}, mt_callers_how)"),
            name => format!("mt_{name}({arguments})"),
        };
        let result = result
            .storage()
            .map_or(call.clone(), |it| format!("mt_wrap({call}, {})", type_code(it.integer)));
        let ideal = ideal.map(|row| format!("static const mt_ideal ideal = {row};"));
        ideal.into_iter().chain([format!("return {result};")]).collect()
    }

    fn size(&self, local: &Local) -> u32 {
        local.of.size(&self.model.program.records).unwrap_or(0)
    }

    fn local(&self, index: usize, local: &Local) -> Option<String> {
        let size = self.size(local);
        let declaration = format!("V a{index} = mt_local({size});");
        Some(match (local.is_in_memory, index < self.function.parameters, local.of.storage()) {
            (false, true, _) => return None,
            (false, false, _) => {
                format!("V l{index} = {};", if local.name.is_empty() { "0" } else { "MT_UNSET" })
            }
            (true, false, _) => declaration,
            (true, true, Some(storage)) => {
                format!("{declaration} mt_store(a{index}, {}, l{index});", self.how(storage))
            }
            (true, true, None) => {
                format!("{declaration} mt_memmove(a{index}, l{index}, {size}, {});", self.origin())
            }
        })
    }

    fn block(&mut self, statements: &[Statement]) -> Vec<String> {
        statements.iter().flat_map(|statement| self.statement(statement)).collect()
    }

    fn braced(&mut self, head: String, statements: &[Statement]) -> Vec<String> {
        [vec![format!("{head} {{")], indented(self.block(statements)), vec!["}".into()]].concat()
    }

    fn statement(&mut self, statement: &Statement) -> Vec<String> {
        vec![match statement {
            Statement::Evaluate(value) => format!("{};", self.dropped(value)),
            Statement::If(condition, then, otherwise) => {
                let head = format!("if ({})", self.value(condition));
                let mut lines = self.braced(head, then);
                lines.extend(
                    (!otherwise.is_empty())
                        .then(|| self.braced("else".into(), otherwise))
                        .into_iter()
                        .flatten(),
                );
                return lines;
            }
            Statement::Loop { condition, step, body } => {
                let head = format!(
                    "for (; mt_round() && {}; {})",
                    self.value(condition),
                    self.dropped(step)
                );
                return self.braced(head, body);
            }
            Statement::Switch(value, body) => {
                let head = format!("switch ((V){})", self.value(value));
                return self.braced(head, body);
            }
            Statement::Case(None) => "default:;".into(),
            Statement::Case(Some((first, last))) => {
                format!("case {} ... {}:;", constant(*first), constant(*last))
            }
            Statement::Label(name) => format!("label_{name}: mt_round();"),
            Statement::Goto(name) => format!("goto label_{name};"),
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return(value) => format!("return {};", self.value(value)),
            Statement::Atomic(body) => {
                let point = if self.in_model { "" } else { "mt_point(); " };
                let hold =
                    format!("{{ {point}int held __attribute__((cleanup(mt_release))) = mt_hold();");
                return [vec![hold], indented(self.block(body)), vec!["}".into()]].concat();
            }
            Statement::Forget(index) => match &self.function.locals[*index] {
                local if local.is_in_memory => {
                    format!("mt_memset(a{index}, 0, {}, MT_IN_MODEL);", self.size(local))
                }
                _ => format!("l{index} = MT_UNSET;"),
            },
        }]
    }

    fn origin(&self) -> &'static str {
        if self.in_model && !self.in_library { "MT_IN_MODEL" } else { "0" }
    }

    /// The argument that says how an integer lies in memory, and for a bit-field two more.
    fn how(&self, Storage { integer, is_big_endian, bits }: Storage) -> String {
        let bytes = bits.map_or(integer.bytes, |(before, width)| (before + width).div_ceil(8));
        let code = type_code(Integer { bytes, ..integer })
            | if is_big_endian { 32 } else { 0 }
            | if self.in_model && !self.in_library { 64 } else { 0 };
        match bits {
            None => code.to_string(),
            Some((before, width)) if is_big_endian => {
                format!("{code}, {}, {width}", 8 * bytes - before - width)
            }
            Some((before, width)) => format!("{code}, {before}, {width}"),
        }
    }

    /// The address and the layout of a place, or else the number of its local.
    fn place(&mut self, place: &Place) -> Result<(String, Storage), usize> {
        match place {
            Place::Memory(address, storage) => Ok((self.value(address), *storage)),
            Place::Local(index) => {
                let local = &self.function.locals[*index];
                local
                    .of
                    .storage()
                    .filter(|_| local.is_in_memory)
                    .map(|it| (format!("a{index}"), it))
                    .ok_or(*index)
            }
        }
    }

    fn list(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|value| self.value(value))).join(", ")
    }

    fn line(&mut self, at: Position) -> String {
        if self.in_model {
            return "0".into();
        }
        let number = self.numbers.entry((at.file, at.line)).or_insert_with(|| {
            self.lines.push(at);
            self.lines.len()
        });
        format!("mt_at({number})")
    }

    /// One that is used, and so must not be missing. Wiring only passes a result on.
    fn value(&mut self, value: &Value) -> String {
        self.expression(value, !self.function.is_wiring)
    }

    fn dropped(&mut self, value: &Value) -> String {
        self.expression(value, false)
    }

    fn expression(&mut self, value: &Value, is_used: bool) -> String {
        let result = |call: String| if is_used { format!("mt_returned({call})") } else { call };
        let kind = |storage: Storage| if storage.bits.is_some() { "_bits" } else { "" };
        match value {
            Value::Constant(value) => constant(*value),
            Value::Missing => format!("mt_missing({})", self.number),
            Value::Line(at) => self.line(*at),
            Value::Object(object) => self.model.memory.objects[*object].start.to_string(),
            Value::Local(index) => format!("a{index}"),
            Value::Function(function) => {
                self.pointed_at.insert(*function);
                (function + 1).to_string()
            }
            Value::Load(place) => match self.place(place) {
                Ok((address, storage)) => {
                    format!("mt_load{}({address}, {})", kind(storage), self.how(storage))
                }
                Err(index)
                    if index < self.function.parameters
                        || self.function.locals[index].name.is_empty() =>
                {
                    format!("l{index}")
                }
                Err(index) => format!("mt_set(l{index})"),
            },
            Value::Store(place, value) => match (self.place(place), self.value(value)) {
                (Ok((address, storage)), value) => {
                    format!("mt_store{}({address}, {}, {value})", kind(storage), self.how(storage))
                }
                (Err(index), value) => format!("(l{index} = {value})"),
            },
            Value::Copy(addresses, size) => {
                format!("mt_memmove({}, {size}, {})", self.list(&addresses[..]), self.origin())
            }
            Value::Offset(parts) => format!("mt_offset({})", self.list(&parts[..])),
            Value::Index(index, bound) => format!("mt_index({}, {bound})", self.value(index)),
            Value::Convert(value, to) => {
                format!("mt_wrap({}, {})", self.value(value), type_code(*to))
            }
            Value::Binary(operator, both, of) => self.binary(operator, both, *of),
            Value::Choose(parts) => {
                let condition = self.value(&parts[0]);
                let [then, otherwise] = [1, 2].map(|it| self.expression(&parts[it], is_used));
                format!("({condition} ? (V){then} : (V){otherwise})")
            }
            Value::Sequence(values) => {
                let parts = (1..).zip(values);
                let parts =
                    parts.map(|(at, it)| self.expression(it, is_used && at == values.len()));
                format!("({})", Vec::from_iter(parts).join(", "))
            }
            Value::Call(number, arguments) => result(self.call(*number, arguments)),
            Value::Combine(number, [one, other]) => format!(
                "(l{one} == MT_UNSET || l{other} == MT_UNSET ? MT_UNSET : f{number}(l{one}, l{other}))"
            ),
            Value::CallAt(address, arguments) => {
                let (address, list) = (self.value(address), self.list(arguments));
                let (count, list) = (arguments.len(), if list.is_empty() { "0" } else { &list });
                result(format!("mt_call((int){address} - 1, {count}, (V[]){{{list}}})"))
            }
            Value::Post(task) if self.in_model => format!("mt_post({task})"),
            Value::Post(task) => {
                format!("(mt_act({}), mt_post({task}))", self.model.program.tasks[*task])
            }
            Value::OnNode(node, value) => format!(
                "({{ int before = mt_visit({node}); V there = {}; mt_visit(before); there; }})",
                self.value(value)
            ),
        }
    }

    fn binary(&mut self, operator: &str, both: &[Value; 2], of: Integer) -> String {
        let ([left, right], code) = (both.each_ref().map(|it| self.value(it)), type_code(of));
        match operator {
            "+" | "-" | "*" => {
                format!("mt_result((uint64_t){left} {operator} (uint64_t){right}, {code})")
            }
            "/" => format!("mt_divide({left}, {right}, {code})"),
            "%" => format!("mt_remainder({left}, {right}, {code})"),
            "<<" | ">>" => {
                format!("mt_shift({left}, {right}, {code}, {})", u8::from(operator == "<<"))
            }
            _ if of.is_signed => format!("(V)((V){left} {operator} (V){right})"),
            _ => format!("(V)((uint64_t){left} {operator} (uint64_t){right})"),
        }
    }

    fn call(&mut self, number: usize, arguments: &[Value]) -> String {
        let callee = &self.model.program.functions[number];
        let is_outside =
            matches!(callee.body, Body::Outside(_)) && !self.model.ideals.contains_key(&number);
        let before = match &*callee.name {
            "memcpy" | "memmove" | "memset" if is_outside => {
                format!("mt_callers_how = {};", self.origin())
            }
            _ if callee.is_wiring && !self.in_model => format!("mt_act({number});"),
            _ => return format!("f{number}({})", self.list(arguments)),
        };
        // An interrupt can come after the arguments are read, and before the call.
        let values = arguments
            .iter()
            .enumerate()
            .map(|(index, it)| format!("V v{index} = {}; ", self.value(it)));
        let (values, names) = (
            String::from_iter(values),
            Vec::from_iter((0..arguments.len()).map(|it| format!("v{it}"))),
        );
        format!("({{ {values}{before} f{number}({}); }})", names.join(", "))
    }
}

fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("    {line}")).collect()
}
