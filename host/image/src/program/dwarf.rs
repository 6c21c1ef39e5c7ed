//! DWARF's entries as one tree, in which references can be followed from any unit to any other.

use super::names;
use gimli::{AttributeValue, DwAt, DwTag, EndianSlice};
use object::read::elf::ElfFile32;
use object::{LittleEndian, Object, ObjectSection};
use std::collections::BTreeMap;
use std::ops::Range;

pub type Bytes<'a> = EndianSlice<'a, gimli::LittleEndian>;

/// Damaged references can form a circle. No true chain of them is this long.
pub const MAX_HOPS: usize = 16;
/// Nor is any true tree this deep.
const MAX_DEPTH: usize = 256;

pub struct Dwarf<'a> {
    pub sections: gimli::Dwarf<Bytes<'a>>,
    units: Vec<gimli::Unit<Bytes<'a>>>,
    /// By their offsets in `.debug_info`.
    entries: BTreeMap<usize, Entry<'a>>,
}

pub struct Entry<'a> {
    pub tag: DwTag,
    unit: usize,
    parent: Option<usize>,
    children: Vec<usize>,
    attributes: Vec<gimli::Attribute<Bytes<'a>>>,
}

impl<'a> Entry<'a> {
    pub fn get(&self, name: DwAt) -> Option<AttributeValue<Bytes<'a>>> {
        self.attributes.iter().find(|attribute| attribute.name() == name).map(|found| found.value())
    }

    pub fn number(&self, name: DwAt) -> Option<u64> {
        let value = self.get(name)?;
        value.udata_value().or_else(|| value.sdata_value().map(|signed| signed as u64))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.tag, gimli::DW_TAG_subprogram | gimli::DW_TAG_inlined_subroutine)
    }
}

impl<'a> Dwarf<'a> {
    pub fn read(elf: &ElfFile32<'a, LittleEndian>) -> Self {
        let Ok(sections) = gimli::Dwarf::load(|id| {
            let data = elf.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, std::convert::Infallible>(Bytes::new(data.unwrap_or(&[]), gimli::LittleEndian))
        });
        let (mut units, mut entries) = (Vec::new(), BTreeMap::new());
        let mut headers = sections.units();
        while let Ok(Some(header)) = headers.next() {
            if matches!(header.address_size(), 2 | 4)
                && let Ok(unit) = sections.unit(header)
            {
                read_unit(&unit, units.len(), &mut entries);
                units.push(unit);
            }
        }
        Self { sections, units, entries }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.values()
    }

