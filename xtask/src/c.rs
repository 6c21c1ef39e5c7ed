//! Builds C firmware with the library, by avr-gcc alone.

use crate::{Result, avr, line, root, target};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

/// One program, and how to build it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    source: String,
    board: String,
    flags: Vec<String>,
    library: Option<&'static str>,
}

impl Build {
    /// For a MicaZ, at `-Os`. `source` is a path from the top of the repository.
    pub fn new(source: &str) -> Self {
        let library = Some("firmware/c/motetrace.S");
        Self { source: source.into(), board: "micaz".into(), flags: Vec::new(), library }
    }

    /// The example of a node that is brought back from a fault.
    pub fn recover() -> Self {
        Self::new("examples/recover/main.c").with("STEERING", "on")
    }

    /// The example of a race that printf hides.
    pub fn race() -> Self {
        Self::new("examples/race/main.c")
    }

    /// The same with printf in place of the trace points.
    pub fn race_with_printf() -> Self {
        Self::race().flag("-DPRINTF").without_library()
    }

    /// An example with a bug to mine for, by its folder's name. It has DWARF, for probes.
    pub fn case(name: &str, fixed: bool) -> Result<Self> {
        let mut build = Self::new(&format!("examples/{name}/main.c")).flag("-gdwarf-2");
        let mut sources = Vec::new();
        for folder in [format!("examples/{name}"), "examples/micaz".into()] {
            for entry in root().join(&folder).read_dir()? {
                sources.push(format!("{folder}/{}", entry?.file_name().display()));
            }
        }
        sources.retain(|source| source.ends_with(".c") && *source != build.source);
        // The order of linking decides the addresses, and a folder has no order of its own.
        sources.sort();
        build.flags.extend(sources);
        Ok(if fixed { build.flag("-DFIXED") } else { build })
    }

    /// All examples in C, each with the name that its network file gives to its image.
    pub fn examples() -> Result<Vec<(String, Self)>> {
        let mut all = vec![("recover.elf".into(), Self::recover())];
        all.push(("race.elf".into(), Self::race()));
        all.push(("race-printf.elf".into(), Self::race_with_printf()));
        let oven = Self::new("examples/gas-oven/main.c");
        all.push(("gas-oven-fixed.elf".into(), oven.clone().flag("-DFIXED")));
        all.push(("gas-oven.elf".into(), oven));
        for name in ["overflow", "wrong-ack", "refill"] {
            all.push((format!("{name}.elf"), Self::case(name, false)?));
            all.push((format!("{name}-fixed.elf"), Self::case(name, true)?));
        }
        Ok(all)
    }

    /// Builds it for another board's chip and clock.
    #[must_use]
    pub fn board(self, board: &str) -> Self {
        Self { board: board.into(), ..self }
    }

    /// Leaves the library out.
    #[must_use]
    pub fn without_library(self) -> Self {
        Self { library: None, ..self }
    }

    /// Defines `MOTETRACE_<name>`.
    #[must_use]
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.flag(&format!("-DMOTETRACE_{name}={}", value.to_string()))
    }

    /// Gives avr-gcc another argument, which may be a source file.
    #[must_use]
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Builds it, and gives the ELF file. A warning is an error.
    pub fn run(&self) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        // Two tests may build the same at once.
        (self, std::thread::current().name()).hash(&mut hasher);
        let stem = Path::new(&self.source).file_stem().unwrap_or_default().to_string_lossy();
        let folder = target().join("avr/c");
        std::fs::create_dir_all(&folder)?;
        let elf = folder.join(format!("{stem}-{}-{:08x}.elf", self.board, hasher.finish() as u32));

        let mut gcc = Command::new("avr-gcc");
        gcc.current_dir(root()).args(["-Os", "-Wall", "-Wextra", "-Werror", "-Ifirmware/c"]);
        gcc.arg(format!("-mmcu={}", avr::mcu(&self.board)?));
        gcc.arg(format!("-DF_CPU={}UL", avr::fact(&self.board, "clock_hz")?.replace('_', "")));
        gcc.arg(format!("-DMOTETRACE_BOARD={}", self.board));
        gcc.args(["-ffunction-sections", "-Wl,--gc-sections", "-Wa,--fatal-warnings"]);
        gcc.args(&self.flags).arg(&self.source).args(self.library).arg("-o").arg(&elf);
        let outcome = gcc.output()?;
        if !outcome.status.success() {
            let log = String::from_utf8_lossy(&outcome.stderr);
            return Err(format!("`{}` failed:\n{log}", line(&gcc)).into());
        }
        Ok(elf)
    }
}
