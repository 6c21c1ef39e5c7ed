//! Paints a state: a line of totals, the panes, and a line of keys.

mod table;

use crate::log::{Line, Log, Tone};
use crate::nodes::Row;
use crate::state::{PANES, Pane, State};
use motetrace_formats::listing::counted;
use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::{Color, Modifier, Style};

const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
const REVERSED: Style = Style::new().add_modifier(Modifier::REVERSED);
/// In a lower window, only the pane that has the focus is shown.
const LEAST_HEIGHT: u16 = 12;
const KEYS: [&str; 7] =
    ["q quit", "/ filter", "space pause", "↑↓←→ scroll", "tab pane", "z zoom", "s sort"];

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Faint => Style::new().add_modifier(Modifier::DIM),
        Tone::Good => Style::new().fg(Color::Green),
        Tone::Doubtful => Style::new().fg(Color::Yellow),
        Tone::Bad => BOLD.fg(Color::Red),
    }
}

/// Writes into one row of an area, as far as there is room, and gives the column after that.
fn put(buffer: &mut Buffer, area: Rect, (x, row): (u16, u16), text: &str, style: Style) -> u16 {
    if x >= area.width || row >= area.height {
        return area.width;
    }
    let room = usize::from(area.width - x);
    buffer.set_stringn(area.x + x, area.y + row, text, room, style).0 - area.x
}

/// It notes in the state how much each pane has room for, since the keys move by that.
pub fn draw(state: &mut State, buffer: &mut Buffer, has_colours: bool) {
    let area = buffer.area;
    totals(state, buffer, area);
    let mut y = area.y + 1;
    for (pane, height) in PANES.into_iter().zip(heights(state, area)).filter(|it| it.1 > 0) {
        let body = Rect { y: y + 1, height: height - 1, ..area };
        let (page, title) = match pane {
            Pane::Nodes => table::draw(state, buffer, body),
            Pane::Events => {
                let page = events(&state.events, state.first_column, buffer, body);
                let filter = Some(&state.filter).filter(|filter| !filter.is_empty());
                let filter = filter.map(|filter| format!(" with {filter}")).unwrap_or_default();
                (page, format!("events{filter}{}", pause(&state.events)))
            }
            Pane::Alarms => {
                (wrap(&state.alarms, buffer, body), format!("alarms{}", pause(&state.alarms)))
            }
            Pane::Notices => {
                (wrap(&state.notices, buffer, body), format!("notices{}", pause(&state.notices)))
            }
        };
        state.pages[pane as usize] = page;
        let rule = Rect { y, height: 1, ..area };
        put(buffer, rule, (0, 0), &"─".repeat(area.width.into()), style(Tone::Faint));
        let look = if pane == state.focus { REVERSED } else { BOLD };
        put(buffer, rule, (1, 0), &format!(" {title} "), look.remove_modifier(Modifier::DIM));
        y += height;
    }
    if area.height > 1 {
        footer(state, buffer, Rect { y: area.bottom() - 1, height: 1, ..area });
    }
    if !has_colours {
        buffer.set_style(area, Style::new().fg(Color::Reset));
    }
}

/// Of each pane, with its title.
fn heights(state: &State, area: Rect) -> [u16; 4] {
    let room = area.height.saturating_sub(2);
    if state.is_zoomed || area.height < LEAST_HEIGHT {
        return PANES.map(|pane| if pane == state.focus { room } else { 0 });
    }
    let needs = |log: &Log, most: u16| {
        let rows = log.upwards().take(most.into()).map(|line| pieces(line, area.width).len());
        if log.is_empty() { 0 } else { 1 + rows.sum::<usize>().clamp(1, most.into()) as u16 }
    };
    let (alarms, notices) = (needs(&state.alarms, room / 6), needs(&state.notices, room / 7));
    let nodes = table::height(state, area.width).saturating_add(1);
    let nodes = nodes.min(((room - alarms - notices) / 2).max(3));
    [nodes, room - nodes - alarms - notices, alarms, notices]
}

fn pause(log: &Log) -> String {
    log.below().map(|count| format!(", PAUSED with {count} more below")).unwrap_or_default()
}

