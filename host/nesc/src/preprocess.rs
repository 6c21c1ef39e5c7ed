//! Runs the C preprocessor on one file at a time, as nesC does.
//!
//! A macro that is defined ahead of a file's component holds for all later files. One that is
//! defined inside the component does not.

use crate::source::{Error, Files, Position};
use crate::syntax::tokens::{Kind, Scanner, Token};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Of one file with its headers. A few macros can double each other without end.
const MAX_OUTPUT: u64 = 16 << 20;

/// The pipe is closed after one byte too many, which ends its writer.
fn bounded(pipe: Option<impl Read>) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.map(|pipe| pipe.take(MAX_OUTPUT + 1).read_to_end(&mut bytes)).transpose().map(|_| bytes)
}

pub(crate) struct Preprocessor {
    pub compiler: String,
    /// Where headers are looked for, and whether those there are models.
    pub folders: Vec<(PathBuf, bool)>,
    /// Holds copies of the headers that were saved as UTF-16, which the preprocessor cannot read.
    pub copies: PathBuf,
    /// The directives that hold for the next file.
    pub macros: String,
}

pub(crate) struct Preprocessed {
    pub tokens: Vec<Token>,
    pub lasting_macros: String,
    pub own_macros: String,
}

impl Preprocessor {
    pub fn copy_utf16_headers(&self) -> Result<(), Error> {
        let failed = |cause| Error::Read { path: self.copies.clone(), cause };
        for (index, (folder, _)) in self.folders.iter().enumerate() {
            let paths =
                folder.join(".").read_dir().into_iter().flatten().flatten().map(|file| file.path());
            for path in paths.filter(|path| path.extension().is_some_and(|it| it == "h")) {
                let (mut start, file) = (Vec::new(), path.is_file().then(|| File::open(&path)));
                file.into_iter().flatten().for_each(|it| _ = it.take(4).read_to_end(&mut start));
                if let Some(name) = path.file_name().filter(|_| motetrace_text::is_utf16(&start)) {
                    let text = Files::read(&path)?;
                    let copies = self.copies.join(index.to_string());
                    std::fs::create_dir_all(&copies)
                        .and_then(|()| std::fs::write(copies.join(name), text))
                        .map_err(failed)?;
                }
            }
        }
        Ok(())
    }

    /// `text` is what the file `name` holds, or the part of it that matters.
    pub fn run(&self, files: &mut Files, name: &str, text: &str) -> Result<Preprocessed, Error> {
        let quoted = name.replace('\\', "\\\\").replace('"', "\\\"");
        let input = format!("{}#line 1 \"{quoted}\"\n{text}\n", self.macros);
        let (output, complaints) = self.call(name, &input)?;
        match complaints {
            None => self.scan(files, &output),
            Some(complaints) => Err(self.complaint(files, &complaints)),
        }
    }

    fn call(&self, name: &str, input: &str) -> Result<(String, Option<String>), Error> {
        let mut command = Command::new(&self.compiler);
        command.args(["-E", "-dD", "-undef", "-nostdinc", "-w", "-std=gnu99", "-x", "c"]);
        for (index, (folder, _)) in self.folders.iter().enumerate() {
            command.arg("-I").arg(self.copies.join(index.to_string()));
            command.arg("-I").arg(std::path::absolute(folder.join(".")).unwrap_or(folder.clone()));
        }
        // The preprocessor would also look in the current folder.
        command.arg("-").current_dir(&self.copies).env("LC_ALL", "C");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |cause| Error::Compiler { compiler: self.compiler.clone(), cause };
        let mut child = command.spawn().map_err(failed)?;
        let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
        let (output, complaints) = std::thread::scope(|scope| {
            // If it stops reading, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            let complaints = scope.spawn(|| bounded(stderr).unwrap_or_default());
            (bounded(child.stdout.take()), complaints.join().unwrap_or_default())
        });
        let (status, output) = (child.wait().map_err(failed)?, output.map_err(failed)?);
        if output.len() as u64 > MAX_OUTPUT {
            return Err(Error::Expansion(name.into()));
        }
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ok((text(&output), (!status.success()).then(|| text(&complaints))))
    }

