//! How far the labels reach, when nothing says.
//!
//! Only the first two thirds of the history may show it, since those labels have ended by the first forecast. All the rows are then
//! asked whether that was enough. They can stop the backtest, and can change no forecast.

use risk::parts::Parts;
use risk::{Error, Structure, first_dates, label_horizon, label_horizon_of_parts};

use super::Backtest;
use super::panel::Panel;

/// Independent rows resemble themselves up to a lag of one or two by chance.
const CHANCE_LAG: usize = 2;

/// What is left between the last date that is trained on and the first that is forecast.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// The dates that are left out, besides those whose label spans have not ended.
    pub dates: usize,
    /// The dates that a label is known to span, which tests allow for.
    pub horizon: usize,
    pub is_estimated: bool,
    /// The dates that the labels are seen to span, if that is more than a given gap allows for.
    pub unheeded: Option<usize>,
}

impl Gap {
    /// The horizon, if it was given or the labels show it.
    pub fn known_horizon(self) -> Option<usize> {
        (!self.is_estimated || self.horizon > 1).then_some(self.horizon)
    }
}

/// What the labels of some of the first dates show, wherever their rows are.
pub(super) trait Labels {
    /// The dates that each spans, if they overlap.
    fn overlap(&self, dates: usize) -> Result<Option<usize>, Error>;

    /// Their rows' structure.
    fn structure(&self, dates: usize) -> Result<Structure, Error>;
}

impl Labels for Panel<'_> {
    fn overlap(&self, dates: usize) -> Result<Option<usize>, Error> {
        label_horizon(&self.data.select_outcomes(&self.labelled(0..dates)))
    }

    fn structure(&self, dates: usize) -> Result<Structure, Error> {
        Structure::of(&self.data.select_outcomes(&self.labelled(0..dates)))
    }
}

impl Labels for Parts {
    fn overlap(&self, dates: usize) -> Result<Option<usize>, Error> {
        label_horizon_of_parts(&first_dates(self, dates)?.labelled())
    }

    fn structure(&self, dates: usize) -> Result<Structure, Error> {
        Structure::of_parts(&first_dates(self, dates)?.labelled(), false, None)
    }
}

pub(super) fn settle(
    backtest: &Backtest,
    panel: &Panel<'_>,
    labels: &dyn Labels,
) -> Result<Gap, Error> {
    let data = panel.data;
    if backtest.gap.is_some() || data.horizon().is_some() {
        let unspanned = data.horizon().filter(|_| data.label_ends().is_none());
        let horizon = data.horizon().or(backtest.gap).unwrap_or(0).max(1);
        let seen = labels.overlap(panel.early_dates())?;
        // A label of h dates is known on the h-th date after its own, and a refit trains on nothing from the date that it forecasts.
        let unheeded = seen.filter(|&seen| seen > horizon.saturating_add(1));
        return Ok(Gap {
            dates: backtest.gap.or(unspanned).unwrap_or(0),
            horizon,
            is_estimated: false,
            unheeded,
        });
    }
    let count = panel.dates.count();
    let early = shown_by(
        panel,
        labels,
        2 * backtest.history_of(&panel.dates).min(count) / 3,
    )?;
    let all = shown_by(panel, labels, count)?;
    // A gap that comes from the autocorrelation is twice the lag at which that fades.
    let needed = if all.horizon > 1 {
        all.horizon
    } else {
        all.dates / 2
    };
    if needed > early.dates.max(CHANCE_LAG) {
        return Err(Error::UnknownHorizon { lag: needed });
    }
    Ok(Gap {
        horizon: all.horizon,
        ..early
    })
}

/// The gap that this many of the first dates call for.
fn shown_by(panel: &Panel<'_>, labels: &dyn Labels, dates: usize) -> Result<Gap, Error> {
    if panel
        .dates
        .rows_during(0..dates)
        .iter()
        .all(|&row| panel.weights[row] == 0.0)
    {
        return Ok(Gap {
            dates: 0,
            horizon: 1,
            is_estimated: true,
            unheeded: None,
        });
    }
    let overlap = labels.overlap(dates)?;
    let dates = match overlap {
        Some(horizon) => horizon,
        None => labels.structure(dates)?.order().gap().unwrap_or(0),
    };
    Ok(Gap {
        dates,
        horizon: overlap.unwrap_or(1),
        is_estimated: true,
        unheeded: None,
    })
}
