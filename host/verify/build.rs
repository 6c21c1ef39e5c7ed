//! Lists the models and the run-time library, so that the program carries them.

use std::io;
use std::path::Path;

fn list(folder: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for file in std::fs::read_dir(folder)? {
        let path = format!("{folder}/{}", file?.file_name().to_string_lossy());
        if Path::new(&path).is_dir() {
            list(&path, entries)?;
        } else {
            entries.push(format!("({path:?}, include_str!({:?})),", std::path::absolute(&path)?));
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    for folder in ["models", "runtime"] {
        println!("cargo::rerun-if-changed={folder}");
        list(folder, &mut entries)?;
    }
    entries.sort();
    let output = std::env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    std::fs::write(Path::new(&output).join("files.rs"), format!("&[{}]", entries.join("\n")))
}
