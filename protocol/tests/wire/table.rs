//! Each kind of table entry, and the identity.

use crate::examples::{
    BUILD_ENTRY, CONTROL_ENTRY, ENTRIES, ENUM_ENTRY, FLASH, IDENTITY, SEND_ENTRY, TX_ENTRY,
};
use crate::hex;
use motetrace_protocol::Identity;
use motetrace_protocol::control::Role;
use motetrace_protocol::table::{Entry, Error, LEVELS, Phase, TracePoint, entries};
use motetrace_protocol::value::Type;

fn read(table: &[u8]) -> Vec<Result<Entry<'_>, Error>> {
    entries(table).collect()
}

fn trace_point(table: &[u8]) -> TracePoint<'_> {
    let [Ok(Entry::TracePoint(point))] = read(table)[..] else { panic!("not one trace point") };
    point
}

/// `entry` with another body, and the length to match.
fn edited(entry: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let entry = hex(entry);
    let mut body = entry[4..].to_vec();
    edit(&mut body);
    [&entry[..2], &(body.len() as u16).to_le_bytes(), &body].concat()
}

fn identity(bytes: &[u8]) -> Identity {
    bytes.iter().copied().fold(Identity::EMPTY, Identity::with)
}

#[test]
fn an_event_with_a_short_id() {
    let table = hex(SEND_ENTRY);
    let point = trace_point(&table);
    assert_eq!((point.id, point.flash, point.phase), (0, [3, 0x17, 0x5a], None));
    assert_eq!((point.name, point.group, LEVELS[usize::from(point.level)]), ("send", "", "info"));
    assert_eq!((point.file, point.line), ("main.rs", 58));
    let arguments: Vec<_> = point.arguments().collect();
    assert_eq!(arguments, [("seq", Type::Unsigned(2)), ("parent", Type::Unsigned(1))]);
}

#[test]
fn a_spans_entry_with_a_long_id() {
    let table = hex(TX_ENTRY);
    let point = trace_point(&table);
    assert_eq!((point.id, point.flash, point.phase), (0xf000, [1, 0xe9, 0xc3], Some(Phase::Enter)));
    assert_eq!(
        (point.name, point.group, LEVELS[usize::from(point.level)]),
        ("tx", "radio", "debug")
    );
    assert_eq!((point.file, point.line), ("mac.rs", 300));
    assert_eq!(point.arguments().collect::<Vec<_>>(), [("mode", Type::Enum(77))]);
}

#[test]
fn a_spans_exit_with_no_arguments() {
    let table = hex("01 01 11 00  07 00 00 aa bb 02 04 01 00 00 00  66 00 00 61 00 00");
    let point = trace_point(&table);
    assert_eq!((point.id, point.name, point.phase), (7, "f", Some(Phase::Exit)));
    assert_eq!(point.arguments().count(), 0);
}

#[test]
fn a_variable_whose_type_must_have_its_size() {
    let table = hex(CONTROL_ENTRY);
    let [Ok(Entry::Control(control))] = read(&table)[..] else { panic!("not one control") };
    assert_eq!((control.id, control.role, control.name), (0xf001, Role::Variable, "period"));
    assert_eq!((control.address(), control.types().collect()), (0x100, vec![Type::Unsigned(2)]));
    for first in [0x41, 0x02] {
        assert_eq!(
            read(&edited(CONTROL_ENTRY, |body| body[2] = first)),
            [Err(Error::Malformed(0))]
        );
    }
}

#[test]
fn an_enum() {
    let table = hex(ENUM_ENTRY);
    let [Ok(Entry::Enum(names))] = read(&table)[..] else { panic!("not one enum") };
    assert_eq!((names.key, names.name), (77, "Mode"));
    assert_eq!(names.variants().collect::<Vec<_>>(), [(0, "Off"), (5, "On")]);
}

#[test]
fn a_build() {
    let table = hex(BUILD_ENTRY);
    let [Ok(Entry::Build(build))] = read(&table)[..] else { panic!("not one build") };
    assert_eq!((build.clock_hz, build.baud, build.uart), (7_372_800, 57_600, 0));
    assert_eq!((build.board, build.mcu), ("micaz", "atmega128"));
}

#[test]
fn the_last_comma_is_optional() {
    let table = edited(SEND_ENTRY, |body| assert_eq!(body.remove(body.len() - 2), b','));
    assert!(trace_point(&table).arguments().eq(trace_point(&hex(SEND_ENTRY)).arguments()));
}

#[test]
fn zeros_and_later_kinds_between_entries_are_skipped() {
    let (plain, padded) = (ENTRIES.join(" "), ENTRIES.join(" 00 00  01 09 02 00 01 01 "));
    assert_eq!(read(&hex(&plain)).iter().flatten().count(), 4);
    assert_eq!(read(&hex(&padded)), read(&hex(&plain)));
}

#[test]
fn later_fields_are_ignored() {
    for entry in [SEND_ENTRY, BUILD_ENTRY] {
        assert_eq!(read(&edited(entry, |body| body.extend([9, 0, 9]))), read(&hex(entry)));
    }
}

#[test]
fn a_later_level_is_no_error() {
    assert_eq!(trace_point(&edited(SEND_ENTRY, |body| body[6] = 9)).level, 9);
}

#[test]
fn another_version_ends_the_table() {
    let table = hex(&format!("02 01 00 00 {BUILD_ENTRY}"));
    assert_eq!(read(&table), [Err(Error::UnknownVersion(2))]);
}

#[test]
fn an_entry_that_is_cut_is_malformed_at_its_offset() {
    for entry in ENTRIES {
        let table = hex(&format!("00 00 {entry}"));
        for end in 3..table.len() {
            assert_eq!(read(&table[..end]), [Err(Error::Malformed(2))], "{entry} to {end}");
        }
    }
}

#[test]
fn an_inconsistent_entry_is_malformed() {
    let cases = [
        ("a size that is not the sum", edited(SEND_ENTRY, |body| body[2] = 4)),
        ("an unknown phase", edited(SEND_ENTRY, |body| body[5] = 3)),
        ("a name that is not UTF-8", edited(SEND_ENTRY, |body| body[11] = 0xff)),
        ("the type x8", edited(SEND_ENTRY, |body| body[40] = b'x')),
        ("a chip's name with no end", edited(BUILD_ENTRY, |body| body.truncate(24))),
        ("a variant's name with no end", edited(ENUM_ENTRY, |body| body.truncate(17))),
        ("a variant with no name", edited(ENUM_ENTRY, |body| body.push(6))),
    ];
    for (what, table) in cases {
        assert_eq!(read(&table), [Err(Error::Malformed(0))], "{what}");
    }
}

#[test]
fn the_identity_is_zlibs_crc_32() {
    assert_eq!(identity(b""), Identity(0));
    assert_eq!(identity(b"123456789"), Identity(0xcbf4_3926));
}

#[test]
fn the_example_table_has_the_identity_and_stamp_of_the_example_frames() {
    let flash = [SEND_ENTRY, TX_ENTRY].map(|entry| trace_point(&hex(entry)).flash).concat();
    assert_eq!(flash, hex(FLASH));
    assert_eq!((identity(&flash).0, identity(&flash).stamp()), (IDENTITY, 0xc1));
}

#[test]
fn an_identity_prints_as_eight_digits() {
    assert_eq!(Identity(0x00ab_cdef).to_string(), "00abcdef");
}
