//! States and keys, drawn on ratatui's test backend.

use crate::draw::draw;
use crate::keys::Wish;
use crate::state::State;
use motetrace_events::{
    Alarm, Drift, Item, Kind, Node, NodeTotals, NodeVitals, Output, Severity, Standing, Text,
    Vitals,
};
use ratatui_core::backend::TestBackend;
use ratatui_core::terminal::Terminal;
use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::time::Duration;

fn rows(state: &mut State, width: u16, height: u16) -> Vec<String> {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(state, frame.buffer_mut(), true)).unwrap();
    let rows = terminal.backend().buffer().content.chunks(usize::from(width).max(1));
    let text = rows.map(|row| String::from_iter(row.iter().map(|cell| cell.symbol())));
    text.map(|row| row.trim_end_matches([' ', '─']).into()).collect()
}

fn shown(state: &mut State) -> String {
    rows(state, 80, 24).join("\n") + "\n"
}

fn say(state: &mut State, node: Node, text: &str) {
    let (time, kind) =
        (Some(Duration::from_secs(1)), Kind::Text(Text { text: text.into(), ..Text::default() }));
    state.take(&Output::Item(Item::new(node, time, kind)));
}

fn alarm(standing: Standing) -> Output {
    Output::Alarm(Box::new(Alarm {
        name: "slow".into(),
        node: Some(Node::Id(1)),
        keys: Vec::new(),
        time: Some(Duration::from_secs(2)),
        cycles: None,
        doubt: None,
        reasons: vec!["no send for 2 s".into()],
        values: Vec::new(),
        events: Vec::new(),
        location: ("a.medl".into(), 3),
        standing,
    }))
}

fn press(state: &mut State, keys: impl IntoIterator<Item = KeyCode>) {
    keys.into_iter().for_each(|key| assert_eq!(state.press(key.into()), Wish::Draw));
}

fn type_in(state: &mut State, text: &str) {
    press(state, text.chars().map(|c| if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) }));
}

/// Node N makes 10 N events a second, has lost N - 1, and was last heard N seconds ago.
fn network(count: u16) -> State {
    let mut state = State::new();
    for seconds in [299, 300] {
        let now = Duration::from_secs(seconds);
        let nodes = (1..=count).map(|id| {
            let n = u64::from(id);
            let totals = NodeTotals {
                events: 10 * n * (seconds - 298),
                lost: n - 1,
                boots: n,
                ..NodeTotals::default()
            };
            let drift = Some(Drift { ppm: -42.0, doubt_ppm: 40.0 * n as f64 });
            (Node::Id(id), NodeVitals { totals, heard: Some(now - Duration::from_secs(n)), drift })
        });
        state.nodes.update(Vitals { now, nodes: nodes.collect() });
    }
    state
}

#[test]
fn it_shows_the_nodes_the_events_the_alarms_and_the_notices() {
    let mut state = network(2);
    say(&mut state, Node::Id(2), "hello");
    state.take(&alarm(Standing::New));
    state.take(&Severity::Warning.notice("COM3 is gone").help("plug it in").into());
    let expected = [
        " 300.0 s   1 alarm   1 warning   1 lost   2 nodes   60 items   30/s",
        "─ nodes",
        " node  rate/s   lost   loss  heard boots drift ppm",
        "    1    10.0      0   0.0%   1.0s     1       -42",
        "    2    20.0      1   2.4%   2.0s     2      ~-42",
        "─ events",
        "   1.000000  node 2  hello",
        "   2.000000  node 1  ALARM slow: no send for 2 s  a.medl:3",
        "",
        "",
        "─ alarms",
        " 2.000000  node 1  ALARM slow: no send for 2 s  a.medl:3",
        "─ notices",
        " warning: COM3 is gone; help: plug it in",
        " q quit  / filter  space pause  ↑↓←→ scroll  tab pane  z zoom  s sort",
    ];
    assert_eq!(rows(&mut state, 80, 15), expected);
    state.take(&alarm(Standing::Withdrawn));
    assert!(shown(&mut state).starts_with(" 300.0 s   1 warning"));
}

