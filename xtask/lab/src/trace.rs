use crate::Firmware;
use motetrace_bridge::{Content, Control, Decoder, Entry, Opened, Options};
use motetrace_events::{Event, Gap, Item, Kind, Notice, Output, Summary};
use std::time::Duration;

/// What the host makes of one mote's bytes.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In order.
    pub items: Vec<Item>,
    /// When the host gave each item.
    pub shown_at: Vec<Duration>,
    /// What it had to say.
    pub notices: Vec<Notice>,
    /// Its totals.
    pub summary: Summary,
}

impl Trace {
    /// Decodes bytes as a live capture would that has the firmware's ELF file.
    pub fn decode(firmware: &Firmware, arrivals: &[(Duration, Vec<u8>)]) -> Self {
        let table = firmware.image.table.as_ref();
        Self::decode_at(firmware, arrivals, table.and_then(|table| Some(table.build()?.baud)))
    }

    /// Decodes them as a file, which has no arrival times.
    pub fn decode_file(firmware: &Firmware, wire: &[u8]) -> Self {
        Self::decode_at(firmware, &[(Duration::ZERO, wire.into())], None)
    }

    /// Decodes what a port gave at this baud rate.
    pub fn decode_at(
        firmware: &Firmware,
        arrivals: &[(Duration, Vec<u8>)],
        baud: Option<u32>,
    ) -> Self {
        let table = firmware.image.table.as_ref();
        let opened = Control::Opened(Opened { name: "port".into(), baud, ..Opened::default() });
        let table =
            table.map(|table| Content::Table { name: "elf".into(), bytes: table.bytes().into() });
        let preamble = table.into_iter().chain([Content::Control(opened)]);
        let preamble = preamble.map(|content| Entry { time: Duration::ZERO, content });
        let bytes = arrivals.iter().map(|(time, bytes)| Entry {
            time: *time,
            content: Content::Bytes { source: 0, bytes: bytes.clone() },
        });
        Self::of(Decoder::new(&Options::default(), Summary::default()), preamble.chain(bytes))
    }

    /// Decodes these entries, and ends the run.
    pub fn of(mut decoder: Decoder, entries: impl IntoIterator<Item = Entry>) -> Self {
        let mut trace = Self::default();
        for entry in entries {
            decoder.push(&entry).iter().for_each(|output| trace.add(output.clone(), entry.time));
        }
        let (rest, summary) = decoder.finish();
        rest.into_iter().for_each(|output| trace.add(output, Duration::MAX));
        Self { summary, ..trace }
    }

    fn add(&mut self, output: Output, time: Duration) {
        match output {
            Output::Item(item) => {
                self.items.push(item);
                self.shown_at.push(time);
            }
            Output::Notice(notice) => self.notices.push(notice),
            _ => {}
        }
    }

    /// The events among the items.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.items.iter().filter_map(|item| match &item.kind {
            Kind::Event(event) => Some(event),
            _ => None,
        })
    }

    /// The gaps among the items.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.items.iter().filter_map(|item| match &item.kind {
            Kind::Gap(gap) => Some(gap),
            _ => None,
        })
    }
}
