//! Reads an application, its models and its annotation.

use crate::annotation::{self, Annotation};
use crate::{Error, Job, TinyOs};
use motetrace_nesc::syntax::tree::Name;
use motetrace_nesc::{Files, Folder, Loader, Preprocessor};
use std::path::{Path, PathBuf};

pub struct Loaded {
    pub loader: Loader,
    /// The application, and what boots it.
    pub roots: Vec<Name>,
    pub annotation: Annotation,
    pub tinyos: TinyOs,
}

/// Makes the preprocessor for headers in these folders.
pub type Preprocessing<'a> =
    &'a dyn Fn(&[Folder]) -> Result<Box<dyn Preprocessor>, motetrace_nesc::Error>;

/// `scratch` has the built-in models.
pub fn load(job: &Job, scratch: &Path, preprocessing: Preprocessing) -> Result<Loaded, Error> {
    let home = job.application.parent().unwrap_or(Path::new(""));
    if let Some(lost) = job.includes.iter().chain(&job.models).find(|it| !it.is_dir()) {
        let message = format!("{} is no folder", lost.display());
        return Err(Error::usage(message, "give -I and --models the folders that hold .nc files"));
    }
    let text = Files::read(&job.application)?;
    let tinyos = job.tinyos.unwrap_or_else(|| generation(&text, home));
    let (system, main) = match tinyos {
        TinyOs::One => (scratch.join("models/tinyos1"), "Main.nc"),
        TinyOs::Two => (scratch.join("models/tinyos2"), "MainC.nc"),
    };
    let folder = |has_models: bool| move |path: PathBuf| Folder { path, has_models };
    let models = job.models.iter().cloned().chain([system.clone(), scratch.join("models/c")]);
    // The library's own source serves better than a model of it, but its drivers do not.
    let folders = Vec::from_iter(
        std::iter::once(folder(false)(home.into()))
            .chain(models.map(folder(true)))
            .chain(job.includes.iter().cloned().map(folder(false)))
            .chain([folder(true)(system.join("library"))]),
    );
    let mut loader = Loader::new(preprocessing(&folders)?, folders, &job.defines);
    let model = |name: &str| {
        let own = job.models.iter().map(|folder| folder.join(name)).find(|it| it.is_file());
        own.unwrap_or_else(|| system.join(name))
    };
    loader.load(&model("tos.h"), true)?;
    let mut roots = Vec::from_iter(loader.load(&model(main), true)?);
    let top = loader.load(&job.application, false)?.ok_or_else(|| {
        let message = format!("{} has no component", job.application.display());
        Error::usage(message, "name the application's top-level configuration")
    })?;
    roots.push(top);
    let annotation = annotations(job, &mut loader)?;
    Ok(Loaded { loader, roots, annotation, tinyos })
}

fn annotations(job: &Job, loader: &mut Loader) -> Result<Annotation, Error> {
    let mut parts = Vec::new();
    if let Some(path) = &job.spec {
        let (name, text) = (path.display().to_string(), Files::read(path)?);
        let part = annotation::comments(&name, &text)?.unwrap_or_else(|| annotation::bare(&text));
        parts.push((name, text, part));
    }
    for (name, text) in loader.files().own().filter(|_| job.spec.is_none()) {
        parts.extend(annotation::comments(name, &text)?.map(|part| (name.into(), text, part)));
    }
    let added = job.additions.iter();
    parts.extend(
        added.map(|(name, text)| (format!("<{name}>"), text.clone(), annotation::bare(text))),
    );
    let mut annotation = Annotation::default();
    for (name, text, part) in parts {
        loader.parse((&name, &text), &part, |parser| annotation.parse(parser))?;
    }
    Ok(annotation)
}

/// By the component that boots it, in the top-level file or else in one beside it.
fn generation(top: &str, home: &Path) -> TinyOs {
    let named = |text: &str| {
        let code = annotation::without_comments(text);
        code.split(|c: char| !c.is_alphanumeric() && c != '_').find_map(|word| match word {
            "Main" => Some(TinyOs::One),
            "MainC" => Some(TinyOs::Two),
            _ => None,
        })
    };
    let beside = || {
        let files = home.join(".").read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let mut files =
            Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == "nc")));
        files.sort();
        files.iter().find_map(|path| named(&Files::read(path).ok()?))
    };
    named(top).or_else(beside).unwrap_or(TinyOs::Two)
}
