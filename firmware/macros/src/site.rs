//! Expands a trace point into a call of `motetrace::__site!`, which differs by target.

use crate::argument::Argument;
use crate::assembly::{fold, hash, quoted};
use crate::controls;
use crate::input::Input;
use motetrace_protocol::table::Phase;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};
use std::path::{Path, PathBuf};
use syn::Ident;
use syn::ext::IdentExt;

/// More argument bytes than this are passed in memory.
const REGISTER_BYTES: usize = 8;
/// The arguments end just below this register.
const REGISTERS_END: usize = 26;

impl Input {
    pub fn site(&self, phase: Option<Phase>) -> TokenStream {
        self.site_with(phase, &self.arguments)
    }

    /// Enters the span, and evaluates to a guard that exits it.
    pub fn guarded_span(&self) -> TokenStream {
        let (enter, exit) = (self.site(Some(Phase::Enter)), self.site_with(Some(Phase::Exit), &[]));
        quote!({
            #enter;
            ::motetrace::__private::Guard(#[inline(always)] || #exit)
        })
    }

    fn site_with(&self, phase: Option<Phase>, arguments: &[Argument]) -> TokenStream {
        let Self { level, group, .. } = self;
        let name = self.name.unraw().to_string();
        let (file, line) = self.location();
        let phase = phase.map_or(0, |phase| phase as u8);
        let size: usize = arguments.iter().map(|argument| argument.size).sum();
        let long = self.long.map_or(quote!(::motetrace::__private::LONG_IDS), |long| quote!(#long));
        let inline = match if size > REGISTER_BYTES { Some(false) } else { self.inline } {
            Some(inline) => quote!(::core::option::Option::Some(#inline)),
            None => quote!(::core::option::Option::None),
        };

        let (signature, keys) = signature(arguments);
        let text =
            format!("{}, {}, {}, \"{signature}\"", quoted(&name), quoted(group), quoted(&file));
        let text_hash = hash(&format!("{text} {line} {phase} {level} {:?}", self.long));
        let key_names: Vec<Ident> = (0..keys.len()).map(|n| format_ident!("key{n}")).collect();
        let symbol = key_names.iter().fold(format!(".Lmotetrace_{text_hash:x}"), |symbol, key| {
            format!("{symbol}_{{{key}}}")
        });
        let text_hash = fold(text_hash);

        let bytes = Ident::new("bytes", Span::mixed_site());
        let values = arguments.iter().map(Argument::bytes);
        let parts: Vec<Ident> = (0..arguments.len())
            .map(|n| format_ident!("part{n}", span = Span::mixed_site()))
            .collect();
        let elements = arguments.iter().zip(&parts).flat_map(|(argument, part)| {
            (0..argument.size).map(move |index| quote!(#part[#index]))
        });
        let registers = registers(arguments, size, &bytes);
        let toggle = self.pin.iter().map(|pin| {
            quote!({
                use ::motetrace::__private::StatefulOutputPin as _;
                let _ = (#pin).toggle();
            })
        });
        let descriptions = arguments.iter().map(describe_for_mock);
        let [size, phase, level, line] =
            [size, phase.into(), (*level).into(), line].map(Literal::usize_unsuffixed);
        let is_on = (!group.is_empty()).then(|| controls::is_on(group)).into_iter();
        quote!(if const { ::motetrace::__private::enabled(#level, #group) } #(&& #is_on)* {
            #(let #parts = #values;)*
            let #bytes: [::core::primitive::u8; #size] = [#(#elements),*];
            #(#toggle)*
            ::motetrace::__site!(
                long: #long, size: #size, phase: #phase, level: #level, line: #line, bytes: #bytes,
                avr: {
                    symbol: #symbol,
                    hash: ::motetrace::__private::site_hash(#text_hash, &[#(#keys),*]),
                    text: #text,
                    inline: ::motetrace::__private::is_inline(#inline),
                    #(#key_names = const #keys,)*
                    #registers
                },
                mock: { name: #name, file: #file, arguments: &[#(#descriptions),*] }
            );
        })
    }

    /// Where the macro is called, or where the name is written if a user's macro passes it in.
    fn location(&self) -> (String, usize) {
        let (call, name) = (proc_macro::Span::call_site(), self.name.span().unwrap());
        let inside =
            name.file() == call.file() && (call.line()..=call.end().line()).contains(&name.line());
        let span = if inside { call } else { name };
        // The compiler names the files of a package outside the workspace in full, which would make
        // the firmware's identity depend on where it was checked out.
        let (file, package) = (PathBuf::from(span.file()), std::env::var_os("CARGO_MANIFEST_DIR"));
        let inside =
            package.and_then(|package| file.strip_prefix(Path::new(&package).parent()?).ok());
        (inside.unwrap_or(&file).to_string_lossy().replace('\\', "/"), span.line())
    }
}

/// The table's text for the arguments, as part of an `asm!` template, and the enums' keys that it
/// refers to as `{key0}` and so on.
fn signature(arguments: &[Argument]) -> (String, Vec<TokenStream>) {
    let mut keys = Vec::new();
    let mut text = String::new();
    for argument in arguments {
        let ty = argument.spelling.clone().unwrap_or_else(|| {
            keys.push(argument.enum_item(quote!(KEY)));
            format!("enum#{{key{}}}", keys.len() - 1)
        });
        text += &format!("{}:{ty},", argument.name.unraw());
    }
    (text, keys)
}

/// The `asm!` operands that put the bytes where `ring.S` expects them. Two bytes of one value go
/// as a pair where they can, so that the compiler moves them with one instruction or none.
fn registers(arguments: &[Argument], size: usize, bytes: &Ident) -> TokenStream {
    if size > REGISTER_BYTES {
        return quote!(inout("r25r24") #bytes.as_ptr() => _,);
    }
    let mut operands = TokenStream::new();
    let mut offset = 0;
    for argument in arguments {
        let (start, end) = (offset, offset + argument.size);
        while offset < end {
            let register = REGISTERS_END - size + offset;
            if register.is_multiple_of(2) && (offset - start).is_multiple_of(2) && offset + 1 < end
            {
                let (pair, next) = (format!("r{}r{register}", register + 1), offset + 1);
                let value =
                    quote!(::core::primitive::u16::from_le_bytes([#bytes[#offset], #bytes[#next]]));
                operands.extend(quote!(in(#pair) #value,));
                offset += 2;
            } else {
                let single = format!("r{register}");
                operands.extend(quote!(in(#single) #bytes[#offset],));
                offset += 1;
            }
        }
    }
    operands
}

fn describe_for_mock(argument: &Argument) -> TokenStream {
    let name = argument.name.unraw().to_string();
    let (ty, variants) = match &argument.spelling {
        Some(spelling) => (spelling.as_str(), quote!(&[])),
        None => ("enum#0", argument.enum_item(quote!(VARIANTS))),
    };
    quote!(::motetrace::__private::Argument { name: #name, ty: #ty, variants: #variants })
}
