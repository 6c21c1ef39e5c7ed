//! Turns the rows below a header into events and gaps.

use super::cell::{Fault, Notation};
use super::exported;
use super::header::{GapColumns, Header, Layout, Timed};
use super::record::Record;
use crate::log::time::{SECOND, Scale, whole};
use crate::log::timeline::Timeline;
use crate::log::{Error, line};
use motetrace_events::{Catalogue, Fact, Gap, Kind, Origin, Place, Point, Severity};
use std::sync::Arc;
use std::time::Duration;

/// By so many rows, one node's may be ahead of another's.
const HELD_ROWS: usize = 200_000;

pub struct Rows {
    layout: Layout,
    notation: Notation,
    /// That of a table with no column for it.
    only_node: Option<u16>,
    /// Whether `export` has written the header. In a user's, `text` may be the value of an argument.
    is_exported: bool,
}

/// Whether a cell says what kind of row it is in, and if so whether that is a gap.
fn is_gap(cell: &[u8]) -> Option<bool> {
    let is = |word: &[u8]| cell.trim_ascii().eq_ignore_ascii_case(word);
    (is(b"") || is(b"event")).then_some(false).or_else(|| is(b"gap").then_some(true))
}

/// Whether a spreadsheet would show this number as a date from 2000 to 2059.
fn may_be_days(cell: &[u8], scale: Scale) -> bool {
    let number = scale.ns(cell).filter(|_| scale == Scale::SECONDS).map(|ns| ns / SECOND);
    number.is_some_and(|days| (36_526..58_441).contains(&days))
}

impl Rows {
    /// The header is line `number`. The `first` row shows whether `kind` is the user's own column.
    pub fn new(
        header: &Header,
        number: u64,
        first: Option<Record>,
        hz: u32,
        into: &mut Timeline,
    ) -> Result<Self, Error> {
        let kind = header.kind().zip(first).map(|(column, row)| row.cell(column));
        let is_exported = exported::was_ours(header);
        let layout =
            header.layout(hz, is_exported || kind.is_none_or(|kind| is_gap(kind).is_some()));
        let layout = layout.map_err(|(cause, help)| into.error(number, &cause, help))?;
        let held = if layout.node.is_some() { HELD_ROWS } else { 0 };
        into.shape(layout.time.scale, layout.arguments.len(), held);
        if layout.event.is_none() {
            let (name, arguments) = ("row".into(), layout.argument_names.clone());
            into.points.push(Arc::new(Point {
                name,
                arguments,
                origin: Origin::Row,
                ..Point::default()
            }));
            let catalogue = Catalogue {
                name: into.name.clone(),
                points: into.points.clone(),
                is_complete: true,
                controls: None,
            };
            into.state(Fact::Catalogue(Arc::new(catalogue)));
        }
        if layout.error.is_some() || layout.gaps.is_some() {
            into.state(Fact::Inexact);
        }
        if layout.error.is_some_and(|error| header.is_bare(error.column)) {
            let message = format!(
                "{}:{number}: the column `error` is read as the error of each time",
                into.name
            );
            let help = "if it is, add its unit, as in error_ms. If it is an argument, rename it";
            into.tell(Severity::Note.notice(message).help(help));
        }
        let time = first.map(|row| row.cell(layout.time.column).trim_ascii());
        if let Some(time) = time.filter(|time| {
            header.is_bare(layout.time.column) && may_be_days(time, layout.time.scale)
        }) {
            let message = format!(
                "{}: the time `{}` is read as seconds, but may be a spreadsheet's date, which counts days",
                into.name,
                line::excerpt(time)
            );
            let help = "save dates as in 2026-12-25 14:05:00.25. If these are seconds, call the column time_s";
            into.tell(Severity::Warning.notice(message).help(help));
        }
        let only_node = layout.node.is_none().then(|| into.node(b"0")).flatten();
        Ok(Self { layout, notation: Notation::new(header.delimiter), only_node, is_exported })
    }

