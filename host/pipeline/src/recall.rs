//! Brings the tables of flashed firmware into a live run, when a mote turns out to need one.

use motetrace_bridge::{Content, Control, Decoder, Entry};
use motetrace_flash::{Firmware, Remembered};
use motetrace_image::Image;
use std::collections::{HashSet, VecDeque};
use std::time::Duration;

/// A table is stored again after this long, which puts it into another chunk of the file.
const REPEAT_AFTER: Duration = Duration::from_secs(1);

pub struct Recall {
    remembered: Remembered,
    /// The identities whose tables are in the run.
    known: HashSet<u32>,
    /// Whether the run names images, so that other firmware is a surprise.
    has_images: bool,
    repeats: VecDeque<Entry>,
}

impl Recall {
    pub fn new(remembered: Remembered, images: &[Image]) -> Self {
        let tables = images.iter().filter_map(|image| image.table.as_ref());
        let known = tables.map(|table| table.identity().0).collect();
        Self { remembered, known, has_images: !images.is_empty(), repeats: VecDeque::new() }
    }

    /// The entries that must follow at once on the one that `decoder` has had at `time`.
    pub fn after(&mut self, time: Duration, decoder: &mut Decoder) -> Vec<Entry> {
        let mut entries = Vec::from_iter(self.repeats.pop_front_if(|repeat| repeat.time <= time));
        for identity in decoder.take_unknown_firmware() {
            if !self.known.contains(&identity.0)
                && let Some(Firmware { name, table }) = self.remembered.firmware(identity)
            {
                self.known.insert(identity.0);
                if self.has_images {
                    let message = format!(
                        "a mote runs firmware {identity}, flashed earlier from {name}, and none of \
                         the deployment's present images"
                    );
                    entries.push(Control::Warning { message }.at(time));
                }
                let content = Content::Table { name, bytes: table.bytes().into() };
                self.repeats
                    .push_back(Entry { time: time + REPEAT_AFTER, content: content.clone() });
                entries.push(Entry { time, content });
            }
        }
        entries
    }
}
