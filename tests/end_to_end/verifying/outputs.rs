//! A counterexample as events and as a page, the kept model, and files as people save them.

use super::{assert_has, example, expect};
use motetrace_lab::Browser;
use std::process::Command;

#[test]
fn a_counterexample_is_replayed_drawn_and_found_again_by_hand() {
    let folder = example("needham-schroeder");
    let found = expect(
        &folder,
        "-o attack.jsonl --report attack.html --keep model",
        "violated holds holds",
    );
    let replayed = folder.ok("replay attack.jsonl --format jsonl");
    for field in ["node", "name", "args", "line"] {
        assert_eq!(replayed.column("event", field), found.column("event", field));
    }

    let mut browser = Browser::start().unwrap();
    browser.open(&folder.path("attack.html")).unwrap();
    let mut texts = |selector: &str| {
        let all = browser.evaluate(&format!(
            "[...document.querySelectorAll('{selector}')].map(it => it.innerText).join('|')"
        ));
        all.unwrap().as_str().unwrap().to_string()
    };
    assert_eq!(texts(".overall strong"), "violated: secrecy");
    assert_has(
        &texts(".hostile:has(.arrow.back) .label"),
        &["forged: Opening", "|forged: Closing"],
    );
    assert_has(&texts(".sequence > details[open] td"), &["HandshakeC.nc:", "|state = 3"]);

    let model = String::from_utf8(folder.read("model/model.pml")).unwrap();
    let commands =
        Vec::from_iter(model.lines().filter_map(|line| line.strip_prefix(" *   "))).join(" && ");
    let printed =
        xtask::output(Command::new("sh").args(["-c", &commands]).current_dir(folder.path("model")));
    assert_has(&printed.unwrap(), &["errors: 1", "@packet forge"]);
}

#[test]
fn sources_and_specifications_are_read_however_they_were_saved() {
    let folder = example("ping-ack");
    folder.write("a.spec", "// Zürich\nnode SensorM A {}\nnode SensorM B { A; }\nintruder none\n[] !A.Leds.greenOn()\n");
    let clean = expect(&folder, "--spec a.spec", "violated holds");
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    let wide = |name| {
        Vec::from_iter(format!("\u{feff}{}", text(name)).encode_utf16().flat_map(u16::to_le_bytes))
    };
    folder.write("IntMsg.h", wide("IntMsg.h"));
    folder.write("a.spec", wide("a.spec"));
    folder.write("App.nc", format!("\u{feff}{}", text("App.nc").replace('\n', "\r\n")));
    folder.write(
        "SensorM.nc",
        [text("SensorM.nc").replace('\n', "\r").as_bytes(), b"/* Z\xFCrich */"].concat(),
    );
    assert_eq!(
        expect(&folder, "--spec a.spec", "violated holds").rows("event"),
        clean.rows("event")
    );
}