/// What is wrong comes first, so that a narrow window shows it.
fn totals(state: &State, buffer: &mut Buffer, area: Rect) {
    let rows = || state.nodes.rows.values();
    let lost = rows().map(Row::lost).fold(0, u64::saturating_add);
    let is_lossy = rows().any(Row::has_loss);
    let unless_none = |count, noun, tone| (count > 0).then(|| (counted(count, noun), tone));
    let parts = [
        Some((format!("{:.1} s", state.nodes.now.as_secs_f64()), Tone::Plain)),
        unless_none(state.alarm_count, "alarm", Tone::Bad),
        unless_none(state.warning_count, "warning", Tone::Doubtful),
        Some((format!("{lost} lost"), if is_lossy { Tone::Doubtful } else { Tone::Plain })),
        Some((counted(rows().len() as u64, "node"), Tone::Plain)),
        Some((counted(rows().map(Row::items).sum(), "item"), Tone::Plain)),
        Some((
            format!("{:.0}/s", rows().filter_map(Row::rate).fold(0.0, |a, b| a + b)),
            Tone::Plain,
        )),
    ];
    parts.into_iter().flatten().fold(1, |x, (text, tone)| {
        put(buffer, area, (x, 0), &text, style(tone).patch(BOLD)).saturating_add(3)
    });
}

fn footer(state: &State, buffer: &mut Buffer, area: Rect) {
    if state.is_typing {
        let hidden = (state.filter.chars().count() + 3).saturating_sub(area.width.into());
        let typed = String::from_iter("/".chars().chain(state.filter.chars().skip(hidden)));
        let x = put(buffer, area, (1, 0), &typed, BOLD);
        let x = put(buffer, area, (x, 0), " ", REVERSED);
        let hint = "   WORD  -WORD  node:4,7   enter keeps, esc clears";
        put(buffer, area, (x, 0), hint, style(Tone::Faint));
    } else {
        put(buffer, area, (1, 0), &KEYS.join("  "), style(Tone::Faint));
    }
}

/// A line to a row, so that the columns stay. Gives how many fit.
fn events(log: &Log, first_column: usize, buffer: &mut Buffer, area: Rect) -> usize {
    let lines = Vec::from_iter(log.upwards().take(area.height.into()));
    for (row, line) in (0..).zip(lines.iter().rev()) {
        let start = line.text.char_indices().nth(first_column).map_or(line.text.len(), |it| it.0);
        put(buffer, area, (0, row), &line.text[start..], style(line.tone));
    }
    if lines.is_empty() {
        let text =
            if log.is_empty() { "none yet" } else { "none passes the filter; esc clears it" };
        put(buffer, area, (2, 0), text, style(Tone::Faint));
    }
    area.height.into()
}

/// Breaks a line at its spaces. All pieces but the first are to be indented.
fn pieces(line: &Line, width: u16) -> Vec<&str> {
    let (mut rest, mut all) = (line.text.trim_start(), Vec::new());
    while let Some((end, _)) = rest.char_indices().nth(usize::from(width).saturating_sub(3).max(1))
    {
        let (piece, after) = rest.split_at(rest[..end].rfind(' ').unwrap_or(end));
        all.push(piece);
        rest = after.trim_start();
    }
    all.push(rest);
    all
}

/// Whole lines, or the start of the last. Gives how many fit.
fn wrap(log: &Log, buffer: &mut Buffer, area: Rect) -> usize {
    let (mut shown, mut room) = (Vec::new(), usize::from(area.height));
    for line in log.upwards() {
        let pieces = pieces(line, area.width);
        if pieces.len() > room && !shown.is_empty() {
            break;
        }
        room = room.saturating_sub(pieces.len());
        shown.push((pieces, line.tone));
    }
    let rows = shown.iter().rev().flat_map(|(pieces, tone)| {
        pieces.iter().enumerate().map(move |(number, piece)| (number, piece, *tone))
    });
    for (row, (number, piece, tone)) in (0..area.height).zip(rows) {
        put(buffer, area, (if number == 0 { 1 } else { 3 }, row), piece, style(tone));
    }
    shown.len()
}
