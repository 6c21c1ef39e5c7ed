//! The checks that a run can fail, in words.

use crate::model::Model;

/// `what` is the runtime's word, which comes with two numbers.
pub fn failure(model: &Model, what: &str, first: i64, second: i64) -> String {
    match what {
        "assertion" => "an assertion fails".into(),
        "reserved" => "a buffer is used after `receive` has given it back to the radio".into(),
        "null" if first >= 0x20 => {
            format!("a null pointer is used, or a hardware register ({first:#x})")
        }
        "null" => "a null pointer is used".into(),
        "index" => format!("index {first} is outside an array of {second}"),
        "beyond" => match model.memory.object_at(first as u32) {
            Some(object) => {
                let (name, size) =
                    (&model.program.objects[object].name, model.memory.objects[object].len());
                format!("a pointer reaches byte {second} of `{name}`, which has {size}")
            }
            None => format!("a pointer reaches byte {second} of a local variable, which has fewer"),
        },
        "wild" => "a pointer points to no variable, or to one whose function has returned".into(),
        "overflow" => format!("{first} overflows a signed integer of {second} bits"),
        "division" => "a number is divided by zero".into(),
        "shift" => format!("an integer of {second} bits is shifted by {first}"),
        "unset" => "a local variable is read before it is set".into(),
        "result" => {
            let name = model.program.functions.get(first as usize).map_or("", |it| &it.name);
            format!("`{name}` ends without returning a value, and its result is used")
        }
        _ => "a pointer that is called points to no such function".into(),
    }
}
