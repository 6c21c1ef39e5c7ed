//! Names as compilers write them, and as people do.

/// The name in the source of what has this symbol.
pub(super) fn demangle(symbol: &str) -> String {
    // Compilers put a suffix on their copies of a function, and on a function's statics.
    let bare = if symbol.starts_with("_ZN") && symbol.contains("17h") {
        symbol
    } else {
        symbol.split('.').next().unwrap_or_default()
    };
    if let Ok(rust) = rustc_demangle::try_demangle(bare) {
        return without_generics(&format!("{rust:#}"));
    }
    of_cpp(bare).map_or(bare.into(), |name| without_generics(&name))
}

/// The name without parameters, if the symbol is one of C++.
pub(crate) fn of_cpp(symbol: &str) -> Option<String> {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let mangled = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol))?;
    mangled.ok()?.demangle(&options).ok()
}

/// `<a::Queue<u8> as Push>::push::<T>` becomes `a::Queue::push`.
pub(super) fn without_generics(name: &str) -> String {
    if name.contains("operator") && !name.starts_with('<') {
        return name.into();
    }
    let qualified = name.strip_prefix('<');
    let (mut plain, mut depth, mut in_trait) = (String::new(), 0_usize, false);
    let text = qualified.unwrap_or(name);
    for (at, c) in text.char_indices() {
        match c {
            '<' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' if depth == 0 => in_trait = false,
            '>' => depth -= 1,
            ' ' if depth == 0 && text[at..].starts_with(" as ") => in_trait = true,
            _ if depth == 0 && !in_trait => plain.push(c),
            _ => {}
        }
    }
    plain.replace("::::", "::").trim_end_matches("::").into()
}

/// One spelling for `a::b`, and for nesC's `a.b`, `a__b` and `a$b`.
pub fn dotted(name: &str) -> String {
    let rest = name.trim_start_matches('_');
    let leading = &name[..name.len() - rest.len()];
    format!("{leading}{}", rest.replace("__", ".").replace("::", ".").replace('$', "."))
}

/// Whether `name` is `end`, or is that after some modules. Both are [`dotted`].
pub fn ends_in(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|modules| modules.is_empty() || modules.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gives_the_name_in_its_source() {
        for (symbol, name) in [
            ("send.constprop.3", "send"),
            ("BlinkC$Timer0$fired", "BlinkC.Timer0.fired"),
            ("TimerC__0__fired", "TimerC.0.fired"),
            ("__vector_15", "__vector_15"),
            ("_ZN5QueueIhE4pushEh", "Queue.push"),
            ("_ZN5sense6report17h0123456789abcdefE", "sense.report"),
            ("_RNvCsj0TpN1tkq8z_5sense10SAMPLE_DUE.0", "sense.SAMPLE_DUE"),
        ] {
            assert_eq!(dotted(&demangle(symbol)), name);
        }
        assert_eq!(without_generics("<a::Q<u8> as b::P<u8>>::push::<fn() -> u8>"), "a::Q::push");
    }
}
