//! Totalling what the members of an ensemble say about some rows.
//!
//! Invariant: members are added in order, and a row's totals do not depend on its block.

use core_linalg::{MatRef, Matrix, expect_length};
use rayon::prelude::*;
use risk::{Dataset, Error, Forecast, Model, Schema, Term};

use crate::tree::nodes::WALKING_ROWS;

/// Some rows, in the layout that the members read fastest.
pub(super) enum Block<'a> {
    Indicators(MatRef<'a, f64>),
    Data(&'a Dataset<'a>),
}

impl<'a> Block<'a> {
    /// Complete numbers are given as a bare matrix, from which a model can predict without its probabilities.
    pub fn of(data: &'a Dataset<'a>) -> Result<Self, Error> {
        Ok(if is_complete_numbers(data) {
            Self::Indicators(data.try_x()?)
        } else {
            Self::Data(data)
        })
    }

    pub fn forecast(&self, member: &impl Model) -> Result<Forecast, Error> {
        match self {
            Self::Indicators(x) => member.forecast(*x),
            Self::Data(data) => member.forecast_for(data),
        }
    }

    pub fn predict(&self, member: &impl Model) -> Result<Vec<f64>, Error> {
        match self {
            Self::Indicators(x) => member.predict(*x),
            Self::Data(data) => Ok(member.forecast_for(data)?.values),
        }
    }
}

fn is_complete_numbers(data: &Dataset<'_>) -> bool {
    !data.has_missing() && !data.schema().has_levels()
}

/// `add(totals, index, member, rows)` adds one member's part to the totals of some rows.
pub(super) trait AddMember<M>:
    Fn(&mut Matrix, usize, &M, &Block<'_>) -> Result<(), Error> + Sync
{
}

impl<M, F: Fn(&mut Matrix, usize, &M, &Block<'_>) -> Result<(), Error> + Sync> AddMember<M> for F {}

/// Totals over the members, with a column for each class or one for a number.
pub(super) struct Totalling<'a, M, F> {
    pub schema: &'a Schema,
    pub members: &'a [M],
    pub add: F,
}

impl<M: Model, F: AddMember<M>> Totalling<'_, M, F> {
    /// The totals for a bare matrix of indicators.
    pub fn of_matrix(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        self.schema.check(x)?;
        let prefers_codes = self.schema.has_levels() && self.takes_codes();
        self.by_blocks(x, |block| {
            // Converting here saves every member doing it, but codes cannot hold a blend of levels.
            if prefers_codes {
                let codes = self.schema.codes(block);
                if self.schema.indicators(codes.as_ref()).as_ref() == block {
                    return self.of_codes(codes);
                }
            }
            self.of_block(block.nrows(), &Block::Indicators(block))
        })
    }

    /// The totals for data, which are not laid out as indicators unless the members need that.
    pub fn of_data(&self, data: &Dataset<'_>) -> Result<Matrix, Error> {
        let by_codes = !is_complete_numbers(data)
            && self.takes_codes()
            && have_same_codes(self.schema, data.schema());
        if !by_codes && !data.is_streamed() {
            return self.of_matrix(data.try_x()?);
        }
        let mut totals = self.zeros(data.nrows());
        let store = |batch: MatRef<'_, f64>, first: usize| {
            let part = if by_codes {
                self.by_blocks(batch, |codes| self.of_codes(Matrix::from_view(codes)))?
            } else {
                self.of_matrix(batch)?
            };
            totals
                .as_mut()
                .subrows_mut(first, part.nrows())
                .copy_from(part.as_ref());
            Ok(())
        };
        if by_codes {
            data.for_each_coded_batch(store)
        } else {
            data.for_each_batch(store)
        }?;
        Ok(totals)
    }

    /// A missing number reaches a model through the codes, so those that accept one read them.
    fn takes_codes(&self) -> bool {
        self.members.iter().all(Model::accepts_missing)
    }

    fn zeros(&self, rows: usize) -> Matrix {
        Matrix::zeros(rows, self.schema.classes().len().max(1))
    }

    fn of_codes(&self, codes: Matrix) -> Result<Matrix, Error> {
        let data = Dataset::coded(self.schema.clone(), codes, None)?;
        self.of_block(data.nrows(), &Block::Data(&data))
    }

    fn of_block(&self, rows: usize, block: &Block<'_>) -> Result<Matrix, Error> {
        let mut totals = self.zeros(rows);
        for (index, member) in self.members.iter().enumerate() {
            (self.add)(&mut totals, index, member, block)?;
        }
        Ok(totals)
    }

    /// Stacks the `totals` of blocks of rows, so that all the members see a block while it is in cache.
    fn by_blocks(
        &self,
        rows: MatRef<'_, f64>,
        totals: impl Fn(MatRef<'_, f64>) -> Result<Matrix, Error> + Sync,
    ) -> Result<Matrix, Error> {
        let count = rows.nrows();
        // A long block spreads the cost of fetching each member, and two for each thread even out the work.
        let length = count
            .div_ceil(2 * rayon::current_num_threads())
            .clamp(WALKING_ROWS, 16 * WALKING_ROWS);
        let on_block = |block: usize| {
            core_linalg::checkpoint();
            let range = block * length..count.min((block + 1) * length);
            totals(rows.subrows(range.start, range.len()))
                .map_err(|error| error.among(&range.collect::<Vec<_>>()))
        };
        let blocks: Vec<Result<Matrix, Error>> = (0..count.div_ceil(length))
            .into_par_iter()
            .map(on_block)
            .collect();
        let mut stacked = self.zeros(count);
        for (index, block) in blocks.into_iter().enumerate() {
            let block = block?;
            stacked
                .as_mut()
                .subrows_mut(index * length, block.nrows())
                .copy_from(block.as_ref());
        }
        Ok(stacked)
    }
}

/// Whether a row's codes mean the same columns under both schemas.
fn have_same_codes(first: &Schema, second: &Schema) -> bool {
    let levels = |term: &Term| term.levels().map(<[_]>::len);
    first
        .terms()
        .iter()
        .map(levels)
        .eq(second.terms().iter().map(levels))
        && (0..first.terms().len()).all(|term| first.columns_of(term) == second.columns_of(term))
}

/// Checks that stored members exist, and take and give what the ensemble does.
pub(super) fn check_members(schema: &Schema, members: &[impl Model]) -> Result<(), String> {
    members.first().ok_or("the ensemble is empty")?;
    members.iter().try_for_each(|member| {
        expect_length(
            "columns in a member",
            member.schema().width(),
            schema.width(),
        )?;
        expect_length(
            "classes in a member",
            member.schema().classes().len(),
            schema.classes().len(),
        )
    })
}
