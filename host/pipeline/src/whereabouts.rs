//! Where a source that is gone may turn up again.
//!
//! Opening a port resets an Arduino and takes its bytes, so a name alone is not trusted if the
//! system may give it to another device.

use motetrace_bridge::port::is_pty;
use motetrace_flash::ports::{self, Adapter, Attached};
use std::path::Path;
use std::time::SystemTime;

pub struct Whereabouts {
    /// As the user gave it.
    name: String,
    /// What was behind the name when it was last opened.
    adapter: Option<Adapter>,
    /// When the name was made a link, as that was when it was last opened.
    linked: Option<SystemTime>,
}

impl Whereabouts {
    pub fn of(name: &str, attached: &[Attached]) -> Self {
        let adapter = ports::find(name, attached).and_then(|port| Adapter::of(port, attached));
        Self { name: name.into(), adapter, linked: linked(name) }
    }

    pub fn is_remote(&self) -> bool {
        motetrace_bridge::port::is_remote(&self.name)
    }

    pub fn is_recognisable(&self) -> bool {
        self.adapter.is_some()
    }

    /// The number of a pseudo-terminal goes to whoever opens a window next.
    pub fn can_return(&self) -> bool {
        self.linked.is_some() || !is_pty(&self.name)
    }

    /// Takes note of what is attached just as the source has gone.
    pub fn lose(&mut self, attached: &[Attached]) {
        self.adapter.iter_mut().for_each(|adapter| adapter.beware_of_twins(attached));
    }

    /// The name to try now, if there is one.
    pub fn locate(&self, attached: &[Attached]) -> Option<String> {
        let name = &self.name;
        let by_adapter = || Some(self.adapter.as_ref()?.find(attached)?.name.clone());
        let linked = linked(name);
        // A link says what the user means, such as a socket. But adapters with no serial number
        // share one link in `by-id`.
        let is_meant = linked.is_some() && !name.contains("/by-id/");
        if self.adapter.is_some() && !is_meant {
            let found = by_adapter()?;
            let has_its_name = ports::real_name(name) == ports::real_name(&found);
            return Some(if has_its_name { name.clone() } else { found });
        }
        let is_stale = is_pty(name) && linked == self.linked;
        let is_there = self.is_remote() || cfg!(windows) || Path::new(name).exists();
        (is_there && !is_stale).then(|| name.clone()).or_else(by_adapter)
    }

    /// The same source, now that it is about to be opened under the name `found`.
    pub fn renewed(&self, found: &str, attached: &[Attached]) -> Self {
        let adapter = Self::of(found, attached).adapter;
        let adapter = match (adapter, &self.adapter) {
            (Some(new), Some(old)) => Some(new.succeeding(old)),
            (new, _) => new,
        };
        Self { name: self.name.clone(), adapter, linked: linked(&self.name) }
    }
}

fn linked(name: &str) -> Option<SystemTime> {
    // On Windows that would open the port.
    let metadata = cfg!(unix).then(|| std::fs::symlink_metadata(name).ok())??;
    metadata.modified().ok().filter(|_| metadata.is_symlink())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use motetrace_flash::ports::Usb;
    use std::os::unix::fs::symlink;

    /// Files stand for the devices.
    struct Dev(tempfile::TempDir);

    impl Dev {
        fn name(&self, name: &str) -> String {
            self.0.path().join(name).display().to_string()
        }

        fn plug(&self, name: &str, serial: Option<&str>, socket: &str, interface: u8) -> Attached {
            std::fs::write(self.name(name), "").unwrap();
            let (id, interface) = ("0403:6010".to_owned().try_into().unwrap(), Some(interface));
            let (serial, socket) = (serial.map(String::from), Some(socket.into()));
            let usb = Usb { id, product: None, serial, socket, interface };
            Attached { name: self.name(name), usb: Some(usb) }
        }

        fn link(&self, name: &str, to: &str) -> String {
            let path = self.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            let _ = std::fs::remove_file(&path);
            symlink(self.name(to), &path).unwrap();
            self.name(name)
        }
    }

    fn dev() -> Dev {
        Dev(tempfile::tempdir().unwrap())
    }

    #[test]
    fn an_adapter_is_known_by_its_serial_number_and_not_by_the_name_that_it_had() {
        let dev = dev();
        let ours = Whereabouts::of(&dev.name("usb1"), &[dev.plug("usb1", Some("XB7"), "1-1", 1)]);
        let mut attached = vec![dev.plug("usb1", Some("other"), "1-1", 1)];
        assert_eq!(ours.locate(&attached), None);
        attached.extend([0, 1].map(|n| dev.plug(&format!("usb{}", 8 + n), Some("XB7"), "2-4", n)));
        assert_eq!(ours.locate(&attached), Some(dev.name("usb9")));
    }

    #[test]
    fn without_a_serial_number_of_its_own_it_must_return_to_its_socket() {
        for (serial, twin_came_later) in [(None, false), (Some("1"), false), (Some("1"), true)] {
            let dev = dev();
            let both = [dev.plug("usb0", serial, "1-1", 0), dev.plug("usb1", serial, "1-2", 0)];
            let at_first = if twin_came_later { &both[..1] } else { &both };
            let mut ours = Whereabouts::of(&dev.link("by-id/usb-clone", "usb0"), at_first);
            dev.link("by-id/usb-clone", "usb1");
            ours.lose(if twin_came_later { &both[1..] } else { &[] });
            assert_eq!(ours.locate(&both[1..]), None);
            let back = [dev.plug("usb2", serial, "1-1", 0)];
            assert_eq!(ours.locate(&back), Some(dev.name("usb2")));
            assert_eq!(ours.renewed(&back[0].name, &back).locate(&both[1..]), None);
        }
    }

    #[test]
    fn a_link_to_a_socket_takes_whatever_is_plugged_in_there() {
        let dev = dev();
        let first = [dev.plug("usb0", Some("broken"), "1-1", 0)];
        let ours = Whereabouts::of(&dev.link("by-path/1-1", "usb0"), &first);
        let spare = [dev.plug("usb5", Some("spare"), "1-1", 0)];
        let link = dev.link("by-path/1-1", "usb5");
        assert_eq!(ours.locate(&spare), Some(link));
    }
}
