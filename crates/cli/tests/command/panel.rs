//! Panels: backtests, the two questions, and the columns that inference names.

use job::outsample::sim::{FactorPanel, Random};

use crate::{Workspace, assert_near};

/// `panel.csv` has 40 assets over 200 days, of which the last five have no label yet. `today.csv` has the last day's rows.
fn workspace() -> Workspace {
    let sample = FactorPanel {
        assets: 40,
        dates: 200,
        factors: 2,
        horizon: 5,
        ic: 0.2,
    }
    .draw(&mut Random::new(0, 0));
    let date = |day: i64| {
        format!(
            "{}-{:02}-{:02}",
            2020 + day / 120,
            day % 120 / 10 + 1,
            day % 10 + 1
        )
    };
    let line = |row: usize| {
        let day = sample.times[row];
        let value = if row % 13 == 5 {
            String::new()
        } else {
            sample.x[(row, 0)].to_string()
        };
        let y = if day < 195 {
            sample.y[row].to_string()
        } else {
            String::new()
        };
        format!(
            "{},=A{},{value},{},{},{y}\n",
            date(day),
            sample.assets[row],
            sample.x[(row, 1)],
            date(day + 5)
        )
    };
    let workspace = Workspace::new();
    for (name, first) in [("panel.csv", 0), ("today.csv", 7960), ("few.csv", 7997)] {
        workspace.write(
            name,
            &("date,ticker,value,growth,end,y\n".to_owned()
                + &(first..8000).map(line).collect::<String>()),
        );
    }
    workspace
}

#[test]
fn a_backtest_writes_a_forecast_for_every_row_from_its_first_date_on() {
    let workspace = workspace();
    let result = workspace.json("backtest panel.csv --target y --time date --label-end end --models ridge --output out.csv --report page.html");
    let forecasts = workspace.read("out.csv");
    let lines: Vec<Vec<&str>> = forecasts
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    assert_eq!(
        lines[0],
        [
            "date",
            "ticker",
            "prediction",
            "y",
            "model",
            "trained_through"
        ]
    );
    assert_eq!(
        (lines.len(), lines[1][0], lines[1][1], lines[1][5]),
        (1 + 160 * 40, "2020-05-01", "'=A0", "2020-04-05")
    );
    assert!(lines[6400][2].parse::<f64>().is_ok() && lines[6400][3].is_empty());
    assert_eq!(
        (
            &result["horizon"],
            &result["dates"],
            &result["by_year"]["2020"]["dates"]
        ),
        (&5.into(), &155.into(), &80.into())
    );
    assert_near(
        result["ic"]["ir"].as_f64().unwrap(),
        result["ic"]["mean"].as_f64().unwrap() / result["ic"]["sd"].as_f64().unwrap(),
        1e-12,
    );
    let page = workspace.read("page.html");
    for words in [
        "Rank IC over time",
        "Cumulative long–short",
        "Jan 2021",
        "<ul class=\"items\">",
        "outsample backtest panel.csv --target y --models ridge",
    ] {
        assert!(page.contains(words), "{words}");
    }
    workspace.fails(
        "backtest panel.csv --target y --time date --folds 3",
        2,
        "a backtest has no folds",
    );
    workspace.fails(
        "backtest shops.csv --target sales",
        1,
        "name the column that holds them with --time",
    );
}

#[test]
fn the_ranking_model_is_saved_with_its_transform_and_its_command_refits_it() {
    let workspace = workspace();
    let result = workspace.json("compare panel.csv --target y --time date --gap 5 --models ridge,lasso --by-date rank --goal rank --save chosen.json");
    assert!(result["within_dates"]["skill"] == true && result.get("skill").is_none());
    let words: Vec<&str> = result["refit"].as_array().unwrap()[1..]
        .iter()
        .map(|word| word.as_str().unwrap())
        .collect();
    workspace.text(&format!("{} --save refitted.json", words.join(" ")));
    let forecasts = workspace.text("predict chosen.json today.csv");
    assert_eq!(forecasts, workspace.text("predict refitted.json today.csv"));
    assert!(
        workspace
            .text("predict chosen.json panel.csv")
            .ends_with(forecasts.trim_start_matches("prediction\n"))
    );
    workspace.fails(
        "predict chosen.json few.csv",
        1,
        "few.csv, data row 1 has 3 of the 5 or more rows",
    );
    workspace.write("undated.csv", "value,growth\n1,2\n");
    workspace.fails("predict chosen.json undated.csv", 1, "`date`");
}

