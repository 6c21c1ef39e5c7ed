//! The macros of the `motetrace` crate. Use them through it: this crate is internal.
#![forbid(unsafe_code)]

mod argument;
mod assembly;
mod controls;
mod enums;
mod input;
mod precedence;
mod site;
mod span;

use input::Input;
use motetrace_protocol::table::Phase;
use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};

/// Records an event.
///
/// ```text
/// trace!(boot);
/// trace!(send, seq: u16 = packet.seq, parent: u8);   // `parent` is the variable of that name
/// trace!(retry, left: u8, level = debug, group = radio, id = long);
/// ```
///
/// An argument is an integer of up to 64 bits, a `bool`, an `f32`, a `[u8; N]` or an enum that
/// derives `motetrace::Enum`. Together they may take 32 bytes.
///
/// | Option | Values | Default |
/// |---|---|---|
/// | `level` | `trace`, `debug`, `info`, `warn`, `error` | `info` |
/// | `group` | any name | none |
/// | `id` | `short` (one byte, at most 240 in an image), `long` | `MOTETRACE_IDS` |
/// | `form` | `call`, `inline` (fewer cycles, more flash) | `MOTETRACE_FORM` |
/// | `pin` | an embedded-hal `StatefulOutputPin` to toggle, for a logic analyser | none |
///
/// A trace point that `MOTETRACE_LEVEL` or `MOTETRACE_GROUPS_OFF` leaves out is type-checked, but
/// makes no code and does not evaluate its arguments.
#[proc_macro]
pub fn trace(input: TokenStream) -> TokenStream {
    expand(input, |input| input.site(None))
}

/// Begins a span that a later [`exit!`] of the same name ends. It is written like [`trace!`].
#[proc_macro]
pub fn enter(input: TokenStream) -> TokenStream {
    expand(input, |input| input.site(Some(Phase::Enter)))
}

/// Ends a span that [`enter!`] began. It is written like [`trace!`].
#[proc_macro]
pub fn exit(input: TokenStream) -> TokenStream {
    expand(input, |input| input.site(Some(Phase::Exit)))
}

/// Begins a span, and returns a guard that ends it when dropped. It is written like [`trace!`].
///
/// ```text
/// let _span = scope!(erase, page: u16);
/// ```
#[proc_macro]
pub fn scope(input: TokenStream) -> TokenStream {
    expand(input, Input::guarded_span)
}

/// Makes each call of a function a span, under the function's name.
///
/// ```text
/// #[span]
/// fn forward(packet: &Packet) { }
///
/// #[span(seq: u16 = packet.seq, name = radio_send, level = debug)]
/// fn send(packet: &Packet) { }
/// ```
///
/// It takes the arguments and options of [`trace!`], and `name`. The arguments go with the entry.
#[proc_macro_attribute]
pub fn span(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let item = precedence::preserve(item.into());
    match span::instrument(attribute.into(), item.clone()) {
        Ok(function) => function.into(),
        Err(error) => {
            [error.into_compile_error(), item].into_iter().map(TokenStream::from).collect()
        }
    }
}

/// Lets a fieldless enum of up to 256 variants be an argument of a trace point.
#[proc_macro_derive(Enum)]
pub fn derive_enum(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(enums::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a command set a static `motetrace::Variable`.
///
/// ```text
/// variable!(period: u16 = PERIOD);
/// ```
///
/// It makes no code, and can stand in any function that the firmware has.
#[proc_macro]
pub fn variable(input: TokenStream) -> TokenStream {
    expand_control(input, controls::variable)
}

/// Lets a command call a function, under the function's name.
///
/// ```text
/// handler!(restart, hard: bool, delay: u16);
/// ```
///
/// Its parameters are integers, `bool` or `f32`. Together they may take 8 bytes, where a type of one
/// byte counts as two. It makes no code, and can stand in any function that the firmware has.
#[proc_macro]
pub fn handler(input: TokenStream) -> TokenStream {
    expand_control(input, controls::handler)
}

/// Runs the action that waits for a safe point of this name, or for any.
///
/// ```text
/// safe_point!(idle);
/// ```
///
/// Unless the firmware is built with `MOTETRACE_STEERING=on`, it makes no code.
#[proc_macro]
pub fn safe_point(input: TokenStream) -> TokenStream {
    expand_control(input, controls::safe_point)
}

fn expand_control(
    input: TokenStream,
    emit: fn(ParseStream) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    emit.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(input: TokenStream, emit: fn(&Input) -> proc_macro2::TokenStream) -> TokenStream {
    match Input::parse_named.parse2(precedence::preserve(input.into())) {
        Ok(input) => emit(&input).into(),
        Err(error) => error.into_compile_error().into(),
    }
}
