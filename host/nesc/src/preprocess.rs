//! Preprocesses one file at a time, as nesC does, and makes tokens of the result.
//!
//! A macro that is defined ahead of a file's component holds for all later files. One that is
//! defined inside the component does not.

use crate::Preprocessor;
use crate::source::{Error, Files, Position};
use crate::syntax::tokens::{Kind, Scanner, Token};
use std::path::Path;

/// What gcc and clang call all that comes before the file.
const PREAMBLES: [&str; 4] = ["<stdin>", "<built-in>", "<command-line>", "<command line>"];

pub(crate) struct Tokeniser {
    pub preprocessor: Box<dyn Preprocessor>,
    /// The directives that hold for the next file.
    pub macros: String,
}

pub(crate) struct Preprocessed {
    pub tokens: Vec<Token>,
    pub lasting_macros: String,
    pub own_macros: String,
}

impl Tokeniser {
    /// `text` is what the file `name` holds, or the part of it that matters.
    pub fn run(&self, files: &mut Files, name: &str, text: &str) -> Result<Preprocessed, Error> {
        let quoted = name.replace('\\', "\\\\").replace('"', "\\\"");
        let input = format!("{}#line 1 \"{quoted}\"\n{text}\n", self.macros);
        match self.preprocessor.expand(name, &input)? {
            Ok(output) => self.scan(files, &output),
            Err(complaints) => Err(self.complaint(files, &complaints)),
        }
    }

    /// The file that the preprocessor calls so, under the name that the user knows.
    fn file(&self, files: &mut Files, name: &str) -> u32 {
        if let Some(number) = files.number_of(name) {
            return number;
        }
        let path = Path::new(name);
        // What `#line` names need not be there, and is still the application's.
        let (shown, is_model) = match self.preprocessor.home_of(path) {
            Some((folder, rest)) => (folder.path.join(rest), folder.has_models),
            None => (path.into(), false),
        };
        let text = path.is_file().then(|| Files::read(path).ok()).flatten();
        files.add(&shown.to_string_lossy(), &text.unwrap_or_default(), is_model)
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
                is_ours = !PREAMBLES.contains(&&*name);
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
