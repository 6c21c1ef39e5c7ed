//! Builds a line for a terminal. A full deployment prints 400,000 a second, so it allocates nothing
//! and mostly does without `std::fmt`.

use crate::Printable;
use motetrace_events::Node;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::time::Duration;

/// The code that turns a style on.
#[derive(Clone, Copy)]
pub struct Style(&'static str);

pub const PLAIN: Style = Style("");
pub const BOLD: Style = Style("\x1b[1m");
pub const DIM: Style = Style("\x1b[2m");
pub const RED: Style = Style("\x1b[1m\x1b[31m");
pub const GREEN: Style = Style("\x1b[1m\x1b[32m");
pub const YELLOW: Style = Style("\x1b[1m\x1b[33m");
/// Cyan, green, magenta and blue.
const NODE_STYLES: [&str; 4] = ["\x1b[36m", "\x1b[32m", "\x1b[35m", "\x1b[34m"];
const RESET: &str = "\x1b[0m";
/// Times stand right-aligned in so many columns.
const TIME_WIDTH: usize = 11;

#[derive(Debug)]
pub struct Pen {
    line: String,
    colours: bool,
    /// How much of the line is codes.
    hidden: usize,
}

impl Pen {
    pub fn new(colours: bool) -> Self {
        Self { line: String::new(), colours, hidden: 0 }
    }

    pub fn column(&self) -> usize {
        self.line.len() - self.hidden
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.line.push_str(text);
        self
    }

    /// Text from a mote or a file, which could hold commands for a terminal.
    pub fn foreign(&mut self, text: &str) -> &mut Self {
        let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if is_plain { self.text(text) } else { self.show(Printable(text)) }
    }

    pub fn show(&mut self, value: impl Display) -> &mut Self {
        // A string takes anything.
        let _ = write!(self.line, "{value}");
        self
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    pub fn trim(&mut self) -> &mut Self {
        self.line.truncate(self.line.trim_end().len());
        self
    }

    pub fn spaces(&mut self, count: usize) -> &mut Self {
        const SPACES: &str = "                                                ";
        self.text(&SPACES[..count.min(SPACES.len())])
    }

    pub fn styled(
        &mut self,
        style: Style,
        write: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        if !self.colours || style.0.is_empty() {
            return write(self);
        }
        self.hidden += style.0.len() + RESET.len();
        write(self.text(style.0)).text(RESET)
    }

    /// To a microsecond.
    pub fn seconds(&mut self, time: Option<Duration>) -> &mut Self {
        let Some(time) = time else { return self.spaces(TIME_WIDTH - 1).text("-") };
        let (mut whole, mut fraction) = (itoa::Buffer::new(), itoa::Buffer::new());
        let whole = whole.format(time.as_secs());
        let fraction = &fraction.format(1_000_000 + time.subsec_micros())[1..];
        let width = whole.len() + 1 + fraction.len();
        self.spaces(TIME_WIDTH.saturating_sub(width)).text(whole).text(".").text(fraction)
    }

    /// In a colour of its own.
    pub fn node(&mut self, node: &Node) -> &mut Self {
        let number = match node {
            Node::Id(id) => usize::from(*id),
            Node::Name(name) => name.bytes().map(usize::from).sum(),
        };
        self.styled(Style(NODE_STYLES[number % NODE_STYLES.len()]), |pen| match node {
            Node::Id(id) => pen.text("node ").number(*id),
            Node::Name(name) => pen.text("node ").foreign(name),
        })
    }

    pub fn end_line(&mut self, output: &mut impl Write) -> io::Result<()> {
        let written = output.write_all(self.text("\n").line.as_bytes());
        self.line.clear();
        self.hidden = 0;
        written
    }
}
