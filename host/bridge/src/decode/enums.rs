//! The names of the variants of a firmware's enums.

use motetrace_events::{Notice, Severity, Value};
use motetrace_protocol::table;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Enums {
    /// By key: the first type that has it.
    types: HashMap<u32, String>,
    /// By key and code. One that two types name differently has no name.
    variants: HashMap<(u32, u8), Option<Arc<str>>>,
    /// The first two such types. A key is a hash, in C of only 16 bits.
    clash: Option<[String; 2]>,
}

impl Enums {
    pub fn add(&mut self, entry: &table::Enum<'_>) {
        let first = self.types.entry(entry.key).or_insert_with(|| entry.name.into());
        for (code, name) in entry.variants() {
            let known = self.variants.entry((entry.key, code)).or_insert_with(|| Some(name.into()));
            if *first == entry.name {
                // One type may have two names for a code, in C.
                known.iter_mut().for_each(|known| *known = name.into());
            } else if known.take_if(|known| **known != *name).is_some() {
                self.clash.get_or_insert_with(|| [first.clone(), entry.name.into()]);
            }
        }
    }

    /// A code with no name shows memory corruption, which the user wants to see.
    pub fn value(&self, key: u32, code: u8) -> Value {
        let name = self.variants.get(&(key, code)).cloned().flatten();
        name.map_or(Value::Integer(code.into()), Value::Text)
    }

    pub fn warning(&self, firmware: &str) -> Option<Notice> {
        let [first, second] = self.clash.as_ref()?;
        let message = format!(
            "in {firmware}, the enums `{first}` and `{second}` have the same key, so the codes that they share are shown as numbers"
        );
        Some(Severity::Warning.notice(message).help("rename one of the two types"))
    }
}
