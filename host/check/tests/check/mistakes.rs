//! Each mistake gets its place and a way out.

use crate::*;

/// The message, what the caret marks, and the help.
fn parts(text: &str) -> String {
    let lines = Vec::from_iter(text.lines());
    let marked =
        lines[2].chars().zip(lines[3].chars()).filter(|(_, mark)| *mark == '^').map(|it| it.0);
    format!(
        "{} <{}> {}",
        lines[0],
        String::from_iter(marked),
        lines[4].trim_start_matches("  help: ")
    )
}

fn mistake(files: Files) -> String {
    parts(&Script::new(files).unwrap_err().to_string())
}

fn notices(outcome: &Outcome) -> Vec<String> {
    outcome
        .notices
        .iter()
        .map(|it| parts(&format!("{}\n{}", it.message, it.help.as_ref().unwrap())))
        .collect()
}

#[test]
fn a_mistake_shows_its_line_a_caret_and_a_suggestion() {
    let error = Script::new(files("var int total = 0;\na -> { totl = 1; }")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`totl` is no variable\n --> t.medl:2:8\n2 | a -> { totl = 1; }\n  |        ^^^^\n  help: did you mean `total`?"
    );
}

#[test]
fn common_mistakes_are_named() {
    for (script, wanted) in [
        ("alram a = b;", "expected a declaration, but found `alram` <alram> did you mean `alarm`?"),
        ("alarm a = b\nalarm c = d;", "expected `;`, but found `alarm` <> end it with `;`"),
        ("alarm a = b when b.x = 1;", "<=> to compare, write `==`"),
        ("alarm a = b + 5 s;", "<s> write no space before a unit"),
        ("alarm a = b + 5sec;", "neither a number nor a duration <5sec>"),
        ("# note", "<#> a comment starts with `//`"),
        ("alarm a = b when b.x == 'y;", "this string never ends <'>"),
        ("event a = c; event c = a;", "`a` is defined by itself <a>"),
        ("event a = (b || a) + 0;", "`a` is defined by itself <a>"),
        (
            "var int v = 0; start(v > 0) + 0 -> { v = 0; }",
            "can start itself with no time between <start(v > 0) + 0>",
        ),
        ("alarm a = [b, c);", "an event is needed here <[b, c)>"),
        (
            "property p = b;",
            "no condition or value `b` <b> declare it with `var` or `const`, or add `import condition b;`",
        ),
        (
            "event b = c; property p = b;",
            "`b` is an event, where a condition or a value is needed <b>",
        ),
        ("alarm a = b when seq > 1;", "<seq> a field is `b.seq`"),
        (
            "alarm a = b[i];",
            "`i` is no index of this definition <i> declare it, as in `a[i] = ...`",
        ),
        ("alarm a[seq] = b(sqe);", "<sqe> did you mean `seq`?"),
        ("condition c[i] = true; property p = c;", "there is one `c` for each `i` <c>"),
        ("event b = c; alarm a[i] = b[i];", "`b` has no index <i>"),
        (
            "alarm a = dedline(b, c, 5s);",
            "there is no form `dedline` <dedline> did you mean `deadline`?",
        ),
        ("alarm a = enter(f);", "<enter> it is PEDL's"),
        (
            "alarm a = deadline(b, 5s);",
            "`deadline` cannot take 2 arguments <deadline> write `deadline(A, B, d, slack)`",
        ),
        ("var int d = 1; alarm a = b + d;", "this must be constant <d>"),
        ("alarm a = b + -1;", "this is no delay <-1>"),
        ("alarm a = b pr(> 1, c);", "this is no probability <1>"),
        ("alarm a = b pr(> 0.1, c, windw = 9);", "<windw> did you mean `window`?"),
        ("event e = start(true); alarm a = e when e.x > 1;", "this event has no fields <x>"),
        ("alarm a = boot when boot.count > 1;", "no field `count` <count> the fields are number"),
        (
            "var int v = 0; alarm a = b when v' > 0;",
            "a prime is for variables, and only in a block <v>",
        ),
        ("var int v = 'x';", "cannot hold that <'x'>"),
        ("var int v = 0; a -> { v = 'x'; }", "cannot hold that <'x'>"),
        ("const a = 1; event a = b;", "`a` is declared already <a>"),
        ("forget b;", "only an instance with keys can be forgotten <b>"),
        ("nodes 9..1;", "these are no nodes <9..1>"),
        ("b -> { invoke fix(); }", "there is no action `fix` <fix> define it in a .sadl file"),
    ] {
        let found = mistake(files(script));
        assert!(found.contains(wanted), "{script}\n{found}");
    }
}

#[test]
fn pedl_sadl_and_constants_have_their_own() {
    let with = |pedl: &str, sadl: &str| {
        mistake(Files { pedl: Some(source("p", pedl)), sadl: Some(source("s", sadl)), ..files("") })
    };
    assert!(
        with("event e = text('(');", "").starts_with("this pattern is wrong: unclosed group <'('>")
    );
    assert!(
        with("condition c = level > 1;", "")
            .ends_with("<level> if it is a variable of the firmware, add `watch level;`")
    );
    assert!(with("", "action a { v = 1; }").ends_with("<v> add `steer variable v;`"));
    assert!(with("", "action a { }").starts_with("this action does nothing"));
    assert!(
        with("", "steer variable v; action a { v = 2s; }")
            .starts_with("the firmware's unit of time is not known <2s>")
    );
    let set = Files { constants: vec!["LIMT=2".into()], ..files("const LIMIT = 1;") };
    assert_eq!(mistake(set), "the script has no constant `LIMT` <LIMT> did you mean `LIMIT`?");
}

