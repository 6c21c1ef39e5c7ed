//! A file that lists nodes, ports, boards and images. `docs/flashing.md` describes it.

mod file;
mod input;
mod radio;
mod simulated;
mod values;

pub use file::*;
pub use input::*;
pub use radio::*;
pub use values::*;

use crate::job::built_for;
use crate::ports::{Attached, real_name};
use crate::{Error, Job, Request, Route};
use motetrace_boards::{Board, Programmer};
use motetrace_events::{Notice, Severity};
use motetrace_image::Image;
use motetrace_text::Diagnostic;
use std::collections::HashSet;
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;

/// A deployment file whose names and ids have been checked.
#[derive(Debug)]
pub struct Deployment {
    path: PathBuf,
    text: String,
    file: File,
}

/// What a capture needs of a deployment.
#[derive(Debug, Default)]
pub struct Listening {
    /// The id of each node that it names.
    pub nodes: Vec<u16>,
    /// Each port once.
    pub taps: Vec<Tap>,
    /// The images that are at hand and use motetrace.
    pub images: Vec<Image>,
    /// Of nodes that cannot be heard.
    pub notices: Vec<Notice>,
}

/// A port that carries data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tap {
    /// Its name.
    pub port: String,
    /// The rate that the file states, or else that of the firmware.
    pub baud: Option<u32>,
    /// The usual rate of the board.
    pub board_baud: Option<u32>,
    /// The node on it, unless several share it.
    pub node: Option<u16>,
}

impl Deployment {
    /// Whether an argument names a deployment, and not an image or a port.
    pub fn is_file(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// Reads the file at `path`. Its images are not read yet.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = motetrace_text::Limit::NETWORK.read_file(path);
        let bytes = bytes.map_err(|e| Error::Read(path.display().to_string(), e))?;
        Self::parse(path, motetrace_text::decode(&bytes))
    }