    /// Whose row this is, if that is sure although it cannot be read.
    pub fn owner(&self, row: Option<Record>, into: &mut Timeline) -> Option<u16> {
        self.only_node.or_else(|| {
            let name = row.filter(|row| row.len() == self.layout.width)?.cell(self.layout.node?);
            // Another name may well be part of the damage.
            let known = whole(name.trim_ascii()).is_some() || into.has_node(name.trim_ascii());
            known.then(|| into.node(name)).flatten()
        })
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        row: Record,
        number: u64,
        into: &mut Timeline,
    ) -> Result<(), Box<Fault>> {
        let Self { layout, notation, only_node, is_exported } = self;
        if let Some(gaps) = layout.gaps.filter(|_| *is_exported)
            && exported::is_other_kind(row.cell(gaps.kind))
        {
            pass_over(row.cell(gaps.kind), number, into);
            return Ok(());
        }
        if row.len() != layout.width {
            check_width(row, layout.needed, layout.width)?;
        }
        let time = notation.time(row.cell(layout.time.column), layout.time.scale)?;
        let error = match layout.error {
            Some(error) => optional_time(row, error, notation)?.unwrap_or(0),
            None => 0,
        };
        let node = layout.node.map_or(*only_node, |column| into.node(row.cell(column)));
        let node = node.ok_or_else(|| {
            Fault::new(
                "its node is missing, or one too many",
                "give each row one of at most 65,535 nodes, with a name of up to 1,024 bytes",
            )
        })?;
        if let Some(columns) = layout.gaps
            && let Some(gap) = gap(row, columns, time, notation)?
        {
            into.other(node, time, error, Kind::Gap(gap));
            return Ok(());
        }
        let point =
            layout.event.map_or(Some(0), |at| into.point(row.cell(at), &layout.argument_names));
        let point = point.ok_or_else(|| {
            Fault::new("its event has no name, or one too many", "give each row one of at most 65,535 names of up to 1,024 bytes, and put what varies in other columns")
        })?;
        let slot = into.cells.reserve();
        for (index, &column) in layout.arguments.iter().enumerate() {
            let cell = notation.value(row.cell(column), &mut into.cells);
            into.cells.set(slot, index, cell);
        }
        into.event(node, time, error, point, slot);
        if let Some(doubt) = notation.doubt.take() {
            let message = format!("{}:{number}: {}", into.name, doubt.cause);
            into.tell(Severity::Warning.notice(message).help(doubt.help));
        }
        Ok(())
    }
}

/// Of the rows of an export that are no events or gaps, only the outline is missed.
#[cold]
fn pass_over(kind: &[u8], number: u64, into: &mut Timeline) {
    if kind.trim_ascii().eq_ignore_ascii_case(b"run") {
        let message = format!("{}:{number}: the run's outline is not used", into.name);
        let help = "so only events and gaps are read, and a check may differ from the capture's. \
                    Keep this row first, and the columns as `export` wrote them";
        into.tell(Severity::Warning.notice(message).help(help));
    }
}

/// A row has `width` cells, and must have those `needed`.
pub fn check_width(row: Record, needed: usize, width: usize) -> Result<(), Box<Fault>> {
    if row.len() >= needed && row.cells().skip(width).all(<[u8]>::is_empty) {
        return Ok(());
    }
    let cause = format!("the header has {width} cells and it has {}", row.len());
    Err(Fault::new(
        cause,
        "give it a cell for each column, and put quotes around one that has the separator in it",
    ))
}

fn optional_time(
    row: Record,
    timed: Timed,
    notation: &mut Notation,
) -> Result<Option<u64>, Box<Fault>> {
    let text = row.cell(timed.column).trim_ascii();
    (!text.is_empty()).then(|| notation.time(text, timed.scale)).transpose()
}

/// The gap that this row is, if it is no event.
fn gap(
    row: Record,
    columns: GapColumns,
    time: u64,
    notation: &mut Notation,
) -> Result<Option<Gap>, Box<Fault>> {
    let cell = |column: Option<usize>| column.map_or(&[][..], |at| row.cell(at).trim_ascii());
    let odd = |what: &str, column, help| {
        Fault::new(format!("{what} is `{}`", line::excerpt(cell(column))), help)
    };
    let help = "write event or gap, or rename the column if it is an argument";
    if !is_gap(row.cell(columns.kind)).ok_or_else(|| odd("its kind", Some(columns.kind), help))? {
        return Ok(None);
    }
    let until = columns.until.map_or(Ok(None), |until| optional_time(row, until, notation))?;
    if until.is_some_and(|until| until < time) {
        return Err(Fault::new(
            "its gap ends before it begins",
            "`until` is a time, and not a length",
        ));
    }
    let lost = match cell(columns.lost) {
        b"" => None,
        text => {
            let count = whole(text.strip_suffix(b".0").unwrap_or(text));
            Some(count.ok_or_else(|| {
                odd("`lost`", columns.lost, "write a count, or nothing if it is unknown")
            })?)
        }
    };
    let place =
        if cell(columns.place).eq_ignore_ascii_case(b"mote") { Place::Mote } else { Place::Link };
    Ok(Some(Gap { until: until.map(Duration::from_nanos), lost, place }))
}
