//! Drives a headless Chromium by its DevTools protocol, over a pair of pipes and with no port.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use xtask::Result;

/// Chromium reads descriptor 3 and writes 4. As root, it does not start with its sandbox.
const START: &str = r#"test "$(id -u)" = 0 && set -- "$@" --no-sandbox
exec "${CHROMIUM:-$(command -v chromium || command -v chromium-browser)}" "$@" 3<&0 4>&1 </dev/null >&2"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync";
/// Only so that a page that hangs is an error in the end.
const PATIENCE: Duration = Duration::from_secs(300);

/// One tab. `CHROMIUM` names the program, if it is not on the path.
pub struct Browser {
    child: Child,
    messages: Receiver<Value>,
    session: Value,
    calls: u64,
    has_loaded: bool,
    /// Exceptions, refusals of the page's policy, dialogs, and requests for anything but the page.
    pub complaints: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// With a window of 1280 by 900 pixels.
    pub fn start() -> Result<Self> {
        let profile = tempfile::tempdir()?;
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh"]).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (output, (sender, messages)) = (child.stdout.take().ok_or("no pipe")?, mpsc::channel());
        std::thread::spawn(move || {
            let texts = BufReader::new(output).split(0).map_while(std::io::Result::ok);
            texts.flat_map(|text| serde_json::from_slice(&text)).try_for_each(|it| sender.send(it))
        });
        let (session, calls, has_loaded, complaints) = Default::default();
        let mut browser =
            Self { child, messages, session, calls, has_loaded, complaints, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = browser.call("Target.attachToTarget", attach)?["sessionId"].take();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        browser.resize(1280, 900)?;
        Ok(browser)
    }

    /// Calls a method of the protocol, and gives its result.
    pub fn call(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": parameters });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        // If that fails, so does the wait for the answer, with a better message.
        let _ =
            self.child.stdin.as_mut().map(|pipe| pipe.write_all(format!("{request}\0").as_bytes()));
        loop {
            let mut message = self.receive()?;
            if message["id"] == self.calls {
                return match message.get("error") {
                    Some(error) => Err(format!("{method} failed: {error}").into()),
                    None => Ok(message["result"].take()),
                };
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let message = self.messages.recv_timeout(PATIENCE).map_err(|error| {
            format!("Chromium does not answer: {error}\n  help: `cargo xtask setup` installs it")
        })?;
        let details = &message["params"];
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.has_loaded = true,
            "Network.requestWillBeSent" if details["type"] == "Document" => {}
            "Log.entryAdded" if details["entry"]["level"] != "error" => {}
            "Network.requestWillBeSent" | "Log.entryAdded" | "Runtime.exceptionThrown" => {
                self.complaints.push(details.to_string());
            }
            "Page.javascriptDialogOpening" => return Err(format!("a dialog: {details}").into()),
            _ => {}
        }
        Ok(message)
    }

    /// Sets the size of the window.
    pub fn resize(&mut self, width: u32, height: u32) -> Result {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size).map(drop)
    }

    /// Loads a file, and waits until it is drawn.
    pub fn open(&mut self, file: &Path) -> Result {
        self.has_loaded = false;
        self.call("Page.navigate", json!({ "url": format!("file://{}", file.display()) }))?;
        while !self.has_loaded {
            self.receive()?;
        }
        self.settle()
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let request =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", request)?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(format!("`{expression}` threw {}", details["exception"]).into()),
            None => Ok(answer["result"]["value"].take()),
        }
    }

    /// Waits for two frames.
    pub fn settle(&mut self) -> Result {
        let frames = "new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))";
        self.evaluate(frames).map(drop)
    }

    /// Presses a key, as `KeyboardEvent.key` names it.
    pub fn press(&mut self, key: &str) -> Result {
        // The browser's own actions go by the code and the text.
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            _ => (0, if key.len() == 1 { key } else { "" }),
        };
        for phase in ["keyDown", "keyUp"] {
            let event =
                json!({ "type": phase, "key": key, "text": text, "windowsVirtualKeyCode": code });
            self.call("Input.dispatchKeyEvent", event)?;
        }
        self.settle()
    }

    /// Presses the mouse's button at one point, and lets go at another. Shift is the modifier 8.
    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2], modifiers: u8) -> Result {
        for (phase, [x, y]) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            let event = json!({
                "type": phase, "x": x, "y": y, "button": "left", "clickCount": 1, "modifiers": modifiers,
            });
            self.call("Input.dispatchMouseEvent", event)?;
        }
        self.settle()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends in order when its pipe closes, and only then can its profile be removed.
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
