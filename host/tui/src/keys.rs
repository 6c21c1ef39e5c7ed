//! What each key does.

use crate::state::{PANES, Pane, State};
use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const SIDEWAYS: usize = 20;
const MAX_COLUMN: usize = 1000;
const MAX_FILTER: usize = 200;

/// What a key asks of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Draw,
    /// Something else has written to the terminal.
    Repaint,
    Quit,
}

impl State {
    pub fn press(&mut self, key: KeyEvent) -> Wish {
        // Windows reports AltGr as Ctrl and Alt.
        let has_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Char('c') if has_control => return Wish::Quit,
            KeyCode::Char('l') if has_control => return Wish::Repaint,
            KeyCode::Char('h') if has_control && self.is_typing => self.edit(KeyCode::Backspace),
            _ if has_control => {}
            code if self.is_typing => self.edit(code),
            KeyCode::Char('q') => return Wish::Quit,
            code => self.command(code),
        }
        Wish::Draw
    }

    fn edit(&mut self, code: KeyCode) {
        match code {
            KeyCode::Char(c) if self.filter.len() < MAX_FILTER => self.filter.push(c),
            KeyCode::Backspace => drop(self.filter.pop()),
            KeyCode::Esc => (self.filter, self.is_typing) = (String::new(), false),
            KeyCode::Enter => self.is_typing = false,
            _ => return,
        }
        self.events.set_filter(&self.filter);
    }

    fn command(&mut self, code: KeyCode) {
        let page = self.pages[self.focus as usize].max(1) as isize;
        let step = if self.focus == Pane::Nodes { self.nodes_abreast as isize } else { 1 };
        match code {
            KeyCode::Char('/') => (self.is_typing, self.focus) = (true, Pane::Events),
            KeyCode::Char(' ' | 'p') if self.events.below().is_some() => self.events.follow(),
            KeyCode::Char(' ' | 'p') => self.events.pause(),
            KeyCode::Char('s') => (self.order, self.first_node) = (self.order.next(), 0),
            KeyCode::Char('z') => self.is_zoomed ^= true,
            KeyCode::Esc if self.is_zoomed => self.is_zoomed = false,
            KeyCode::Esc => self.edit(KeyCode::Esc),
            KeyCode::Tab => self.turn(1),
            KeyCode::BackTab => self.turn(PANES.len() - 1),
            KeyCode::Up | KeyCode::Char('k') => self.scroll(-step),
            KeyCode::Down | KeyCode::Char('j') => self.scroll(step),
            KeyCode::PageUp => self.scroll(-page),
            KeyCode::PageDown => self.scroll(page),
            KeyCode::Home | KeyCode::Char('g') => self.scroll(isize::MIN),
            KeyCode::End | KeyCode::Char('G') => self.scroll(isize::MAX),
            KeyCode::Left => self.first_column = self.first_column.saturating_sub(SIDEWAYS),
            KeyCode::Right => self.first_column = MAX_COLUMN.min(self.first_column + SIDEWAYS),
            _ => {}
        }
    }

    fn turn(&mut self, by: usize) {
        let others = (1..=PANES.len()).map(|n| PANES[(self.focus as usize + n * by) % PANES.len()]);
        self.focus = others.into_iter().find(|&pane| self.has(pane)).unwrap_or(Pane::Events);
    }

    fn scroll(&mut self, by: isize) {
        let (focus, count) = (self.focus, self.nodes.rows.len());
        let page = self.pages[focus as usize];
        match self.log(focus) {
            Some(log) => log.scroll(by, page),
            None => self.first_node = self.first_node.saturating_add_signed(by).min(count),
        }
    }
}
