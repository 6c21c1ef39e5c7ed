//! Passwords, certificates, and what is said when they are wrong.

use super::broker::{self, Broker, PASSWORD, TLS};
use crate::flashing::mock::Cable;
use crate::program::{Folder, Running};

#[test]
fn each_way_not_to_get_in_has_its_own_message_and_none_shows_the_password() {
    let folder = Folder::empty();
    broker::credentials(&folder);
    folder.write("wrong", "wrong-horse");
    let mut broker = Broker::new(&folder, TLS);
    let (port, cable) = (broker.port, Cable::new());
    let (secure, trusting) = (format!("mqtts://lab@127.0.0.1:{port}/a"), "--ca-file ca.pem");
    for (line, part) in [
        (format!("{secure} {trusting} --password-file wrong"), "refuses the user or the password"),
        (format!("{secure} --ca-file stranger.pem"), "not signed by a CA that is trusted"),
        (format!("mqtts://localhost:{port}/a {trusting}"), "certificate is for another host"),
        (format!("mqtts://lab:{PASSWORD}@127.0.0.1:{port}/a"), "address has a password"),
        (format!("mqtt://127.0.0.1:{port}/a {trusting}"), "has no TLS"),
        (format!("{secure} --ca-file password"), "password: it holds no certificate"),
        (format!("{secure} --password-file nowhere"), "cannot use nowhere"),
        (format!("{secure} {trusting} --cert client.pem --key ca.key"), "of another certificate"),
    ] {
        for role in ["", &format!("{} --gateway g --publish", cable.port)] {
            let refusal =
                folder.refuses(&format!("capture -o a.mcap {role} {line}"), &[part, "help:"]);
            assert!(!refusal.err.contains("horse"), "{}", refusal.err);
        }
    }
    folder.refuses(&format!("capture mqtt://127.0.0.1:{port}/a"), &["with TLS needs mqtts://"]);
    folder.refuses(&format!("capture {secure} {}", cable.port), &["no other source"]);
    folder.refuses(&format!("capture {secure} --baud 9600"), &["--baud is for ports"]);
    for scheme in ["ssl", "tcp"] {
        let line = format!("capture {scheme}://lab:{PASSWORD}@127.0.0.1:{port}/a");
        assert!(!folder.refuses(&line, &["mqtt://USER@HOST/TOPIC"]).err.contains("horse"));
    }
    broker.kill();
    folder.refuses(&format!("capture {secure} {trusting}"), &["refused", "check that it runs"]);
    assert!(!folder.path("a.mcap").exists() && !folder.path("g.spool").exists());
}

#[test]
fn the_systems_roots_a_password_in_the_environment_and_a_client_certificate_get_in() {
    let folder = Folder::empty();
    broker::credentials(&folder);
    let broker = Broker::new(&folder, &format!("{TLS}\nrequire_certificate true"));
    let run = |options: &str| {
        let address = format!("mqtts://lab@127.0.0.1:{}/a", broker.port);
        let mut command = folder.command(&format!("capture {address} --duration 10ms {options}"));
        command.env("SSL_CERT_FILE", "ca.pem").env("MOTETRACE_MQTT_PASSWORD", PASSWORD);
        Running::new(&mut command).finish().err
    };
    let (without, with) = (run(""), run("--cert client.pem --key client.key"));
    assert!(without.contains("--cert and --key"), "{without}");
    assert!(
        with.contains("waiting for gateways") && with.contains("no gateway was heard"),
        "{with}"
    );
}

#[test]
fn files_that_windows_has_saved_get_in() {
    let folder = Folder::empty();
    broker::credentials(&folder);
    let broker = Broker::new(&folder, TLS);
    for name in ["password", "ca.pem", "client.pem", "client.key"] {
        let text = format!("\u{feff}{}", String::from_utf8(folder.read(name)).unwrap());
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        folder.write(&format!("w-{name}"), bytes);
    }
    let files =
        "--password-file w-password --ca-file w-ca.pem --cert w-client.pem --key w-client.key";
    let line = format!("capture mqtts://lab@127.0.0.1:{}/a --duration 10ms {files}", broker.port);
    folder.refuses(&line, &["no gateway was heard"]);
}
