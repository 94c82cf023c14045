#![doc = include_str!("../README.md")]

mod as_equation;
mod fama_macbeth;
mod fixed_effects;
mod james_stein;
mod leave_one_out;
mod levels;
mod ols;
mod path;
mod pca;
mod pcr;
mod penalized;
mod training;
mod zheng_loh;

pub use fama_macbeth::{FamaMacBeth, FamaMacBethModel};
pub use fixed_effects::{FixedEffects, FixedEffectsModel};
pub use james_stein::{JamesStein, ShrunkMeans};
pub use ols::{Ols, OlsModel};
pub use pca::{Pca, PcaModel};
pub use pcr::{Pcr, PcrModel};
pub use penalized::{ElasticNet, Lasso, Penalized, PenalizedModel, Ridge, penalty};
pub use risk::{self, Equation, Error, Robust};
pub use zheng_loh::ZhengLoh;

/// What most programs need.
pub mod prelude {
    pub use risk::prelude::*;

    pub use crate::{
        ElasticNet, FamaMacBeth, JamesStein, Lasso, Ols, Pca, Pcr, Ridge, Robust, ZhengLoh,
    };
}