    /// Reads `text`, which the file at `path` holds.
    pub fn parse(path: &Path, text: String) -> Result<Self, Error> {
        let name = path.display().to_string();
        let file = toml::from_str(&text).map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            Error::Deployment(Diagnostic::new(error.message(), &name, &text, span).into())
        })?;
        let deployment = Self { path: path.into(), text, file };
        deployment.check()?;
        deployment.check_simulated().map(|()| deployment)
    }

    /// Its keys.
    pub fn file(&self) -> &File {
        &self.file
    }

    fn check(&self) -> Result<(), Error> {
        let File { board, programmer, port, data_port, node: nodes, .. } = &self.file;
        if nodes.is_empty() {
            return Err(self.at(0..0, "the file needs `[[node]]` sections, each with an `id`"));
        }
        let mut ids = HashSet::new();
        if let Some(Section { id, .. }) = nodes.iter().find(|node| !ids.insert(*node.id.get_ref()))
        {
            let message = format!("two nodes have the id {}; change one", id.get_ref());
            return Err(self.at(id.span(), message));
        }
        for name in nodes.iter().map(|node| &node.board).chain([board]).flatten() {
            Board::find(&self.board_name(name)).map_err(|error| self.at(name.span(), error))?;
        }
        for name in nodes.iter().map(|node| &node.programmer).chain([programmer]).flatten() {
            Programmer::find(name.get_ref()).map_err(|error| self.at(name.span(), error))?;
        }
        let ports = nodes.iter().flat_map(|node| [&node.port, &node.data_port]);
        let is_padded = |name: &str| name.is_empty() || name.trim() != name;
        match ports.chain([port, data_port]).flatten().find(|name| is_padded(name.get_ref())) {
            Some(name) => {
                Err(self.at(name.span(), "write the port's name, with no blanks around it"))
            }
            None => Ok(()),
        }
    }

    /// An error that points at these bytes of the file.
    pub fn at(&self, span: Range<usize>, message: impl ToString) -> Error {
        // Help stays above the caret's line.
        let message = message.to_string().replace("\n  help:", ";");
        let name = self.path.display().to_string();
        Error::Deployment(Diagnostic::new(message, &name, &self.text, span).into())
    }

    /// The path that a name in the file stands for.
    pub fn beside(&self, name: &Spanned<String>) -> PathBuf {
        self.path.with_file_name("").join(name.get_ref())
    }

    fn board_name(&self, name: &Spanned<String>) -> String {
        match Board::is_file(name.get_ref()) {
            true => self.beside(name).display().to_string(),
            false => name.get_ref().clone(),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The node's own settings come first, then those `given`, and then the top of the file.
    pub fn request(&self, node: &Section, given: &Request) -> Request {
        let text = |setting: &Setting| setting.as_ref().map(|value| value.get_ref().clone());
        let board = |setting: &Setting| setting.as_ref().map(|name| self.board_name(name));
        let (top, given) = (&self.file, given.clone());
        Request {
            image: self.image(node).map(|name| self.beside(name)).unwrap_or_default(),
            board: board(&node.board).or(given.board).or(board(&top.board)),
            programmer: text(&node.programmer).or(given.programmer).or(text(&top.programmer)),
            port: text(&node.port).or(given.port).or(text(&top.port)),
            node_id: None,
            ..given
        }
    }

    fn image<'a>(&'a self, node: &'a Section) -> Option<&'a Spanned<String>> {
        node.image.as_ref().or(self.file.image.as_ref())
    }

    /// The name of the node's image, which it must have.
    pub fn needed_image<'a>(&'a self, node: &'a Section) -> Result<&'a Spanned<String>, Error> {
        let missing = "this node needs `image = \"FILE.elf\"`, here or at the top";
        self.image(node).ok_or_else(|| self.at(node.id.span(), missing))
    }

    fn data_port(&self, node: &Section) -> Option<String> {
        Some(node.data_port.as_ref().or(self.file.data_port.as_ref())?.get_ref().clone())
    }

    /// A checked job for each node, or for those in `only`. So a mistake in the last section costs
    /// no board its firmware.
    pub(crate) fn jobs(
        &self,
        given: &Request,
        only: &[u16],
        attached: &[Attached],
    ) -> Result<Vec<(u16, Job)>, Error> {
        let nodes = self.file.node.iter().map(|node| (*node.id.get_ref(), node));
        if let Some(id) = only.iter().find(|&&wanted| nodes.clone().all(|(id, _)| id != wanted)) {
            return Err(Error::NoSuchNode(self.path.display().to_string(), *id));
        }
        let job = |(id, node): (u16, &Section)| {
            let image = self.needed_image(node)?;
            let mut job = Job::new(&self.request(node, given)).map_err(|error| match error {
                Error::Image(motetrace_image::Error::Record(_)) => error,
                Error::Image(_) => self.at(image.span(), error),
                _ => self.at(node.id.span(), error),
            })?;
            job.deploy_as(id, self.data_port(node));
            match job.route(attached) {
                // The board may be plugged in when its turn comes.
                Ok(_) | Err(Error::WhichPort { .. }) => Ok((id, job)),
                Err(error) => Err(self.at(node.id.span(), error)),
            }
        };
        nodes.filter(|(id, _)| only.is_empty() || only.contains(id)).map(job).collect()
    }

    /// The ports to capture. An image need not be at hand, since its table may be remembered.
    pub fn listening(&self, attached: &[Attached]) -> Result<Listening, Error> {
        let mut all = Listening::default();
        for node in &self.file.node {
            let (id, request) = (*node.id.get_ref(), self.request(node, &Request::default()));
            let image = self.image_at_hand(node, &mut all)?;
            all.nodes.push(id);
            if !self.file.has_cable(node) {
                continue;
            }
            let board = request.board.as_deref().map(Board::find).transpose()?;
            let board = board.or_else(|| built_for(image.as_ref()?));
            let port = match self.data_port(node) {
                Some(port) => Some(port),
                None => data_port(board.as_ref(), &request, attached)
                    .map_err(|error| self.at(node.id.span(), error))?,
            };
            let Some(port) = port else {
                let warning = Severity::Warning.notice(format!("no port carries node {id}'s data"));
                all.notices
                    .push(warning.help("name one as its `data_port`, or write `cable = false`"));
                continue;
            };
            let built = image.as_ref().and_then(|image| Some(image.build()?.baud));
            let baud = node.baud.or(self.file.baud).map(NonZeroU32::get).or(built);
            let board_baud = board.map(|board| board.baud.get());
            match all.taps.iter_mut().find(|tap| real_name(&tap.port) == real_name(&port)) {
                Some(shared) => shared.node = None,
                None => all.taps.push(Tap { port, baud, board_baud, node: Some(id) }),
            }
        }
        if all.taps.is_empty() {
            return Err(self.at(0..0, "no port carries any node's data; name one as `data_port`"));
        }
        Ok(all)
    }

    fn image_at_hand(&self, node: &Section, all: &mut Listening) -> Result<Option<Image>, Error> {
        let Some(name) = self.image(node) else { return Ok(None) };
        let path = self.beside(name);
        if let Some(image) = all.images.iter().find(|image| Path::new(&image.name) == path) {
            return Ok(Some(image.clone()));
        }
        if !path.exists() {
            let note = Severity::Note.notice(format!("{} is not at hand", path.display()));
            all.notices.extend((!all.notices.contains(&note)).then_some(note));
            return Ok(None);
        }
        let image = Image::load_any(&path).map_err(|error| self.at(name.span(), error))?;
        all.images.extend(image.table.is_some().then(|| image.clone()));
        Ok(Some(image))
    }
}

/// With neither a board nor a programmer to go by, the one port is taken to serve both ends.
fn data_port(
    board: Option<&Board>,
    request: &Request,
    attached: &[Attached],
) -> Result<Option<String>, Error> {
    let programmer = request.programmer.as_deref().map(Programmer::find).transpose()?;
    let port = request.port.as_deref();
    Ok(match (board, programmer, port) {
        (Some(board), None, _) if board.programmers.is_empty() => port.map(String::from),
        (Some(board), programmer, _) => {
            Route::choose(board, programmer.as_ref(), port, attached)?.data_port
        }
        (None, Some(programmer), Some(port)) => Route::to(programmer, port, attached)?.data_port,
        (None, ..) => port.map(String::from),
    })
}
