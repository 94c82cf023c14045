//! The ways a kernel can fail. Kernels know positions; the `risk` crate turns them into names and remedies.

/// The longest side of a square matrix that a kernel will allocate (3.2 GB).
pub const MAX_SQUARE_SIDE: usize = 20_000;

/// Why a kernel could not give an answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// A column's squares overflow or underflow.
    #[error("column {column} is too large or too small to square")]
    Magnitude {
        /// The position in `[X y]`.
        column: usize,
    },
    /// A symmetric matrix is not positive definite, to rounding error.
    #[error("the matrix is singular at pivot {pivot}")]
    Singular {
        /// The first row that depends on those before it.
        pivot: usize,
    },
    /// An iteration stopped short of its certificate.
    #[error("{solver} did not converge")]
    NotConverged {
        /// The method's name.
        solver: &'static str,
    },
    /// A [`Source`](crate::Source) failed.
    #[error("the rows could not be read: {cause}")]
    Unreadable {
        /// The source's own account.
        cause: String,
    },
    /// The method needs a square matrix past [`MAX_SQUARE_SIDE`].
    #[error("a {side} × {side} matrix is past the limit of {MAX_SQUARE_SIDE} a side")]
    TooLarge {
        /// The side that was asked for.
        side: usize,
    },
    /// The system will not give this much memory.
    #[error("{bytes} bytes of memory cannot be had")]
    OutOfMemory {
        /// What was asked for.
        bytes: usize,
    },
}

/// Asks whether this many numbers can be allocated, since an allocation that fails would end the process.
///
/// # Errors
/// [`Failure::OutOfMemory`].
pub fn check_memory(numbers: usize) -> Result<(), Failure> {
    const SURELY_AVAILABLE: usize = 1 << 26;
    // The probe is never touched, so it takes no pages.
    let mut probe: Vec<f64> = Vec::new();
    let is_available = numbers <= SURELY_AVAILABLE || probe.try_reserve_exact(numbers).is_ok();
    std::hint::black_box(&probe);
    if is_available {
        Ok(())
    } else {
        Err(Failure::OutOfMemory {
            bytes: numbers.saturating_mul(8),
        })
    }
}

/// Refuses a square matrix past [`MAX_SQUARE_SIDE`] before it is allocated.
///
/// # Errors
/// [`Failure::TooLarge`], or [`Failure::OutOfMemory`] if it and a factor of it cannot be held.
pub fn check_side(side: usize) -> Result<(), Failure> {
    if side > MAX_SQUARE_SIDE {
        Err(Failure::TooLarge { side })
    } else {
        check_memory(2 * side * side)
    }
}
