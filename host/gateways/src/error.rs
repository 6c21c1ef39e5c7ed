use std::io;

/// Why a gateway or a collector cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "the broker's address {0}\n  help: write mqtt://HOST/TOPIC, or with all its parts \
         mqtts://USER@HOST:PORT/TOPIC"
    )]
    Address(&'static str),
    #[error(
        "the broker's address has a password, which other users of this computer can see\n  help: \
         write mqtts://USER@HOST/TOPIC, and pass --password-file or set MOTETRACE_MQTT_PASSWORD"
    )]
    PasswordInAddress,
    #[error("there is a password, but {0} names no user\n  help: write USER@ before the host")]
    NoUser(String),
    #[error("certificates are given, but {0} has no TLS\n  help: write mqtts://")]
    NoTls(String),
    #[error("cannot use {path}: {cause}\n  help: {help}")]
    File { path: String, cause: String, help: &'static str },
    #[error(
        "this system trusts no certificates\n  help: pass that of the broker's CA with --ca-file"
    )]
    NoRoots,
    #[error("cannot use the broker {address}: {cause}\n  help: {help}")]
    Broker { address: String, cause: String, help: &'static str },
    #[error("cannot use the spool {0}: {1}\n  help: give --spool a folder that you may write to")]
    Spool(String, io::Error),
    #[error(
        "another capture uses the spool {0}\n  help: give each gateway its own name, with --gateway"
    )]
    SpoolInUse(String),
}
