use crate::printer;
use motetrace_events::Severity;
use motetrace_project::Language;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Make a project that carries the firmware library
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace new blink --board micaz --lang c")]
pub struct Arguments {
    /// The project's folder, which must be empty or not exist
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    #[command(flatten)]
    kind: Kind,
}

/// Copy the firmware library into a project that exists
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace vendor --board uno --lang arduino")]
pub struct VendorArguments {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    kind: Kind,
}

#[derive(clap::Args)]
struct Kind {
    /// A board's name or file
    #[arg(long)]
    board: String,
    /// What the project is written in [default: rust, or for `vendor` what its files show]
    #[arg(long, value_enum, ignore_case = true)]
    lang: Option<Lang>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    Rust,
    C,
    Arduino,
    #[value(alias = "nesc")]
    Tinyos,
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        match lang {
            Lang::Rust => Self::Rust,
            Lang::C => Self::C,
            Lang::Arduino => Self::Arduino,
            Lang::Tinyos => Self::TinyOs,
        }
    }
}

pub fn run(Arguments { folder, kind }: Arguments) -> anyhow::Result<ExitCode> {
    motetrace_project::create(&folder, &kind.board, kind.lang.unwrap_or(Lang::Rust).into())?;
    let next = "in it, `motetrace run --sim` simulates it, and `motetrace run` uses a board";
    printer::notice(&Severity::Note.notice(format!("made {}; {next}", folder.display())));
    Ok(ExitCode::SUCCESS)
}

pub fn vendor(VendorArguments { folder, kind }: VendorArguments) -> anyhow::Result<ExitCode> {
    let advice = motetrace_project::vendor(&folder, &kind.board, kind.lang.map(Into::into))?;
    std::io::stdout().write_all(advice.as_bytes()).map_err(motetrace_pipeline::Error::View)?;
    Ok(ExitCode::SUCCESS)
}
