use std::process::Stdio;

use crate::{Workspace, assert_near};

fn numbers(line: &str) -> Vec<f64> {
    line.split(',')
        .filter_map(|cell| cell.parse().ok())
        .collect()
}

#[test]
fn columns_are_matched_by_name_and_every_row_keeps_its_place() {
    let shops = Workspace::new();
    shops.text("fit ols shops.csv --target sales --degree 2 --save model.json");
    shops.write(
        "new.csv",
        "id,region,staff,size\n=1+1,coast,4,10\nb,city,4,NA\nc,city,4,1\n",
    );
    let output = shops.text("predict model.json new.csv --keep id --interval 0.95");
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(
        (lines[0], lines[2], lines.len()),
        ("id,prediction,lower,upper", "b,,,", 4)
    );
    assert!(lines[1].starts_with("'=1+1,"));
    for (line, expected) in [(lines[1], 28.0), (lines[3], 7.0)] {
        let [prediction, lower, upper] = numbers(line)[..] else {
            panic!("{line}")
        };
        assert_near(prediction, expected, 0.1);
        assert!(lower < expected && expected < upper);
    }
    shops.text("predict model.json new.csv --keep id --interval 0.95 --output out.csv");
    assert_eq!(shops.read("out.csv"), output);
}

#[test]
fn a_model_that_imputes_predicts_incomplete_rows() {
    let shops = Workspace::new();
    shops.text("fit lasso shops.csv --target sales --missing impute --save model.json");
    shops.write("new.csv", "size,staff,region\n10,,city\n");
    assert_near(
        numbers(
            shops
                .text("predict model.json new.csv")
                .lines()
                .nth(1)
                .unwrap(),
        )[0],
        25.0,
        0.2,
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let shops = Workspace::new();
    shops.text("fit ols shops.csv --target sales --save model.json");
    shops.write(
        "many.csv",
        &("size,staff,region\n".to_owned() + &"1,2,city\n".repeat(50_000)),
    );
    let mut child = shops
        .command("predict model.json many.csv")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_wholly_empty_row_keeps_its_place() {
    let workspace = Workspace::new();
    workspace.write("line.csv", "a,b,y\n1,0,1\n2,1,3\n3,0,3\n4,2,6\n5,0,5\n");
    workspace.text("fit ols line.csv --target y --save model.json");
    workspace.write("lagged.csv", "a,b\n,\n10,1\n,\n20,2\n");
    let text = workspace.text("predict model.json lagged.csv");
    let forecasts: Vec<Option<f64>> = text
        .lines()
        .skip(1)
        .map(|line| line.parse().ok().map(f64::round))
        .collect();
    assert_eq!(forecasts, [None, Some(11.0), None, Some(22.0)]);
}
