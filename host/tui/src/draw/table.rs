//! The table of nodes. A wide window has several abreast.

use super::{put, style};
use crate::log::Tone;
use crate::nodes::{Nodes, Order, Row};
use crate::state::State;
use motetrace_events::{Drift, Node};
use motetrace_formats::Printable;
use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use std::time::Duration;

/// Those after the node's own, each with the space before it. A narrow window loses the last.
const COLUMNS: [(&str, usize); 6] =
    [("rate/s", 8), ("lost", 7), ("loss", 7), ("heard", 7), ("boots", 6), ("drift ppm", 10)];
const GUTTER: usize = 4;
const MAX_NAME: usize = 24;
/// A mote on a cable is heard each second, and one by radio about as often as it has news.
const QUIET: Duration = Duration::from_secs(5);
const SILENT: Duration = Duration::from_secs(60);
/// A drift that is less sure is marked.
const SURE_PPM: f64 = 50.0;

/// The end of a long name tells it from others.
fn name(node: &Node) -> String {
    let name = Printable(&node.to_string()).to_string();
    match name.chars().count().checked_sub(MAX_NAME) {
        Some(excess @ 1..) => String::from_iter("…".chars().chain(name.chars().skip(excess + 1))),
        _ => name,
    }
}

/// The width of the names, that of a node's row, and how many rows stand abreast.
fn shape(nodes: &Nodes, width: u16) -> (usize, usize, usize) {
    let names = 1 + nodes.rows.keys().map(|node| name(node).chars().count()).fold(4, usize::max);
    let row = names + COLUMNS.iter().map(|(_, width)| width).sum::<usize>() + GUTTER;
    (
        names,
        row,
        ((usize::from(width) + GUTTER) / row).clamp(1, nodes.rows.len().div_ceil(8).max(1)),
    )
}

/// What it needs to show all.
pub fn height(state: &State, width: u16) -> u16 {
    let rows = state.nodes.rows.len().div_ceil(shape(&state.nodes, width).2).max(1);
    (rows + 1).try_into().unwrap_or(u16::MAX)
}

fn short(number: f64) -> String {
    match number {
        ..1e5 => format!("{number:.0}"),
        ..1e7 => format!("{:.0}k", number / 1e3),
        ..1e10 => format!("{:.0}M", number / 1e6),
        _ => format!("{number:.0e}"),
    }
}

fn ago(silence: Duration) -> String {
    match silence.as_secs() {
        ..10 => format!("{:.1}s", silence.as_secs_f64()),
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}min", seconds / 60),
        seconds => format!("{}h", seconds / 3600),
    }
}

fn cells(nodes: &Nodes, row: &Row) -> [(String, Tone); 6] {
    let warn_if = |is_odd| if is_odd { Tone::Doubtful } else { Tone::Plain };
    let unknown = || ("-".into(), Tone::Faint);
    let rate = |rate| if rate < 100.0 { format!("{rate:.1}") } else { short(rate) };
    let (totals, lossy) = (row.vitals.totals, warn_if(row.has_loss()));
    let more = if totals.unknown_gaps > 0 { "+" } else { "" };
    let drift = |Drift { ppm, doubt_ppm }| match format!("{:+}", ppm.round() as i64) {
        text if doubt_ppm > SURE_PPM => (format!("~{text}"), Tone::Faint),
        text => (text, Tone::Plain),
    };
    [
        row.rate().map_or_else(unknown, |it| (rate(it), Tone::Plain)),
        (short(row.lost() as f64) + more, lossy),
        (format!("{:.1}%", 100.0 * row.loss()), lossy),
        match nodes.silence(row) {
            None => ("never".into(), Tone::Doubtful),
            Some(silence) if silence >= SILENT => (ago(silence), Tone::Bad),
            Some(silence) => (ago(silence), warn_if(silence >= QUIET)),
        },
        (short(totals.boots as f64), warn_if(totals.boots > 1)),
        row.vitals.drift.map_or_else(unknown, drift),
    ]
}

/// Gives how many nodes fit, and the title.
pub fn draw(state: &mut State, buffer: &mut Buffer, area: Rect) -> (usize, String) {
    let (names, width, abreast) = shape(&state.nodes, area.width);
    let all = state.nodes.sorted(state.order);
    let page = usize::from(area.height.saturating_sub(1)) * abreast;
    let last_start = all.len().next_multiple_of(abreast).saturating_sub(page);
    let first = state.first_node.min(last_start) / abreast * abreast;
    let mut line = |(place, y): (usize, usize), name: &str, cells: [(String, Tone); 6], tone| {
        let (mut x, y) = (place * width, y as u16);
        put(buffer, area, (x as u16, y), &format!("{name:>names$}"), style(tone));
        x += names;
        for ((text, tone), (_, width)) in cells.into_iter().zip(COLUMNS) {
            // Half a number would be a wrong one.
            if x + width <= area.width.into() {
                put(buffer, area, (x as u16, y), &format!("{text:>width$}"), style(tone));
            }
            x += width;
        }
    };
    for place in 0..abreast {
        line((place, 0), "node", COLUMNS.map(|(name, _)| (name.into(), Tone::Faint)), Tone::Faint);
    }
    for (number, (node, row)) in all.iter().skip(first).take(page).enumerate() {
        let at = (number % abreast, 1 + number / abreast);
        line(at, &name(node), cells(&state.nodes, row), Tone::Plain);
    }
    let (count, end) = (all.len(), all.len().min(first + page));
    let part = if count > page { format!(" {} to {end} of {count}", first + 1) } else { "".into() };
    let order = match state.order {
        Order::Node => "",
        Order::Loss => ", by loss",
        Order::Silence => ", by silence",
        Order::Rate => ", by rate",
        Order::Boots => ", by boots",
    };
    (state.first_node, state.nodes_abreast) = (first, abreast);
    (page, format!("nodes{part}{order}"))
}
