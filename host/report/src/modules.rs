//! Joins JavaScript modules into one script, since a page that is one file cannot import any.
//!
//! A module may use `import { a, b } from "./name.js";`, and `export` in front of a `function`, a
//! `const` or a `class`. Each gets a scope of its own, and runs when it is first imported.

/// A JavaScript file.
#[derive(Clone, Copy, Debug)]
pub struct Module {
    /// Its file's name, which no other may have.
    pub name: &'static str,
    /// Its text.
    pub text: &'static str,
}

const LOADER: &str = include_str!("../page/loader.js");

/// A script that runs `main.js`.
pub fn join(modules: impl Iterator<Item = Module>) -> String {
    let modules = std::collections::BTreeMap::from_iter(modules.map(|it| (it.name, it.text)));
    let modules = modules.into_iter().map(|(name, text)| define(name, text));
    format!("{LOADER}\n{}load(\"main.js\");\n", String::from_iter(modules))
}

fn define(name: &str, text: &str) -> String {
    let (mut body, mut exports) = (String::new(), Vec::new());
    for line in text.lines() {
        let line = match line.strip_prefix("export ") {
            Some(rest) => {
                exports.extend(rest.split(|c: char| !c.is_alphanumeric() && c != '_').nth(1));
                rest.into()
            }
            None if line.starts_with("import {") => line.replacen("import", "const", 1),
            None => line.into(),
        };
        let is_import = line.starts_with("const {") || line.starts_with("} from");
        body += &match line.split_once("} from \".").filter(|_| is_import) {
            Some((names, path)) => {
                let file = path.trim_end_matches("\";").rsplit('/').next().unwrap_or_default();
                format!("{names}}} = load(\"{file}\");\n")
            }
            None => line + "\n",
        };
    }
    format!("define(\"{name}\", () => {{\n{body}return {{ {} }};\n}});\n\n", exports.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_and_exports_become_calls() {
        let text = "import { a } from \"../a.js\";\nimport {\n  b,\n} from \"./b.js\";\n\
                    export function show() {}\nexport const LIMIT_2 = 1;\n";
        let expected = "define(\"c.js\", () => {\nconst { a } = load(\"a.js\");\n\
                        const {\n  b,\n} = load(\"b.js\");\n\
                        function show() {}\nconst LIMIT_2 = 1;\nreturn { show, LIMIT_2 };\n});\n\n";
        assert_eq!(define("c.js", text), expected);
    }
}
