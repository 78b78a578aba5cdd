//! Prints the best time, in nanoseconds, of the SVD of stacks of 3x3 matrices, views included.
use sheaf::{Context, SvdFlags, View, ViewMut};
use std::time::Instant;

fn main() -> sheaf::Result<()> {
    for count in [1, 1000, 100_000] {
        let a: Vec<f64> = (0..9 * count).map(|i| (i * i % 1009) as f64).collect();
        let (mut u, mut s, mut vt) = (a.clone(), vec![0.0; 3 * count], a.clone());
        let (shape, calls) = ([count, 3, 3], 1 + 2000 / count);
        let (mut best, begun) = (f64::INFINITY, Instant::now());
        while begun.elapsed().as_secs_f64() < 0.5 {
            let start = Instant::now();
            for _ in 0..calls {
                Context::new().svd_into(
                    &View::new(&a, &shape)?,
                    SvdFlags::NONE,
                    Some(&mut ViewMut::new(&mut u, &shape)?),
                    Some(&mut ViewMut::new(&mut s, &shape[..2])?),
                    Some(&mut ViewMut::new(&mut vt, &shape)?),
                )?;
            }
            best = best.min(start.elapsed().as_secs_f64() / calls as f64);
        }
        print!("{:12.0}", 1e9 * best);
    }
    println!();
    Ok(())
}
