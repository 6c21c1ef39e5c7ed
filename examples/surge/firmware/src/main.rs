//! Surge on a MicaZ. One image serves all nodes, and node 0 is the base station.
#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]

mod fault;
mod hal;
mod micaz;

use fault::Fault;
use micaz::MicaZ;
use motetrace::{trace, transport};
use surge_logic::{BASE, Node};

#[avr_device::entry]
fn main() -> ! {
    let board = MicaZ::start();
    let id = motetrace::node_id();
    let mut node = Node::new(id, board.radio(id), board.now());
    let mut fault = Fault::new(id);
    loop {
        let sensor = || (!fault.strikes(board.fault_level())).then(|| board.light());
        let deadline = node.step(board.now(), sensor);
        while !board.is_due(deadline) {
            let has_bytes = id == BASE && transport::poll(&mut |byte| board.write(byte));
            board.sleep(deadline, has_bytes);
        }
    }
}

/// The next boot sends what this one leaves in the ring.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    trace!(panic, level = error);
    micaz::restart()
}
