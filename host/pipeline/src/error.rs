use motetrace_bridge::{capture, port};
use std::io;

/// Why a run failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("{}", Vec::from_iter(.0.iter().map(|notice| &*notice.message)).join("\n"))]
    Objections(Vec<motetrace_events::Notice>),
    #[error(transparent)]
    Script(#[from] motetrace_check::Error),
    #[error(
        "{0} is no script\n  help: a script is text, and comes first: `motetrace check SPEC INPUT`"
    )]
    NoScript(String),
    #[error("{0} is too large: {1}")]
    TooLarge(String, io::Error),
    #[error("{0} exists\n  help: choose another name, or pass --force to overwrite it")]
    Exists(String),
    #[error(
        "{0} is the name of a run in parts, which a file of that name would hide\n  help: choose \
         another name, or pass --force"
    )]
    HidesParts(String),
    #[error("a capture cannot go to standard output\n  help: give -o the name of a file")]
    ToOutput,
    #[error(
        "{0} is named for a format that this cut would not have\n  help: `motetrace export` writes \
         that format, and takes the same --since, --until and --node"
    )]
    Misnamed(String),
    #[error("cannot create {0}: {1}")]
    Create(String, io::Error),
    #[error(
        "cannot write to {0}: {1}\n  help: the run ends here. What was saved so far can be replayed \
         as it is"
    )]
    Write(String, capture::Error),
    #[error("cannot write {0}: {1}")]
    Cut(String, capture::Error),
    #[error("interrupted; no file was written")]
    Interrupted,
    #[error("{} are not parts of one run\n  help: cut each by itself", .0.join(" and "))]
    SeveralRuns(Vec<String>),
    #[error(
        "{0} is a capture, which is cut without being decoded\n  help: leave out the decoding options, \
         and give them to whatever reads the cut"
    )]
    NotDecoded(String),
    #[error(
        "{0} was not written, because of the errors above\n  help: mend those, or get what can be \
         read with {1}"
    )]
    Incomplete(String, &'static str),
    #[error("{0} is an input, and is never overwritten\n  help: give the result another name")]
    IsInput(String),
    #[error("{0} is a folder\n  help: give the name of a file in it")]
    IsFolder(String),
    #[error("{name} exists, and is no {kind}\n  help: {help}")]
    HoldsOther { name: String, kind: &'static str, help: &'static str },
    #[error(
        "a terminal cannot show {0}\n  help: give -o the name of a file, or redirect the output"
    )]
    ToTerminal(&'static str),
    #[error("cannot write {0}: {1}\n  help: make room there, or give -o another place")]
    NoRoom(String, io::Error),
    #[error(
        "cannot keep the rows in {0} until the header is known: {1}\n  help: make room there. That \
         folder is the file's own, or else the one that TMPDIR names"
    )]
    Spool(String, io::Error),
    #[error(transparent)]
    Export(motetrace_export::Error),
    #[error("{0} is no folder\n  help: give --source the folder that the firmware was built in")]
    NoSources(String),
    #[error("{0} has nothing in that window\n  help: {1}")]
    Outside(String, String),
    #[error(
        "--until is not after --since\n  help: a length such as 60s counts from the run's start, \
         for both"
    )]
    Backwards,
    #[error(
        "{0} has no times in UTC, since it was not captured live and states no dates\n  help: count from its start, as \
         in `--since 90s`"
    )]
    NoUtc(String),
    #[error(
        "the end of {0} is not known before it is read\n  help: count from its start, as in \
         `--since 90s`"
    )]
    NoEnd(String),
    #[error(
        "{0} is a file of sequences, which has no times\n  help: leave out --since and --until"
    )]
    NoTimes(String),
    #[error("{0} is a model\n  help: pass it with --model, and a run as the INPUT")]
    ModelAsInput(String),
    #[error("cannot write {0}: {1}\n  help: name a file in a folder that you may write to")]
    Unwritable(String, io::Error),
    #[error(
        "cannot forward to {0}: {1}\n  help: for a server, choose a free port on an address of this computer"
    )]
    Forward(String, io::Error),
    #[error(
        "no gateway was heard on {0}\n  help: give each `capture --publish` the same broker and \
         topic, and check that the broker's ACL lets it write there"
    )]
    NoGateway(String),
    #[error(transparent)]
    Gateways(#[from] motetrace_gateways::Error),
    #[error(transparent)]
    Mine(#[from] motetrace_mine::Error),
    #[error(transparent)]
    Baseline(#[from] motetrace_stats::Error),
    #[error(transparent)]
    Sequences(#[from] motetrace_formats::sequences::Error),
    #[error("cannot read {0}: {1}")]
    Read(String, capture::Error),
    #[error(
        "{0} begins with over {max} MiB of ports, nodes and tables, the limit for a capture\n  \
         help: see that motetrace has written it, or capture fewer nodes at a time",
        max = crate::files::MAX_PREAMBLE_MIB
    )]
    LongPreamble(String),
    #[error("{0} is an ELF file\n  help: run it with `motetrace sim`, or pass it with --elf")]
    ElfAsInput(String),
    #[error(
        "{0} has no table of trace points\n  help: pass firmware that uses motetrace, unstripped"
    )]
    NoTable(String),
    #[error("the ELF files have different baud rates: {0:?}\n  help: choose one with --baud")]
    Bauds(Vec<u32>),
    #[error("{0} is given twice")]
    Twice(String),
    #[error("{0} does not say which board it is for\n  help: pass one, as in `--board micaz`")]
    NoBoard(String),
    #[error("{image} is built for an {built}, but the board {board} has an {has}")]
    WrongChip { image: String, built: String, board: String, has: String },
    #[error(
        "cannot start the simulator {0}: {1}\n  help: install it with `cargo install --path \
         simulator-shim`, or name it in MOTETRACE_SIM"
    )]
    NoSimulator(String, io::Error),
    #[error("the simulator failed: {0}")]
    Simulator(String),
    #[error("cannot make a pseudo-terminal: {0}\n  help: without --pty, the simulator needs none")]
    Pty(io::Error),
    #[error("cannot write the output: {0}")]
    View(io::Error),
    #[error(transparent)]
    Probe(Box<crate::Refusal>),
    #[error(transparent)]
    Log(#[from] motetrace_formats::log::Error),
    #[error(transparent)]
    Port(#[from] port::Error),
    #[error(transparent)]
    Flash(#[from] motetrace_flash::Error),
    #[error(transparent)]
    Image(#[from] motetrace_image::Error),
    #[error(transparent)]
    Board(#[from] motetrace_boards::Error),
}