#[test]
fn a_column_can_be_the_time_and_also_absorbed_and_a_cluster() {
    let workspace = workspace();
    let options = "panel.csv --target y --drop end --time date";
    let absorbed = workspace.json(&format!(
        "fit ols {options} --absorb ticker,date --cluster date --save model.json"
    ));
    assert_eq!(
        (
            absorbed["coefficients"].as_array().unwrap().len(),
            &absorbed["statistics"]["clusters"]
        ),
        (2, &195.into())
    );
    assert_eq!(
        workspace
            .text("predict model.json today.csv")
            .lines()
            .count(),
        41
    );
    workspace.fails(
        &format!("fit ols {options} --cluster date --robust hc1"),
        2,
        "give only one of",
    );
    workspace.fails(&format!("fit ols {options} --absorb y"), 1, "--absorb");
    workspace.fails(
        &format!("fit ols {options} --label-end growth"),
        1,
        "must both hold dates",
    );
}

#[test]
fn shops_that_keep_their_levels_are_a_predictor_and_tickers_are_not() {
    let workspace = workspace();
    let line = |row: usize| {
        format!(
            "{},{},{},{}\n",
            2000 + row / 50,
            7000 + row % 50,
            row * 7 % 11,
            (row % 50 * 37 % 50 * 10 + row * 7 % 11) as f64 + (row as f64).sin()
        )
    };
    workspace.write(
        "stores.csv",
        &("year,store,offer,sales\n".to_owned() + &(0..1500).map(line).collect::<String>()),
    );
    let result = workspace.json("compare stores.csv --target sales --models ridge --goal level");
    assert!(
        result["models"][0]["test"]["mspe"].as_f64().unwrap() < 1.0,
        "{}",
        result["notes"]
    );
    let stocks =
        workspace.text("fit ridge panel.csv --target y --time date --entity ticker --lambda 1");
    assert!(!stocks.contains("ticker="), "{stocks}");
    let backtest = workspace.json(
        "backtest stores.csv --target sales --models ridge --goal level --gap 0 --min-history 12",
    );
    // The offers repeat every 11 years, so the baseline is the sales of 550 rows before, and errs by the noise of both rows.
    let baseline_error = |row: u32| (f64::from(row).sin() - f64::from(row - 550).sin()).powi(2);
    let baseline_mspe = (600..1500).map(baseline_error).sum::<f64>() / 900.0;
    let mspe = (1.0 - backtest["r2"].as_f64().unwrap()) * baseline_mspe;
    assert!(mspe < 1.0 && backtest.get("sharpe").is_none(), "{backtest}");
}

#[test]
fn rows_that_are_added_later_change_no_forecast_of_the_earlier_ones() {
    let workspace = workspace();
    let all = workspace.read("panel.csv");
    // Thirty tickers are few enough to be a predictor, and the later rows bring ten more.
    let is_kept = |(row, _): &(usize, &str)| *row == 0 || (row - 1) % 40 < 30 || *row > 150 * 40;
    let lines: Vec<&str> = all
        .lines()
        .enumerate()
        .filter(is_kept)
        .map(|(_, line)| line)
        .collect();
    let forecasts = [1 + 150 * 30, lines.len()].map(|count| {
        workspace.write("some.csv", &lines[..count].join("\n"));
        workspace.text("backtest some.csv --target y --time date --models ridge,lasso --min-history 60 --by-date zscore --output out.csv");
        workspace.read("out.csv").lines().skip(1).take(90 * 30).map(|line| line.split(',').nth(2).unwrap().parse().unwrap()).collect::<Vec<f64>>()
    });
    forecasts[0]
        .iter()
        .zip(&forecasts[1])
        .for_each(|(&before, &after)| assert_near(after, before, 1e-10));
}

#[test]
fn tickers_that_come_and_go_are_found_and_fama_macbeth_never_takes_them_for_predictors() {
    let workspace = workspace();
    let table = |ticker: fn(usize) -> usize| {
        let line = |row: usize| {
            format!(
                "{},T{},{},{}\n",
                row / 12,
                ticker(row),
                (row as f64).sin(),
                (row as f64).sin() + ((row * row) as f64).cos()
            )
        };
        "t,name,x,y\n".to_owned() + &(0..720).map(line).collect::<String>()
    };
    workspace.write("few.csv", &table(|row| row % 12));
    assert_eq!(
        workspace.json("fit fama-macbeth few.csv --target y --time t")["coefficients"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    workspace.write("brief.csv", &table(|row| row % 12 + row / 48 * 12));
    assert!(
        workspace.json("backtest brief.csv --target y --time t --models ridge --gap 0")["turnover"]
            .is_number()
    );
}
