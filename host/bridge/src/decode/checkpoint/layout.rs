//! Holds the types of a checkpoint against those that captures were stored with.
//!
//! A stored capture shows only the types that its run happened to fill. So this walks through all
//! of them, as a deserializer that notes what it is asked for.

use super::{Motes, Source, SourceId, State};
use serde::Deserialize;
use serde::de::value::{Error, U32Deserializer};
use serde::de::{self, DeserializeSeed, Visitor};
use std::collections::{BTreeMap, BTreeSet};

#[test]
fn the_types_are_those_of_version_1() {
    let found = Outline::of::<State<BTreeMap<SourceId, Source>, Motes>>();
    let stored = BTreeSet::from_iter(include_str!("version-1.txt").lines().map(String::from));
    let gone = stored.difference(&found).map(|line| format!("- {line}\n"));
    let new = found.difference(&stored).map(|line| format!("+ {line}\n"));
    let changes = String::from_iter(gone.chain(new));
    assert!(
        changes.is_empty(),
        "stored cuts and parts would no longer open whole:\n{changes}\
         help: see checkpoint.rs for how to add state. Edit version-1.txt only for a new name"
    );
}

#[derive(Default)]
struct Outline {
    /// Which variant each enum takes in this walk, or else its last.
    variant: usize,
    most_variants: usize,
    /// The struct or variant that is under way.
    text: String,
    /// A line for each that is done.
    lines: BTreeSet<String>,
}

impl Outline {
    fn of<'a, T: Deserialize<'a>>() -> BTreeSet<String> {
        let mut outline = Self::default();
        while outline.variant <= outline.most_variants {
            T::deserialize(&mut outline).unwrap();
            outline.variant += 1;
        }
        outline.lines
    }

    /// Notes a type's name here, and what `walk` finds in it on a line of its own.
    fn define<T>(&mut self, name: &str, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.text, name.into());
        let value = walk(self);
        self.lines.insert(std::mem::replace(&mut self.text, format!("{outer} {name}")));
        value
    }

    /// Goes through one element for each label.
    fn group<'a, V: Visitor<'a>>(&mut self, labels: &[&str], to: V) -> Result<V::Value, Error> {
        self.text += " (";
        let value = to.visit_seq(Elements { outline: self, labels: labels.iter() });
        self.text += " )";
        value
    }
}

macro_rules! leaves {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, to: V) -> Result<V::Value, Error> {
            self.text += &stringify!($method).replace("deserialize_", " ");
            to.$visit(Default::default())
        }
    )*};
}

impl<'a> de::Deserializer<'a> for &mut Outline {
    type Error = Error;

    leaves! {
        deserialize_bool visit_bool deserialize_f64 visit_f64 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_u64 visit_u64 deserialize_string visit_string
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 f32 char str bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom(format!("a new kind of type follows `{}`", self.text)))
    }

    fn deserialize_option<V: Visitor<'a>>(self, to: V) -> Result<V::Value, Error> {
        self.text += " option";
        to.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, to: V) -> Result<V::Value, Error> {
        self.text += " list";
        to.visit_seq(Elements { outline: self, labels: [""].iter() })
    }

    fn deserialize_map<V: Visitor<'a>>(self, to: V) -> Result<V::Value, Error> {
        self.text += " map";
        to.visit_map(Elements { outline: self, labels: ["", ""].iter() })
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, length: usize, to: V) -> Result<V::Value, Error> {
        self.group(&vec![""; length], to)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &str,
        to: V,
    ) -> Result<V::Value, Error> {
        self.define(name, |outline| to.visit_newtype_struct(outline))
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &str,
        fields: &[&str],
        to: V,
    ) -> Result<V::Value, Error> {
        self.define(name, |outline| outline.group(fields, to))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &str,
        variants: &[&str],
        to: V,
    ) -> Result<V::Value, Error> {
        self.most_variants = self.most_variants.max(variants.len());
        let index = self.variant.min(variants.len() - 1);
        self.define(name, |outline| {
            outline.text += &format!(" {index} {}", variants[index]);
            to.visit_enum(Variant(outline, index as u32))
        })
    }
}

struct Elements<'a> {
    outline: &'a mut Outline,
    labels: std::slice::Iter<'a, &'a str>,
}

impl<'a> de::SeqAccess<'a> for Elements<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(label) = self.labels.next() else { return Ok(None) };
        if !label.is_empty() {
            self.outline.text += &format!(" {label}:");
        }
        seed.deserialize(&mut *self.outline).map(Some)
    }
}

impl<'a> de::MapAccess<'a> for Elements<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, key: K) -> Result<Option<K::Value>, Error> {
        de::SeqAccess::next_element_seed(self, key)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, value: V) -> Result<V::Value, Error> {
        self.labels.next();
        value.deserialize(&mut *self.outline)
    }
}

struct Variant<'a>(&'a mut Outline, u32);

impl<'a> de::EnumAccess<'a> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(U32Deserializer::new(self.1))?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.0)
    }

    fn tuple_variant<V: Visitor<'a>>(self, length: usize, to: V) -> Result<V::Value, Error> {
        self.0.group(&vec![""; length], to)
    }

    fn struct_variant<V: Visitor<'a>>(self, fields: &[&str], to: V) -> Result<V::Value, Error> {
        self.0.group(fields, to)
    }
}