fn with_table(files: Files, will_steer: bool, controls: Option<Controls>) -> Outcome {
    let points = vec![
        Point { name: "send".into(), arguments: vec!["seq".into()], ..Point::default() }.into(),
    ];
    let table = Fact::Catalogue(
        Catalogue { name: "m.elf".into(), points, is_complete: true, controls }.into(),
    );
    let outputs =
        preamble(false).into_iter().chain([Output::Fact(table)]).chain(steps("1 send seq=1"));
    Outcome::of(files, Settings { will_steer, ..Settings::default() }, outputs)
}

#[test]
fn a_name_that_the_firmware_lacks_is_an_error_before_the_run() {
    let outcome = with_table(
        files("alarm a = send; alarm b = snd; alarm c = send when send.sq > 1;"),
        false,
        None,
    );
    assert_eq!(
        notices(&outcome),
        [
            "there is no `snd` in m.elf <snd> did you mean `send`?",
            "this event has no field `sq` <sq> did you mean `seq`?"
        ]
    );
    assert!(outcome.alarms.is_empty() && outcome.report.is_none());
}

#[test]
fn with_no_table_a_name_that_never_occurred_is_a_warning() {
    let outcome =
        check("alarm a = func when value(func, 0) == 'SurgeM$sendData';", "1 SurgeM$SendData");
    assert_eq!(
        notices(&outcome),
        ["`SurgeM$sendData` never occurred <'SurgeM$sendData'> did you mean `SurgeM$SendData`?"]
    );
    assert_eq!(outcome.notices[0].severity, Severity::Warning);
}

#[test]
fn what_sadl_names_must_be_registered() {
    let sadl = "steer variable perod; steer handler h; action a at idel { perod = 1; call h(); }";
    let files = Files { sadl: Some(source("s", sadl)), ..files("alarm r = send;") };
    let controls = Controls {
        variables: vec!["period".into()],
        handlers: vec![("h".into(), 2)],
        safe_points: vec!["idle".into()],
        groups: vec![],
    };
    let found = notices(&with_table(files.clone(), true, Some(controls)));
    assert!(
        found[0].ends_with("did you mean `period`?")
            && found[1].ends_with("did you mean `idle`?")
            && found[2].starts_with("`h` takes 2 arguments")
    );
    assert!(
        notices(&with_table(files.clone(), true, None))[0].starts_with("m.elf cannot be steered")
    );
    assert_eq!(with_table(files, false, None).told(), "r 1");
}

#[test]
fn bare_times_need_one_clock() {
    let run = |medl: &str, clocks: &[u32]| {
        let units = clocks.iter().map(|&hz| Output::Fact(Fact::Unit(Unit::Cycle { hz })));
        Outcome::of(
            files(medl),
            Settings::default(),
            preamble(true).into_iter().take(1).chain(units).chain(steps("0 a; 5 end")),
        )
    };
    assert_eq!(run("alarm r = a + 8000;", &[8_000_000, 8_000_000]).alarms[0].cycles, Some(8000));
    assert!(notices(&run("alarm r = a + 8000;", &[]))[0].contains("clock is not known <8000>"));
    assert!(
        notices(&run("alarm r = a + 8000;", &[8_000_000, 7_372_800]))[0]
            .ends_with("--clock 8000000")
    );
    assert_eq!(run("alarm r = a + 1ms;", &[8_000_000, 7_372_800]).alarms.len(), 1);
}

#[test]
fn huge_scripts_are_refused_or_run() {
    let doubling =
        String::from_iter((0..60).map(|n| format!("condition c{} = c{n} && c{n};", n + 1)));
    let backwards = String::from_iter((0..2000).map(|n| format!("event e{n} = e{} || a;", n + 1)));
    for script in [
        "(".repeat(9999),
        "!".repeat(9999),
        format!("alarm a = b{};", " when true".repeat(9999)),
        format!("const c = 1{};", "+1".repeat(9999)),
        format!("condition c0 = [a, b); {doubling}"),
        backwards,
    ] {
        assert!(Script::new(files(&script)).is_err());
    }
    assert_eq!(alarms(&format!("alarm r = a{};", " || b".repeat(2000)), "1 b"), "r 1");
}

#[test]
fn no_mangled_script_panics() {
    let script = "import condition c[i]; const D = 2ms; var int v[i] = 0; nodes 0..2; event e[k] = a(x = k) when c[1] && 'é' != a.x;
        alarm r[i] = deadline(a[i], e, D) pr(> 0.5, b[i]) || end([a, b)<3); property p = count(v[i] > 1) < 2 -> time(b) % 2 == 0;
        r -> { v'[r.i] = v > 1 ? -v : abs(value(a, 0)) / 2; } forget e[k]; /* */";
    let (words, mut rng, mut ran) = (
        Vec::from_iter(script.split_inclusive(|c: char| !c.is_alphanumeric())),
        fastrand::Rng::with_seed(1),
        0,
    );
    for _ in 0..4000 {
        let mut mangled = words.clone();
        for _ in 0..rng.usize(1..3) {
            mangled[rng.usize(..words.len())] =
                if rng.bool() { "" } else { words[rng.usize(..words.len())] };
        }
        if Script::new(files(&mangled.concat())).is_ok() {
            check(&mangled.concat(), "0 c v=1; 1~1@1 a x=1; 2 gap 4; 5@2 b; 6 a x=2; 20 end");
            ran += 1;
        }
    }
    assert!(ran > 200, "{ran}");
}

#[test]
fn brackets_nest_as_deep_as_the_refusal_says() {
    let script = |depth| format!("alarm r = {}a{};", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(alarms(&script(64), "1 a"), "r 1");
    let refusal = Script::new(files(&script(65))).err().unwrap().to_string();
    assert!(refusal.contains("more than 64 deep"), "{refusal}");
}
