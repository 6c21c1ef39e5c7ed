//! Expands what a command can name into a call of `motetrace::__control!`, which is nothing unless
//! the firmware is built for steering.

use crate::argument::Argument;
use crate::assembly::{hash, quoted};
use motetrace_protocol::control::{MAX_HANDLER_BYTES, Role};
use motetrace_protocol::value::Type;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Path, Result, Token};

/// `name: type = STATIC`
pub fn variable(stream: ParseStream) -> Result<TokenStream> {
    let help = "write `variable!(period: u16 = PERIOD)`, where `PERIOD` is a static `Variable`";
    let argument = argument(stream, help)?;
    let (Argument { name, ty, value, .. }, (spelling, _)) = (&argument, scalar(&argument)?);
    let Expr::Path(target) = ungrouped(value) else { return Err(Error::new(value.span(), help)) };
    let entry = entry(Role::Variable, &name.unraw().to_string(), &[spelling], "{target}");
    // A reference could be coerced from a static of another type.
    let address = quote_spanned!(target.span()=> &raw const #target);
    Ok(quote!({
        let _: *const ::motetrace::Variable<#ty> = #address;
        ::motetrace::__control!(target: #target, entry: #entry);
    }))
}

/// `function, name: type, ...`
pub fn handler(stream: ParseStream) -> Result<TokenStream> {
    let help = "write `handler!(restart, delay: u16)`: a function, and its parameters";
    let function: Path = stream.parse().map_err(|error| Error::new(error.span(), help))?;
    let (mut spellings, mut parameters, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let mut size = 0;
    while stream.parse::<Option<Token![,]>>()?.is_some() && !stream.is_empty() {
        let argument = argument(stream, help)?;
        let (Argument { name, ty, value, .. }, (spelling, kind)) = (&argument, scalar(&argument)?);
        if !matches!(value, Expr::Path(path) if path.path.is_ident(name)) {
            return Err(Error::new(value.span(), "the command gives the value; remove this one"));
        }
        size += Role::Handler.size_of(kind);
        if size > MAX_HANDLER_BYTES {
            let help = "a handler may take 8 bytes, where a type of one byte counts as two";
            return Err(Error::new(name.span(), help));
        }
        let raw = format_ident!("raw{}", spellings.len(), span = Span::mixed_site());
        let is_bool = kind == Type::Bool;
        parameters.push(if is_bool { quote!(#raw: u8) } else { quote!(#raw: #ty) });
        values.push(if is_bool { quote!(#raw != 0) } else { quote!(#raw) });
        spellings.push(spelling);
    }
    let name = function.segments.last().map(|last| last.ident.unraw().to_string());
    let entry = entry(Role::Handler, &name.unwrap_or_default(), &spellings, "pm({target})");
    Ok(quote!({
        extern "C" fn __motetrace_handler(#(#parameters),*) {
            #function(#(#values),*)
        }
        let _ = __motetrace_handler;
        ::motetrace::__control!(target: __motetrace_handler, entry: #entry);
    }))
}

/// `name`
pub fn safe_point(stream: ParseStream) -> Result<TokenStream> {
    let help = "write a safe point's name without quotes: `safe_point!(idle)`";
    let name = Ident::parse_any(stream).map_err(|error| Error::new(error.span(), help))?;
    let (symbol, entry) = shared_entry(Role::SafePoint, &name.unraw().to_string(), &[]);
    Ok(quote!(::motetrace::__control!(safe_point: #symbol, entry: #entry)))
}

/// An expression for whether the group is on.
pub fn is_on(group: &str) -> TokenStream {
    let (symbol, entry) = shared_entry(Role::Group, group, &["bool".into()]);
    quote!(::motetrace::__control!(group: #symbol, entry: #entry))
}

fn argument(stream: ParseStream, help: &str) -> Result<Argument> {
    let name = Ident::parse_any(stream).map_err(|error| Error::new(error.span(), help))?;
    if !stream.peek(Token![:]) {
        return Err(Error::new(name.span(), help));
    }
    Argument::parse(name, stream)
}

fn ungrouped(value: &Expr) -> &Expr {
    match value {
        Expr::Group(inner) => ungrouped(&inner.expr),
        Expr::Paren(inner) => ungrouped(&inner.expr),
        other => other,
    }
}

/// The type as the table spells it, and as it reads it.
fn scalar(argument: &Argument) -> Result<(String, Type)> {
    let spelling = argument.spelling.clone().unwrap_or_default();
    match Type::parse(&spelling) {
        Some(Type::Bytes(_)) | None => {
            Err(Error::new_spanned(&argument.ty, "a command carries only integers, bool and f32"))
        }
        Some(ty) => Ok((spelling, ty)),
    }
}

/// A group or a safe point has one byte of RAM, however many places name it. Gives its symbol too.
fn shared_entry(role: Role, name: &str, types: &[String]) -> (String, String) {
    let kind = if role == Role::Group { "off" } else { "at" };
    // C has the same symbols, so that firmware in both languages shares them.
    let word = if name.is_ascii() { name.into() } else { format!("{:x}", hash(name)) };
    let symbol = format!("__motetrace_{kind}_{word}");
    let entry = entry(role, name, types, &symbol);
    let entry =
        format!(".ifndef .L{symbol}\n.set .L{symbol}, 1\n.comm {symbol}, 1\n{entry}\n.endif");
    (symbol, entry)
}

/// Assembly that describes a control, and has the linker keep that for as long as it keeps this code.
fn entry(role: Role, name: &str, types: &[String], address: &str) -> String {
    let size: u8 = types.iter().filter_map(|ty| Type::parse(ty)).map(|ty| role.size_of(ty)).sum();
    let types = String::from_iter(types.iter().map(|ty| format!("{ty},")));
    let text = format!("{}, {}", quoted(name), quoted(&types));
    let (first, [low, high, ..]) = ((role as u8) << 4 | size, hash(&text).to_le_bytes());
    let flash = format!(".byte {first}, {low}, {high}, 0\n.short {address}");
    format!(
        ".pushsection .trampolines.motetrace,\"a\",@progbits
        7: {flash}
        .section motetrace_long,\"\",@progbits
        6: .reloc ., R_AVR_NONE, 7b
        .reloc ., R_AVR_NONE, 8f
        .byte call_motetrace_init_or_no_trace_point_can_work, 0
        .section .motetrace,\"\",@progbits
        8: .short 0x0701, 9f - 8b - 4, 6b + 0xF000
        {flash}
        .asciz {text}
        9: .popsection
        .reloc ., R_AVR_NONE, 6b"
    )
}
