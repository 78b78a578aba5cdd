use sheaf::*;
use std::ops::ControlFlow;

const A: [f64; 4] = [3.0, 8.0, 4.0, -6.0]; // orthogonal columns of lengths 5 and 10

#[track_caller]
fn assert_close(got: &[f64], expected: &[f64]) {
    let close = got.len() == expected.len() && got.iter().zip(expected).all(|(g, e)| (g - e).abs() < 1e-13);
    assert!(close, "{got:?} is not {expected:?}");
}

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
fn a_view_stays_inside_its_slice() {
    let mut data = [0.0; 6];
    let error = View::new(&data, &[2, 2]).unwrap_err();
    assert_eq!(error.to_string(), "view: expected a layout that fits 6 elements, got shape [2, 2]");
    assert!(View::new(&data[..0], &[1 << 32, 1 << 32]).is_err());
    assert!(View::new(&data[..0], &[0, usize::MAX]).is_err());
    assert!(View::strided(&data, 0, &[2, 3], &[3, 1]).is_ok());
    assert!(View::strided(&data, 1, &[2, 3], &[3, 1]).is_err());
    assert!(View::strided(&data, 0, &[2, 3], &[3]).is_err());
    assert!(View::strided(&data, 0, &[3], &[isize::MIN]).is_err());
    assert!(View::strided(&data, usize::MAX, &[2], &[1]).is_err());
    assert!(View::strided(&data[..0], 0, &[], &[]).is_err());
    assert!(View::strided(&data[..0], 0, &[0, 3], &[3, 1]).is_ok());
    assert!(ViewMut::strided(&mut data, 0, &[3, 2], &[1, 3]).is_ok());
    assert!(ViewMut::strided(&mut data, 0, &[3, 2], &[1, 2]).is_err());
    assert!(ViewMut::strided(&mut data, 0, &[2], &[0]).is_err());
}

#[test]
fn each_thread_gets_its_own_message() {
    std::thread::scope(|scope| {
        for n in 2..10 {
            scope.spawn(move || {
                let a = View::strided(&A, 0, &[1, n], &[0, 0]).unwrap();
                let error = Context::new().det(&a, DetFlags::NONE).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Shape);
                assert!(error.to_string().contains(&format!("[1, {n}]")), "{error}");
            });
        }
    });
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
