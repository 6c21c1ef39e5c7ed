//! The values and bytes that both the tests and the manual use.

use motetrace_protocol::frame::{Ack, Clock, Command, Frame, Hello, Part, Pulse, Records, Short};

pub struct Example {
    pub name: &'static str,
    pub frame: Frame<'static>,
    pub message: &'static str,
    pub uart: &'static str,
}

pub const HELLO: Example = Example {
    name: "hello",
    frame: Frame::Hello(Hello {
        version: 1,
        node: 300,
        boot: 2,
        identity: IDENTITY,
        clock: Clock { cpu: true, hz: 7_372_800, shift: 3 },
        reset: 0,
    }),
    message: "00 01 2c 01 02 00 c1 c6 35 cd 01 00 80 70 00 03 00",
    uart: "00 01 05 01 2c 01 02 06 c1 c6 35 cd 01 03 80 70 02 03 03 57 e2 00",
};

pub const PULSE: Example = Example {
    name: "pulse",
    frame: Frame::Pulse(Pulse {
        node: 300,
        boot: 2,
        stamp: 0xc1,
        ticks: 0x1234,
        wraps: 14,
        sent: 200,
        dropped: 3,
    }),
    message: "01 2c 01 02 00 c1 34 12 0e 00 00 00 c8 00 00 00 03 00 00 00",
    uart: "00 05 01 2c 01 02 05 c1 34 12 0e 01 01 02 c8 01 01 02 03 01 01 03 2d 93 00",
};

pub const RECORDS: Example = Example {
    name: "records",
    frame: Frame::Records(Records {
        node: 300,
        boot: 2,
        stamp: 0xc1,
        wraps: 14,
        sent: 200,
        dropped: 3,
        age: 1001,
        records: &[0x00, 0xf0, 0xff, 6, 0, 1, 0xf0, 0x00, 0x10, 0x00, 5],
    }),
    message: "02 ac 02 02 c1 0e c8 01 03 e9 07 0b 00 f0 ff 06 00 01 f0 00 10 00 05",
    uart: "00 0d 02 ac 02 02 c1 0e c8 01 03 e9 07 0b 04 f0 ff 06 03 01 f0 02 10 04 05 06 3a 00",
};

pub const SHORT: Example = Example {
    name: "short",
    frame: Frame::Short(Short {
        node: 300,
        boot: 2,
        wraps: 15,
        sent: 202,
        dropped: 3,
        records: [0x00, 0x00, 0x20, 7, 0, 1, 0xff, 0xff, 0xff, 0xff],
    }),
    message: "03 2c 01 02 0f 00 ca 00 03 00 00 00 20 07 00 01 ff ff ff ff",
    uart: "00 06 03 2c 01 02 0f 02 ca 02 03 01 01 03 20 07 08 01 ff ff ff ff 3f 88 00",
};

pub const COMMAND: Example = Example {
    name: "command",
    frame: Frame::Command(Command {
        node: 300,
        boot: 2,
        identity: 0xcd35_c6c1,
        sequence: 129,
        safe_point: 0x032a,
        steps: &[0x01, 0xf0, 0xe8, 0x03],
    }),
    message: "04 2c 01 02 00 c1 c6 35 cd 81 00 00 00 2a 03 04 01 f0 e8 03",
    uart: "00 05 04 2c 01 02 06 c1 c6 35 cd 81 01 01 0a 2a 03 04 01 f0 e8 03 ac fe 00",
};

pub const ACK: Example = Example {
    name: "ack",
    frame: Frame::Ack(Ack { node: 300, boot: 2, sequence: 129, status: Ack::DONE }),
    message: "05 2c 01 02 00 81 00 00 00 02",
    uart: "00 05 05 2c 01 02 02 81 01 01 04 02 2d a3 00",
};

pub const CONTROL_ENTRY: &str =
    "01 07 14 00  01 f0 42 9d 11 00 00 01  70 65 72 69 6f 64 00  75 31 36 2c 00";

pub const RELAYED: Example = Example {
    name: "relayed",
    frame: Frame::Relayed(b"\x03\x2c\x01\x02\x0f\0\xca\0\x03\0\0\0\x20\x07\0\x01\xff\xff\xff\xff"),
    message: "06 14 03 2c 01 02 0f 00 ca 00 03 00 00 00 20 07 00 01 ff ff ff ff",
    uart: "00 08 06 14 03 2c 01 02 0f 02 ca 02 03 01 01 03 20 07 08 01 ff ff ff ff 17 e4 00",
};

pub const PART: Example = Example {
    name: "part",
    frame: Frame::Part(Part {
        node: 300,
        boot: 2,
        message: 0x3a06,
        index: 1 + Part::LAST,
        bytes: &[0x00, 0xf0, 0xff, 6, 0, 1, 0xf0, 0x00, 0x10, 0x00, 5],
    }),
    message: "07 2c 01 02 06 3a 81 0b 00 f0 ff 06 00 01 f0 00 10 00 05",
    uart: "00 09 07 2c 01 02 06 3a 81 0b 04 f0 ff 06 03 01 f0 02 10 04 05 b0 71 00",
};

/// In the order of their kinds.
pub const FRAMES: [Example; 8] = [HELLO, PULSE, RECORDS, SHORT, COMMAND, ACK, RELAYED, PART];

pub const RESERVED_RECORDS: &str =
    "fc 10 00 03 68 69 0a  fe 00 80 09 00 00 00  fd 05 00 00 02 aa bb  ff ff";

pub const SEND_ENTRY: &str = "01 01 2c 00 00 00 03 17 5a 00 02 3a 00 00 00 73 65 6e 64 00 00 \
    6d 61 69 6e 2e 72 73 00 73 65 71 3a 75 31 36 2c 70 61 72 65 6e 74 3a 75 38 2c 00";
pub const TX_ENTRY: &str = "01 01 29 00 00 f0 01 e9 c3 01 01 2c 01 00 00 74 78 00 72 61 64 69 6f \
    00 6d 61 63 2e 72 73 00 6d 6f 64 65 3a 65 6e 75 6d 23 37 37 2c 00";
pub const ENUM_ENTRY: &str = "01 02 12 00 4d 00 00 00 4d 6f 64 65 00 00 4f 66 66 00 05 4f 6e 00";
pub const BUILD_ENTRY: &str =
    "01 03 19 00 00 80 70 00 00 e1 00 00 00 6d 69 63 61 7a 00 61 74 6d 65 67 61 31 32 38 00";
pub const ENTRIES: [&str; 4] = [SEND_ENTRY, TX_ENTRY, ENUM_ENTRY, BUILD_ENTRY];

/// What the two trace points keep in flash.
pub const FLASH: &str = "03 17 5a 01 e9 c3";
pub const IDENTITY: u32 = 0xcd35_c6c1;
