use crate::options::OutputFormat;
use crate::printer;
use motetrace_events::Severity;
use motetrace_flash::ports::{self, Attached};
use serde_json::{Value, json};
use std::process::ExitCode;

/// List the serial ports, and what their USB ids suggest is on them
///
/// No port is opened, so no board is reset.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace ports")]
pub struct Arguments {
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    format: OutputFormat,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let all = ports::attached();
    if all.is_empty() {
        let help = "check the cable. A port that is not listed can still be named";
        printer::notice(&Severity::Note.notice("no serial port was found").help(help));
    }
    let rows = all.iter().map(|port| row(port, &all)).collect();
    printer::table(arguments.format, ["PORT", "SEEMS", "USB", "PRODUCT", "SERIAL"], rows)?;
    Ok(ExitCode::SUCCESS)
}

fn row(port: &Attached, all: &[Attached]) -> ([String; 5], Value) {
    let usb = port.usb.as_ref();
    let id = usb.map(|usb| usb.id.to_string());
    let product = usb.and_then(|usb| usb.product.clone());
    let serial = usb.and_then(|usb| usb.serial.clone());
    let object = json!({
        "kind": "port", "path": port.name, "seems": port.seems(), "role": port.role(all),
        "usb": id, "product": product, "serial": serial,
    });
    let guess = Some(port.guess(all)).filter(|guess| !guess.is_empty());
    let cells = [Some(port.name.clone()), guess, id, product, serial];
    (cells.map(|cell| cell.unwrap_or_else(|| "-".into())), object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_port_of_a_mib520_is_shown_with_its_role() {
        let all = [0, 1].map(|number| {
            let usb = ports::Usb {
                id: "0403:6010".to_owned().try_into().unwrap(),
                product: None,
                serial: Some("XB7".into()),
                socket: Some("1-4".into()),
                interface: Some(number),
            };
            Attached { name: format!("/dev/ttyUSB{number}"), usb: Some(usb) }
        });
        let (cells, _) = row(&all[1], &all);
        assert_eq!(cells, ["/dev/ttyUSB1", "mib520, data port", "0403:6010", "-", "XB7"]);
        let (_, object) = row(&all[0], &all);
        assert_eq!([&object["seems"][0], &object["role"]], ["mib520", "program"]);
    }
}
