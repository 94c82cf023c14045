//! A tree in words: for each node, the condition that leads to it and what it predicts.

use risk::{Schema, Term, TreeRule};

use super::nodes::{ALL_PRESENT, Missing, Test};
use super::tallied::TalliedTree;
use crate::codes::{indicator_of_code, term_of_code};

/// Every node, each before its children.
pub(super) fn rules(schema: &Schema, tree: &TalliedTree) -> Vec<TreeRule> {
    let mut rules = Vec::new();
    let mut pending = vec![(0, 0, "all rows".to_owned())];
    while let Some((node, depth, condition)) = pending.pop() {
        let children = tree.nodes.children(node);
        let weight = tree.weight(node);
        let value = tree.prediction(node);
        let mut rule = TreeRule {
            depth,
            condition,
            class: None,
            value,
            weight,
            is_leaf: children.is_none(),
        };
        if !tree.is_regression() {
            rule.class = Some(schema.classes()[value as usize].clone());
            rule.value = tree.class_weight(node, value as usize) / weight;
        }
        rules.push(rule);
        if let Some((children, test)) = children.zip(tree.nodes.test(node)) {
            let sides = children.into_iter().zip(conditions(schema, test));
            pending.extend(
                sides
                    .rev()
                    .map(|(child, condition)| (child, depth + 1, condition)),
            );
        }
    }
    rules
}

/// The conditions for the left and the right.
fn conditions(schema: &Schema, test: Test<'_>) -> [String; 2] {
    match test {
        Test::Above {
            column,
            threshold,
            missing,
        } => number_conditions(
            &schema.columns()[indicator_of_code(schema, column)],
            threshold,
            missing,
        ),
        Test::Among { column, levels } => {
            level_conditions(&schema.terms()[term_of_code(schema, column)], &levels)
        }
    }
}

fn number_conditions(name: &str, threshold: f64, missing: Missing) -> [String; 2] {
    if threshold == ALL_PRESENT && missing == Missing::LearnedRight {
        return [format!("{name} is present"), format!("{name} is missing")];
    }
    let threshold = show(threshold);
    let mut sides = [
        format!("{name} ≤ {threshold}"),
        format!("{name} > {threshold}"),
    ];
    if missing.is_learned() {
        sides[usize::from(missing.goes_right())].push_str(" or missing");
    }
    sides
}

/// Twelve digits keep apart the values that people record, and hide a midpoint's rounding error. Outside the range
/// below, plain digits would be mostly zeros.
fn show(threshold: f64) -> String {
    let rounded: f64 = format!("{threshold:.11e}").parse().unwrap_or(threshold);
    if rounded == 0.0 || (1e-5..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn level_conditions(term: &Term, on_right: &[u32]) -> [String; 2] {
    let name = &term.name;
    let levels = term.levels().unwrap_or_default();
    let listed: Vec<&str> = on_right
        .iter()
        .map(|&level| levels[level as usize].as_str())
        .collect();
    match (&listed[..], levels) {
        ([right], [first, second]) => {
            let left = if first == right { second } else { first };
            [format!("{name} = {left}"), format!("{name} = {right}")]
        }
        ([right], _) => [format!("{name} ≠ {right}"), format!("{name} = {right}")],
        _ => [
            format!("{name} not in {{{}}}", listed.join(", ")),
            format!("{name} in {{{}}}", listed.join(", ")),
        ],
    }
}
