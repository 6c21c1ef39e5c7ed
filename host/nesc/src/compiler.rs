//! The host's C compiler, as the preprocessor.

use crate::load::Folder;
use crate::source::{Error, Files};
use motetrace_text::Limit;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Expands macros and headers.
pub trait Preprocessor {
    /// Gives what `cc -E -dD` prints for this input, which is made of the file `name`. If that
    /// fails, the inner error is what it complains of.
    fn expand(&self, name: &str, input: &str) -> Result<Result<String, String>, Error>;

    /// The folder of a header that the output names so, and its path in there.
    fn home_of<'p>(&self, header: &'p Path) -> Option<(&Folder, &'p Path)>;
}

/// gcc or clang.
pub struct Compiler {
    program: String,
    /// Where it looks for headers, each with the folder that it stands for.
    searched: Vec<(PathBuf, Folder)>,
    scratch: PathBuf,
}

impl Compiler {
    /// It looks in the folders in their order, and may write in `scratch`, which must exist.
    pub fn new(program: &str, folders: &[Folder], scratch: &Path) -> Result<Self, Error> {
        let mut searched = Vec::new();
        for (index, folder) in folders.iter().enumerate() {
            let (path, copies) = (folder.path.join("."), scratch.join(index.to_string()));
            copy_utf16_headers(&path, &copies)?;
            let absolute = std::path::absolute(&path).unwrap_or(path);
            searched.extend([copies, absolute].map(|path| (path, folder.clone())));
        }
        Ok(Self { program: program.into(), searched, scratch: scratch.into() })
    }
}

/// The compiler cannot read those.
fn copy_utf16_headers(folder: &Path, copies: &Path) -> Result<(), Error> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "h")) {
        let (mut start, file) = (Vec::new(), path.is_file().then(|| File::open(&path)));
        file.into_iter().flatten().for_each(|it| _ = it.take(4).read_to_end(&mut start));
        if let Some(name) = path.file_name().filter(|_| motetrace_text::is_utf16(&start)) {
            let text = Files::read(&path)?;
            std::fs::create_dir_all(copies)
                .and_then(|()| std::fs::write(copies.join(name), text))
                .map_err(|cause| Error::Read { path: copies.into(), cause })?;
        }
    }
    Ok(())
}

/// The pipe is closed after one byte too many, which ends its writer.
fn text_of(pipe: Option<impl Read>) -> io::Result<String> {
    let bytes = pipe.map_or(Ok(Vec::new()), |pipe| Limit::PREPROCESSED.read(pipe))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Preprocessor for Compiler {
    fn expand(&self, name: &str, input: &str) -> Result<Result<String, String>, Error> {
        let mut command = Command::new(&self.program);
        command.args(["-E", "-dD", "-undef", "-nostdinc", "-w", "-std=gnu99", "-x", "c"]);
        self.searched.iter().for_each(|(path, _)| _ = command.arg("-I").arg(path));
        // It would also look in the current folder.
        command.arg("-").current_dir(&self.scratch).env("LC_ALL", "C");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |cause| Error::Compiler { compiler: self.program.clone(), cause };
        let mut child = command.spawn().map_err(failed)?;
        let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
        let (output, complaints) = std::thread::scope(|scope| {
            // If it stops reading, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            let complaints = scope.spawn(|| text_of(stderr).unwrap_or_else(|it| it.to_string()));
            (text_of(child.stdout.take()), complaints.join().unwrap_or_default())
        });
        let status = child.wait().map_err(failed)?;
        match output {
            Ok(output) => Ok(if status.success() { Ok(output) } else { Err(complaints) }),
            Err(cause) if cause.kind() == ErrorKind::FileTooLarge => {
                Err(Error::Read { path: name.into(), cause })
            }
            Err(cause) => Err(failed(cause)),
        }
    }

    fn home_of<'p>(&self, header: &'p Path) -> Option<(&Folder, &'p Path)> {
        let searched = self.searched.iter();
        let homes = searched.filter_map(|(path, it)| Some((it, header.strip_prefix(path).ok()?)));
        homes.min_by_key(|(_, rest)| rest.components().count())
    }
}
