//! A tree in words: for each node, the condition that leads to it and what it predicts.

use risk::{Kind, Schema, TreeRule};

use super::TreeModel;
use super::nodes::{LevelSet, Test};

/// Every node, each before its children.
pub(super) fn rules(tree: &TreeModel) -> Vec<TreeRule> {
    let (mut rules, mut pending) = (Vec::new(), vec![(0, 0, "all rows".to_owned())]);
    while let Some((node, depth, condition)) = pending.pop() {
        let (children, weight, value) = (tree.nodes.children(node), tree.weight(node), tree.prediction(node));
        let class = (!tree.is_regression()).then_some(value as usize);
        rules.push(TreeRule {
            depth,
            condition,
            class: class.map(|class| tree.schema.classes()[class].clone()),
            value: class.map_or(value, |class| tree.tally(node)[class] / weight),
            weight,
            is_leaf: children.is_none(),
        });
        if let Some(children) = children {
            let sides = children.into_iter().zip(conditions(&tree.schema, tree.nodes.test(node)));
            pending.extend(sides.rev().map(|(child, condition)| (child, depth + 1, condition)));
        }
    }
    rules
}

/// The conditions for the left and the right.
fn conditions(schema: &Schema, test: Test) -> [String; 2] {
    match test {
        Test::Above { column, threshold } => {
            let (name, threshold) = (&schema.columns()[column], show(threshold));
            [format!("{name} ≤ {threshold}"), format!("{name} > {threshold}")]
        }
        Test::Among(set) => level_conditions(schema, &set).unwrap_or_default(),
    }
}

/// Twelve digits keep apart the values that people record, and hide a midpoint's rounding error.
fn show(threshold: f64) -> String {
    let rounded: f64 = format!("{threshold:.11e}").parse().unwrap_or(threshold);
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

fn level_conditions(schema: &Schema, set: &LevelSet) -> Option<[String; 2]> {
    let term = &schema.terms()[(0..schema.terms().len()).find(|&term| schema.columns_of(term) == set.columns)?];
    let Kind::Categorical { levels } = &term.kind else { return None };
    let (name, listed): (_, Vec<&str>) =
        (&term.name, set.levels.iter().map(|&level| levels[level as usize].as_str()).collect());
    Some(match (&listed[..], &levels[..]) {
        ([right], [first, second]) => {
            [if first == right { second.as_str() } else { first }, right].map(|level: &str| format!("{name} = {level}"))
        }
        ([right], _) => [format!("{name} ≠ {right}"), format!("{name} = {right}")],
        _ => [format!("{name} not in {{{}}}", listed.join(", ")), format!("{name} in {{{}}}", listed.join(", "))],
    })
}
