//! Puts sections, their data and their code into `page/page.html`.

use crate::modules::{self, Module};
use serde_json::Value;
use std::io::{self, Write};

const TEMPLATE: &str = include_str!("../page/page.html");
const STYLE: &str =
    concat!(include_str!("../page/page.css"), include_str!("../page/shared/findings.css"));
const SIGNATURE: &str = "<meta name=\"generator\" content=\"motetrace\">";

/// The modules with these paths in `page/`.
macro_rules! embed {
    ($($folder:literal / $name:literal),* $(,)?) => {
        &[$($crate::Module {
            name: $name,
            text: include_str!(concat!("../page/", $folder, "/", $name)),
        }),*]
    };
}
pub(crate) use embed;

/// What any section may import.
const SHARED: &[Module] = embed![
    "." / "main.js",
    "shared" / "chooser.js",
    "shared" / "dom.js",
    "shared" / "findings.js",
    "shared" / "focus.js",
    "shared" / "format.js",
    "shared" / "series.js",
    "shared" / "source.js",
    "shared" / "theme.js",
    "shared" / "trace.js",
];

/// One part of a page, with a heading and a link at the top.
#[derive(Clone, Debug)]
pub struct Section {
    /// The module `<id>.js` fills it, by `export function show(element, data)`. If that leaves the
    /// element empty, the section is taken away.
    pub id: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// That module, and those that only this section imports.
    pub modules: &'static [Module],
    /// Its CSS.
    pub style: &'static str,
    /// What `show` is given. Its strings may come from anywhere.
    pub data: Value,
}

/// One HTML file that needs no other.
#[derive(Clone, Debug)]
pub struct Page {
    /// From top to bottom.
    pub sections: Vec<Section>,
    /// The source files that it points at, and that were not found.
    pub missing_sources: Vec<String>,
    pub(crate) title: String,
    /// For a viewer that runs no scripts.
    pub(crate) plain: Vec<String>,
    /// The data of the shared modules, by name.
    pub(crate) shared: Vec<(&'static str, Value)>,
}

/// Whether a file that starts with these bytes is one of our pages. 256 are enough.
pub fn is_page(start: &[u8]) -> bool {
    start.starts_with(b"<!doctype html>") && String::from_utf8_lossy(start).contains(SIGNATURE)
}

fn escaped(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn write_data(output: &mut dyn Write, name: &str, data: &Value) -> io::Result<()> {
    // Only a `<` can end a script or begin a comment in it, and JSON has one only in a string.
    let json = data.to_string().replace('<', "\\u003c");
    writeln!(output, "<script type=\"application/json\" id=\"data-{name}\">{json}</script>")
}

impl Page {
    /// Writes all of it.
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        // The template is split before anything is put in, so no text can pass for a slot.
        for (place, part) in TEMPLATE.split("@@").enumerate() {
            match place % 2 {
                0 => output.write_all(part.as_bytes())?,
                _ => self.fill(part, output)?,
            }
        }
        Ok(())
    }

    fn fill(&self, slot: &str, output: &mut dyn Write) -> io::Result<()> {
        let mut sections = self.sections.iter();
        match slot {
            "title" => write!(output, "{}", escaped(&self.title)),
            "plain" => {
                self.plain.iter().try_for_each(|it| write!(output, "<p>{}</p>", escaped(it)))
            }
            "style" => {
                let styles = String::from_iter(sections.map(|section| section.style));
                write!(output, "<style>\n{STYLE}{styles}</style>")
            }
            "sections" => sections.try_for_each(|Section { id, title, .. }| {
                let heading = format!("<h2 id=\"{id}-heading\">{title}</h2>");
                let attributes = format!("id=\"{id}\" aria-labelledby=\"{id}-heading\" hidden");
                writeln!(output, "<section {attributes}>{heading}</section>")
            }),
            "data" => {
                self.shared.iter().try_for_each(|(name, data)| write_data(output, name, data))?;
                sections.try_for_each(|section| write_data(output, section.id, &section.data))
            }
            "script" => {
                let all = SHARED.iter().chain(sections.flat_map(|section| section.modules));
                let script = modules::join(all.copied());
                write!(output, "<script type=\"module\">\n{script}</script>")
            }
            _ => Err(io::Error::other(format!("the page's template has no slot `{slot}`"))),
        }
    }
}
