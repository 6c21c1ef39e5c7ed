//! The connection to the broker. A thread of its own makes it, and makes it again for ever.
//!
//! All is sent at most once, in a clean session: what is lost is asked for again anyway.

use crate::{Access, Address, Error};
use motetrace_events::{Notice, Severity};
use rumqttc::{
    Client, ConnectReturnCode, Connection, ConnectionError, MqttOptions, Outgoing, Packet, QoS,
    Request, StateError, Subscribe, SubscribeReasonCode, TlsError,
};
use rustls::CertificateError;
use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::time::{Duration, Instant};

const RETRY: Duration = Duration::from_millis(500);
/// A broker that refuses logs each try, and will not change its mind soon.
const RETRY_REFUSED: Duration = Duration::from_secs(5);
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// For the connection, and for each write to it.
pub const PATIENCE: Duration = Duration::from_secs(10);
const FAREWELL: Duration = Duration::from_secs(1);
/// Room for the tables of many firmwares in one message.
const MAX_PACKET: usize = 16 << 20;
/// So many messages wait in each direction. Further ones are dropped.
const WAITING: usize = 1024;

pub enum Event {
    Connected,
    Failed(Failure),
    Message { topic: String, bytes: Vec<u8> },
}

#[derive(Clone, PartialEq, Eq)]
pub struct Failure {
    pub cause: String,
    pub help: &'static str,
    /// Whether trying again is of no use until somebody has changed a setting.
    pub is_refusal: bool,
}

pub struct Link {
    pub address: Address,
    client: Client,
    events: Receiver<Event>,
    /// Why there is no connection, while there is none.
    pub failure: Option<Failure>,
    notices: Vec<Notice>,
}

impl Link {
    /// Waits so long for the outcome of the first try. Only a refusal is an error.
    pub fn open(
        address: &Address,
        access: &Access,
        filter: String,
        wait: Duration,
    ) -> Result<Self, Error> {
        // Every broker takes 23 letters and digits.
        let id = format!("mote{:016x}", crate::random());
        let mut options = MqttOptions::new(id, &address.host, address.port);
        options.set_keep_alive(KEEP_ALIVE).set_max_packet_size(MAX_PACKET, MAX_PACKET);
        access.apply(address, &mut options)?;
        let (client, mut connection) = Client::new(options, WAITING);
        connection.eventloop.network_options.set_tcp_nodelay(true);
        connection.eventloop.network_options.set_connection_timeout(PATIENCE.as_secs());
        let (sender, events) = mpsc::sync_channel(WAITING);
        std::thread::spawn(move || keep_up(connection, &filter, &sender));
        let failure = match events.recv_timeout(wait) {
            Ok(Event::Failed(failure)) => Some(failure),
            Ok(_) => None,
            Err(_) => Some(explain(&ConnectionError::NetworkTimeout)),
        };
        let is_exposed = access.password.is_some() && !address.has_tls && !address.is_local();
        let warning = format!("the password travels to {address} unencrypted");
        let warning = is_exposed.then(|| Severity::Warning.notice(warning).help("use mqtts://"));
        let notices = Vec::from_iter(warning);
        let link = Self { address: address.clone(), client, events, failure, notices };
        match &link.failure {
            Some(failure) if failure.is_refusal => Err(link.error(failure)),
            _ => Ok(link),
        }
    }

    pub fn error(&self, Failure { cause, help, .. }: &Failure) -> Error {
        Error::Broker { address: self.address.to_string(), cause: cause.clone(), help }
    }

    pub fn is_up(&self) -> bool {
        self.failure.is_none()
    }

