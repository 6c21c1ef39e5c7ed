//! The inputs that the program opens by their names.

use crate::accepted;
use crate::back_ends::{self, Kept};
use motetrace_boards::Board;
use motetrace_bridge::Options;
use motetrace_events::{Output, Summary};
use motetrace_formats::sequences::Wish;
use motetrace_image::{Image, program::Program};
use motetrace_mine::{Basis, Marks, Recipe};
use motetrace_pipeline::{Bounds, Network, Replay, mining};
use std::path::PathBuf;
use tempfile::TempDir;

/// Saves the bytes until the folder is dropped.
fn saved(name: &str, bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

pub fn read(bytes: &[u8], options: Options, bounds: Bounds) -> (Vec<Output>, Option<Summary>) {
    let ((_folder, path), mut kept) = (saved("input", bytes), Kept::default());
    let replay = Replay { inputs: vec![path], options, bounds, ..Replay::default() };
    let summary = accepted(replay.run(&mut kept));
    (kept.0, summary)
}

pub fn replay(bytes: &[u8]) -> bool {
    let [since, until] = ["12s", "-1s"].map(|bound| bound.parse().ok());
    read(bytes, Options::default(), Bounds { since, until });
    let (outputs, summary) = read(bytes, Options::default(), Bounds::default());
    back_ends::feed(&outputs, &summary.unwrap_or_default())
}

pub fn sequences(bytes: &[u8]) -> bool {
    let (_folder, path) = saved("input", bytes);
    let replay = Replay { inputs: vec![path], ..Replay::default() };
    let studies = [Wish::Detect, Wish::Lines, Wish::Column("2".into())].map(|wish| {
        let inputs = mining::Inputs { replay: replay.clone(), nodes: Vec::new(), wish };
        let (study, _) = accepted(inputs.study(None, Recipe::default(), &mut Vec::new(), None))?;
        Some(back_ends::rank(&study, Basis::Themselves(&Default::default()), &Marks::default()))
    });
    studies.iter().any(Option::is_some)
}

pub fn image(bytes: &[u8]) -> bool {
    let (_folder, path) = saved("input", bytes);
    let Some(image) = accepted(Image::load_any(&path)) else { return false };
    image.table.iter().for_each(|table| drop(motetrace_bridge::catalogue("elf", table)));
    let program = Program::read(&image);
    if let Some(mut network) = accepted(Network::load(&path, Some("micaz"))) {
        let functions = program.functions.iter().map(|function| &function.name).take(3);
        for name in functions.chain(program.variables.iter().map(|it| &it.name).take(3)) {
            accepted(network.probe(std::slice::from_ref(name)));
        }
    }
    true
}

pub fn network(bytes: &[u8]) -> bool {
    let (folder, path) = saved("network.toml", bytes);
    std::fs::write(folder.path().join("a.hex"), crate::seeds::INTEL_HEX).unwrap();
    accepted(Network::load(&path, Some("micaz"))).map(|network| network.plan(0, None)).is_some()
}

pub fn board(bytes: &[u8]) -> bool {
    let (_folder, path) = saved("board.toml", bytes);
    accepted(Board::find(&path.to_string_lossy())).is_some()
}
