use super::folder;

#[test]
fn options_that_cannot_work_are_refused() {
    let folder = folder();
    for (options, part) in [
        ("--depth 33", "from 0 to 32"),
        ("--nu 1.5", "between 0 and 1"),
        ("--gamma nan", "above 0"),
        ("--cut round", "marker:EVENT"),
        ("--method surprisal --nu 0.1", "--method svm"),
        ("--fail-on-anomaly", "--train"),
        ("--name nothing", "leave no event"),
        ("--since 1s", "times"),
        ("--model good.txt", "no model"),
        ("--column steps", "no column `steps`"),
    ] {
        folder.refuses(&format!("mine a.txt {options}"), &[part]);
    }
}

#[test]
fn nothing_is_written_over_a_file_of_another_kind() {
    let (folder, before) = (folder(), folder().read("a.txt"));
    folder.refuses("mine good.txt --vectors a.txt", &["a.txt is there"]);
    folder.refuses("mine --train good.txt --save-model a.txt", &["a.txt is there"]);
    assert_eq!(folder.read("a.txt"), before);
    folder.refuses("mine a.txt --vectors no/folder", &["no/folder"]);
}

#[test]
fn an_input_with_no_sequences_says_what_to_do() {
    let folder = folder();
    folder.ok("mine --train good.txt --save-model m.json");
    folder.refuses("mine m.json", &["--model"]);
    for (contents, part) in [
        ("", "has no events"),
        ("BlockId,Sequence,label\n", "has no events"),
        ("7,1 2 3\n8,1 2\n", "--column"),
        ("id,sequence\n7,1 2\n8,\"1 2\n", "file:3: a quote is never closed"),
        ("id,sequence\n7,1 2\n8,1,2\n", "file:3: the row has 3 cells"),
    ] {
        folder.write("file", contents);
        folder.refuses("mine file", &[part]);
    }
}

#[test]
fn a_good_run_that_is_cut_off_does_not_replace_a_model() {
    let folder = folder();
    folder.ok("mine --train good.txt --save-model m.json");
    let rows = String::from_iter((0..3000).map(|time| format!("{time},1,step{}\n", time % 3)));
    let packed = crate::logs::gzipped(format!("time,node,event\n{rows}").as_bytes());
    folder.write("cut.gz", &packed[..packed.len() / 2]);
    let before = folder.read("m.json");
    folder.refuses("mine --train cut.gz --save-model m.json", &["could not be read whole"]);
    assert_eq!(folder.read("m.json"), before);
}

#[test]
fn a_depth_that_nothing_would_use_is_refused() {
    let folder = folder();
    folder.write("a.txt", "a b c\n".repeat(9) + "a c b\n");
    folder.refuses("mine a.txt --method order --depth 3", &["order has no depth"]);
    folder.ok("mine a.txt --method order,svm --depth 3");
    folder.ok("mine a.txt --method order --depth 3 --vectors vectors.txt");
}