    pub fn unit(&self, entry: &Entry<'a>) -> &gimli::Unit<Bytes<'a>> {
        &self.units[entry.unit]
    }

    pub fn children(&self, entry: &Entry<'a>, tag: DwTag) -> Vec<&Entry<'a>> {
        let children = entry.children.iter().filter_map(|offset| self.entries.get(offset));
        children.filter(|child| child.tag == tag).collect()
    }

    /// The nearest first.
    pub fn ancestors(&self, entry: &Entry<'a>) -> impl Iterator<Item = &Entry<'a>> {
        let parent = |entry: &Entry<'a>| self.entries.get(&entry.parent?);
        std::iter::successors(parent(entry), move |entry| parent(entry))
    }

    pub fn follow(&self, entry: &Entry<'a>, name: DwAt) -> Option<&Entry<'a>> {
        self.entries.get(&match entry.get(name)? {
            AttributeValue::UnitRef(offset) => {
                unit_start(self.unit(entry)).checked_add(offset.0)?
            }
            AttributeValue::DebugInfoRef(offset) => offset.0,
            _ => return None,
        })
    }

    /// An entry, what it is a copy of, and what declares that.
    fn origins<'s>(&'s self, entry: &'s Entry<'a>) -> impl Iterator<Item = &'s Entry<'a>> {
        let origin = |entry: &&'s Entry<'a>| {
            self.follow(entry, gimli::DW_AT_abstract_origin)
                .or_else(|| self.follow(entry, gimli::DW_AT_specification))
        };
        std::iter::successors(Some(entry), origin).take(MAX_HOPS)
    }

    /// The first of an entry's origins that has an attribute.
    fn holder<'s>(&'s self, entry: &'s Entry<'a>, name: DwAt) -> Option<&'s Entry<'a>> {
        self.origins(entry).find(|origin| origin.get(name).is_some())
    }

    pub fn type_of<'s>(&'s self, entry: &'s Entry<'a>) -> Option<&'s Entry<'a>> {
        self.follow(self.holder(entry, gimli::DW_AT_type)?, gimli::DW_AT_type)
    }

    fn string(&self, entry: &Entry<'a>, value: AttributeValue<Bytes<'a>>) -> Option<String> {
        Some(self.sections.attr_string(self.unit(entry), value).ok()?.to_string_lossy().into())
    }

    pub fn text(&self, entry: &Entry<'a>, name: DwAt) -> Option<String> {
        let holder = self.holder(entry, name)?;
        self.string(holder, holder.get(name)?)
    }

    /// The name with all that encloses its declaration.
    pub fn full_name(&self, entry: &Entry<'a>) -> Option<String> {
        // For a method in Rust, only the symbol says which type it belongs to.
        let mut symbols = [gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name].into_iter();
        if let Some(symbol) = symbols.find_map(|name| self.text(entry, name)) {
            return Some(names::demangle(&symbol));
        }
        let declaration = self.origins(entry).last()?;
        let scopes = self.ancestors(declaration).filter(|scope| scope.parent.is_some());
        let scopes = scopes.filter_map(|scope| self.text(scope, gimli::DW_AT_name));
        let name = self.text(entry, gimli::DW_AT_name)?;
        Some(names::without_generics(&scopes.fold(name, |name, scope| format!("{scope}::{name}"))))
    }

    pub fn location(&self, entry: &Entry<'a>) -> Option<(String, u32)> {
        let line = self.holder(entry, gimli::DW_AT_decl_line)?.number(gimli::DW_AT_decl_line)?;
        let holder = self.holder(entry, gimli::DW_AT_decl_file)?;
        let AttributeValue::FileIndex(index) = holder.get(gimli::DW_AT_decl_file)? else {
            return None;
        };
        let header = self.unit(holder).line_program.as_ref()?.header();
        let file = header.file(index).filter(|_| line > 0)?;
        let mut path = self.string(holder, file.path_name())?;
        // Folder 0 is the compiler's own, which would only tell a colleague about this machine.
        if file.directory_index() != 0 && !path.starts_with('/') {
            path = format!("{}/{path}", self.string(holder, file.directory(header)?)?);
        }
        Some((path, line.try_into().ok()?))
    }

    /// Whether an entry is from C or C++, as gcc compiles them.
    pub fn is_from_gcc(&self, entry: &Entry<'a>) -> bool {
        let unit = self.ancestors(entry).last();
        let producer = unit.and_then(|unit| self.text(unit, gimli::DW_AT_producer));
        producer.is_some_and(|producer| producer.starts_with("GNU"))
    }

    pub fn address(&self, entry: &Entry<'a>, name: DwAt) -> Option<u32> {
        self.sections.attr_address(self.unit(entry), entry.get(name)?).ok()??.try_into().ok()
    }

    /// The instructions of a function's copy.
    pub fn code(&self, entry: &Entry<'a>) -> Vec<Range<u32>> {
        let mut code = Vec::new();
        if let Some(start) = self.address(entry, gimli::DW_AT_low_pc) {
            let length = entry.number(gimli::DW_AT_high_pc).map(|length| length as u32);
            let end = self.address(entry, gimli::DW_AT_high_pc);
            code.extend(end.or_else(|| start.checked_add(length?)).map(|end| start..end));
        }
        if let Some(list) = entry.get(gimli::DW_AT_ranges)
            && let Ok(Some(mut ranges)) = self.sections.attr_ranges(self.unit(entry), list)
        {
            while let Ok(Some(range)) = ranges.next() {
                code.push(range.begin as u32..range.end as u32);
            }
        }
        code.retain(|range| !range.is_empty());
        code
    }
}

fn unit_start(unit: &gimli::Unit<Bytes<'_>>) -> usize {
    unit.header.offset().as_debug_info_offset().map_or(0, |offset| offset.0)
}

fn read_unit<'a>(
    unit: &gimli::Unit<Bytes<'a>>,
    index: usize,
    entries: &mut BTreeMap<usize, Entry<'a>>,
) {
    let (mut cursor, mut path) = (unit.entries(), Vec::new());
    while path.len() < MAX_DEPTH
        && let Ok(Some((descent, found))) = cursor.next_dfs()
    {
        path.truncate(path.len().saturating_add_signed(descent - 1));
        let (offset, parent) = (unit_start(unit) + found.offset().0, path.last().copied());
        if let Some(parent) = parent.and_then(|parent| entries.get_mut(&parent)) {
            parent.children.push(offset);
        }
        let mut list = found.attrs();
        let attributes = std::iter::from_fn(|| list.next().ok()?).collect();
        let (tag, children) = (found.tag(), Vec::new());
        entries.insert(offset, Entry { tag, unit: index, parent, children, attributes });
        path.push(offset);
    }
}