    /// The next message, with its topic. It may give none before `patience` is over.
    pub fn receive(&mut self, patience: Duration) -> Option<(String, Vec<u8>)> {
        let address = &self.address;
        match self.events.recv_timeout(patience) {
            Ok(Event::Message { topic, bytes }) => return Some((topic, bytes)),
            Ok(Event::Connected) => {
                let back = || Severity::Note.notice(format!("the broker {address} is back"));
                self.notices.extend(self.failure.take().map(|_| back()));
            }
            Ok(Event::Failed(failure)) => {
                let Failure { cause, help, is_refusal } = &failure;
                let warning =
                    Severity::Warning.notice(format!("the broker {address} is away: {cause}"));
                if self.failure.as_ref().is_none_or(|last| *is_refusal && *last != failure) {
                    let usual = "the gateways spool until it is back";
                    self.notices.push(warning.help(if *is_refusal { help } else { usual }));
                }
                self.failure = Some(failure);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(patience),
        }
        None
    }

    /// Never waits.
    pub fn send(&self, topic: String, bytes: Vec<u8>) {
        if self.is_up() {
            let _ = self.client.try_publish(topic, QoS::AtMostOnce, false, bytes);
        }
    }

    /// What has happened to the connection since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }
}

/// Gives the last messages a moment to leave.
impl Drop for Link {
    fn drop(&mut self) {
        let end = Instant::now() + FAREWELL;
        if self.client.try_disconnect().is_ok() && self.is_up() {
            while let Some(rest) = end.checked_duration_since(Instant::now())
                && self.events.recv_timeout(rest).is_ok()
            {}
        }
    }
}

/// Ends when nobody takes its events.
fn keep_up(mut connection: Connection, filter: &str, events: &SyncSender<Event>) {
    use rumqttc::Event::{Incoming, Outgoing as Sent};
    let mut is_leaving = false;
    while let Ok(happened) = connection.recv() {
        let event = match happened {
            Ok(Incoming(Packet::ConnAck(_))) => {
                let subscribe = Request::Subscribe(Subscribe::new(filter, QoS::AtMostOnce));
                connection.eventloop.pending.push_front(subscribe);
                continue;
            }
            Ok(Incoming(Packet::SubAck(ack))) => match ack.return_codes[..] {
                [SubscribeReasonCode::Success(_)] => Event::Connected,
                _ => {
                    connection.eventloop.clean();
                    let cause = format!("it does not let this client read {filter}");
                    Event::Failed(Failure { cause, help: "check its ACL", is_refusal: true })
                }
            },
            Ok(Incoming(Packet::Publish(message))) if !message.retain => {
                let (topic, bytes) = (message.topic, message.payload.into());
                match events.try_send(Event::Message { topic, bytes }) {
                    Err(TrySendError::Disconnected(_)) => return,
                    _ => continue,
                }
            }
            // To close at once could reset the connection before the broker has read all.
            Ok(other) => {
                is_leaving |= other == Sent(Outgoing::Disconnect);
                continue;
            }
            Err(_) if is_leaving => return,
            Err(error) => Event::Failed(explain(&error)),
        };
        let pause = match &event {
            Event::Failed(Failure { is_refusal: true, .. }) => RETRY_REFUSED,
            Event::Failed(_) => RETRY,
            _ => Duration::ZERO,
        };
        if events.send(event).is_err() {
            return;
        }
        std::thread::sleep(pause);
    }
}

const REACH: &str = "check that it runs, and its host and port";
const SCHEME: &str = "a port with TLS needs mqtts://, and one without mqtt://";
const CLIENT: &str = "it may want a certificate that its CA has signed, in --cert and --key";

fn failure(cause: impl ToString, help: &'static str, is_refusal: bool) -> Failure {
    Failure { cause: cause.to_string(), help, is_refusal }
}

fn explain(error: &ConnectionError) -> Failure {
    use ConnectReturnCode::{BadUserNamePassword, NotAuthorized, ServiceUnavailable};
    use ConnectionError::{ConnectionRefused, Io, MqttState, Tls};
    match error {
        ConnectionRefused(BadUserNamePassword | NotAuthorized) => failure(
            "it refuses the user or the password",
            "write USER@ before the host, and pass --password-file or set MOTETRACE_MQTT_PASSWORD. \
             Spaces at the password's ends count",
            true,
        ),
        ConnectionRefused(ServiceUnavailable) => failure("it is out of service", REACH, false),
        ConnectionRefused(code) => {
            failure(format!("it refuses with {code:?}"), "it must speak MQTT 3.1.1", true)
        }
        Io(error)
        | Tls(TlsError::Io(error))
        | MqttState(
            StateError::Io(error) | StateError::Deserialization(rumqttc::Error::Io(error)),
        ) => explain_io(error),
        Tls(TlsError::DNSName(_)) => failure("no certificate can name that host", REACH, true),
        MqttState(StateError::ConnectionAborted) => hung_up(),
        ConnectionError::NetworkTimeout
        | ConnectionError::FlushTimeout
        | MqttState(StateError::AwaitPingResp) => failure("it does not answer", REACH, false),
        other => failure(format!("it does not speak MQTT ({other})"), SCHEME, false),
    }
}

fn hung_up() -> Failure {
    let help = "a port with TLS needs mqtts://, and maybe --cert and --key; one without, mqtt://";
    failure("it has hung up", help, false)
}

fn explain_io(error: &io::Error) -> Failure {
    use CertificateError::{NotValidForName, NotValidForNameContext, UnknownIssuer};
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    use rustls::Error::{AlertReceived, InvalidCertificate};
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(UnknownIssuer)) => failure(
            "its certificate is not signed by a CA that is trusted here",
            "pass the certificate of its CA with --ca-file",
            true,
        ),
        Some(InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => failure(
            "its certificate is for another host",
            "write the host as the certificate's subjectAltName has it",
            true,
        ),
        // A gateway with no battery may not know the date yet.
        Some(InvalidCertificate(cause @ CertificateError::NotValidYetContext { .. })) => {
            failure(cause, "check this computer's clock", false)
        }
        Some(InvalidCertificate(cause)) => failure(
            format!("its certificate is bad: {cause}"),
            "it needs one of X.509 version 3 that is in date, and signed by the CA in --ca-file",
            true,
        ),
        Some(AlertReceived(alert)) => {
            failure(format!("it refuses this client's TLS with {alert:?}"), CLIENT, true)
        }
        Some(other) => failure(format!("TLS has failed: {other}"), SCHEME, true),
        None => match error.kind() {
            BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => hung_up(),
            _ => failure(error, REACH, false),
        },
    }
}
