//! The record of a search over subsets of the terms.

use serde::{Deserialize, Serialize};

use crate::{Schema, list_names};

/// Some terms, and their score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subset {
    /// The terms' positions in the schema, ascending.
    pub terms: Vec<usize>,
    /// The criterion's value; lower is better.
    pub score: f64,
}

/// The outcome of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The search, in words that can open a sentence.
    pub search: String,
    /// The criterion's name.
    pub criterion: String,
    /// The chosen terms, with a score that is optimistic because it was chosen for being low.
    pub chosen: Subset,
    /// Their names.
    pub names: Vec<String>,
    /// The number of terms that there were.
    pub candidates: usize,
    /// The moves of a stepwise search.
    pub steps: Option<Vec<Step>>,
    /// For an averaged model, each term with its posterior probability of belonging.
    pub inclusion: Option<Vec<(String, f64)>>,
    /// Sentences on the terms that were forced in or left out.
    pub notes: Vec<String>,
    /// Present if an exact search gave up, so that a better subset may exist.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unproven: Option<Unproven>,
}

/// What is known of the best subset when an exact search has given up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unproven {
    /// No subset scores below this; `None` for a criterion that has no bound.
    pub lower_bound: Option<f64>,
}

/// One move of a stepwise search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// What was done.
    pub action: Action,
    /// To which term.
    pub term: String,
    /// The score afterwards.
    pub score: f64,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} {}",
            if self.action == Action::Add {
                "add"
            } else {
                "drop"
            },
            self.term
        )
    }
}

/// A kind of move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A term entered.
    Add,
    /// A term left.
    Drop,
}

impl Selection {
    /// The record of `search` choosing these of the schema's terms by `criterion`.
    ///
    /// # Panics
    /// If a term does not exist.
    pub fn new(schema: &Schema, search: &str, criterion: &str, chosen: Subset) -> Self {
        Self {
            search: search.to_owned(),
            criterion: criterion.to_owned(),
            names: chosen
                .terms
                .iter()
                .map(|&term| schema.terms()[term].name.clone())
                .collect(),
            candidates: schema.terms().len(),
            chosen,
            steps: None,
            inclusion: None,
            notes: Vec::new(),
            unproven: None,
        }
    }

    /// A sentence on what was chosen, and how.
    pub fn describe(&self) -> String {
        let kept = list_names(&self.names).map_or_else(String::new, |names| format!(": {names}"));
        format!(
            "{} by {} keeps {} of {} terms{kept}.",
            self.search,
            self.criterion,
            self.names.len(),
            self.candidates
        )
    }
}
