use super::gives;

#[track_caller]
fn means(text: &str, item: &str) {
    let cycles = if item.starts_with('"') { "" } else { " #7" };
    gives(format!("   1             7  {text}\n"), &[&format!("7 1 {item}{cycles}")], &[]);
}

#[test]
fn calls_are_spans_whatever_avrora_leaves_out() {
    means("M$a:#16 0x003C: @ 0x0118 --(CALL)-> M$b", "Enter M$b site=Integer(280)");
    means(" @ 0x0010 <-(RET )-- M$b", "Exit M$b site=Integer(16)");
    means(
        " @ 0x0010 --(\x1b[0;31m#16 \x1b[0m)-> #16 0x003C",
        "Enter vector_15 site=Integer(16) number=Integer(16)",
    );
    means(
        " @ 0x0010 <-(RETI)-- #2  __vector_1",
        "Exit vector_1 site=Integer(16) number=Integer(2)",
    );
    means("main: --> f", "Enter f");
    means("     <-- f", "Exit f");
    means("packet --> sink", "\"packet --> sink\"");
}

#[test]
fn the_other_monitors_have_arguments() {
    means(
        "invoke interrupt: #16 (TIMER0 COMP)",
        r#"invoke_interrupt number=Integer(16) name=Text("TIMER0 COMP")"#,
    );
    means("disable interrupts", "disable_interrupts");
    means(
        "SRAM[127] <- a @ 59a",
        "memory_write address=Integer(295) value=Integer(10) pc=Integer(1434)",
    );
    means("off on  off ", "leds led0=Bool(false) led1=Bool(true) led2=Bool(false)");
    means("Red: on", r#"led colour=Text("Red") on=Bool(true)"#);
    means(
        "----> 0F.A7  0.660 ms",
        "packet_sent length=Integer(2) bytes=Bytes([15, 167]) duration_ms=F64(0.66)",
    );
    means("<==== 01", "packet_received length=Integer(1) bytes=Bytes([1])");
    means("UART: received 45:00:", "serial_packet length=Integer(2) bytes=Bytes([69, 0])");
    means("UART: bad packet 45:", "serial_bad_packet length=Integer(1) bytes=Bytes([69])");
    means("CC1000 0x00 --------> ", "\"CC1000 0x00 -------->\"");
}

#[test]
fn c_prints_numbers_are_decimal_unless_they_can_only_be_hex() {
    for (text, value) in
        [("131", 131), ("-20", -20), ("0083", 0x83), ("C553", 0xC553), ("4142", 4142)]
    {
        means(text, &format!("print value=Integer({value}) text=Text({text:?})"));
    }
    means("DEAD", "DEAD");
    means("Tracepoint reached ID 23", "tp23");
}
