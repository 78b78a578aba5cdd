#[track_caller]
pub fn assert_close(got: &[f64], expected: &[f64]) {
    let close = got.len() == expected.len() && got.iter().zip(expected).all(|(g, e)| (g - e).abs() < 1e-13);
    assert!(close, "{got:?} is not {expected:?}");
}
