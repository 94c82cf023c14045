#![doc = include_str!("../README.md")]

mod covariance;
mod entity_means;
mod error;
mod factor_model;
mod factor_panel;
mod linear_model;
mod logit_model;
mod normal_classes;
mod normal_means;
mod overlapping;
mod random;
mod sample;
mod vector;

pub use core_linalg::Matrix;
pub use covariance::Covariance;
pub use entity_means::EntityMeans;
pub use error::Error;
pub use factor_model::{FactorDesign, FactorModel};
pub use factor_panel::{FactorPanel, PanelSample};
pub use linear_model::LinearModel;
pub use logit_model::LogitModel;
pub use normal_classes::NormalClasses;
pub use normal_means::NormalMeans;
pub use overlapping::OverlappingLabels;
pub use random::Random;
pub use sample::Sample;
