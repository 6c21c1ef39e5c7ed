//! What a back end asks the pipeline to do.

use crate::{Node, Value};

/// Asks one mote to run an action of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The mote.
    pub node: Node,
    /// The action's name in the script.
    pub action: String,
    /// What the mote is to do, in this order.
    pub steps: Vec<Step>,
    /// Where it is to do that. Without one, at any of its safe points.
    pub safe_point: Option<String>,
}

/// One part of an action. Its names are those of the firmware's [`Controls`](crate::Controls).
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Sets a variable.
    Set {
        /// Which.
        variable: String,
        /// To what.
        value: Value,
    },
    /// Calls a handler.
    Call {
        /// Which.
        handler: String,
        /// With what.
        arguments: Vec<Value>,
    },
    /// Switches a group of trace points.
    Switch {
        /// Which.
        group: String,
        /// On or off.
        on: bool,
    },
}
