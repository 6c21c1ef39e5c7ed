//! `report`, and `--report`. The pages are looked at in Chromium.

mod files;
mod findings;
mod inputs;
mod timeline;

use crate::program::Folder;
use motetrace_lab::Browser;
use serde_json::{Value, json};

/// Node 4 pauses for too long once, and node 5 loses two records.
const BEATS: &str = "kind,time_ms,node,event,until_ms,lost,where,seq\n\
                     event,0,4,beat,,,,1\n\
                     gap,50,5,,80,2,mote,\n\
                     event,100,4,beat,,,,2\n\
                     event,500,4,beat,,,,3\n\
                     event,600,5,beat,,,,7\n";

/// It has `BEATS` as `beats.csv`, and a script that it violates as `a.medl`.
fn beats() -> Folder {
    let folder = Folder::empty();
    folder.write("beats.csv", BEATS);
    folder.write("a.medl", "// No pause.\nalarm pause[i] = beat[i] + 250ms;\n");
    folder
}

/// A browser, which in the end must have had no error and made no request.
struct Reader(Browser);

impl Reader {
    fn new() -> Self {
        Self(Browser::start().unwrap_or_else(|error| panic!("{error}")))
    }

    fn open(&mut self, folder: &Folder, name: &str) -> &mut Self {
        self.0.open(&folder.path(name)).unwrap();
        self
    }

    #[track_caller]
    fn ask(&mut self, expression: &str) -> Value {
        self.0.evaluate(expression).unwrap()
    }

    /// The text of each element that a selector finds, with single spaces.
    #[track_caller]
    fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts =
            self.ask(&format!(r"{all}.map(it => it.innerText.replace(/\s+/g, ' ').trim())"));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    fn sees(&mut self, selector: &str, part: &str) -> &mut Self {
        let texts = self.texts(selector);
        assert!(texts.iter().any(|it| it.contains(part)), "no `{part}` in {selector}: {texts:#?}");
        self
    }

    /// Scrolls to an element, and gives the point at a share of its width and its height.
    #[track_caller]
    fn point(&mut self, selector: &str, [across, down]: [f64; 2]) -> [f64; 2] {
        let element = format!("document.querySelector({})", json!(selector));
        self.ask(&format!("{element}.scrollIntoView({{ block: 'center' }})"));
        self.0.settle().unwrap();
        let place = self.ask(&format!("{element}.getBoundingClientRect().toJSON()"));
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|it| place[it].as_f64().unwrap());
        [x + across * width, y + down * height]
    }

    #[track_caller]
    fn click(&mut self, selector: &str) -> &mut Self {
        let point = self.point(selector, [0.5, 0.5]);
        self.0.drag(point, point, 0).unwrap();
        self
    }

    /// `keys` is split at its spaces.
    fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').for_each(|key| self.0.press(key).unwrap());
        self
    }

    /// The seconds that the timeline shows.
    fn window(&mut self) -> std::ops::Range<f64> {
        let data = self.ask("({ ...document.querySelector('.lanes').dataset })");
        let end = |name: &str| data[name].as_str().unwrap().parse::<f64>().unwrap() / 1e9;
        end("from")..end("to")
    }

    /// How many pixels of a canvas have one of the style sheet's colours.
    fn pixels(&mut self, selector: &str, colour: &str) -> u64 {
        let count = format!(
            "{{ const canvas = document.querySelector('{selector}');
            const hex = getComputedStyle(canvas).getPropertyValue('--{colour}');
            const wanted = parseInt('ff' + hex.match(/\\w\\w/g).reverse().join(''), 16);
            const image = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
            new Uint32Array(image.data.buffer).filter(it => it === wanted).length }}"
        );
        self.ask(&count).as_u64().unwrap()
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let complaints = &self.0.complaints;
        if std::thread::panicking() {
            eprintln!("{complaints:#?}");
        } else {
            assert!(complaints.is_empty(), "{complaints:#?}");
        }
    }
}

const HEADLINE: &str = ".headline strong";
/// The selected row of the list below the timeline.
const SELECTED: &str = ".inspector [aria-current=true]";
