//! What all runs do: decode entries, and show what comes of them.

use crate::Error;
use motetrace_bridge::{Content, Control, Decoder, Entry, Options};
use motetrace_events::{Output, Summary};
use motetrace_image::Image;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

/// How often a live or simulated run notes that time has passed.
pub const TICK: Duration = Duration::from_millis(100);

/// Shows a run as it goes.
pub trait View {
    /// Shows an item or a notice.
    fn show(&mut self, output: &Output) -> io::Result<()>;
    /// Nothing more may come for a while.
    fn pause(&mut self) -> io::Result<()>;
    /// A simulated mote has a serial port at `path`.
    fn port(&mut self, node: u16, path: &str) -> io::Result<()>;
}

pub struct Run<'a> {
    pub decoder: Decoder,
    pub view: &'a mut dyn View,
}

impl<'a> Run<'a> {
    pub fn new(options: &Options, so_far: Summary, view: &'a mut dyn View) -> Self {
        Self { decoder: Decoder::new(options, so_far), view }
    }

    pub fn push(&mut self, entry: &Entry) -> Result<(), Error> {
        self.decoder.push(entry).try_for_each(|output| self.view.show(&output)).map_err(Error::View)
    }

    pub fn pause(&mut self) -> Result<(), Error> {
        self.view.pause().map_err(Error::View)
    }

    pub fn finish(self) -> Result<Summary, Error> {
        let (outputs, summary) = self.decoder.finish();
        outputs.iter().try_for_each(|output| self.view.show(output)).map_err(Error::View)?;
        Ok(summary)
    }
}

/// Loads the files given with `--elf`.
pub fn load_images(paths: &[PathBuf]) -> Result<Vec<Image>, Error> {
    let load = |path: &PathBuf| match Image::load(path)? {
        Image { table: None, name, .. } => Err(Error::NoTable(name)),
        image => Ok(image),
    };
    paths.iter().map(load).collect()
}

/// The entries that begin a run.
pub fn preamble(
    start_utc_ns: Option<u64>,
    options: &Options,
    sources: impl Iterator<Item = Control>,
    images: &[Image],
) -> Vec<Entry> {
    let run = Control::Run { start_utc_ns, options: options.clone() };
    let controls = [run].into_iter().chain(sources).map(|control| control.at(Duration::ZERO));
    controls.chain(tables(images)).collect()
}

/// An entry for each different table.
pub fn tables(images: &[Image]) -> Vec<Entry> {
    let mut seen = std::collections::HashSet::new();
    let entries = images.iter().filter_map(|image| {
        let table = image.table.as_ref().filter(|table| seen.insert(table.identity()))?;
        // The file's folders would only tell a colleague about this machine.
        let name = std::path::Path::new(&image.name).file_name()?.to_string_lossy().into();
        Some(Entry {
            time: Duration::ZERO,
            content: Content::Table { name, bytes: table.bytes().into() },
        })
    });
    entries.collect()
}
