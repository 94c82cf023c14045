//! A fitted support vector classifier: one machine for each pair of classes, and how they decide together.

use std::collections::BTreeSet;

use core_linalg::{MatRef, Matrix};
use risk::{Error, Forecast, Model, Schema, Statistic, Summary, format_number};
use serde::Serialize;

use super::machine::Machine;
use crate::kernel::ScaledKernel;
use crate::scaling::Scaling;

/// A fitted support vector classifier. Its machines vote, and a tie goes to the first class; once calibrated,
/// it predicts the most probable class instead.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SvmModel {
    pub(super) scaling: Scaling,
    pub(super) kernel: ScaledKernel,
    /// `None` for a hard margin.
    pub(super) cost: Option<f64>,
    pub(super) machines: Vec<Machine>,
}

core_linalg::checked_deserialize!(SvmModel {
    scaling,
    kernel,
    cost,
    machines
});
risk::model_kind!("svm", SvmModel);

impl SvmModel {
    /// The machine for each pair of classes; with two classes there is one.
    pub fn machines(&self) -> &[Machine] {
        &self.machines
    }

    /// A row for each row of `x`, and a column for each machine.
    ///
    /// # Errors
    /// As [`Model::forecast`].
    pub fn decision_values(&self, x: MatRef<'_, f64>) -> Result<Matrix, Error> {
        let scaled = self.scaling.apply(x)?;
        let mut values = Matrix::zeros(x.nrows(), 0);
        for machine in &self.machines {
            values.push_column(&Forecast::from_values(machine.decide(scaled.as_ref()))?.values);
        }
        Ok(values)
    }

    fn validate(&self) -> Result<(), String> {
        let first = self.machines.first().ok_or("there is no machine")?;
        self.machines.iter().try_for_each(|machine| {
            crate::classes::check_present(self.schema(), &machine.classes)?;
            if machine.sigmoid.is_some() != first.sigmoid.is_some() {
                return Err("only some machines are calibrated".to_owned());
            }
            machine.validate(self.schema().width())
        })
    }
}

impl Model for SvmModel {
    fn schema(&self) -> &Schema {
        self.scaling.schema()
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        let values = self.decision_values(x)?;
        let mut totals = Matrix::zeros(x.nrows(), self.schema().classes().len());
        for (index, machine) in self.machines.iter().enumerate() {
            let [earlier, later] = machine.classes;
            for (row, &value) in values.column(index).iter().enumerate() {
                let Some(sigmoid) = machine.sigmoid else {
                    totals[(row, if value > 0.0 { later } else { earlier })] += 1.0;
                    continue;
                };
                let odds = sigmoid.log_odds(value).clamp(-300.0, 300.0).exp();
                totals[(row, earlier)] += odds;
                totals[(row, later)] += odds.recip();
            }
        }
        if self.machines[0].sigmoid.is_none() {
            return Forecast::from_class_scores(&totals);
        }
        // A class's probability is 1/(1 + the odds of all its rivals against it), after Price and others (1995).
        totals
            .values_mut()
            .iter_mut()
            .filter(|odds| **odds > 0.0)
            .for_each(|odds| *odds = 1.0 / (1.0 + *odds));
        let sums: Vec<f64> = (0..x.nrows())
            .map(|row| (0..totals.ncols()).map(|class| totals[(row, class)]).sum())
            .collect();
        Forecast::from_probabilities(Matrix::from_fn(x.nrows(), totals.ncols(), |row, class| {
            totals[(row, class)] / sums[row]
        }))
    }

    fn summary(&self) -> Summary {
        let cost = match self.cost {
            Some(cost) => format!("cost = {}", format_number(cost)),
            None => "hard margin".to_owned(),
        };
        let support: BTreeSet<&usize> = self.machines.iter().flat_map(Machine::support).collect();
        let mut summary = Summary {
            title: format!("Support vector machine, {}, {cost}", self.kernel.describe()),
            statistics: vec![Statistic::new(
                "support_vectors",
                "support vectors",
                support.len() as f64,
            )],
            notes: self.scaling.note().into_iter().collect(),
            ..Summary::default()
        };
        if let [machine] = &self.machines[..] {
            summary
                .statistics
                .push(Statistic::new("margin", "margin", machine.margin()));
            if let Some(predictor) = machine.linear() {
                summary.coefficients = self.scaling.coefficients(predictor);
                summary.notes.push(format!(
                    "The equation is positive on the side of `{}`.",
                    self.schema().classes()[machine.classes[1]]
                ));
            }
        }
        summary
    }
}
