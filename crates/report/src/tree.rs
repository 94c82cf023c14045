//! A drawing of a binary tree. Each node spans the grid columns of its leaves, so the browser does the layout.

use maud::{Markup, html};

use crate::visible;

/// A binary tree, which only the HTML page shows.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeDrawing {
    /// The caption.
    pub title: String,
    /// Each node before its children.
    pub nodes: Vec<TreeNode>,
}

/// One node of a [`TreeDrawing`].
#[derive(Clone, Debug, PartialEq)]
pub struct TreeNode {
    /// 0 at the root.
    pub depth: usize,
    /// What leads to it.
    pub condition: String,
    /// What it says.
    pub outcome: String,
}

pub(crate) fn figure(TreeDrawing { title, nodes }: &TreeDrawing) -> Markup {
    let is_leaf = |at: usize| {
        nodes
            .get(at + 1)
            .is_none_or(|next| next.depth <= nodes[at].depth)
    };
    let cell = |(at, node): (usize, &TreeNode)| {
        let below = nodes[at + 1..]
            .iter()
            .take_while(|next| next.depth > node.depth)
            .count();
        let first = (0..at).filter(|&at| is_leaf(at)).count();
        let span = (at..=at + below).filter(|&at| is_leaf(at)).count();
        let side = match at {
            0 => "root",
            _ if nodes[at - 1].depth < node.depth => "first",
            _ => "second",
        };
        html! {
            div.(side).leaf[is_leaf(at)] style={ "grid-area: " (node.depth + 1) " / " (first + 1) " / span 1 / span " (span) } {
                p { b { (visible(&node.condition)) } (visible(&node.outcome)) }
            }
        }
    };
    html! {
        figure {
            figcaption { (visible(title)) }
            div.scrolls { div.tree { @for node in nodes.iter().enumerate() { (cell(node)) } } }
        }
    }
}
