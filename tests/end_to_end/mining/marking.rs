use super::{folder, listing, mine};
use crate::program::Running;

#[test]
fn a_flag_marks_a_rank_and_the_next_round_and_other_files_leave_it_out() {
    let folder = folder();
    let next = mine(&folder, "a.txt --depth 1 --harmless 1 --bug 2");
    assert_eq!(listing(&next), ["2x open read retry read close", "40x open read read close"]);
    assert_eq!(
        (&next.rows("sequence")[0]["mark"], &next.summary()["harmless"]),
        (&"bug".into(), &1.into())
    );
    let marks = String::from_utf8(folder.read("motetrace-marks.toml")).unwrap();
    assert!(
        marks.contains("is = \"harmless\"\nevents = [\"open\", \"close\", \"read\", \"read\"]")
    );

    // Here the events come in another order, and so would get other numbers.
    folder.write("b.txt", "read read\nread read\nopen close read read\n");
    let other = mine(&folder, "b.txt");
    assert_eq!(listing(&other), ["2x read read"]);
    assert!(other.err.contains("using the marks in motetrace-marks.toml"));
    assert_eq!(listing(&mine(&folder, "b.txt --no-marks")).len(), 2);
    assert_eq!(mine(&folder, "a.txt --train good.txt").summary()["flagged"], 2);
}

#[test]
fn questions_go_round_after_round_and_each_answer_is_kept_at_once() {
    let folder = folder();
    folder.write("answers", "what?\nh\nn\nbug\n");
    let mut command = folder.command("mine a.txt --depth 1 --interactive --marks m.toml");
    let outcome =
        Running::new(command.stdin(std::fs::File::open(folder.path("answers")).unwrap())).finish();
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.err.contains("next round, with 42 sequences"), "{}", outcome.err);
    let next = mine(&folder, "a.txt --marks m.toml");
    assert_eq!(next.column("sequence", "mark"), ["bug", "null"]);
}

#[test]
fn a_rank_that_cannot_be_marked_marks_nothing() {
    let folder = folder();
    folder.refuses("mine a.txt --harmless 1,4", &["no rank 4", "the list has 3"]);
    folder.refuses("mine a.txt --harmless 1-2 --bug 2", &["rank 2", "choose one"]);
    folder.refuses("mine a.txt --marks typo.toml", &["typo.toml is not there"]);
    assert!(!folder.path("motetrace-marks.toml").exists());
    folder.write("m.toml", "[[mark]]\nis = harmless\n");
    folder.refuses("mine a.txt --marks m.toml --bug 1", &["m.toml:2"]);
    assert_eq!(folder.read("m.toml"), b"[[mark]]\nis = harmless\n");
}
