//! Powers and products of the predictors: the originals, then squares, cubes and so on, then pairs.
//!
//! Cost: O(n) a new column. Invariant: the result depends on the schema alone, so it cannot leak.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, Sample, check_memory};
use serde::Serialize;

use super::{Mapping, Transform, check_overflow};
use crate::data::MAX_CELLS;
use crate::{AnyMapping, Dataset, Error, Kind, Schema, Term};

/// The most columns that an expansion may give.
const MAX_EXPANDED_COLUMNS: usize = 50_000;

const MAX_DEGREE: usize = 100;

/// Adds powers of the numeric terms (`age^2`) and products of pairs of terms (`ldl:age`).
/// It refuses to give over 50,000 columns or 2³⁰ cells.
///
/// ```
/// use risk::prelude::*;
///
/// let x = Matrix::from_columns(&[[1.0, 2.0, 3.0], [0.0, 1.0, 0.0]]);
/// let data = Dataset::unlabelled(&x)?.with_names(["age", "smoker"])?;
/// let expanded = Expand::default().degree(2).interactions(true).learn(&data)?.transform(&data)?;
/// assert_eq!(expanded.schema().columns(), ["age", "smoker", "age^2", "age:smoker"]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expand {
    degree: usize,
    interactions: bool,
    only: Option<Vec<String>>,
    crossed: Vec<(Vec<String>, Vec<String>)>,
}

impl Default for Expand {
    fn default() -> Self {
        Self {
            degree: 1,
            interactions: false,
            only: None,
            crossed: Vec::new(),
        }
    }
}

impl Expand {
    /// Adds powers up to this one, for each numeric term with more than two values.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// Adds the product of each pair of terms.
    pub fn interactions(self, interactions: bool) -> Self {
        Self {
            interactions,
            ..self
        }
    }

