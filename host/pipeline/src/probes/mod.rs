//! Places probes on simulated motes. `docs/probes.md` describes them.

mod lookup;
mod place;

pub use lookup::Refusal;

use crate::{Error, Network};
use lookup::Firmware;
use motetrace_boards::Chip;
use motetrace_bridge::Control;
use motetrace_image::program::Program;
use place::Placer;
use std::collections::BTreeMap;
use std::path::Path;

impl Network {
    /// Probes these functions, variables and interrupts, in place of any others, on each mote that
    /// has them. A name that no mote has is an error.
    pub fn probe(&mut self, names: &[String]) -> Result<(), Error> {
        let mut unique = Vec::new();
        for name in names {
            let is_number = !name.is_empty() && name.bytes().all(|c| c.is_ascii_digit());
            let name = if is_number { format!("vector_{name}") } else { name.clone() };
            if !unique.contains(&name) {
                unique.push(name);
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (node, mote) in self.nodes.iter().zip(&mut self.motes) {
            mote.instruments.probes = Default::default();
            if !names.is_empty() {
                groups.entry((node.image, mote.mcu.clone())).or_default().push(mote);
            }
        }
        let (mut placer, mut refusals) = (Placer::default(), Vec::new());
        let firmware_count = groups.len();
        for ((image, mcu), motes) in groups {
            let (image, vectors) = (&self.images[image], Chip::find(&mcu)?.vectors);
            let program = Program::read(image);
            let firmware = Firmware { image: image.name.clone(), mcu, vectors, program };
            let mut found = Vec::new();
            for name in &unique {
                match firmware.find(name) {
                    Ok(subject) => found.push((name, subject)),
                    Err(refusal) => refusals.push(refusal),
                }
            }
            let mut probes = placer.place(&found);
            probes.longjmp = firmware.program.longjmp.clone();
            motes.into_iter().for_each(|mote| mote.instruments.probes = probes.clone());
        }
        // The image that comes closest to having the name says why.
        refusals.sort_by_key(|refusal| refusal.unknown);
        let is_nowhere = |name: &String| {
            refusals.iter().filter(|refusal| refusal.name == *name).count() == firmware_count
        };
        if let Some(at) = refusals.iter().position(|refusal| is_nowhere(&refusal.name)) {
            return Err(Error::Probe(refusals.swap_remove(at).into()));
        }
        for Refusal { name, image, cause, .. } in refusals {
            let file = Path::new(&image).file_name().unwrap_or_default().display();
            placer.warn(format!("`{name}` is not probed in {file}: {cause}"));
        }
        let warnings = placer.warnings().into_iter().map(|message| Control::Warning { message });
        self.probes = placer.definitions.into_iter().map(Control::Probe).chain(warnings).collect();
        Ok(())
    }
}
