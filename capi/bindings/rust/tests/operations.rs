mod common;

use common::assert_close;
use sheaf::*;
use std::ops::ControlFlow;

const A: [f64; 4] = [3.0, 8.0, 4.0, -6.0]; // orthogonal columns of lengths 5 and 10

#[test]
fn allocating_forms() -> Result<()> {
    let a = View::new(&A, &[2, 2])?;
    for sheaf in [Context::new(), Context::new().threads(1).lapack_threshold(0)] {
        let (q, r) = sheaf.qr(&a, QrFlags::POSITIVE | QrFlags::COMPLETE)?;
        assert_close(q.as_slice(), &[0.6, 0.8, 0.8, -0.6]);
        assert_close(r.as_slice(), &[5.0, 0.0, 0.0, 10.0]);
        assert_eq!(sheaf.qr_pivoted(&a, QrFlags::NONE)?.2.as_slice(), [1, 0]);
        assert_close(sheaf.det(&a, DetFlags::NONE)?.as_slice(), &[-50.0]);
        let (sign, log) = sheaf.slogdet(&a, DetFlags::FLUSH_SINGULAR)?;
        assert_close(&[sign.as_slice()[0], log.as_slice()[0]], &[-1.0, 50_f64.ln()]);
        let (u, s, v) = sheaf.svd(&a, SvdFlags::FIX_SIGNS | SvdFlags::V | SvdFlags::FULL)?;
        assert_close(u.as_slice(), &[0.8, 0.6, -0.6, 0.8]);
        assert_close(s.as_slice(), &[10.0, 5.0]);
        assert_close(v.as_slice(), &[0.0, 1.0, 1.0, 0.0]);
        assert_close(sheaf.singular_values(&a, SvdFlags::ROTATIONS)?.as_slice(), &[10.0, -5.0]);
    }
    Ok(())
}

#[test]
fn into_forms() -> Result<()> {
    let (sheaf, a) = (Context::new(), View::new(&A, &[2, 2])?);
    let mut out = [0.0; 4];
    sheaf.qr_into(
        &a,
        QrFlags::POSITIVE,
        None,
        Some(&mut ViewMut::strided(&mut out, 3, &[2, 2], &[-2, -1])?),
    )?;
    assert_close(&out, &[10.0, 0.0, 0.0, 5.0]);
    sheaf.svd_into(&a, SvdFlags::NONE, None, Some(&mut ViewMut::new(&mut out[..2], &[2])?), None)?;
    sheaf.det_into(&a, DetFlags::NONE, &mut ViewMut::new(&mut out[2..3], &[])?)?;
    sheaf.slogdet_into(&a, DetFlags::NONE, Some(&mut ViewMut::new(&mut out[3..], &[])?), None)?;
    assert_close(&out, &[10.0, 5.0, -50.0, -1.0]);
    let mut perm = [0; 2];
    sheaf.qr_pivoted_into(&a, QrFlags::NONE, None, None, Some(&mut ViewMut::new(&mut perm, &[2])?))?;
    assert_eq!(perm, [1, 0]);
    Ok(())
}

#[test]
fn quantiles() -> Result<()> {
    let sheaf = Context::new();
    let x = View::new(&[1_u16, 2, 9, 4, 8, 6], &[2, 3])?;
    let median = Quantiles::new(&[0.5]);
    let kept = sheaf.quantile(&x, median.along(&[0]).flags(QuantileFlags::KEEP_DIMS), Method::Linear)?;
    assert_eq!((kept.shape(), kept.as_slice()), (&[1, 1, 3][..], &[2.5, 5.0, 7.5][..]));

    let rows = median.along(&[-1]).flags(QuantileFlags::DROP_Q_AXIS);
    let weights = View::strided(&[0.0_f32, 0.0, 1.0], 0, &[2, 3], &[0, 1])?;
    assert_eq!(sheaf.quantile_weighted(&x, &weights, rows)?.as_slice(), [9.0, 6.0]);
    let mut exact = [0_u16; 4];
    sheaf.quantile_into(&x, rows, Method::Lower, &mut ViewMut::new(&mut exact[..2], &[2])?)?;
    sheaf.quantile_weighted_into(&x, &weights, rows, &mut ViewMut::new(&mut exact[2..], &[2])?)?;
    assert_eq!(exact, [2, 6, 9, 6]);

    let halves = View::new(&[F16(0x7e00), F16(0x3c00)], &[2])?; // NaN and 1
    let skipping = sheaf.quantile(&halves, median.flags(QuantileFlags::SKIP_NAN), Method::Hazen)?;
    assert_eq!(skipping.as_slice()[0].0, 0x3c00);
    Ok(())
}

