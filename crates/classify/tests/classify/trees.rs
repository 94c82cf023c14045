use classify::TreeModel;
use classify::prelude::*;
use proptest::prelude::*;
use sim::Random;

use crate::{
    I, SEPARABLE, at_any_thread_count, classes, levels, numbers, random_data, training_loss,
};

fn full() -> Tree {
    Tree::default().unpruned()
}

/// What a split into these sides leaves, straight from the definitions.
fn impurity_left(data: &Dataset<'_>, impurity: Impurity, side: impl Fn(usize) -> bool) -> f64 {
    let y = data.y().unwrap();
    let of_side = |wanted: bool| {
        let rows = || (0..y.len()).filter(|&row| side(row) == wanted);
        let sum = |term: &dyn Fn(f64) -> f64| {
            rows()
                .map(|row| data.weight(row) * term(y[row]))
                .sum::<f64>()
        };
        let weight = sum(&|_| 1.0);
        let mean = sum(&|y| y) / sum(&|_| 1.0);
        let shares = (0..data.schema().classes().len())
            .map(|class| sum(&|y| f64::from(y as usize == class)) / weight);
        match impurity {
            _ if weight == 0.0 => f64::INFINITY,
            _ if data.schema().classes().is_empty() => sum(&|y| (y - mean).powi(2)),
            Impurity::Gini => weight * (1.0 - shares.map(|p| p * p).sum::<f64>()),
            Impurity::Entropy => {
                -weight * shares.filter(|&p| p > 0.0).map(|p| p * p.ln()).sum::<f64>()
            }
            Impurity::UnweightedGini => 1.0 - shares.map(|p| p * p).sum::<f64>(),
        }
    };
    of_side(false) + of_side(true)
}

fn stump_leaves(data: &Dataset<'_>, impurity: Impurity) -> f64 {
    let leaves = full()
        .max_depth(1)
        .impurity(impurity)
        .fit(data)
        .unwrap()
        .leaf_of_rows(data.x())
        .unwrap();
    impurity_left(data, impurity, |row| leaves[row] == 1)
}

fn impurities() -> impl Strategy<Value = Impurity> {
    prop::sample::select(vec![
        Impurity::Gini,
        Impurity::Entropy,
        Impurity::UnweightedGini,
    ])
}

proptest! {
    #[test]
    fn a_stump_is_the_best_of_every_threshold(
        count in prop::sample::select(vec![0, 2, 3]),
        impurity in impurities(),
        seed: u64,
    ) {
        let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 4)).collect();
        let data = random_data(count, (90, 3), seed).with_weights(&weights)?;
        let cuts = (0..90).flat_map(|row| (0..3).map(move |j| (row, j)));
        let best = cuts
            .map(|(at, j)| {
                impurity_left(&data, impurity, |row| {
                    data.x()[(row, j)] <= data.x()[(at, j)]
                })
            })
            .fold(f64::INFINITY, f64::min);
        prop_assert!((stump_leaves(&data, impurity) - best).abs() < 1e-9);
    }

    #[test]
    fn a_split_on_levels_is_the_best_of_every_set(
        count in prop::sample::select(vec![0.0, 2.0, 4.0]),
        seed: u64,
    ) {
        let (of_row, mut random): (Vec<usize>, _) = (
            (0..80).map(|row| row * row % 11 % 7).collect(),
            Random::new(seed, 0),
        );
        let y: Vec<f64> = (0..80)
            .map(|_| {
                if count > 0.0 {
                    (count * random.uniform()).floor()
                } else {
                    random.normal()
                }
            })
            .collect();
        let data = if count > 0.0 {
            levels(&of_row, 7, &y).into_classes()?
        } else {
            levels(&of_row, 7, &y)
        };
        let best = (1..128)
            .map(|set| impurity_left(&data, Impurity::Gini, |row| set >> of_row[row] & 1 == 1))
            .fold(f64::INFINITY, f64::min);
        prop_assert!((stump_leaves(&data, Impurity::Gini) - best).abs() < 1e-9);
    }

    #[test]
    fn a_monotone_transform_leaves_the_partition_alone(
        count in prop::sample::select(vec![0, 2, 3]),
        seed: u64,
    ) {
        let data = random_data(count, (150, 2), seed);
        let x = Matrix::from_fn(150, 2, |i, j| {
            [data.x()[(i, j)].exp(), data.x()[(i, j)].powi(3)][j]
        });
        let bent = Dataset::from_schema(Schema::clone(data.schema()), x, Some(data.y()?))?;
        let partition = |data: &Dataset<'_>| {
            full()
                .min_leaf(3)
                .fit(data)
                .unwrap()
                .leaf_of_rows(data.x())
                .unwrap()
        };
        prop_assert_eq!(partition(&data), partition(&bent));
    }

    #[test]
    fn each_tree_on_the_pruning_path_is_the_best_at_its_price(
        count in prop::sample::select(vec![0, 2]),
        seed: u64,
    ) {
        let data = random_data(count, (80, 2), seed);
        let tree = full().min_leaf(2).fit(&data)?;
        // The least error + α·leaves of any subtree, by the usual recursion over the printed nodes.
        fn least(rules: &mut std::slice::Iter<'_, classify::risk::TreeRule>, alpha: f64) -> f64 {
            let node = rules.next().unwrap();
            // For a number this is the squared error less Σy², which every subtree shares.
            let loss = match node.class {
                Some(_) => 1.0 - node.value,
                None => -node.value * node.value,
            };
            let as_leaf = alpha + node.weight * loss;
            if node.is_leaf {
                as_leaf
            } else {
                as_leaf.min(least(rules, alpha) + least(rules, alpha))
            }
        }
        let shared: f64 = if count == 0 {
            data.y()?.iter().map(|y| y * y).sum()
        } else {
            0.0
        };
        for step in tree.pruning_path() {
            let pruned = tree.pruned(step.leaves);
            let objective = 80.0 * training_loss(&pruned, &data) + step.alpha * step.leaves as f64;
            prop_assert_eq!(pruned.leaves(), step.leaves);
            prop_assert!(
                (objective - shared - least(&mut tree.summary().rules.iter(), step.alpha)).abs()
                    < 1e-8
            );
        }
    }
}

