//! Counts, times and items, in words.

use motetrace_events::{Hex, Item, Kind, Node, Phase};
use std::time::Duration;

/// So many are named before the rest are only counted.
const MAX_NAMED: usize = 6;

/// As in `12,345`.
pub fn number(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// As in `2 events`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// As in `12.004318 s`.
pub fn time(time: Duration) -> String {
    format!("{}.{:06} s", time.as_secs(), time.subsec_micros())
}

/// As in `nodes 1, 4 and 8`.
pub fn nodes<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> String {
    let nodes = std::collections::BTreeSet::from_iter(nodes);
    let mut names = Vec::from_iter(nodes.iter().take(MAX_NAMED).map(|node| node.to_string()));
    names.extend((nodes.len() > MAX_NAMED).then(|| format!("{} more", nodes.len() - MAX_NAMED)));
    match names.split_last() {
        None => "no node".into(),
        Some((only, [])) => format!("node {only}"),
        Some((last, others)) => format!("nodes {} and {last}", others.join(", ")),
    }
}

/// Without its node and its time.
pub fn item(item: &Item) -> String {
    match &item.kind {
        Kind::Event(event) => {
            let arrow = match event.point.phase {
                Some(Phase::Enter) => "> ",
                Some(Phase::Exit) => "< ",
                None => "",
            };
            let arguments = event.arguments().map(|(name, it)| format!(" {name}={it}"));
            format!("{arrow}{}{}", event.point.name, String::from_iter(arguments))
        }
        Kind::Text(text) => text.text.clone(),
        Kind::Packet(packet) => {
            let header = packet.header.iter().map(|(name, field)| format!(" {name}={field}"));
            let data = Hex(packet.bytes.get(packet.header_bytes..).unwrap_or_default());
            format!("packet{} data={data}", String::from_iter(header))
        }
        Kind::Gap(it) => it.to_string(),
        Kind::Boot(it) => it.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_nodes_are_counted_and_not_named() {
        let all = Vec::from_iter((0..250).map(Node::Id));
        assert_eq!(nodes(&all[..1]), "node 0");
        assert_eq!(nodes([&all[8], &all[1], &all[8]]), "nodes 1 and 8");
        assert_eq!(nodes(&all), "nodes 0, 1, 2, 3, 4, 5 and 244 more");
        assert_eq!(counted(1_234_567, "event"), "1,234,567 events");
    }
}
