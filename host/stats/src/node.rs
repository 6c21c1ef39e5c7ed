//! A node in JSON: a number, or a name.

use motetrace_events::Node;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Written {
    Id(u16),
    Name(String),
}

pub fn serialize<S: Serializer>(node: &Node, serializer: S) -> Result<S::Ok, S::Error> {
    match node {
        Node::Id(id) => Written::Id(*id),
        Node::Name(name) => Written::Name(name.to_string()),
    }
    .serialize(serializer)
}

pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Node, D::Error> {
    Ok(match Written::deserialize(deserializer)? {
        Written::Id(id) => Node::Id(id),
        Written::Name(name) => Node::Name(name.into()),
    })
}
