use super::*;
use motetrace_events::Point;
use std::sync::Arc;

/// Each hop is a second, a node and a number, of a packet from node 2. Gives how many were
/// delivered, how many of those have a latency, and how many were lost.
fn follow(hops: &[(u64, u16, i128)]) -> (u64, u64, usize) {
    let fields = vec!["origin".to_owned(), "seq".into()];
    let point = Arc::new(Point { arguments: fields.clone(), ..Point::default() });
    let flow = Flow { fields, sink: Node::Id(0), timeout: Duration::from_secs(30), modulus: None };
    let (mut flows, mut lost) = (Flows::new(flow), Vec::new());
    for &(seconds, node, seq) in hops {
        let values = vec![Value::Integer(2), Value::Integer(seq)];
        let kind = Kind::Event(Event { point: point.clone(), values, boot: None, cycles: None });
        let (node, time) = (Node::Id(node), Some(Duration::from_secs(seconds)));
        let item = Item::new(node, time, kind);
        flows.take(&Output::Item(item), &mut lost);
    }
    flows.end_run(&mut lost);
    let all = flows.origins()[0].all;
    (all.delivered, all.latency.map_or(0, |it| it.count), lost.len())
}

#[test]
fn a_hop_that_comes_late_belongs_to_its_packet() {
    assert_eq!(follow(&[(2, 0, 7), (200, 0, 8), (1, 2, 7)]), (2, 1, 0));
}

#[test]
fn one_that_comes_after_its_packet_is_gone_makes_no_lost_one() {
    assert_eq!(follow(&[(2, 0, 7), (2000, 0, 8), (1, 2, 7)]), (2, 0, 0));
    assert_eq!(follow(&[(2, 0, 7), (200, 0, 7), (1, 2, 7)]), (2, 0, 0));
}

#[test]
fn a_timeout_parts_two_packets_with_one_number() {
    assert_eq!(follow(&[(1, 2, 7), (30, 0, 7)]), (1, 1, 0));
    assert_eq!(follow(&[(1, 2, 7), (32, 0, 7)]), (1, 0, 1));
}
