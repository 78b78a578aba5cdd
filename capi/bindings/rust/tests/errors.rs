use sheaf::*;

fn message<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn messages_are_in_the_terms_of_this_crate() -> Result<()> {
    let (sheaf, x, median) = (Context::new(), View::of(&[[1_u8, 2, 3]])?, Quantiles::new(&[0.5]));
    let (a, complex) = (View::of(&[[1.0_f32; 3]; 2])?, View::of(&[[Complex { re: 0.0_f32, im: 0.0 }]])?);
    let ends = Quantiles::new(&[0.0, 1.0]).flags(QuantileFlags::DROP_Q_AXIS);
    for (got, expected) in [
        (
            message(sheaf.singular_values(&a, SvdFlags::ROTATIONS)),
            "singular_values: a: expected shape [..., n, n]",
        ),
        (
            message(sheaf.qr_into(&a, QrFlags::NONE, None, None)),
            "qr_into: outputs: expected at least one, got only None",
        ),
        (
            message(sheaf.polar(&a, PolarFlags::ROTATION)),
            "polar: a: expected shape [..., n, n] for PolarFlags::ROTATION, got [2, 3]",
        ),
        (
            message(sheaf.svd(&complex, SvdFlags::ROTATIONS)),
            "svd: a: expected a real type for SvdFlags::ROTATIONS, got Complex<f32>",
        ),
        (
            message(sheaf.quantile(&x, ends, Method::Linear)),
            "quantile: q.len(): expected 1 with QuantileFlags::DROP_Q_AXIS, got 2",
        ),
        (
            message(sheaf.quantile(&x, median.along(&[]), Method::Linear)),
            "quantile: axes.len(): expected from 1 to",
        ),
        (
            message(sheaf.quantile_into(&x, median, Method::Linear, &mut ViewMut::of(&mut [0_i16])?)),
            "quantile_into: out: expected type f64, f32 or u8, got i16",
        ),
        (
            message(sheaf.quantile_rolling(&x, Window::around(1), median, Method::Linear)),
            "quantile_rolling: axes: expected one, got all those of shape [1, 3]",
        ),
    ] {
        assert!(got.starts_with(expected), "{got}");
    }
    Ok(())
}

#[test]
fn each_thread_gets_its_own_message() {
    std::thread::scope(|scope| {
        for n in 2..10 {
            scope.spawn(move || {
                let a = View::strided(&[1.0], 0, &[1, n], &[0, 0]).unwrap();
                let error = Context::new().det(&a, DetFlags::NONE).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Shape);
                assert!(error.to_string().contains(&format!("[1, {n}]")), "{error}");
            });
        }
    });
}
