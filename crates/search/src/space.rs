//! The subsets that a search may consider.

use learn::{Dataset, Error, Schema, list_names};

/// With more free terms than this, a path down the exact search's tree holds too much memory to be worth trying.
pub(crate) const MAX_BRANCHING_TERMS: usize = 300;

pub(crate) struct Space {
    /// In every subset. All lists here ascend.
    pub forced: Vec<usize>,
    /// In or out.
    pub free: Vec<usize>,
    /// The most terms in a subset.
    pub cap: usize,
    redundant: Vec<usize>,
    /// Whether the cap was set because the rows are few beside the columns.
    is_cramped: bool,
}

impl Space {
    pub fn new(
        data: &Dataset<'_>,
        forced: &[String],
        max_size: Option<usize>,
        mut redundant: Vec<usize>,
    ) -> Result<Self, Error> {
        let schema = data.schema();
        let mut forced = schema.terms_named(forced)?;
        forced.sort_unstable();
        forced.dedup();
        if let Some(size) = max_size.filter(|&size| size < forced.len()) {
            return Err(Error::parameter(
                "the largest size",
                size,
                format!("at least {}, to hold the forced terms", forced.len()),
            ));
        }
        redundant.retain(|term| !forced.contains(term));
        redundant.sort_unstable();
        let is_free = |term: &usize| {
            forced.binary_search(term).is_err() && redundant.binary_search(term).is_err()
        };
        let free: Vec<usize> = (0..schema.terms().len()).filter(is_free).collect();
        let rows = (0..data.nrows())
            .filter(|&row| data.weight(row) > 0.0)
            .count();
        // Overfitting runs away well before the rows run out. Capping only then would also give a fold, which
        // has fewer rows, a far safer search than the one that it is meant to judge.
        let columns = schema.width() - schema.columns_of_all(&redundant).len();
        let is_cramped = max_size.is_none() && 2 * columns > rows;
        let usual = if is_cramped {
            forced
                .len()
                .max((rows as f64 / (rows as f64).ln()) as usize)
        } else {
            usize::MAX
        };
        Ok(Self {
            cap: max_size.unwrap_or(usual).min(forced.len() + free.len()),
            forced,
            free,
            redundant,
            is_cramped,
        })
    }

    /// The forced terms and these others.
    pub fn with(&self, others: &[usize]) -> Vec<usize> {
        let mut terms = [&self.forced, others].concat();
        terms.sort_unstable();
        terms
    }

    /// What a reader should know about a search here that kept `size` terms.
    pub fn notes(&self, schema: &Schema, size: usize) -> Vec<String> {
        let names = |terms: &[usize]| {
            list_names(
                &terms
                    .iter()
                    .map(|&term| &schema.terms()[term].name)
                    .collect::<Vec<_>>(),
            )
        };
        let cramped = (self.is_cramped && size == self.cap).then(|| {
            format!(
                "With under two rows for each column, the search was capped at {size} terms; some are likely noise."
            )
        });
        let aliased = names(&self.redundant).map(|names| {
            format!(
                "Aliased, as constant or copies of earlier columns, and so not searched: {names}."
            )
        });
        names(&self.forced)
            .map(|names| format!("Forced in: {names}."))
            .into_iter()
            .chain(aliased)
            .chain(cramped)
            .collect()
    }
}
