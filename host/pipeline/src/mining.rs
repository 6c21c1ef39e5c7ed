//! Reads what is to be mined, and keeps models and marks in their files.

use crate::files::{Named, START_BYTES, start_of, text_of};
use crate::stream::{Failed, Stream};
use crate::{Bounds, Draft, Error, Replay, View};
use motetrace_events::{Fact, Node, Notice, Output, Severity, Summary};
use motetrace_formats::sequences::{self, Wish};
use motetrace_mine::{Collector, Marks, Model, Observer, Recipe, Settings, Study};
use motetrace_text::Limit;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

/// Inputs, and how to read them.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Its inputs may be files of sequences too.
    pub replay: Replay,
    /// The only ones that count, if there are any.
    pub nodes: Vec<Node>,
    /// What the user has said of files of sequences.
    pub wish: Wish,
}

struct Gatherer<'a, 'v> {
    collector: Collector,
    observer: &'a mut dyn Observer,
    outputs: usize,
    /// It is shown the run too.
    beside: Option<&'v mut dyn View>,
}

impl View for Gatherer<'_, '_> {
    fn begin_input(&mut self, name: &str) {
        self.collector.begin_input(name);
        self.beside.iter_mut().for_each(|view| view.begin_input(name));
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.outputs += 1;
        self.observer.progress("reading", self.outputs, 0);
        match output {
            Output::Notice(_) if self.beside.is_some() => {}
            Output::Notice(notice) => self.observer.notice(notice.clone()),
            _ => self.collector.take(output),
        }
        self.beside.as_mut().map_or(Ok(()), |view| view.show(output))
    }

    fn objections(&self, facts: &[Fact]) -> Vec<Notice> {
        self.beside.as_ref().map(|view| view.objections(facts)).unwrap_or_default()
    }
}

impl Inputs {
    fn name(&self) -> String {
        match &self.replay.inputs[..] {
            [only] => Named::new(only.clone()).name,
            all => format!("the input of {} files", all.len()),
        }
    }

    /// Reads all inputs and makes sequences of them: as the model's were made, if there is one.
    /// A view `beside` the miner gets each run's stream, and is to tell its notices.
    pub fn study(
        &self,
        model: Option<&Model>,
        recipe: Recipe,
        observer: &mut dyn Observer,
        beside: Option<&mut dyn View>,
    ) -> Result<(Study, Summary), Error> {
        let (collector, recipe) = match model {
            Some(model) => (model.collector(self.nodes.clone()), model.recipe()),
            None => (Collector::new(self.nodes.clone()), recipe),
        };
        let mut gatherer = Gatherer { collector, observer, outputs: 0, beside };
        let mut summary = self.replay.run_with(
            &mut gatherer,
            |it| it,
            |gatherer, file, stream| self.offer(gatherer, file, stream),
        )?;
        let heard = Vec::from_iter(summary.nodes.keys().map(Node::to_string));
        for node in self.nodes.iter().filter(|node| !summary.nodes.contains_key(node)) {
            let help = if heard.is_empty() {
                "this input has no nodes".into()
            } else {
                format!("the nodes heard were {}", heard.join(", "))
            };
            gatherer.observer.notice(
                Severity::Warning.notice(format!("nothing came from node {node}")).help(help),
            );
        }
        summary.nodes.retain(|node, _| self.nodes.is_empty() || self.nodes.contains(node));
        Ok((Study::new(&self.name(), gatherer.collector, recipe, gatherer.observer)?, summary))
    }

    /// Reads a file of sequences, and gives any other back.
    fn offer(
        &self,
        gatherer: &mut Gatherer,
        file: &Named,
        mut stream: Stream,
    ) -> Result<Option<Stream>, Error> {
        let options = &self.replay.options;
        let is_trace =
            options.format.is_some() || options.log.is_some() || !options.patterns.is_empty();
        if is_trace && self.wish == Wish::Detect {
            return Ok(Some(stream));
        }
        let mut read = |bytes: &mut Vec<u8>| {
            bytes.clear();
            stream.by_ref().take(START_BYTES).read_to_end(bytes)
        };
        let mut bytes = Vec::new();
        let failure = read(&mut bytes).err();
        if Model::is_one(&String::from_utf8_lossy(&bytes)) {
            return Err(Error::ModelAsInput(file.name.clone()));
        }
        let is_all = (bytes.len() as u64) < START_BYTES;
        let Some(layout) = sequences::detect(&file.name, &bytes, is_all, &self.wish)? else {
            let rest = failure.map_or(stream, |error| Box::new(Failed(Some(error))));
            return Ok(Some(Box::new(Cursor::new(bytes).chain(rest))));
        };
        failure.map_or(Ok(()), |error| Err(file.unreadable(error)))?;
        if !self.replay.bounds.is_all() {
            return Err(Error::NoTimes(file.name.clone()));
        }
        let Gatherer { collector, observer, outputs, .. } = gatherer;
        layout.remark.iter().for_each(|remark| observer.notice(Severity::Note.notice(remark)));
        let mut reader = sequences::Reader::new(&file.name, layout);
        collector.begin_file(&file.name);
        loop {
            reader.push(&bytes, &mut |line, events| {
                *outputs += 1;
                observer.progress("reading", *outputs, 0);
                collector.sequence(line, events);
            })?;
            if bytes.is_empty() {
                reader.warning().into_iter().for_each(|warning| observer.notice(warning));
                return Ok(None);
            }
            read(&mut bytes).map_err(|error| file.unreadable(error))?;
        }
    }

    /// Learns from all of these runs, which are read as this one's inputs are.
    pub fn train(
        &self,
        inputs: Vec<PathBuf>,
        recipe: Recipe,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<Model, Error> {
        let replay = Replay { inputs, bounds: Bounds::default(), ..self.replay.clone() };
        let (study, _) = Self { replay, ..self.clone() }.study(None, recipe, observer, None)?;
        study.check_filters(observer);
        Ok(Model::train(study, settings, observer)?)
    }
}

/// Whether a file holds a model, and not a run.
pub fn is_model(path: &Path) -> bool {
    path.is_file() && start_of(path).is_ok_and(|start| Model::is_one(&start))
}

/// Reads a saved model.
pub fn load_model(path: &Path, observer: &mut dyn Observer) -> Result<Model, Error> {
    Ok(Model::read(&path.display().to_string(), &text_of(path, Limit::MODEL)?, observer)?)
}

/// A file that is not there has no marks.
pub fn load_marks(path: &Path) -> Result<Marks, Error> {
    let text = if path.exists() { text_of(path, Limit::MARKS)? } else { String::new() };
    Ok(Marks::read(&path.display().to_string(), &text)?)
}

/// Writes a file whole, or leaves it as it was. A link is followed, and a device is written to.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), motetrace_mine::Error>,
) -> Result<(), Error> {
    let written = Draft::of(path).map_err(Into::into).and_then(|draft| draft.replace(write));
    written.map(drop).map_err(|error| match error {
        motetrace_mine::Error::Write(cause) => Error::Unwritable(path.display().to_string(), cause),
        other => other.into(),
    })
}
