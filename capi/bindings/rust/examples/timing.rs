//! Times each operation, views included. tests/package/timing.c describes the cases and the output.
use sheaf::*;
use std::time::Instant;

fn time(name: &str, count: usize, mut operation: impl FnMut() -> Result<()>) -> Result<()> {
    let (calls, mut best, begun) = (1 + 200 / count, f64::INFINITY, Instant::now());
    while begun.elapsed().as_secs_f64() < if count == 1 { 0.02 } else { 0.2 } {
        let start = Instant::now();
        for _ in 0..calls {
            operation()?;
        }
        best = best.min(start.elapsed().as_secs_f64() / calls as f64);
    }
    println!("{name} {count} {:.0}", 1e9 * best);
    Ok(())
}

fn out<'a, T: Number>(data: &'a mut [T], shape: &[usize]) -> Result<ViewMut<'a, T>> {
    ViewMut::new(&mut data[..shape.iter().product()], shape)
}

fn main() -> Result<()> {
    let (sheaf, median, linear) = (Context::new(), Quantiles::new(&[0.5]).along(&[-1]), Method::Linear);
    for count in [1, 100_000] {
        let size = 9 * count;
        let data: Vec<f64> = (0..size).map(|i| (i * i * i % 1009 + 1) as f64).collect();
        let labels: Vec<i64> = (0..size).map(|i| (i / 9) as i64).collect();
        let (one, two, three) = (&mut data.clone(), &mut data.clone(), &mut data.clone());
        let integers = &mut labels.clone();
        let (matrices, columns) = (&[count, 3, 3], &[count, 3, 1]);
        let (vectors, scalars, medians) = (&[count, 3], &[count], &[1, count]);
        let (a, b) = (|| View::new(&data, matrices), || View::new(&data[..3 * count], columns));
        let (rows, series) = (|| View::new(&data, &[count, 9]), || View::new(&data, &[size]));

        time("qr", count, || {
            sheaf.qr_into(
                &a()?,
                QrFlags::NONE,
                Some(&mut out(one, matrices)?),
                Some(&mut out(two, matrices)?),
            )
        })?;
        time("qr_pivoted", count, || {
            let (q, r, perm) =
                (&mut out(one, matrices)?, &mut out(two, matrices)?, &mut out(integers, vectors)?);
            sheaf.qr_pivoted_into(&a()?, QrFlags::NONE, Some(q), Some(r), Some(perm))
        })?;
        time("det", count, || sheaf.det_into(&a()?, DetFlags::NONE, &mut out(one, scalars)?))?;
        time("slogdet", count, || {
            sheaf.slogdet_into(
                &a()?,
                DetFlags::NONE,
                Some(&mut out(one, scalars)?),
                Some(&mut out(two, scalars)?),
            )
        })?;
        time("svd", count, || {
            let (u, s, v) = (&mut out(one, matrices)?, &mut out(two, vectors)?, &mut out(three, matrices)?);
            sheaf.svd_into(&a()?, SvdFlags::V, Some(u), Some(s), Some(v))
        })?;
        time("solve", count, || sheaf.solve_into(&a()?, &b()?, &mut out(one, columns)?))?;
        time("inverse", count, || sheaf.inverse_into(&a()?, Some(&mut out(one, matrices)?), None))?;
        time("lstsq", count, || {
            sheaf.lstsq_into(&a()?, &b()?, LeastSquares::new(), Some(&mut out(one, columns)?), None, None)
        })?;
        time("pinv", count, || sheaf.pinv_into(&a()?, None, Some(&mut out(one, matrices)?), None))?;
        time("polar", count, || {
            sheaf.polar_into(
                &a()?,
                PolarFlags::NONE,
                Some(&mut out(one, matrices)?),
                Some(&mut out(two, matrices)?),
            )
        })?;
        time("quantile", count, || sheaf.quantile_into(&rows()?, median, linear, &mut out(one, medians)?))?;
        time("weighted", count, || {
            sheaf.quantile_weighted_into(&rows()?, &rows()?, median, &mut out(one, medians)?)
        })?;
        time("rolling", count, || {
            sheaf.quantile_rolling_into(
                &series()?,
                Window::around(4),
                median,
                linear,
                &mut out(one, &[1, size])?,
            )
        })?;
        let groups = Groups { labels: &labels, count };
        time("grouped", count, || {
            sheaf.quantile_grouped_into(&series()?, groups, median, linear, &mut out(one, medians)?)
        })?;
    }
    Ok(())
}
