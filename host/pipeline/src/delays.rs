//! What a simulation declares about its links, as a user would for real ones that are unusually slow.
//!
//! These are limits from the network file. The decoder learns no true time, drift or delay.

use crate::Network;
use motetrace_bridge::{Control, RADIO_DELAY, SERIAL_DELAY};
use motetrace_events::nanos;
use motetrace_sim_messages::Plan;

/// The decoder allows for an adapter's latency timer up to this.
const USUAL_LATENCY_NS: u64 = 16_000_000;
/// Only firmware that traces over a radio has it.
const RADIO_ROUTINE: &str = "__motetrace_packet";

/// Only firmware that holds records back has it.
const RECORDER_ROUTINE: &str = "__motetrace_overwrite";

/// Below it, one frame takes longer than a checker waits at the end of a run.
const SLOWEST_PROMPT_BAUD: u32 = 9600;

/// Each node, and whether all that it records reaches the host at once.
pub fn nodes(network: &Network) -> impl Iterator<Item = Control> {
    network.nodes.iter().zip(&network.motes).map(|(node, mote)| {
        let image = &network.images[node.image];
        let holds_back = image
            .symbols
            .iter()
            .any(|(name, _)| [RADIO_ROUTINE, RECORDER_ROUTINE].contains(&&**name));
        let lossless = image.table.is_none()
            || node.source.is_some()
                && mote.noise == 0.0
                && node.baud >= SLOWEST_PROMPT_BAUD
                && !holds_back;
        Control::Node { id: node.id, clock_hz: Some(mote.clock_hz), lossless }
    })
}

pub fn on_cables(plan: &Plan) -> Option<u64> {
    let latency = plan.motes.iter().map(|mote| mote.latency_ns).max()?;
    (latency > USUAL_LATENCY_NS).then(|| latency + nanos(SERIAL_DELAY))
}

/// No route is longer than one through all nodes.
pub fn by_radio(plan: &Plan) -> Option<u64> {
    let links = plan.topology.links.iter().map(|link| link.quality).chain(plan.topology.everyone);
    let slowest = links.map(|quality| quality.delay_ns).max().filter(|&delay| delay > 0)?;
    Some(slowest * plan.motes.len().saturating_sub(1) as u64 + nanos(RADIO_DELAY))
}

pub fn traces_by_radio(network: &Network) -> bool {
    let mut symbols = network.images.iter().flat_map(|image| &image.symbols);
    network.nodes.len() > 1 && symbols.any(|(name, _)| name == RADIO_ROUTINE)
}
