//! This crate's reduction to tridiagonal form against faer's, which is the reason for having it.

use core_linalg::{Matrix, gram, tridiagonal_form};
use criterion::Criterion;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Mat, Par};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for side in [100, 400, 1000] {
        let matrix = gram(
            Matrix::from_fn(side, side, |i, j| {
                ((i * i + 3 * j * j + i * j) as f64).sin()
            })
            .as_ref(),
        );
        let mut group = criterion.benchmark_group(format!("tridiagonal form, {side} × {side}"));
        group.bench_function("tiled", |bencher| {
            bencher.iter(|| tridiagonal_form(matrix.as_ref()))
        });
        group.bench_function("faer", |bencher| bencher.iter(|| by_faer(&matrix)));
    }
    criterion.final_summary();
}

fn by_faer(matrix: &Matrix) -> Mat<f64> {
    let side = matrix.nrows();
    let mut reduced = matrix.as_ref().to_owned();
    let mut factors = Mat::zeros(recommended_block_size::<f64>(side, side), side - 1);
    let mut memory = MemBuffer::new(tridiag_in_place_scratch::<f64>(
        side,
        Par::Seq,
        Default::default(),
    ));
    tridiag_in_place(
        reduced.as_mut(),
        factors.as_mut(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    );
    reduced
}
