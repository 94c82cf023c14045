//! Penalised regression with categorical terms of many levels, at a cost that follows the rows.
//!
//! The problem is that of [`Problem`](crate::Problem), on the same standardised 0/1 columns, but those are never laid
//! out. A term of many levels, a *factor*, stays one code a row, and its block of XᵀWX is diagonal. The other m columns,
//! the intercept among them, are *dense*.
//!
//! - `layout` says which terms are factors, and `design` prepares the rows.
//! - `elimination` solves for the dense columns and one factor together, exactly.
//! - `backfitting` cycles over several factors, and `anderson` speeds that up.
//! - `path` goes from one λ to the next.
//!
//! Cost: O(nm²) once, then O(Lm² + m³) a λ for one factor of L levels. Each sweep over q factors adds O(nq + Lm).
//! Invariant: nothing of size rows × levels or levels² is allocated.

mod anderson;
mod backfitting;
mod design;
mod elimination;
mod layout;
mod path;

pub use backfitting::NormalEquations;
pub use design::LevelDesign;
pub use layout::Layout;
pub use path::LevelProblem;
