//! Where each variable lies, and the names of addresses.

use motetrace_nesc::Fault;
use motetrace_nesc::program::Program;
use motetrace_nesc::types::Type;
use std::ops::Range;

/// As in `runtime.h`. Below it, a pointer counts as null.
const FIRST_ADDRESS: u32 = 0x100;
/// It leaves room for the stack.
const LAST_ADDRESS: u32 = 0xD000;
const MAX_BYTES_SHOWN: usize = 16;

pub struct Memory {
    /// A spare byte follows each.
    pub objects: Vec<Range<u32>>,
    pub bytes: u32,
}

impl Memory {
    pub fn of(program: &Program) -> Result<Self, Fault> {
        let (mut objects, mut end) = (Vec::new(), FIRST_ADDRESS);
        for object in &program.objects {
            let size = object.of.size(&program.records).unwrap_or(0);
            objects.push(end..end + size);
            end += size + 1;
            if end > LAST_ADDRESS {
                let fault = object
                    .at
                    .fault(format!("with this, the variables take more than {LAST_ADDRESS} bytes"));
                return Err(fault.help("make the arrays smaller for the verifier, with -D or `#ifdef MOTETRACE_VERIFY`"));
            }
        }
        Ok(Self { objects, bytes: end - FIRST_ADDRESS })
    }

    /// The variable that the address is in.
    pub fn object_at(&self, address: u32) -> Option<usize> {
        self.objects.iter().position(|it| (it.start..=it.end).contains(&address))
    }

    /// The smallest part of a variable that holds these bytes, and how far into it they begin.
    fn part<'p>(
        &self,
        program: &'p Program,
        address: u32,
        length: u32,
    ) -> Option<(String, &'p Type, u32)> {
        let object = self.object_at(address)?;
        let (mut offset, object) = (address - self.objects[object].start, &program.objects[object]);
        let (mut name, mut of) = (object.name.clone(), &object.of);
        let size = |of: &Type| of.size(&program.records).unwrap_or(0);
        loop {
            let (step, start, inner) = match of {
                Type::Array(element, _) if size(element) > 0 => {
                    let index = offset / size(element);
                    (format!("[{index}]"), index * size(element), &**element)
                }
                Type::Record(record) => {
                    let mut members = program.records[*record].members.iter();
                    let Some(it) =
                        members.find(|it| (it.offset..it.offset + size(&it.of)).contains(&offset))
                    else {
                        break;
                    };
                    (format!(".{}", it.name), it.offset, &it.of)
                }
                _ => break,
            };
            if offset - start + length > size(inner)
                || inner.storage().is_some_and(|it| it.bits.is_some())
            {
                break;
            }
            (name, of, offset) = (name + &step, inner, offset - start);
        }
        Some((name, of, offset))
    }

    /// A write, as an assignment.
    pub fn written(&self, program: &Program, address: u32, bytes: &[u8]) -> Option<String> {
        let (name, of, offset) = self.part(program, address, bytes.len() as u32)?;
        let is_whole = of.size(&program.records) == Some(bytes.len() as u32);
        let Some(storage) = of.storage().filter(|_| is_whole) else {
            let hex = String::from_iter(
                bytes.iter().take(MAX_BYTES_SHOWN).map(|byte| format!("{byte:02x}")),
            );
            let more = if bytes.len() > MAX_BYTES_SHOWN { "..." } else { "" };
            return Some(if is_whole {
                format!("{name} = #{hex}{more}")
            } else {
                format!("{name}+{offset} = #{hex}{more}")
            });
        };
        let next = |value: i64, byte: &u8| value << 8 | i64::from(*byte);
        let value = if storage.is_big_endian {
            bytes.iter().fold(0, next)
        } else {
            bytes.iter().rfold(0, next)
        };
        let value = match (of, storage.integer.wrap(value)) {
            (Type::Pointer(_), 0) => "NULL".into(),
            (Type::Pointer(to), address) => {
                let target =
                    self.part(program, address as u32, to.size(&program.records).unwrap_or(1));
                target.map_or(format!("{address:#x}"), |(name, ..)| format!("&{name}"))
            }
            (_, value) if storage.integer.is_signed => value.to_string(),
            (_, value) => value.cast_unsigned().to_string(),
        };
        Some(format!("{name} = {value}"))
    }
}
