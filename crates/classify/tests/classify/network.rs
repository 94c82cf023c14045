use classify::prelude::*;

use crate::{I, Y, assert_near, numbers};

#[test]
fn the_responses_unit_and_offset_carry_through_to_the_predictions() {
    let fitted = |y: [f64; 8]| {
        let data = numbers(&[I], &y);
        Network::default()
            .hidden(2)
            .decay(0.01)
            .fit(&data)
            .unwrap()
            .predict(data.x())
            .unwrap()
    };
    let expected: Vec<f64> = fitted(Y).iter().map(|y| 1024.0 * y + 4096.0).collect();
    assert_near(&fitted(Y.map(|y| 1024.0 * y + 4096.0)), &expected, 1e-6);
}
