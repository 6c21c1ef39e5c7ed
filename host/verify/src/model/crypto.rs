//! Keys, and the functions that are taken to be perfect.

use super::{Builder, Built, row};
use crate::annotation::{Ideal, Key};
use motetrace_nesc::program::{Body, Function};
use motetrace_nesc::syntax::tree::Expression;
use motetrace_nesc::types::Type;
use motetrace_nesc::{Observation, Outside, Position, Viewpoint};
use std::collections::HashMap;

/// As in `runtime.h`.
const MAX_ROLES: usize = 12;
const MAX_BYTES: u32 = 120;

impl Builder<'_> {
    pub(super) fn keys(&mut self) -> Built<()> {
        for key in &self.annotation.keys {
            let (kind, first, second) = match key {
                Key::Own(key) => ("MT_OWN_KEY", key, key),
                Key::Public(key) => ("MT_PUBLIC_KEY", key, key),
                Key::Pair(public, private) => ("MT_PAIR", public, private),
            };
            let (keys, inverses) = (self.keys_in(first)?, self.keys_in(second)?);
            if keys.len() != inverses.len() {
                return Err(second.at.fault("there are not as many private keys as public ones"));
            }
            let rows = keys
                .iter()
                .zip(inverses)
                .map(|(key, inverse)| row! { kind: kind, key: key, inverse: inverse });
            self.tables.keys.extend(rows);
        }
        Ok(())
    }

    fn keys_in(&mut self, expression: &Expression) -> Built<Vec<String>> {
        let observation = self.observe(expression, Viewpoint::Here, &[])?;
        self.data(&observation, expression.at, true)
    }

    /// The `mt_datum` of each value. An array of bytes is one, and any other array is a list of them,
    /// which `with_wholes` also counts as one.
    pub(super) fn data(
        &self,
        Observation { function, of, .. }: &Observation,
        at: Position,
        with_wholes: bool,
    ) -> Built<Vec<String>> {
        let (whole, mut part, mut parts) = (self.size(of), of, Vec::new());
        while let Type::Array(element, _) = part
            && self.size(element) > 1
        {
            parts.extend((with_wholes && self.size(part) <= MAX_BYTES).then_some(part));
            part = element;
        }
        if !(1..=MAX_BYTES).contains(&self.size(part)) || matches!(part, Type::Pointer(_)) {
            return Err(at.fault(format!(
                "expected an integer, or an array or struct of at most {MAX_BYTES} bytes"
            )));
        }
        let places = parts.into_iter().chain([part]).flat_map(|part| {
            (0..whole).step_by(self.size(part).max(1) as usize).map(move |offset| (part, offset))
        });
        let data = places.map(|(part, offset)| {
            let (size, storage) = (self.size(part), part.storage());
            row! {
                function: function,
                is_address: of.storage().is_none(),
                offset: offset,
                size: size,
                is_number: storage.is_some(),
                is_big_endian: storage.is_some_and(|it| it.is_big_endian),
            }
        });
        Ok(data.collect())
    }

    pub(super) fn ideals(&mut self) -> Built<HashMap<usize, String>> {
        let mut rows = HashMap::new();
        for (index, ideal) in self.annotation.ideals.iter().enumerate() {
            let sizes = ideal.roles.iter().map(|(_, size)| {
                size.as_ref().map(|it| self.number(it, 1..=MAX_BYTES.into())).transpose()
            });
            let sizes = sizes.collect::<Built<Vec<_>>>()?;
            let outside = Outside { name: ideal.function.clone(), replaces: true };
            let functions = self.extractor.program().functions.iter().enumerate();
            let functions = Vec::from_iter(functions.filter(|(_, it)| outside.names(it)));
            if functions.is_empty() {
                return Err(ideal
                    .at
                    .fault(format!("the application has no function {}", ideal.function))
                    .help(
                        "name a function of C, or a command as the module that provides it does",
                    ));
            }
            for (number, function) in functions {
                if let Body::Outside(result) = &function.body {
                    rows.insert(number, self.ideal(ideal, index + 1, &sizes, function, result)?);
                }
            }
        }
        Ok(rows)
    }

    fn ideal(
        &self,
        ideal: &Ideal,
        family: usize,
        sizes: &[Option<i64>],
        function: &Function,
        result: &Type,
    ) -> Built<String> {
        let Ideal { operation, roles, at, .. } = ideal;
        let (is_mac, count) = (&*operation.text == "mac", function.parameters);
        if roles.len() != count || count > MAX_ROLES || matches!(result, Type::Record(_)) {
            let help = "write key, data, length, out or _ for each; it cannot return a struct";
            return Err(at.fault(format!("{} has {count} parameters", function.name)).help(help));
        }
        let has = |wanted: &str| roles.iter().any(|(role, _)| &*role.text == wanted);
        let (mut parameters, mut writes, mut bytes_by_value) = (Vec::new(), false, 0);
        for (((role, _), given), local) in roles.iter().zip(sizes).zip(&function.locals) {
            let (name, is_address) = (&*role.text, !matches!(local.of, Type::Integer(..)));
            let constant = match name {
                "key" | "data" | "out" | "length" => format!("MT_{}", name.to_uppercase()),
                "_" => "MT_IGNORED".into(),
                _ => return Err(role.at.fault("expected key, data, length, out or _")),
            };
            let takes_length = has("length") && (name == "data" || (name == "out" && !is_mac));
            let size = match (&local.of, given) {
                (Type::Integer(..), _) if name == "out" => {
                    return Err(role.at.fault("this parameter is no pointer"));
                }
                (Type::Pointer(_), Some(size)) => *size as u32,
                (Type::Pointer(_), None) if takes_length || name == "_" => 0,
                (Type::Pointer(to), None) if self.size(to) > 1 => self.size(to),
                (Type::Pointer(_), None) => {
                    return Err(role
                        .at
                        .fault("how many bytes this has is not known")
                        .help(format!("write it as in `{name}[8]`")));
                }
                (other, _) => self.size(other),
            };
            writes |= name == "out" || (name == "data" && is_address && !is_mac);
            bytes_by_value += if name == "data" { size } else { 0 };
            parameters.push(row! { role: constant, is_address: is_address, size: size });
        }
        let result_size = self.size(result);
        if !has("data")
            || (!writes && (result_size == 0 || (!is_mac && result_size != bytes_by_value)))
        {
            let help =
                "it needs `data`, and an `out`, a pointer to its data, or a result of that size";
            return Err(at
                .fault(format!("what {} takes and gives is not clear", function.name))
                .help(help));
        }
        // An `error_t` is 0 for success.
        let is_error =
            matches!(result, Type::Integer(_, Some(combiner)) if &**combiner == "ecombine");
        Ok(row! {
            operation: format!("MT_{}", operation.text.to_uppercase()),
            family: family,
            result_size: result_size,
            success: !is_error,
            failure: is_error,
            parameters: format!("{{{}}}", parameters.join(", ")),
        })
    }
}
