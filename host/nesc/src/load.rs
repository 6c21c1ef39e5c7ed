//! Finds each file that an application names, and parses it.

use crate::Preprocessor;
use crate::preprocess::Tokeniser;
use crate::source::{Error, Files};
use crate::syntax::tree::{Declaration, Name, Unit};
use crate::syntax::{Dependencies, Parser, Stop};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A place to look for components, interfaces and headers.
#[derive(Clone, Debug)]
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    /// Whether its files are models of the environment.
    pub has_models: bool,
}

/// An application's source, as far as it has been read.
pub struct Loader {
    tokeniser: Tokeniser,
    folders: Vec<Folder>,
    /// The macros that were defined inside the application's components.
    inner_macros: String,
    headers: HashSet<String>,
    /// The components and interfaces that are being read, outermost first.
    open: Vec<Rc<str>>,
    type_names: HashSet<Rc<str>>,
    pub(crate) files: Files,
    /// What stands outside all components, in the order in which it was read.
    pub(crate) globals: Vec<Rc<Declaration>>,
    pub(crate) units: HashMap<Rc<str>, Rc<Unit>>,
}

/// Components within components.
const MAX_NESTING: usize = 40;

impl Loader {
    /// It looks in the folders in their order. Each of `defines` is `NAME` or `NAME=VALUE`.
    pub fn new(
        preprocessor: Box<dyn Preprocessor>,
        folders: Vec<Folder>,
        defines: &[String],
    ) -> Self {
        let macros = defines.iter().map(|define| {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            format!("#define {name} {value}\n")
        });
        Self {
            tokeniser: Tokeniser { preprocessor, macros: macros.collect() },
            folders,
            inner_macros: String::new(),
            headers: HashSet::new(),
            open: Vec::new(),
            type_names: crate::types::network_types().map(|(name, _)| name.into()).collect(),
            files: Files::default(),
            globals: Vec::new(),
            units: HashMap::new(),
        }
    }

    /// The files that were read.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Reads a file and all that it names. Gives the name of its component, if it has one.
    pub fn load(&mut self, path: &Path, is_model: bool) -> Result<Option<Name>, Error> {
        let (name, text) = (path.to_string_lossy(), Files::read(path)?);
        self.files.add(&name, &text, is_model);
        let mut preprocessed = self.tokeniser.run(&mut self.files, &name, &text)?;
        // The macros of what nesC 1.1 `includes` hold for the file that says so.
        let known = self.headers.len();
        for header in crate::syntax::includes(&preprocessed.tokens) {
            self.include(&header)?;
        }
        if self.headers.len() > known {
            preprocessed = self.tokeniser.run(&mut self.files, &name, &text)?;
        }
        self.tokeniser.macros += &preprocessed.lasting_macros;
        if !is_model {
            self.inner_macros += &preprocessed.own_macros;
        }
        let parsed = Parser::new(preprocessed.tokens, self).file();
        let Some(unit) = parsed.map_err(|stop| self.explain(stop))? else { return Ok(None) };
        let name = unit.name().clone();
        self.units.insert(name.text.clone(), Rc::new(unit));
        Ok(Some(name))
    }

    /// Parses `part` of the file `name`, which holds `text`, with the application's macros and types.
    pub fn parse<T>(
        &mut self,
        (name, text): (&str, &str),
        part: &str,
        parse: impl FnOnce(&mut Parser<'_>) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        self.files.add(name, text, true);
        let lasting = self.tokeniser.macros.len();
        self.tokeniser.macros += &self.inner_macros;
        let preprocessed = self.tokeniser.run(&mut self.files, name, part);
        self.tokeniser.macros.truncate(lasting);
        let parsed = parse(&mut Parser::new(preprocessed?.tokens, self));
        parsed.map_err(|stop| self.explain(stop))
    }

    fn explain(&self, stop: Stop) -> Error {
        match stop {
            Stop::Here(fault) => self.files.explain(fault),
            Stop::Elsewhere(error) => error,
        }
    }

    fn find(&self, file: &str) -> Option<(PathBuf, bool)> {
        self.folders.iter().map(|it| (it.path.join(file), it.has_models)).find(|it| it.0.is_file())
    }

    fn include(&mut self, header: &Name) -> Result<(), Error> {
        let file = format!("{header}.h");
        if !self.headers.insert(file.clone()) {
            return Ok(());
        }
        let missing = header.at.fault(format!("there is no header {file}, and no model of it"));
        let missing = || self.files.explain(missing.help("name its folder with -I"));
        let (path, is_model) = self.find(&file).ok_or_else(missing)?;
        self.load(&path, is_model).map(drop)
    }
}

impl Dependencies for Loader {
    fn need(&mut self, kind: &str, name: &Name) -> Result<(), Stop> {
        if self.units.contains_key(&name.text) || self.open.contains(&name.text) {
            return Ok(());
        }
        if self.open.len() >= MAX_NESTING {
            return Err(name
                .at
                .fault(format!("components nest more than {MAX_NESTING} deep"))
                .into());
        }
        let (path, is_model) = self.find(&format!("{name}.nc")).ok_or_else(|| {
            name.at.fault(format!("there is no {kind} {name}, and no model of it")).help(format!(
                "if {name}.nc is part of the application, name its folder with -I; \
                 if it is the system's, write a model of it, and name that folder with --models"
            ))
        })?;
        self.open.push(name.text.clone());
        let loaded = self.load(&path, is_model);
        self.open.pop();
        match loaded.map_err(Stop::Elsewhere)? {
            Some(found) if found.text == name.text => Ok(()),
            _ => Err(name.at.fault(format!("{} does not define {name}", path.display())).into()),
        }
    }

    fn is_type(&self, name: &str) -> bool {
        self.type_names.contains(name)
    }

    fn declare(&mut self, declaration: Declaration, type_names: Vec<Rc<str>>) {
        self.type_names.extend(type_names);
        self.globals.push(Rc::new(declaration));
    }
}
