/// Why mining failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "{0} has no events\n  help: for lines of text, make events with --pattern NAME=REGEX; for \
         one sequence a line, pass --lines; for a mote's raw bytes, pass its firmware with --elf"
    )]
    NoEvents(String),
    #[error("the filters leave no event of {0}\n  help: loosen --node, --name or --ignore")]
    AllFiltered(String),
    #[error("{input} has no {what} `{name}` to cut at\n  help: {help}")]
    NoMarker { input: String, what: &'static str, name: String, help: String },
    #[error(
        "{0} has no times, so it cannot be cut by `{1}`\n  help: use --cut marker:EVENT or window:20"
    )]
    NoTimes(String, String),
    #[error(
        "cut by `{cut}`, {input} has no whole sequence: {set_aside} touch a gap, and {unfinished} \
         are unfinished\n  help: record a longer run, or make shorter sequences with --cut"
    )]
    NoSequence { input: String, cut: String, set_aside: u64, unfinished: u64 },
    #[error("{0} has only one sequence to learn from\n  help: train on a longer run")]
    TooFew(String),
    #[error(
        "the model was trained on a file of sequences, and does not say how to cut a trace\n  \
         help: train it again with --cut"
    )]
    NoCut,
    #[error(
        "{symbols} events at depth {depth} need more entries than LIBSVM's format can number\n  \
         help: use a smaller --depth, or fewer events"
    )]
    TooManyEntries { symbols: u32, depth: usize },
    #[error("{0} is no model that can be read: {1}\n  help: train it again with --save-model")]
    Model(String, String),
    #[error(
        "{0} has version {1} of its format, which is newer than this program\n  help: update motetrace"
    )]
    Newer(String, u64),
    #[error(
        "{0}\n  help: a mark is `[[mark]]`, and below it `is = \"harmless\"` or `\"bug\"`, and \
         `events = [\"one\", \"two\"]`"
    )]
    Marks(Box<motetrace_text::Diagnostic>),
    #[error(transparent)]
    Write(#[from] std::io::Error),
}
