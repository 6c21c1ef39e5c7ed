//! The password and the certificates for a broker.

use crate::{Address, Error};
use motetrace_text::Limit;
use rumqttc::{MqttOptions, TlsConfiguration, Transport};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// MQTT has two bytes for a password's length.
const MAX_PASSWORD: usize = u16::MAX as usize;

/// What it takes to be let in, and to trust the broker.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// For the address's user.
    pub password: Option<Password>,
    /// The certificates to trust. Without it, the system's.
    pub ca_file: Option<PathBuf>,
    /// This client's certificate, and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// It cannot be printed.
#[derive(Clone)]
pub struct Password(String);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password")
    }
}

impl Password {
    /// The first line of a text that comes from `place`.
    pub fn new(text: &str, place: &str) -> Result<Self, Error> {
        let line = text.lines().next().unwrap_or_default();
        match line.len() {
            1..=MAX_PASSWORD => Ok(Self(line.into())),
            _ => Err(unusable(Path::new(place), "its first line is no password", PASSWORD)),
        }
    }

    /// The first line of a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = read(path, PASSWORD)?;
        if text.lines().next().is_some_and(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(unusable(path, "it is not UTF-8", PASSWORD));
        }
        Self::new(&text, &path.display().to_string())
    }
}

const PASSWORD: &str = "give --password-file a file with the password as its only line";
const CERTIFICATE: &str = "give a certificate as PEM, which has -----BEGIN CERTIFICATE-----";
const KEY: &str = "give --key the key of the certificate in --cert, as PEM and with no passphrase";

fn unusable(path: &Path, cause: impl ToString, help: &'static str) -> Error {
    Error::File { path: path.display().to_string(), cause: cause.to_string(), help }
}

fn read(path: &Path, help: &'static str) -> Result<String, Error> {
    let bytes = Limit::CREDENTIALS.read_file(path).map_err(|cause| unusable(path, cause, help))?;
    Ok(motetrace_text::decode(&bytes))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let all: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(read(path, CERTIFICATE)?.as_bytes()).collect();
    let all = all.ok().filter(|all| !all.is_empty());
    all.ok_or_else(|| unusable(path, "it holds no certificate", CERTIFICATE))
}

impl Access {
    pub(crate) fn apply(&self, address: &Address, options: &mut MqttOptions) -> Result<(), Error> {
        match (&address.user, &self.password) {
            (None, Some(_)) => return Err(Error::NoUser(address.to_string())),
            (None, None) => {}
            (Some(user), password) => {
                options.set_credentials(user, password.as_ref().map_or("", |it| &it.0));
            }
        }
        if address.has_tls {
            let tls = TlsConfiguration::Rustls(Arc::new(self.tls(address)?));
            options.set_transport(Transport::Tls(tls));
        } else if self.ca_file.is_some() || self.identity.is_some() {
            return Err(Error::NoTls(address.to_string()));
        }
        Ok(())
    }

    fn roots(&self) -> Result<RootCertStore, Error> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.ca_file {
            Some(path) => certificates(path)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        match &self.ca_file {
            _ if !roots.is_empty() => Ok(roots),
            Some(path) => Err(unusable(path, "its certificate is damaged", CERTIFICATE)),
            None => Err(Error::NoRoots),
        }
    }

    fn tls(&self, address: &Address) -> Result<ClientConfig, Error> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no cmake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::Broker {
                address: address.to_string(),
                cause: cause.to_string(),
                help: "this build of motetrace lacks TLS",
            })?
            .with_root_certificates(self.roots()?);
        let Some((certificate, path)) = &self.identity else {
            return Ok(builder.with_no_client_auth());
        };
        let chain = certificates(certificate)?;
        // The parser's own words could quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(read(path, KEY)?.as_bytes())
            .map_err(|_| unusable(path, "it holds no key that can be read", KEY))?;
        builder.with_client_auth_cert(chain, key).map_err(|cause| match cause {
            rustls::Error::InconsistentKeys(_) => {
                unusable(path, "it is the key of another certificate", KEY)
            }
            rustls::Error::InvalidCertificate(cause) => {
                unusable(certificate, cause, "give --cert a certificate of X.509 version 3")
            }
            cause => unusable(path, cause, KEY),
        })
    }
}