#[test]
fn a_threshold_falls_between_its_neighbours_at_any_scale() {
    let epsilon = f64::EPSILON;
    let halves = |low: f64, high: f64| SEPARABLE.map(|side| if side == 0.0 { low } else { high });
    let columns = [
        I.map(|i| 1.7e9 + i),
        I.map(|i| 1e-8 * i),
        halves(1.0, 1.0 + epsilon),
        halves(1.0 + epsilon, 1.0 + 2.0 * epsilon),
        halves(1e308, 1.7e308),
    ];
    for column in columns {
        let data = classes(&[column], &SEPARABLE);
        let model = full().fit(&data).unwrap();
        let loaded: TreeModel =
            serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert_eq!(
            (loaded.leaves(), loaded.predict(data.x()).unwrap()),
            (2, SEPARABLE.to_vec())
        );
    }
}

#[test]
fn a_response_of_any_scale_or_offset_is_split_and_predicted_exactly() {
    for y in [
        SEPARABLE.map(|s| 1e-9 * s),
        SEPARABLE.map(|s| 1e9 + s),
        SEPARABLE.map(|s| 1e300 * s),
    ] {
        let model = full().max_depth(1).fit(&numbers(&[I], &y)).unwrap();
        assert!(model.to_string().contains("x0 ≤ 3.5"));
        assert_eq!(
            model.predict(Matrix::from_columns(&[I]).as_ref()).unwrap(),
            y
        );
    }
}

#[test]
fn a_tree_thousands_deep_needs_no_stack() {
    let work = || {
        let x: Vec<f64> = (0..3000).map(f64::from).collect();
        let data = classes(&[&x], &x.iter().map(|x| x % 2.0).collect::<Vec<_>>());
        let model = full().fit(&data).unwrap();
        let loaded: TreeModel =
            serde_json::from_str(&serde_json::to_string(&model.clone()).unwrap()).unwrap();
        assert_eq!(
            (
                loaded.depth(),
                training_loss(&loaded, &data),
                model.pruned(5).leaves() <= 5
            ),
            (2999, 0.0, true)
        );
        assert!(
            model.to_string().lines().count() < 50 && format!("{model:#}").lines().count() > 5999
        );
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_tied_leaf_takes_the_first_class() {
    for labels in [[0.0, 1.0], [1.0, 0.0]].repeat(20) {
        let data = classes(&[[0.0, 0.0]], &labels);
        assert_eq!(
            full().fit(&data).unwrap().predict(data.x()).unwrap(),
            [0.0, 0.0]
        );
    }
}

#[test]
fn a_level_that_a_node_never_saw_follows_the_majority_and_rules_name_levels() {
    let data = levels(
        &[1, 1, 2, 3, 3, 3, 4],
        5,
        &[9.0, 9.0, 9.0, 1.0, 1.0, 1.0, 1.0],
    );
    let model = full().fit(&data).unwrap();
    assert_eq!(model.predict(Matrix::zeros(1, 4).as_ref()).unwrap(), [1.0]);
    assert!(
        model
            .to_string()
            .contains("└ g in {l1, l2} → 9 (mean of 3)"),
        "{model}"
    );
}

#[test]
fn a_large_tree_is_the_same_at_any_thread_count() {
    let data = random_data(2, (30_000, 10), 0);
    assert!(at_any_thread_count(|| full().min_leaf(50).fit(&data).unwrap()).leaves() > 100);
}

#[test]
fn unweighted_gini_gains_the_fall_to_the_mean_of_the_two_sides() {
    // The only split takes the impurity from 0.5 to the mean of 0 and 4/9, which gains 5/9 of it.
    let data = classes(
        &[[0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]],
        &crate::SEPARABLE,
    );
    let leaves = |share: f64| {
        full()
            .impurity(Impurity::UnweightedGini)
            .min_gain(share)
            .fit(&data)
            .unwrap()
            .leaves()
    };
    assert_eq!([0.55, 0.56].map(leaves), [2, 1]);
}

#[test]
fn a_tuned_tree_finds_a_risk_that_never_changes_the_commonest_class() {
    // One row in 50 of the first 800, and seven in 20 of the rest.
    let x: Vec<f64> = (0..1000).map(|row| f64::from(row >= 800)).collect();
    let y: Vec<f64> = (0..1000)
        .map(|row| {
            f64::from(if row < 800 {
                row % 50 == 0
            } else {
                row % 20 < 7
            })
        })
        .collect();
    let data = crate::classes(&[x], &y);
    let risks = |tree: Tree| {
        let model = tree.tuned(KFold::new(5)).fit(&data).unwrap();
        [0.0, 1.0].map(|x| crate::probabilities(&model, &[x])[1])
    };
    crate::assert_near(&risks(Tree::default()), &[0.02, 0.35], 1e-12);
    crate::assert_near(
        &risks(Tree::default().prune_by(PruneBy::ErrorRate)),
        &[0.086, 0.086],
        1e-12,
    );
}
