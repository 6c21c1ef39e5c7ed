//! The tables of a run, ready for decoding.

use super::defmt::Messages;
use super::enums::Enums;
use crate::steer::Registry;
use motetrace_events::{self as events, Origin, Phase, Point, Value};
use motetrace_image::{Table, TableError};
use motetrace_protocol::Identity;
use motetrace_protocol::table::{self, Entry, LEVELS};
use motetrace_protocol::value::{self, Type};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Catalogue(BTreeMap<Identity, Arc<Firmware>>);

impl Catalogue {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<Arc<Firmware>, TableError> {
        let table = Table::parse(bytes.to_vec())?;
        let entry = self.0.entry(table.identity());
        Ok(entry.or_insert_with(|| Arc::new(Firmware::new(name, &table))).clone())
    }

    pub fn get(&self, identity: Identity) -> Option<Arc<Firmware>> {
        self.0.get(&identity).cloned()
    }

    /// The name and baud rate of each firmware.
    pub fn bauds(&self) -> impl Iterator<Item = (&str, u32)> {
        self.0.values().filter_map(|firmware| Some((&*firmware.name, firmware.baud?)))
    }

    /// Says which firmware is known, to follow "but".
    pub fn describe(&self) -> String {
        let known =
            self.0.iter().map(|(identity, firmware)| format!("{} is {identity}", firmware.name));
        known
            .reduce(|a, b| format!("{a} and {b}"))
            .unwrap_or_else(|| "no ELF file was given".into())
    }
}

/// All that a firmware can report and obey.
pub fn catalogue(name: &str, table: &Table) -> events::Catalogue {
    Firmware::new(name, table).catalogue()
}

pub struct Firmware {
    name: String,
    /// In the order of their ids.
    sites: Vec<(u16, Site)>,
    pub enums: Enums,
    /// The entry and the exit of each function, by its address.
    functions: BTreeMap<(u16, Phase), Arc<Point>>,
    pub messages: Option<Messages>,
    pub registry: Arc<Registry>,
    baud: Option<u32>,
    pub clock_hz: Option<u32>,
}

const TICKS_BYTES: u16 = 2;
/// A short id, the ticks and an address.
const FUNCTION_BYTES: u16 = 5;

struct Site {
    point: Arc<Point>,
    types: Vec<Type>,
    size: u8,
}

impl Firmware {
    fn new(name: &str, table: &Table) -> Self {
        let (mut sites, mut enums, mut functions) =
            (BTreeMap::new(), Enums::default(), BTreeMap::new());
        for entry in table.entries() {
            match entry {
                Entry::TracePoint(point) => drop(sites.insert(point.id, site(&point))),
                Entry::Enum(names) => enums.add(&names),
                Entry::Function(function) => {
                    functions.extend([Phase::Enter, Phase::Exit].map(|phase| {
                        let (name, level) = (function.name.into(), Some(LEVELS[0]));
                        let record_bytes = FUNCTION_BYTES;
                        let point = Point {
                            name,
                            phase: Some(phase),
                            level,
                            record_bytes,
                            ..Point::default()
                        };
                        ((function.address, phase), Arc::new(point))
                    }));
                }
                _ => {}
            }
        }
        let (messages, baud) = (Messages::new(table), table.build().map(|build| build.baud));
        let (sites, registry) = (Vec::from_iter(sites), Arc::new(Registry::new(table)));
        let clock_hz = table.build().map(|build| build.clock_hz);
        Self { name: name.into(), sites, enums, functions, messages, registry, baud, clock_hz }
    }

    pub fn catalogue(&self) -> events::Catalogue {
        let sites = self.sites.iter().map(|(_, site)| &site.point);
        let points = sites.chain(self.functions.values()).cloned().collect();
        let (name, controls) = (self.name.clone(), self.registry.controls());
        events::Catalogue { name, points, is_complete: true, controls }
    }

    #[inline]
    fn site(&self, id: u16) -> Option<&Site> {
        // The linker leaves no hole between short ids.
        let guess = usize::from(id.wrapping_sub(self.sites.first()?.0));
        let found = self.sites.get(guess).filter(|site| site.0 == id);
        let search = || self.sites.get(self.sites.binary_search_by_key(&id, |it| it.0).ok()?);
        found.or_else(search).map(|(_, site)| site)
    }

    #[inline]
    pub fn argument_bytes(&self, id: u16) -> Option<u8> {
        self.site(id).map(|site| site.size)
    }

    /// A record's point, and the types of its values.
    #[inline]
    pub fn point(&self, id: u16, bytes: &[u8]) -> Option<(&Arc<Point>, &[Type])> {
        let site = self.site(id)?;
        if let ([Type::Function], &[low, high], Some(phase)) =
            (&*site.types, bytes, site.point.phase)
            && let Some(point) = self.functions.get(&(u16::from_le_bytes([low, high]), phase))
        {
            return Some((point, &[]));
        }
        Some((&site.point, &site.types))
    }

    /// Reads values over those that are there.
    #[inline(always)]
    pub fn read(&self, types: &[Type], mut bytes: &[u8], values: &mut Vec<Value>) -> Option<()> {
        if values.len() != types.len() {
            // `resize` alone would take room for four, in each of the events that wait.
            values.reserve_exact(types.len().saturating_sub(values.len()));
            values.resize_with(types.len(), || Value::Integer(0));
        }
        for (&ty, to) in types.iter().zip(values) {
            match (ty.take(&mut bytes)?, to) {
                (value::Value::Unsigned(value), Value::Integer(to)) => *to = value.into(),
                (value, to) => *to = self.value(value, ty)?,
            }
        }
        Some(())
    }

    #[inline(never)]
    fn value(&self, value: value::Value<'_>, ty: Type) -> Option<Value> {
        Some(match (value, ty) {
            (value::Value::Unsigned(value), _) => Value::Integer(value.into()),
            (value::Value::Signed(value), _) => Value::Integer(value.into()),
            (value::Value::Bool(value), _) => Value::Bool(value),
            (value::Value::F32(value), _) => Value::F32(value),
            (value::Value::Bytes(bytes), _) => Value::Bytes(bytes.to_vec()),
            (value::Value::Enum(code), Type::Enum(key)) => self.enums.value(key, code),
            _ => return None,
        })
    }
}

fn site(entry: &table::TracePoint<'_>) -> Site {
    let (arguments, types) = entry.arguments().map(|(name, ty)| (name.to_owned(), ty)).unzip();
    let point = Point {
        name: entry.name.into(),
        arguments,
        phase: entry.phase.map(|phase| match phase {
            table::Phase::Enter => Phase::Enter,
            table::Phase::Exit => Phase::Exit,
        }),
        location: (entry.line > 0).then(|| (entry.file.into(), entry.line)),
        level: LEVELS.get(usize::from(entry.level)).copied(),
        group: Some(entry.group.to_owned()).filter(|group| !group.is_empty()),
        origin: Origin::Trace,
        record_bytes: if entry.id > 0xff { 2 } else { 1 } + TICKS_BYTES + u16::from(entry.flash[0]),
    };
    Site { point: Arc::new(point), types, size: entry.flash[0] }
}
