//! Turns the `[radio]` and `[[link]]` sections of a network file into the simulator's links.

use crate::Error;
use motetrace_flash::Deployment;
use motetrace_flash::deployment::{self, Shape};
use motetrace_sim_messages::{Link, Mote, Quality, Topology};
use std::collections::HashMap;
use std::ops::Range;

/// A link's own keys, or else those of `$usual`.
macro_rules! quality {
    ($keys:expr, $usual:expr) => {
        Quality {
            rssi_dbm: $keys.rssi_dbm.map_or($usual.rssi_dbm, |dbm| dbm.0.round() as i16),
            delay_ns: $keys.delay.map_or($usual.delay_ns, |time| time.0.ns),
            loss: $keys.loss.map_or($usual.loss, |chance| chance.0),
            duplication: $keys.duplication.map_or($usual.duplication, |chance| chance.0),
            corruption: $keys.corruption.map_or($usual.corruption, |chance| chance.0),
        }
    };
}

/// `motes` are those of the file, in its order.
pub fn read(deployment: &Deployment, motes: &[Mote]) -> Result<Topology, Error> {
    check_radios(deployment, motes)?;
    let (file, count) = (deployment.file(), motes.len() as u32);
    let radio = file.radio.as_ref().map(|radio| radio.get_ref());
    let usual = radio.map_or(Quality::default(), |radio| quality!(radio, Quality::default()));
    let shape = radio.and_then(|radio| radio.topology).unwrap_or(Shape::Full);
    let columns = radio.and_then(|radio| Some(radio.columns.as_ref()?.get_ref().get()));
    let neighbours = match shape {
        Shape::Full | Shape::Links => Vec::new(),
        Shape::Line => grid(count, count),
        Shape::Grid => grid(count, columns.unwrap_or((count - 1).isqrt() + 1)),
    };
    let both_ways = neighbours.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let mut links = Vec::from_iter(both_ways.map(|(from, to)| Link { from, to, quality: usual }));
    let places: HashMap<_, _> = file.node.iter().map(|node| *node.id.get_ref()).zip(0..).collect();
    for link in file.link.iter().map(|link| link.get_ref()) {
        let quality = quality!(link, usual);
        links.extend(link.directions().iter().filter_map(|[from, to]| {
            Some(Link {
                from: *places.get(from.get_ref())?,
                to: *places.get(to.get_ref())?,
                quality,
            })
        }));
    }
    Ok(Topology { everyone: (shape == Shape::Full).then_some(usual), links })
}

/// Each place with the one to its right and the one below it, when they are filled row by row.
fn grid(count: u32, columns: u32) -> Vec<(u32, u32)> {
    let right = (1..count).filter(|place| place % columns != 0).map(|place| (place - 1, place));
    right.chain((columns..count).map(|place| (place - columns, place))).collect()
}

/// A key about a radio that is not there would silently do nothing.
fn check_radios(deployment: &Deployment, motes: &[Mote]) -> Result<(), Error> {
    let file = deployment.file();
    let shape = file.radio.as_ref().and_then(|radio| radio.get_ref().topology);
    let places_all = matches!(shape, Some(Shape::Line | Shape::Grid));
    let needs_any = motes.iter().all(|mote| !mote.has_radio);
    let cause = |node: &deployment::Section| -> Option<Range<usize>> {
        let mut ends = file.link.iter().flat_map(|link| link.get_ref().directions()).flatten();
        let linked = ends.find(|id| id.get_ref() == node.id.get_ref()).map(|id| id.span());
        let placed = file.radio.as_ref().filter(|_| places_all || needs_any);
        linked.or(node.cut_off.first().map(|span| span.span())).or(placed.map(|radio| radio.span()))
    };
    let without = file.node.iter().zip(motes).filter(|(_, mote)| !mote.has_radio);
    match without.into_iter().find_map(|(node, _)| Some((node.id.get_ref(), cause(node)?))) {
        Some((id, span)) => {
            let message = format!(
                "node {id} has no radio in the simulator; use `board = \"micaz\"`, or a board \
                 file that has `radio`"
            );
            Err(deployment.at(span, message).into())
        }
        None => Ok(()),
    }
}
