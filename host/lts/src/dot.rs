//! Pictures, in Graphviz's language.

use crate::label::Label;
use crate::lts::Edge;
use crate::{Graph, Slices};
use std::collections::BTreeMap;

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn page(name: &str, lines: &[String]) -> String {
    let template = include_str!("graph.dot");
    let (head, tail) = template.split_once("$BODY").unwrap_or((template, ""));
    let body = String::from_iter(lines.iter().map(|line| format!("    {line}\n")));
    head.replace("$NAME", &quoted(name)) + &body + tail
}

const INITIAL: &str = ", style = filled, fillcolor = lightgrey";

impl Graph {
    /// The initial state is grey, one that has ended or accepts has two rings, and the error state
    /// is red. Transitions between the same two states share an arrow.
    pub fn to_dot(&self) -> String {
        let (lts, mut lines) = (self.lts().plain(), Vec::new());
        for state in lts.states() {
            let is_error = state as usize == self.lts().len();
            let looks = [
                (state == 0, INITIAL),
                (is_error, ", color = red, fontcolor = red"),
                (!is_error && self.lts().is_marked(state), ", peripheries = 2"),
            ];
            let looks = String::from_iter(looks.iter().filter(|it| it.0).map(|it| it.1));
            lines.push(format!("{state} [label = {}{looks}];", quoted(&self.state_name(state))));
            let mut arrows = BTreeMap::<_, Vec<&str>>::new();
            for &Edge { label, to } in lts.edges(state).iter().filter(|_| !is_error) {
                arrows.entry((to, label == Label::TAU)).or_default().push(self.labels.name(label));
            }
            lines.extend(arrows.iter().map(|((to, is_silent), names)| {
                let style = if *is_silent { ", style = dashed" } else { "" };
                format!("{state} -> {to} [label = {}{style}];", quoted(&names.join("\n")))
            }));
        }
        page(&self.name(), &lines)
    }
}

impl Slices {
    /// A box for each slice, with its two states.
    pub fn to_dot(&self) -> String {
        let mut lines = Vec::new();
        for (number, slice) in self.slices.iter().enumerate() {
            lines.push(format!("subgraph cluster_{number} {{ label = {};", quoted(&slice.name)));
            for bit in [0, 1] {
                let looks = if slice.initial == (bit == 1) { INITIAL } else { "" };
                lines.push(format!("    s{number}_{bit} [label = {bit}, shape = circle{looks}];"));
            }
            for (bits, set) in slice.sets.iter().enumerate().filter(|it| !it.1.is_empty()) {
                let names = Vec::from_iter(set.iter().map(|it| &*self.names[*it as usize]));
                let (from, to, label) = (bits >> 1, bits & 1, quoted(&names.join("\n")));
                lines.push(format!("    s{number}_{from} -> s{number}_{to} [label = {label}];"));
            }
            lines.push("}".into());
        }
        page(&self.name(), &lines)
    }
}
