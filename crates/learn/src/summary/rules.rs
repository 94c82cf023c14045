//! A tree's nodes in words, and as lines of text.

use serde::Serialize;

use super::{Summary, format_number};

/// A tree of up to this many nodes is shown whole; a larger one, to the depth that fits.
const SHORT_TREE: usize = 41;

/// One node of a tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TreeRule {
    /// The number of splits above it.
    pub depth: usize,
    /// What sends a row here from its parent, such as `age ≤ 31.5`.
    pub condition: String,
    /// Its commonest class, in a tree that predicts classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// That class's share, or the mean.
    pub value: f64,
    /// The weight of its training rows.
    pub weight: f64,
    /// Whether it has no children.
    pub is_leaf: bool,
}

impl TreeRule {
    /// What it predicts, and from how many rows.
    pub fn outcome(&self) -> String {
        let rows = format_number(self.weight);
        match &self.class {
            Some(class) => format!("{class} ({:.0}% of {rows})", 100.0 * self.value),
            None => format!("{} (mean of {rows})", format_number(self.value)),
        }
    }
}

impl Summary {
    /// The tree's nodes, each before its children. Unless `whole`, a large tree is cut to its top levels.
    pub fn shown_rules(&self, whole: bool) -> impl Iterator<Item = &TreeRule> {
        let fits = |&depth: &usize| {
            self.rules.iter().filter(|rule| rule.depth <= depth).count() <= SHORT_TREE
        };
        let deepest = if whole {
            usize::MAX
        } else {
            (0..SHORT_TREE).take_while(fits).last().unwrap_or(0)
        };
        self.rules.iter().filter(move |rule| rule.depth <= deepest)
    }

    /// A line for each of those nodes. An arrow marks a leaf, and dots a branch that is not shown.
    pub fn rule_lines(&self, whole: bool) -> Vec<String> {
        // For each level down to this node, whether a second child is still to come.
        let mut awaits = Vec::new();
        let mut rules = self.shown_rules(whole).peekable();
        let mut lines = Vec::new();
        while let Some(rule) = rules.next() {
            let is_first = awaits.len() < rule.depth;
            awaits.truncate(rule.depth.saturating_sub(1));
            let mut line: String = awaits
                .iter()
                .map(|&awaits| if awaits { "│ " } else { "  " })
                .collect();
            if rule.depth > 0 {
                line.push_str(if is_first { "├ " } else { "└ " });
                awaits.push(is_first);
            }
            let is_cut = !rule.is_leaf && rules.peek().is_none_or(|next| next.depth <= rule.depth);
            let link = if rule.is_leaf { " →" } else { ":" };
            let rest = if is_cut { " …" } else { "" };
            lines.push(format!(
                "{line}{}{link} {}{rest}",
                rule.condition,
                rule.outcome()
            ));
        }
        lines
    }
}
