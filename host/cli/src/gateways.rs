//! The options of `capture` for gateways and their collector.

use anyhow::{Context, bail, ensure};
use motetrace_gateways::{Access, Address, Collecting, Password, Publishing, is_name};
use motetrace_pipeline::Role;
use std::path::PathBuf;
use std::time::Duration;

const PASSWORD_VARIABLE: &str = "MOTETRACE_MQTT_PASSWORD";
const SPOOL_BYTES: u64 = 256_000_000;
const LINGER: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(next_help_heading = "Gateways")]
pub struct Gateways {
    /// Be a gateway: also publish the run to mqtt://HOST/TOPIC or mqtts://USER@HOST:PORT/TOPIC.
    /// With no SOURCE, only deliver what earlier runs have left in the spool
    #[arg(long, value_name = "BROKER")]
    publish: Option<String>,
    /// This gateway's name [default: the computer's]
    #[arg(long, value_name = "NAME", requires = "publish", value_parser = name)]
    gateway: Option<String>,
    /// Where the run waits until a collector has stored it [default: NAME.spool]
    #[arg(long, value_name = "FOLDER", requires = "publish")]
    spool: Option<PathBuf>,
    /// Beyond this size the spool's oldest data becomes a gap [default: 256MB]
    #[arg(long, value_name = "SIZE", requires = "publish", value_parser = crate::saving::size)]
    spool_size: Option<u64>,
    /// How long a gateway that ends waits for a collector [default: 10s]
    #[arg(long, value_name = "DURATION", requires = "publish", value_parser = humantime::parse_duration)]
    linger: Option<Duration>,
    /// For a collector: the gateways that must take part
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = name)]
    expect: Vec<String>,
    /// For a collector: how long a silent gateway holds up the others [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    gateway_wait: Option<Duration>,
    /// For a collector: begin at the present, and leave the spools to another
    #[arg(long)]
    peek: bool,
    /// A file with the password for the broker [default: $MOTETRACE_MQTT_PASSWORD]
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// Trust a broker whose certificate this CA has signed [default: the system's CAs]
    #[arg(long, value_name = "FILE.pem")]
    ca_file: Option<PathBuf>,
    /// Show this certificate to the broker
    #[arg(long, value_name = "FILE.pem")]
    cert: Option<PathBuf>,
    /// That certificate's key [default: in its file]
    #[arg(long, value_name = "FILE.pem", requires = "cert")]
    key: Option<PathBuf>,
}

fn name(text: &str) -> Result<String, &'static str> {
    is_name(text).then(|| text.into()).ok_or("write up to 64 letters, digits, `-`, `_` and `.`")
}

fn computers_name() -> Option<String> {
    let asked = || std::process::Command::new("hostname").output().ok();
    let name = std::fs::read_to_string("/proc/sys/kernel/hostname").ok();
    let name = name.or_else(|| String::from_utf8(asked()?.stdout).ok())?;
    Some(name.trim().to_owned()).filter(|name| is_name(name))
}

impl Gateways {
    fn access(&self, address: &Address) -> anyhow::Result<Access> {
        // The variable may be meant for another broker.
        let variable = std::env::var(PASSWORD_VARIABLE).ok();
        let variable = variable.filter(|text| !text.is_empty() && address.has_user());
        let password = match &self.password_file {
            Some(path) => Some(Password::read(path)?),
            None => variable.map(|text| Password::new(&text, PASSWORD_VARIABLE)).transpose()?,
        };
        let key = self.key.as_ref().or(self.cert.as_ref()).cloned();
        Ok(Access { password, ca_file: self.ca_file.clone(), identity: self.cert.clone().zip(key) })
    }

    /// What a capture of these sources is. `for_ports` is an option that only ports can follow.
    pub fn role(self, sources: &[String], for_ports: Option<&str>) -> anyhow::Result<Role> {
        if let Some(source) = sources.iter().find(|source| Address::is_meant(source)) {
            let address = Address::parse(source)?;
            ensure!(
                sources.len() == 1 && self.publish.is_none(),
                "a capture of {address} can have no other source, and cannot publish\n  help: \
                 capture this computer's ports as one more gateway, with --publish"
            );
            if let Some(option) = for_ports {
                bail!(
                    "{option} is for ports, and not for a broker\n  help: pass it to the gateways"
                );
            }
            let (access, patience) =
                (self.access(&address)?, self.gateway_wait.unwrap_or(PATIENCE));
            let Self { expect: expected, peek: peeks, .. } = self;
            return Ok(Role::Collector(Collecting { address, access, expected, patience, peeks }));
        }
        ensure!(
            self.expect.is_empty() && self.gateway_wait.is_none() && !self.peek,
            "--expect, --gateway-wait and --peek are for a collector\n  help: its SOURCE is \
             mqtt://HOST/TOPIC"
        );
        let Some(address) = self.publish.as_deref().map(Address::parse).transpose()? else {
            ensure!(
                self.password_file.is_none() && self.ca_file.is_none() && self.cert.is_none(),
                "a password or a certificate is given, but no broker\n  help: pass --publish too"
            );
            return Ok(Role::Alone);
        };
        let access = self.access(&address)?;
        let name = self.gateway.or_else(computers_name);
        let name =
            name.context("this computer's name is not known\n  help: pass --gateway NAME")?;
        Ok(Role::Gateway(Publishing {
            address,
            access,
            spool: self.spool.unwrap_or_else(|| format!("{name}.spool").into()),
            name,
            spool_bytes: self.spool_size.unwrap_or(SPOOL_BYTES),
            linger: self.linger.unwrap_or(LINGER),
        }))
    }
}
