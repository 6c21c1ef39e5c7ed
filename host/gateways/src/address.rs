//! Where a broker is, and the topics under which gateways speak.

use crate::Error;
use std::fmt;
use std::net::IpAddr;

const MAX_NAME: usize = 64;
/// MQTT allows 65,535 bytes for a string, and a gateway's name is added.
const MAX_TEXT: usize = 4096;

/// `mqtt://USER@HOST:PORT/TOPIC`, or the same with `mqtts`. It never holds a password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(crate) has_tls: bool,
    pub(crate) user: Option<String>,
    pub(crate) host: String,
    pub(crate) port: u16,
    topic: String,
}

/// Whether a gateway can have this name, which becomes part of a topic and of a folder's name.
pub fn is_name(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    is_plain && (1..=MAX_NAME).contains(&text.len())
}

fn scheme(text: &str) -> Option<(bool, &str)> {
    let (scheme, rest) = text.split_once("://")?;
    let has_tls = scheme.eq_ignore_ascii_case("mqtts");
    (has_tls || scheme.eq_ignore_ascii_case("mqtt")).then_some((has_tls, rest))
}

impl Address {
    /// Whether a source is meant as one.
    pub fn is_meant(text: &str) -> bool {
        scheme(text).is_some()
    }

    /// No error repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (has_tls, rest) = scheme(text).ok_or(Error::Address("has no mqtt:// or mqtts://"))?;
        let (user, rest) = rest.rsplit_once('@').map_or((None, rest), |(u, rest)| (Some(u), rest));
        if user.is_some_and(|user| user.contains(':')) {
            return Err(Error::PasswordInAddress);
        }
        let (place, topic) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0)),
            None => (place, Some(if has_tls { 8883 } else { 1883 })),
        };
        let (host, topic) = (host.trim_matches(['[', ']']), topic.trim_end_matches('/'));
        let port = port.ok_or(Error::Address("has a port that is no number from 1 to 65535"))?;
        let flaw = if host.is_empty() {
            "has no host"
        } else if topic.is_empty() {
            "has no topic"
        } else if topic.contains(['#', '+', '?']) || topic.starts_with('$') {
            "has a topic with #, +, ? or a leading $"
        } else if text.len() > MAX_TEXT || text.contains(char::is_control) {
            "is too long, or has a control character"
        } else {
            let user = user.filter(|user| !user.is_empty()).map(String::from);
            return Ok(Self { has_tls, user, host: host.into(), port, topic: topic.into() });
        };
        Err(Error::Address(flaw))
    }

    /// Whether it names who logs in.
    pub fn has_user(&self) -> bool {
        self.user.is_some()
    }

    pub(crate) fn is_local(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The topic on which a gateway speaks.
    pub(crate) fn up(&self, gateway: &str) -> String {
        format!("{}/{gateway}/up", self.topic)
    }

    /// That on which it is asked.
    pub(crate) fn down(&self, gateway: &str) -> String {
        format!("{}/{gateway}/down", self.topic)
    }
}

/// The gateway that speaks on a topic.
pub fn speaker(topic: &str) -> Option<&str> {
    topic.rsplit('/').nth(1).filter(|name| is_name(name))
}

/// Without the user, since captures that hold it are handed on.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { has_tls, host, port, topic, .. } = self;
        let (open, close) = if host.contains(':') { ("[", "]") } else { ("", "") };
        write!(f, "mqtt{}://{open}{host}{close}:{port}/{topic}", if *has_tls { "s" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_port_follows_the_scheme_and_the_user_is_not_shown() {
        for (given, shown) in [
            ("mqtt://lab/a/b/", "mqtt://lab:1883/a/b"),
            ("MQTTS://me@example.org@lab/a", "mqtts://lab:8883/a"),
            ("mqtt://[::1]/a", "mqtt://[::1]:1883/a"),
            ("mqtt://[::1]:9/a", "mqtt://[::1]:9/a"),
        ] {
            assert_eq!(Address::parse(given).unwrap().to_string(), shown);
        }
    }

    #[test]
    fn a_refusal_names_the_flaw_and_never_a_password() {
        for (given, flaw) in [
            ("mqtt://me:se/c@ret@lab/a", "has a password"),
            ("mqtt://me:secret/a", "no number"),
            ("http://me:secret@lab/a", "no mqtt://"),
            ("mqtt://lab", "no topic"),
            ("mqtt:///a", "no host"),
            ("mqtt://lab/a/#", "a topic with #"),
        ] {
            let message = Address::parse(given).unwrap_err().to_string();
            assert!(message.contains(flaw) && !message.contains("ret"), "{message}");
        }
    }
}
