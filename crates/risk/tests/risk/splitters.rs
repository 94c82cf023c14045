use std::collections::HashSet;

use proptest::prelude::*;
use risk::Splits;
use risk::prelude::*;

use crate::{blank, outcomes};

fn pairs(splitter: impl Splitter, data: &Dataset<'_>) -> Vec<(Vec<usize>, Vec<usize>)> {
    splitter
        .split(data)
        .unwrap()
        .iter()
        .map(|split| (split.train_rows(), split.test_rows()))
        .collect()
}

fn with_spans(ends: &[i64]) -> Dataset<'static> {
    blank(ends.len())
        .with_label_spans(&(0..ends.len() as i64).collect::<Vec<_>>(), ends)
        .unwrap()
}

proptest! {
    #[test]
    fn k_fold_splitters_partition_the_rows(rows in 2..80usize, folds in 2..12usize, seed: u64) {
        let data = blank(rows);
        let folds = folds.min(rows);
        let all: Vec<usize> = (0..rows).collect();
        let schemes = [
            pairs(KFold::new(folds).seed(seed), &data),
            pairs(KFold::new(folds).contiguous(), &data),
            pairs(PurgedKFold::new(folds), &data),
        ];
        for splits in schemes.into_iter().chain([
            pairs(LeaveOneOut, &data),
            pairs(
                GivenFolds,
                &data
                    .clone()
                    .with_folds(&all.iter().map(|row| row % folds).collect::<Vec<_>>())
                    .unwrap(),
            ),
        ]) {
            let mut tested: Vec<usize> = splits.iter().flat_map(|(_, test)| test.clone()).collect();
            tested.sort_unstable();
            prop_assert_eq!(&tested, &all);
            for (train, test) in &splits {
                prop_assert_eq!(
                    train,
                    &all.iter()
                        .copied()
                        .filter(|row| !test.contains(row))
                        .collect::<Vec<_>>()
                );
                prop_assert!(test.len().abs_diff(rows / splits.len()) <= 1);
            }
        }
    }

    #[test]
    fn classes_are_spread_evenly(labels in prop::collection::vec(0..4, 20..120), seed: u64) {
        let data = Dataset::classified(Matrix::zeros(labels.len(), 0), &labels).unwrap();
        let share =
            |rows: &[usize], class| rows.iter().filter(|&&row| labels[row] == class).count() as f64;
        let all: Vec<usize> = (0..labels.len()).collect();
        for (_, test) in pairs(KFold::new(5).seed(seed), &data)
            .into_iter()
            .chain(pairs(HoldOut::random(0.2, seed), &data))
        {
            prop_assert!(
                (0..4).all(|class| (share(&test, class) - share(&all, class) / 5.0).abs() <= 1.0)
            );
        }
    }

    #[test]
    fn no_group_or_time_is_on_both_sides(
        labels in prop::collection::vec(0..15i64, 60..120),
        seed: u64,
    ) {
        let rows = labels.len();
        for data in [
            blank(rows).with_groups(&labels).unwrap(),
            blank(rows).with_times(&labels).unwrap(),
        ] {
            let schemes = [
                pairs(KFold::new(4).seed(seed), &data),
                pairs(LeaveOneOut, &data),
                pairs(HoldOut::random(0.3, seed), &data),
            ];
            for (train, test) in schemes.into_iter().flatten() {
                let tested: HashSet<i64> = test.iter().map(|&row| labels[row]).collect();
                prop_assert!(
                    train.len() + test.len() == rows
                        && train.iter().all(|&row| !tested.contains(&labels[row]))
                );
            }
        }
    }

    #[test]
    fn spans_embargoes_and_windows_leave_out_just_what_they_must(
        lengths in prop::collection::vec(0..5i64, 60),
        embargo in 0..4usize,
        window in 6..20usize,
    ) {
        let (starts, ends): (Vec<i64>, Vec<i64>) = (0..)
            .zip(lengths)
            .map(|(start, length)| (start, start + length))
            .unzip();
        let data = blank(60).with_label_spans(&starts, &ends).unwrap();
        for (train, test) in pairs(PurgedKFold::new(4).embargo(embargo), &data) {
            let closed =
                starts[test[0]]..=test.iter().map(|&row| ends[row]).max().unwrap() + embargo as i64;
            prop_assert_eq!(
                train,
                (0..60)
                    .filter(|&row| ends[row] < *closed.start() || starts[row] > *closed.end())
                    .collect::<Vec<_>>()
            );
        }
        for (train, test) in pairs(WalkForward::new(3).window(window), &data) {
            prop_assert_eq!(
                train,
                (test[0].saturating_sub(window)..test[0])
                    .filter(|&row| ends[row] < starts[test[0]])
                    .collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn time_splitters_keep_the_gap(
        times in Just((0..120).map(|row| row / 3).collect::<Vec<i64>>()).prop_shuffle(),
        gap in 0..6usize,
    ) {
        let data = blank(120).with_times(&times).unwrap();
        let span = |rows: &[usize]| {
            (
                rows.iter().map(|&row| times[row]).min().unwrap(),
                rows.iter().map(|&row| times[row]).max().unwrap(),
            )
        };
        for (train, test) in pairs(WalkForward::new(4).gap(gap), &data)
            .into_iter()
            .chain(pairs(HoldOut::latest(0.2, gap), &data))
        {
            prop_assert_eq!(span(&train), (0, span(&test).0 - gap as i64 - 1));
            prop_assert_eq!(test.len(), 24);
        }
        for (train, test) in pairs(PurgedKFold::new(4).gap(gap), &data) {
            let (first, last) = span(&test);
            let clear: Vec<usize> = (0..120)
                .filter(|&row| times[row] < first - gap as i64 || times[row] > last + gap as i64)
                .collect();
            prop_assert_eq!(train, clear);
        }
    }
}

#[test]
fn purging_drops_every_row_whose_label_touches_the_test_span() {
    let data = with_spans(&(2..12).collect::<Vec<_>>());
    assert_eq!(
        pairs(PurgedKFold::new(2), &data),
        [
            (vec![7, 8, 9], vec![0, 1, 2, 3, 4]),
            (vec![0, 1, 2], vec![5, 6, 7, 8, 9])
        ]
    );
    let error = PurgedKFold::new(2).split(&with_spans(&(9..19).collect::<Vec<_>>()));
    assert!(matches!(error, Err(Error::NoTrainingRows { fold: 1, .. })));
}

#[test]
fn the_embargo_begins_after_the_longest_test_label() {
    let data = with_spans(&[1, 2, 3, 4, 9, 6, 7, 8, 9, 10, 11, 12]);
    assert_eq!(pairs(PurgedKFold::new(3), &data)[1].0, [0, 1, 2, 10, 11]);
    assert_eq!(
        pairs(PurgedKFold::new(3).embargo(1), &data)[1].0,
        [0, 1, 2, 11]
    );
}

#[test]
fn walking_forward_keeps_dates_whole_in_any_row_order() {
    let sorted = [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3];
    let shuffled = [3, 0, 2, 1, 0, 3, 1, 2, 0, 3, 2, 1];
    for times in [sorted, shuffled] {
        let rows_where = |keep: &dyn Fn(i64) -> bool| {
            (0..12).filter(|&row| keep(times[row])).collect::<Vec<_>>()
        };
        let expected: Vec<_> = (1..4)
            .map(|date| {
                (
                    rows_where(&|time| time < date),
                    rows_where(&|time| time == date),
                )
            })
            .collect();
        assert_eq!(
            pairs(WalkForward::new(3), &blank(12).with_times(&times).unwrap()),
            expected
        );
    }
}

#[test]
fn a_window_rolls_and_early_folds_can_be_skipped() {
    let expected = [
        (vec![1, 2, 3], vec![5, 6, 7]),
        (vec![4, 5, 6], vec![8, 9, 10]),
    ];
    assert_eq!(
        pairs(WalkForward::new(2).gap(1).window(3), &blank(11)),
        expected
    );
    assert_eq!(
        pairs(
            WalkForward::new(2).gap(1).window(3).min_history(5),
            &blank(11)
        ),
        expected[1..]
    );
}

#[test]
fn an_ordered_split_trains_on_no_group_that_it_tests() {
    let data = blank(6).with_groups(&[0, 1, 2, 2, 3, 0]).unwrap();
    assert_eq!(
        pairs(WalkForward::new(1), &data),
        [(vec![1], vec![3, 4, 5])]
    );
}

#[test]
fn given_folds_leave_the_others_for_an_inner_split() {
    let data = outcomes(&[0.0; 6])
        .with_folds(&["a", "b", "c", "a", "b", "c"])
        .unwrap();
    let (train, _) = pairs(GivenFolds, &data).remove(1);
    assert_eq!(
        pairs(GivenFolds, &data.select(&train)),
        [(vec![1, 3], vec![0, 2]), (vec![0, 2], vec![1, 3])]
    );
}

#[test]
fn impossible_splits_are_typed_errors() {
    assert_eq!(
        KFold::new(9).split(&blank(8)),
        Err(Error::TooManyFolds {
            folds: 9,
            needed: 9,
            found: 8,
            units: "rows"
        })
    );
    assert!(matches!(
        WalkForward::new(8).split(&blank(8)),
        Err(Error::TooManyFolds { needed: 9, .. })
    ));
    assert!(matches!(
        WalkForward::new(2).gap(usize::MAX).split(&blank(8)),
        Err(Error::NoTrainingRows { .. })
    ));
    assert!(matches!(
        KFold::new(1).split(&blank(8)),
        Err(Error::InvalidParameter { name: "folds", .. })
    ));
    assert!(matches!(
        HoldOut::random(1.0, 0).split(&blank(8)),
        Err(Error::InvalidParameter { .. })
    ));
    assert_eq!(
        LeaveOneOut.split(&blank(1)),
        Err(Error::Indivisible { units: "rows" })
    );
    assert!(matches!(
        GivenFolds.split(&blank(8)),
        Err(Error::Lacks { .. })
    ));
    assert!(
        Splits::from_rows(3, &[(vec![0, 1], vec![1])]).is_err(),
        "a row on both sides"
    );
    assert!(
        Splits::from_rows(3, &[(vec![0], vec![3])]).is_err(),
        "a row that does not exist"
    );
}