#[test]
fn text_from_a_mote_stays_text() {
    let (mut state, evil) = (State::new(), "a\x1b[2J\x07\u{9b}\r\tb");
    say(&mut state, Node::Name(evil.into()), evil);
    state.take(&Severity::Error.notice(evil).help(evil).into());
    let screen = rows(&mut state, 120, 24).concat();
    assert!(!screen.contains(char::is_control));
    assert_eq!(screen.matches(r"a\x1b[2J\x07\x9b\x0d b").count(), 4, "{screen}");
}

#[test]
fn a_filter_narrows_old_and_new_lines_and_q_is_a_letter_in_it() {
    let mut state = State::new();
    let lines = [(4, "Seq one"), (4, "seq two"), (44, "seq three"), (4, "other")];
    lines.iter().for_each(|&(id, text)| say(&mut state, Node::Id(id), text));
    type_in(&mut state, "/seq -two node:4\n");
    say(&mut state, Node::Id(4), "seq five");
    let screen = shown(&mut state);
    let listed = Vec::from_iter(screen.lines().filter_map(|row| row.strip_prefix("   1.000000  ")));
    assert_eq!(listed, ["node 4  Seq one", "node 4  seq five"]);
    press(&mut state, [KeyCode::Esc]);
    assert!(shown(&mut state).contains("other"));
    assert_eq!(state.press(KeyCode::Char('q').into()), Wish::Quit);
    type_in(&mut state, "/");
    assert_eq!(state.press(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)), Wish::Quit);
}

#[test]
fn a_pause_holds_its_lines_through_a_flood_and_owns_up_to_what_it_left_out() {
    let mut state = State::new();
    (0..100).for_each(|n| say(&mut state, Node::Id(1), &format!("line {n}")));
    shown(&mut state);
    press(&mut state, [KeyCode::Up, KeyCode::Up]);
    (0..50_000).for_each(|_| say(&mut state, Node::Id(1), "flood"));
    let screen = shown(&mut state);
    assert!(
        screen.contains("line 97\n q quit") && screen.contains("PAUSED with 50002 more"),
        "{screen}"
    );
    press(&mut state, [KeyCode::Home]);
    assert!(shown(&mut state).contains("line 0\n"));
    type_in(&mut state, " ");
    let screen = shown(&mut state);
    assert!(
        screen.contains("flood\n100 lines came during the pause") && !screen.contains("PAUSED")
    );
}

#[test]
fn each_of_250_nodes_can_be_reached_and_the_worst_sorted_to_the_top() {
    let mut state = network(250);
    press(&mut state, [KeyCode::BackTab, KeyCode::Char('z')]);
    assert!(rows(&mut state, 220, 70)[65].trim_start().starts_with("249 "));
    press(&mut state, [KeyCode::Char('z'), KeyCode::End]);
    let screen = shown(&mut state);
    assert!(
        screen.contains("nodes 242 to 250 of 250") && screen.contains("  250    2500"),
        "{screen}"
    );
    type_in(&mut state, "ss");
    assert!(rows(&mut state, 80, 24)[3].contains("4min"));
}

#[test]
fn any_window_has_room_for_the_totals() {
    let mut state = network(30);
    say(&mut state, Node::Name("広い名前".repeat(9).into()), &"広 い".repeat(900));
    state.take(&alarm(Standing::New));
    state.take(&Severity::Note.notice("long ".repeat(99)).into());
    for (width, height) in (0..14).chain([59, 130]).flat_map(|w| (0..15).map(move |h| (w, h))) {
        press(&mut state, [KeyCode::Tab, KeyCode::PageUp, KeyCode::Right, KeyCode::Down]);
        let rows = rows(&mut state, width, height);
        assert!(width < 8 || height == 0 || rows[0].starts_with(" 300.0 s"), "{rows:?}");
    }
}