    /// The file that the preprocessor calls so, under the name that the user knows.
    fn file(&self, files: &mut Files, name: &str) -> u32 {
        if let Some(number) = files.number_of(name) {
            return number;
        }
        let path = Path::new(name);
        let known = self.folders.iter().enumerate().filter_map(|(index, (folder, is_model))| {
            let absolute = std::path::absolute(folder.join(".")).ok()?;
            let copies = self.copies.join(index.to_string());
            let rest = path.strip_prefix(absolute).or_else(|_| path.strip_prefix(copies)).ok()?;
            Some((rest.components().count(), folder.join(rest), *is_model))
        });
        let nearest = known.min_by_key(|(depth, ..)| *depth);
        let (_, shown, is_model) = nearest.unwrap_or((0, path.into(), !path.is_file()));
        files.add(&shown.to_string_lossy(), &Files::read(path).unwrap_or_default(), is_model)
    }

    fn complaint(&self, files: &mut Files, complaints: &str) -> Error {
        let placed = complaints.lines().find_map(|line| {
            let (place, message) = line.split_once("error: ")?;
            let mut parts =
                place.trim_end_matches("fatal ").trim_end_matches([':', ' ']).rsplitn(3, ':');
            let (last, middle) = (parts.next()?.parse::<u32>().ok()?, parts.next()?);
            match (middle.parse::<u32>(), parts.next()) {
                (Ok(line), Some(name)) => Some((name, line, last, message)),
                _ => Some((middle, last, 1, message)),
            }
        });
        let Some((name, line, column, message)) = placed else {
            return Error::Source(format!("the C preprocessor failed: {}", complaints.trim()));
        };
        let column = column.saturating_sub(1).try_into().unwrap_or(0);
        let at = Position { file: self.file(files, name), line, column, length: 1 };
        let missing = message.strip_suffix(": No such file or directory");
        files.explain(match missing {
            Some(header) => at.fault(format!("there is no header {header}, and no model of it")).help(
                "name its folder with -I; a header of the hardware needs a model, through --models",
            ),
            None => at.fault(message),
        })
    }

    fn scan(&self, files: &mut Files, output: &str) -> Result<Preprocessed, Error> {
        let (mut tokens, mut macros) = (Vec::<Token>::new(), [String::new(), String::new()]);
        let (mut scanner, mut at) = (Scanner::default(), Position::default());
        let (mut is_ours, mut in_component, mut depth) = (false, false, 0_usize);
        for line in output.lines() {
            if let Some((number, name)) = line_marker(line) {
                is_ours = !name.starts_with('<') || files.number_of(&name).is_some();
                let file = if is_ours { self.file(files, &name) } else { 0 };
                at = Position { file, line: number, ..at };
                continue;
            }
            if line.starts_with("#define ") || line.starts_with("#undef ") {
                if is_ours && !line.starts_with("#define __STDC") {
                    macros[usize::from(in_component)].extend([line, "\n"]);
                }
            } else if !line.starts_with('#') {
                let known = tokens.len();
                scanner
                    .scan(line, at, files.line(at), &mut tokens)
                    .map_err(|it| files.explain(it))?;
                for token in &tokens[known..] {
                    match (&token.kind, &*token.text) {
                        (Kind::Mark, "{" | "(") => depth += 1,
                        (Kind::Mark, "}" | ")") => depth = depth.saturating_sub(1),
                        (Kind::Word, "module" | "configuration" | "interface") if depth == 0 => {
                            in_component = true;
                        }
                        _ => {}
                    }
                }
            }
            at.line = at.line.saturating_add(1);
        }
        let [lasting_macros, own_macros] = macros;
        Ok(Preprocessed { tokens, lasting_macros, own_macros })
    }
}

/// Reads `# 12 "name" 2`.
fn line_marker(line: &str) -> Option<(u32, String)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let (name, _) = rest.rsplit_once('"')?;
    let name = crate::syntax::tokens::unescaped(name);
    Some((number.parse().ok()?, String::from_utf8_lossy(&name).into_owned()))
}
