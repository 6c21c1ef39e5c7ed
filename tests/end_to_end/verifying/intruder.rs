//! What the intruder can do, and what it cannot.

use super::{assert_has, events, expect, one_packet};
use crate::program::Folder;

const SIGNED: &str = "typedef nx_struct { nx_uint8_t order; nx_uint16_t tag; } packet_t;
    uint8_t key[4] = {1, 2, 3, 4}, obeyed, last;
    uint16_t sign(uint8_t *with, uint8_t order) { return with[0] + order; }";

fn signed(tag: &str, more: &str) -> Folder {
    let annotation = format!(
        "message Order mapsto packet_t type 6 {{ int order mapsto order in {{9}}; tag tag mapsto tag = {tag}; }}
        key key; mac sign(key[4], data); {more}"
    );
    let take = "if (in->tag == sign(key, in->order) && obeyed < 2) { obeyed++; last = in->order; }";
    one_packet(&annotation, SIGNED, "out->order = 5; out->tag = sign(key, 5);", take)
}

#[test]
fn a_mac_stops_forging_until_a_key_is_captured_and_never_stops_a_replay() {
    let folder = signed(
        "sign(key, order)",
        "[] (B.last != 9); [] (B.obeyed < 2); [] (B.last == 9 -> captured(A)); secret key;",
    );
    let outcome = expect(&folder, "", "holds violated holds holds holds");
    assert_eq!(events(&outcome, &["send"]), ["A send Order"]);
    let outcome =
        expect(&folder, "--faults capture=1", "violated violated violated violated holds");
    assert_has(&events(&outcome, &["capture", "forge"])[..2].join(","), &["capture,B forge Order"]);
}

#[test]
fn a_field_that_the_annotation_computes_wrongly_makes_no_pass() {
    let outcome = expect(
        &signed("sign(key, order + 1)", "[] (B.last != 9)"),
        "",
        "inconclusive inconclusive",
    );
    assert_has(&outcome.err, &["computes `tag` otherwise than any node"]);
}

#[test]
fn what_is_sealed_stays_secret_until_its_key_is_known() {
    let declarations = "typedef struct { uint16_t value, hint; } packet_t;
        uint16_t key = 77, hidden = 1234, got;
        void seal(uint16_t with, void *data, uint8_t length) {}
        bool open(uint16_t with, void *data, uint8_t length) { return TRUE; }";
    let annotation = "message P mapsto packet_t type 6 {
          sealed body mapsto value { int value mapsto value in {3}; }
          key hint mapsto hint;
        }
        encrypt seal(key, data, length); decrypt open(key, data, length);
        secret A.hidden; [] !Intruder.knowsValue; [] (B.got != 3); reachable B.rcv(P m where m.value == A.hidden)";
    let (fill, take) = (
        "out->value = hidden; seal(key, out, 2); out->hint = HINT;",
        "if (open(key, in, 2)) got = in->value;",
    );
    let folder = one_packet(annotation, declarations, fill, take);
    expect(&folder, "-DHINT=5", "holds holds holds holds holds");
    expect(&folder, "-DHINT=key", "violated violated violated holds holds");
}

#[test]
fn it_alters_what_it_has_stored_and_chooses_the_length() {
    let declarations =
        "typedef struct { uint8_t level; uint16_t cookie; } packet_t; uint8_t level, size = 3;";
    let annotation =
        "message P mapsto packet_t type 6 { int level mapsto level in {9}; length in {1, 3}; }
        [] (B.level != 9); [] (B.size == 3)";
    let take = "size = length; if (in->cookie == 4711) level = in->level;";
    let folder = one_packet(annotation, declarations, "out->cookie = 4711;", take);
    let outcome = expect(&folder, "", "violated violated holds");
    assert_eq!(events(&outcome, &["alter", "forge"]), ["B alter P", "B forge P"]);
    expect(&folder, "--with intruder{injections(0)}", "holds holds holds");
}

#[test]
fn a_secret_leaks_by_a_missing_cipher_a_derived_key_or_in_pieces() {
    let declarations = "typedef nx_struct { nx_uint16_t salt, pin; } packet_t;
        uint16_t pin = 4711, swapped = 0x3412; uint32_t wide[2] = {7, 8};
        struct { uint16_t salt, pin; } both = {0x1234, 4711};
        uint16_t hash(uint16_t of) { return of; }
        void seal(uint16_t key, void *data, uint8_t length) {}
        void sealWide(uint32_t *key, void *data, uint8_t length) {}";
    let annotation = "message P mapsto packet_t type 6 { int salt mapsto salt; sealed body mapsto pin { int pin mapsto pin; } }
        encrypt seal(key, data, length); encrypt sealWide(key[8], data, length); mac hash(data); key wide;
        secret A.pin; secret A.both; secret A.swapped;";
    let folder =
        one_packet(annotation, declarations, "out->salt = 0x1234; out->pin = pin; SEAL;", "");
    assert_has(
        &expect(&folder, "-DSEAL=", "violated violated inconclusive inconclusive").err,
        &["no node ever seals `body`"],
    );
    expect(&folder, "-DSEAL=seal(hash(out->salt),&out->pin,2)", "violated violated holds holds");
    assert_has(
        &expect(&folder, "-DSEAL=seal(hash(999),&out->pin,2)", "holds holds holds holds").err,
        &["a key is derived"],
    );
    expect(
        &folder,
        "-DSEAL=sealWide(wide,&out->pin,2) --faults capture=1",
        "violated violated holds holds",
    );
}

#[test]
fn an_erased_secret_is_still_one_and_a_late_public_key_is_known() {
    let declarations = "typedef struct { uint16_t pin; } packet_t; uint16_t pin = 4711, key, never;
        task void erase() { pin = 0; key = 5; }
        void seal(uint16_t key, void *data, uint8_t length) {}";
    let annotation =
        "message P mapsto packet_t type 6 { sealed body mapsto pin { int pin mapsto pin; } }
        encrypt seal(key, data, length); public key; secret A.pin; secret A.never;";
    let folder =
        one_packet(annotation, declarations, "out->pin = pin; seal(5, out, 2); post erase();", "");
    assert_has(&expect(&folder, "", "violated holds holds").err, &["`secret A.never` is vacuous"]);
}

#[test]
fn a_field_leaks_if_only_some_packets_are_sealed() {
    let declarations = "typedef struct { uint16_t pin; } packet_t;
        void seal(uint16_t key, void *data, uint8_t length) {}";
    let annotation =
        "message P mapsto packet_t type 6 { sealed body mapsto pin { int pin mapsto pin; } }
        encrypt seal(key, data, length); intruder injections 0; [] !Intruder.knowsPin";
    let fill = "out->pin = 4711; if (verify_choose(2)) seal(5, out, 2);";
    expect(&one_packet(annotation, declarations, fill, ""), "", "violated holds");
}
