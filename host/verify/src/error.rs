use std::path::PathBuf;

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Source(#[from] motetrace_nesc::Error),
    #[error("{message}\n  help: {help}")]
    Usage { message: String, help: String },
    #[error("cannot write {}: {cause}\n  help: free some space, or name another folder with --keep", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("cannot run `{program}`: {cause}\n  help: {help}")]
    Missing { program: String, cause: std::io::Error, help: &'static str },
    #[error(
        "{program} has failed, so nothing is known:\n{output}\n  help: --keep FOLDER leaves the model to look at"
    )]
    Tool { program: String, output: String },
    #[error("it was interrupted, so nothing is known")]
    Interrupted,
    #[error(transparent)]
    Output(std::io::Error),
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), help: help.into() }
    }
}
