//! Lets a run end in order when the user or the system ends it.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A flag that Ctrl-C sets, or the closing of the terminal. A second Ctrl-C ends the run at once.
pub fn stop_flag() -> std::io::Result<Arc<AtomicBool>> {
    let (stop, interrupted) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    flag::register_conditional_default(SIGINT, interrupted.clone())?;
    flag::register(SIGINT, interrupted)?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// The same under a full screen, where no signal may end the program before `restored` is set.
pub fn stop_flag_for_screen(restored: Arc<AtomicBool>) -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::<AtomicBool>::default();
    #[cfg(unix)]
    let urgent = [SIGINT, signal_hook::consts::SIGQUIT];
    #[cfg(not(unix))]
    let urgent = [SIGINT];
    for signal in urgent {
        flag::register_conditional_default(signal, restored.clone())?;
    }
    for signal in urgent.into_iter().chain([SIGTERM]).chain(hang_up()) {
        flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// SIGHUP, unless `nohup` has had it ignored, which a handler would undo.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    use signal_hook::consts::SIGHUP;
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask >> (SIGHUP - 1) & 1 == 1,
        // Only Linux tells. But `nohup` never leaves standard error on a terminal.
        None => !std::io::stderr().is_terminal(),
    };
    (!ignored).then_some(SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