    /// Takes powers and pairs among these terms alone. The others pass through.
    pub fn only(self, terms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            only: Some(terms.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// Also adds the product of each of these terms with each of those.
    pub fn cross(
        mut self,
        these: impl IntoIterator<Item = impl Into<String>>,
        those: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.crossed.push((
            these.into_iter().map(Into::into).collect(),
            those.into_iter().map(Into::into).collect(),
        ));
        self
    }
}

impl Transform for Expand {
    type Mapping = Expansion;
    const LEARNS_FROM_ROWS: bool = false;

    fn learn(&self, data: &Dataset<'_>) -> Result<Expansion, Error> {
        if !(1..=MAX_DEGREE).contains(&self.degree) {
            return Err(Error::parameter(
                "degree",
                self.degree,
                format!("from 1 to {MAX_DEGREE}"),
            ));
        }
        data.check_no_missing()?;
        let schema = data.schema();
        let find = |names: &[String]| {
            names
                .iter()
                .map(|name| schema.term(name))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut terms = self
            .only
            .as_deref()
            .map_or_else(|| Ok((0..schema.terms().len()).collect()), find)?;
        terms.retain(|&term| !schema.columns_of(term).is_empty());
        terms.sort_unstable();
        terms.dedup();
        let numeric: Vec<usize> = terms
            .iter()
            .copied()
            .filter(|&term| schema.terms()[term].kind == Kind::Numeric)
            .collect();

        // The size is known, and refused, before any list of pairs is built.
        let widths = || terms.iter().map(|&term| schema.columns_of(term).len());
        let products = (widths().sum::<usize>().pow(2)
            - widths().map(|width| width * width).sum::<usize>())
            / 2;
        let width = schema.width()
            + numeric.len() * (self.degree - 1)
            + if self.interactions { products } else { 0 };
        check_width(width)?;

        let mut pairs = Vec::new();
        if self.interactions {
            pairs.extend(
                terms
                    .iter()
                    .enumerate()
                    .flat_map(|(at, &a)| terms[at + 1..].iter().map(move |&b| (a, b))),
            );
        }
        for (these, those) in &self.crossed {
            let these = find(these)?;
            let those = find(those)?;
            check_size(data.nrows(), these.len() * those.len())?;
            pairs.extend(these.iter().flat_map(|&a| {
                those
                    .iter()
                    .filter(move |&&b| a != b)
                    .map(move |&b| (a.min(b), a.max(b)))
            }));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let expansion = Expansion {
            schema: Arc::clone(schema),
            degree: self.degree,
            powered: numeric,
            pairs,
        };
        check_width(expansion.width())?;
        let held = expansion.of_codes().filter(|_| data.is_streamed());
        check_size(data.nrows(), held.as_ref().unwrap_or(&expansion).width())?;
        Ok(expansion)
    }
}

const SMALLER: &str = "lower the degree, leave out the interactions, or expand fewer columns";

fn check_width(columns: usize) -> Result<(), Error> {
    match columns {
        ..=MAX_EXPANDED_COLUMNS => Ok(()),
        size => Err(Error::TooLarge {
            what: "expanded columns",
            size,
            limit: MAX_EXPANDED_COLUMNS,
            remedy: SMALLER,
        }),
    }
}

fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    check_width(columns)?;
    match rows.saturating_mul(columns) {
        ..=MAX_CELLS => Ok(()),
        size => Err(Error::TooLarge {
            what: "expanded cells",
            size,
            limit: MAX_CELLS,
            remedy: SMALLER,
        }),
    }
}

/// Which powers and products to form.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Expansion {
    schema: Arc<Schema>,
    degree: usize,
    /// Positions of terms, as are the pairs.
    powered: Vec<usize>,
    pairs: Vec<(usize, usize)>,
}

core_linalg::checked_deserialize!(Expansion {
    schema,
    degree,
    powered,
    pairs
});
crate::mapping_kind!("expansion", Expansion);

impl Expansion {
    fn width(&self) -> usize {
        let size = |term: usize| self.schema.columns_of(term).len();
        let products: usize = self.pairs.iter().map(|&(a, b)| size(a) * size(b)).sum();
        self.schema.width() + self.powered.len() * (self.degree - 1) + products
    }

    /// The same expansion of rows that hold each categorical term as a code, unless such a term is multiplied.
    fn of_codes(&self) -> Option<Self> {
        let has_levels = |term: usize| self.schema.terms()[term].levels().is_some();
        let multiplies_levels = self
            .pairs
            .iter()
            .any(|&(a, b)| has_levels(a) || has_levels(b));
        (!multiplies_levels).then(|| Self {
            schema: Arc::new(self.schema.as_coded()),
            ..self.clone()
        })
    }

    /// Each (term, power) past the first.
    fn powers(&self) -> impl Iterator<Item = (usize, usize)> {
        (2..=self.degree).flat_map(|power| self.powered.iter().map(move |&term| (term, power)))
    }

    /// The pairs of columns that a pair of terms stands for.
    fn column_pairs(&self, (a, b): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
        self.schema
            .columns_of(a)
            .flat_map(move |i| self.schema.columns_of(b).map(move |j| (i, j)))
    }

    fn validate(&self) -> Result<(), String> {
        let terms = self.schema.terms();
        let is_sound = (1..=MAX_DEGREE).contains(&self.degree)
            && self.powered.iter().all(|&term| {
                terms
                    .get(term)
                    .is_some_and(|term| term.kind == Kind::Numeric)
            })
            && self.pairs.iter().all(|&(a, b)| a < b && b < terms.len())
            && self.width() <= MAX_EXPANDED_COLUMNS;
        if is_sound {
            Ok(())
        } else {
            Err("the expansion does not match its columns".to_owned())
        }
    }
}

impl Mapping for Expansion {
    fn input(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn output(&self) -> Arc<Schema> {
        let terms = self.schema.terms();
        let names = self.schema.columns();
        let powers = self
            .powers()
            .map(|(term, power)| Term::numeric(format!("{}^{power}", terms[term].name)));
        let products = self.pairs.iter().map(|&(a, b)| {
            let name = format!("{}:{}", terms[a].name, terms[b].name);
            let columns: Vec<String> = self
                .column_pairs((a, b))
                .map(|(i, j)| format!("{}:{}", names[i], names[j]))
                .collect();
            Term {
                kind: if columns == [name.as_str()] {
                    Kind::Numeric
                } else {
                    Kind::Group { columns }
                },
                name,
            }
        });
        Arc::new(
            self.schema.with_terms(
                terms
                    .iter()
                    .cloned()
                    .chain(powers)
                    .chain(products)
                    .collect(),
            ),
        )
    }

    fn apply(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        check_size(x.nrows(), self.width())?;
        check_memory(x.nrows() * self.width()).map_err(|failure| self.schema.explain(failure))?;
        // Each new column is a first column, multiplied by a second so many times.
        let originals = (0..x.ncols()).map(|j| (j, j, 0));
        let powers = self
            .powers()
            .map(|(term, power)| (self.schema.columns_of(term).start, power))
            .map(|(j, power)| (j, j, power - 1));
        let products = self
            .pairs
            .iter()
            .flat_map(|&pair| self.column_pairs(pair))
            .map(|(i, j)| (i, j, 1));
        let recipes: Vec<(usize, usize, usize)> = originals.chain(powers).chain(products).collect();
        let rows = Sample::new(x, None, None);
        let expanded = Matrix::fill_columns(x.nrows(), recipes.len(), |at, column| {
            let ((first, second, times), mut scratch) = (recipes[at], Vec::new());
            rows.read_column(first, column);
            let factors = rows.column(second, &mut scratch);
            (0..times).for_each(|_| {
                column
                    .iter_mut()
                    .zip(factors)
                    .for_each(|(value, factor)| *value *= factor)
            });
        });
        check_overflow(expanded, || self.output())
    }

    fn transform<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>, Error> {
        Error::check_shape("columns", self.schema.width(), data.ncols())?;
        let expansion = self.clone();
        match self.of_codes() {
            Some(coded) if data.is_coded() && data.schema().terms() == self.schema.terms() => {
                data.with_mapped_codes(self.output(), move |codes| coded.apply(codes))
            }
            _ => data.mapped(self.output(), move |x| expansion.apply(x)),
        }
    }

    fn erased(&self) -> Option<AnyMapping> {
        Some(AnyMapping::erase(self.clone()))
    }

    fn describe(&self) -> Option<String> {
        let added = match (self.powers().next(), self.pairs.is_empty()) {
            (None, true) => return None,
            (None, false) => "products of pairs".to_owned(),
            (Some(_), true) => format!("powers up to {}", self.degree),
            (Some(_), false) => format!("powers up to {} and products of pairs", self.degree),
        };
        Some(format!(
            "With {added}, the {} columns become {}.",
            self.schema.width(),
            self.width()
        ))
    }
}
