//! The last lines of one pane, which of them a filter lets through, and where the user is in them.

use motetrace_events::Node;
use motetrace_formats::Printable;
use std::collections::VecDeque;

/// No window is wider, and a mote must not be able to fill the memory.
const MAX_CHARS: usize = 1000;
/// No window is taller. While the user reads, so many lines above the place are kept.
const PAGE: u64 = 200;

/// What a line means, which gives its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Faint,
    Good,
    Doubtful,
    Bad,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// It has no control character.
    pub text: String,
    pub tone: Tone,
    node: Option<Node>,
}

impl Line {
    pub fn new(text: &str, tone: Tone, node: Option<&Node>) -> Self {
        let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(at, _)| at);
        let text = match &text[..end] {
            text if text.contains(char::is_control) => {
                Printable(text).to_string().replace('\t', " ")
            }
            text => text.into(),
        };
        Self { text, tone, node: node.cloned() }
    }
}

/// Words that must all be in a line, in any case. `-word` must not, and `node:4,7` names nodes.
#[derive(Default)]
struct Filter {
    words: Vec<(String, bool)>,
    nodes: Vec<Node>,
}

impl Filter {
    fn new(text: &str) -> Self {
        let mut filter = Self::default();
        for word in text.split_whitespace() {
            if let Some(nodes) = word.strip_prefix("node:") {
                let nodes = nodes.split(',').filter(|node| !node.is_empty());
                filter.nodes.extend(nodes.flat_map(str::parse::<Node>));
            } else if word != "-" {
                let unwanted = word.strip_prefix('-');
                filter.words.push((unwanted.unwrap_or(word).to_lowercase(), unwanted.is_none()));
            }
        }
        filter
    }

    fn passes(&self, line: &Line) -> bool {
        let has_words = || {
            let text = line.text.to_lowercase();
            self.words.iter().all(|(word, is_wanted)| text.contains(word) == *is_wanted)
        };
        (self.nodes.is_empty() || line.node.as_ref().is_some_and(|it| self.nodes.contains(it)))
            && (self.words.is_empty() || has_words())
    }
}

/// Lines are numbered from the run's first.
pub struct Log {
    capacity: usize,
    lines: VecDeque<Line>,
    first: u64,
    filter: Filter,
    passing: VecDeque<u64>,
    /// While paused, the first line that is below the pane.
    end: Option<u64>,
    /// Those that were not kept, because the user was reading the oldest.
    left_out: u64,
}

impl Log {
    pub fn new(capacity: usize) -> Self {
        let (lines, filter, passing) = Default::default();
        Self { capacity, lines, first: 0, filter, passing, end: None, left_out: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn next(&self) -> u64 {
        self.first + self.lines.len() as u64
    }

    /// How many of the lines that pass lie above the pane's lower edge.
    fn above(&self) -> usize {
        self.end.map_or(self.passing.len(), |end| self.passing.partition_point(|&it| it < end))
    }

    pub fn push(&mut self, line: Line) {
        let top = self.end.map(|_| self.passing.get(self.above().saturating_sub(PAGE as usize)));
        if self.lines.len() >= self.capacity && top.flatten() == Some(&self.first) {
            self.left_out += 1;
            return;
        }
        self.own_up();
        self.append(line);
    }

    fn own_up(&mut self) {
        if let count @ 1.. = std::mem::take(&mut self.left_out) {
            let text = format!("{count} lines came during the pause, and are not shown");
            self.append(Line::new(&text, Tone::Doubtful, None));
        }
    }

    fn append(&mut self, line: Line) {
        if self.lines.len() >= self.capacity {
            self.lines.pop_front();
            self.passing.pop_front_if(|oldest| *oldest == self.first);
            self.first += 1;
        }
        if self.filter.passes(&line) {
            self.passing.push_back(self.next());
        }
        self.lines.push_back(line);
    }

    pub fn set_filter(&mut self, text: &str) {
        self.filter = Filter::new(text);
        let numbered = (self.first..).zip(&self.lines);
        self.passing = numbered.filter(|(_, it)| self.filter.passes(it)).map(|it| it.0).collect();
    }

    /// While it is paused, how many lines there are below the pane.
    pub fn below(&self) -> Option<u64> {
        self.end.map(|_| (self.passing.len() - self.above()) as u64 + self.left_out)
    }

    pub fn pause(&mut self) {
        self.end = self.end.or(Some(self.next()));
    }

    pub fn follow(&mut self) {
        self.end = None;
        self.own_up();
    }

    /// Down by so many lines, in a pane that shows `shown`. Beyond the last, it follows again.
    pub fn scroll(&mut self, lines: isize, shown: usize) {
        let above =
            self.above().saturating_add_signed(lines).max(shown.clamp(1, self.above().max(1)));
        match self.passing.get(above) {
            Some(&end) => self.end = Some(end),
            None if lines > 0 => self.follow(),
            None => self.pause(),
        }
    }

    /// From the pane's lower edge upwards.
    pub fn upwards(&self) -> impl Iterator<Item = &Line> {
        let numbers = self.passing.range(..self.above()).rev();
        numbers.filter_map(|number| self.lines.get((number - self.first) as usize))
    }
}