#[test]
fn complex_matrices_have_real_magnitudes() -> Result<()> {
    let (sheaf, data) = (Context::new(), A.map(|im| Complex { re: 0.0, im })); // i A
    let a = View::new(&data, &[2, 2])?;
    assert_close(sheaf.svd(&a, SvdFlags::NONE)?.1.as_slice(), &[10.0, 5.0]);
    let (sign, log) = sheaf.slogdet(&a, DetFlags::NONE)?;
    let Complex { re, im } = sign.as_slice()[0];
    assert_close(&[re, im, log.as_slice()[0]], &[1.0, 0.0, 50_f64.ln()]);
    let single = View::of(&[[Complex { re: 3.0_f32, im: 4.0 }]])?;
    assert!((sheaf.singular_values(&single, SvdFlags::NONE)?.as_slice()[0] - 5.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn solvers() -> Result<()> {
    let (sheaf, a) = (Context::new(), View::new(&A, &[2, 2])?);
    let b = View::of(&[[11.0, -2.0], [3.0, 4.0]])?.columns()?; // two right-hand sides for the one matrix
    assert_close(sheaf.solve(&a, &b)?.as_slice(), &[1.0, 1.0, 1.0, 0.0]);
    let (inverse, det) = sheaf.inverse(&a)?;
    assert_close(inverse.as_slice(), &[0.12, 0.16, 0.08, -0.06]);
    assert_close(det.as_slice(), &[-50.0]);
    assert_close(sheaf.pinv(&a, None)?.0.as_slice(), inverse.as_slice());
    let (u, p) = sheaf.polar(&a, PolarFlags::NONE)?;
    assert_close(u.as_slice(), &[0.6, 0.8, 0.8, -0.6]);
    assert_close(p.as_slice(), &[5.0, 0.0, 0.0, 10.0]);

    let (mut x, mut out, mut rank) = ([[0.0; 2]; 2], [[0.0; 2]; 2], [0]);
    sheaf.solve_into(&a, &b, &mut ViewMut::of(&mut x)?.columns()?)?;
    assert_close(x.as_flattened(), &[1.0, 1.0, 1.0, 0.0]);
    sheaf.inverse_into(&a, Some(&mut ViewMut::of(&mut out)?), None)?;
    assert_close(out.as_flattened(), inverse.as_slice());
    sheaf.polar_into(&a, PolarFlags::ROTATION, None, Some(&mut ViewMut::of(&mut out)?))?;
    assert_close(out.as_flattened(), &[-5.0, 0.0, 0.0, 10.0]);
    let graded = View::of(&[[1.0, 0.0], [0.0, 1e-3]])?;
    sheaf.pinv_into(&graded, Some(0.1), None, Some(&mut ViewMut::new(&mut rank, &[])?))?;
    assert_eq!(rank, [1]);
    Ok(())
}

#[test]
fn least_squares() -> Result<()> {
    let (sheaf, ones) = (Context::new(), View::of(&[[1.0]; 3])?); // the fit is a mean
    let fit = sheaf.lstsq(&ones, &View::of(&[[1.0], [2.0], [6.0]])?, LeastSquares::new())?;
    assert_close(&[fit.x.as_slice()[0], fit.residual.as_slice()[0]], &[3.0, 14.0]);
    assert_eq!(fit.rank.as_slice(), [1]);

    let (b, weights) = (View::of(&[[1.0], [f64::NAN], [5.0]])?, View::of(&[1_u8, 1, 3])?);
    let (options, mut x) = (LeastSquares::new().weights(&weights).skip_nan(), [[0.0]]);
    sheaf.lstsq_into(&ones, &b, options, Some(&mut ViewMut::of(&mut x)?), None, None)?;
    assert_close(&x[0], &[4.0]);
    assert_eq!(sheaf.lstsq(&ones, &b, options.rtol(3.0))?.rank.as_slice(), [0]);
    Ok(())
}

#[test]
fn rolling_and_grouped_quantiles() -> Result<()> {
    let (sheaf, x, median) = (Context::new(), View::of(&[1_i32, 9, 3, 7])?, Quantiles::new(&[0.5]));
    let trailing = sheaf.quantile_rolling(&x, Window::trailing(2), median, Method::Linear)?;
    assert!(trailing.as_slice()[0].is_nan());
    assert_eq!(trailing.as_slice()[1..], [5.0, 6.0, 5.0]);
    let mut smooth = [[0; 4]];
    sheaf.quantile_rolling_into(
        &x,
        Window::around(1),
        median,
        Method::Linear,
        &mut ViewMut::of(&mut smooth)?,
    )?;
    assert_eq!(smooth, [[5, 3, 7, 5]]);

    let groups = Groups { labels: &[1_usize, 0, 1, 0], count: 2 };
    assert_eq!(sheaf.quantile_grouped(&x, groups, median, Method::Linear)?.as_slice(), [8.0, 2.0]);
    let (rows, mut out) = (View::of(&[[1.0, 2.0], [5.0, 6.0], [3.0, 8.0]])?, [[[0.0; 2]]]);
    let groups = Groups { labels: &[0, -1, 0], count: 1 };
    sheaf.quantile_grouped_into(
        &rows,
        groups,
        median.along(&[0]),
        Method::Linear,
        &mut ViewMut::of(&mut out)?,
    )?;
    assert_eq!(out, [[[2.0, 5.0]]]);
    Ok(())
}

/// Code that is generic over `Float` may take singular values to be of the same type.
#[test]
fn a_float_is_its_own_real_type() -> Result<()> {
    fn largest<T: Float>(a: &View<T>) -> Result<T> {
        Ok(Context::new().singular_values(a, SvdFlags::NONE)?.as_slice()[0])
    }
    assert_close(&[largest(&View::new(&A, &[2, 2])?)?], &[10.0]);
    Ok(())
}

#[test]
fn progress_gets_the_total() -> Result<()> {
    let seen = std::cell::Cell::new(None);
    let note = |done, total| {
        seen.set(seen.get().or(Some((done, total))));
        ControlFlow::Continue(())
    };
    Context::new().progress(&note).det(&View::new(&A, &[4, 1, 1])?, DetFlags::NONE)?;
    assert_eq!(seen.get(), Some((0, 4)));
    Ok(())
}

#[test]
#[should_panic(expected = "from the callback")]
fn a_panic_in_progress_reaches_the_caller() {
    let a = View::new(&A, &[2, 2]).unwrap();
    let _ = Context::new().progress(&|_, _| panic!("from the callback")).det(&a, DetFlags::NONE);
}
