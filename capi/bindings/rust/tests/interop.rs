mod common;

use common::assert_close;
use nalgebra::{DMatrix, Matrix2, Matrix3x2, Vector2};
use ndarray::{array, s, Array2, Array3, Ix2, Ix3};
use num_complex::Complex64;
use sheaf::*;

#[test]
fn ndarray_with_any_strides() -> Result<()> {
    let (sheaf, whole) = (
        Context::new(),
        Array3::from_shape_fn((3, 4, 6), |(i, j, k)| ((i * 24 + j * 6 + k).pow(2) % 17) as f64),
    );
    let a = whole.slice(s![..;-1, 1.., ..;2]).reversed_axes();
    let (q, r) = sheaf.qr(&View::of(&a)?, QrFlags::NONE)?;
    let (q, r) = (q.as_ndarray::<Ix3>()?, r.as_ndarray::<Ix3>()?);
    for ((q, r), a) in q.outer_iter().zip(r.outer_iter()).zip(a.outer_iter()) {
        assert!((q.dot(&r) - a).iter().all(|error| error.abs() < 1e-12));
    }
    let error = Tensor::<f64>::zeros(&[2])?.as_ndarray::<Ix2>().unwrap_err();
    assert_eq!(error.to_string(), "as_ndarray: expected 2 axes, got shape [2]");
    Ok(())
}

#[test]
fn an_output_of_ndarray_is_unshared_first() -> Result<()> {
    let zeros = Array2::<f64>::zeros((2, 2)).into_shared();
    let (a, mut r) = (array![[2.0, 1.0], [0.0, 3.0]], zeros.clone());
    Context::new().qr_into(&View::of(&a)?, QrFlags::POSITIVE, None, Some(&mut ViewMut::of(&mut r)?))?;
    assert_eq!((r.view(), zeros.sum()), (a.view(), 0.0));
    Ok(())
}

#[test]
fn nalgebra_keeps_rows_and_columns() -> Result<()> {
    let (sheaf, stack) = (Context::new(), vec![Matrix3x2::new(1.0, 2.0, 3.0, 4.0, 5.0, 7.0); 3]);
    let (q, r) = sheaf.qr(&View::of(&stack)?, QrFlags::NONE)?;
    let product = q.to_blocks::<Matrix3x2<f64>>()?[2] * r.to_blocks::<Matrix2<f64>>()?[2];
    assert_close(product.as_slice(), stack[2].as_slice());

    let mut values = vec![Vector2::zeros(); 3];
    sheaf.svd_into(
        &View::of(&stack)?,
        SvdFlags::NONE,
        None,
        Some(&mut ViewMut::of(&mut values)?.vectors()?),
        None,
    )?;
    assert_eq!(
        values,
        sheaf.singular_values(&View::of(&stack)?, SvdFlags::NONE)?.to_blocks::<Vector2<f64>>()?
    );

    let whole = DMatrix::from_fn(5, 4, |i, j| ((i * 4 + j).pow(2) % 11) as f64);
    let (part, mut r) = (whole.view((1, 1), (3, 2)), DMatrix::zeros(2, 2));
    sheaf.qr_into(&View::of(&part)?, QrFlags::NONE, None, Some(&mut ViewMut::of(&mut r)?))?;
    let q = sheaf.qr(&View::of(&part)?, QrFlags::NONE)?.0.to_dmatrix()?;
    assert_close((q * r).as_slice(), part.into_owned().as_slice());
    Ok(())
}

#[test]
fn num_complex_goes_in_and_comes_out() -> Result<()> {
    let a = Matrix2::from_fn(|i, j| Complex64::new((i + 2 * j) as f64, (3 * i * j) as f64 - 1.0));
    let (u, s, vh) = Context::new().svd(&View::of(&a)?, SvdFlags::NONE)?;
    let s = DMatrix::from_diagonal(&s.to_dmatrix()?.column(0).map(Complex64::from));
    assert!((u.to_dmatrix()? * s * vh.to_dmatrix()? - a).iter().all(|error| error.norm_sqr() < 1e-26));
    Ok(())
}
