mod common;

use common::assert_close;
use sheaf::*;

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
fn nested_arrays_go_in_and_come_out() -> Result<()> {
    let (sheaf, stack) = (Context::new(), vec![[[2.0_f32, 1.0], [0.0, 3.0]]; 5]);
    let (_, r) = sheaf.qr(&View::of(&stack)?, QrFlags::POSITIVE)?;
    assert_eq!(r.to_blocks::<[[f32; 2]; 2]>()?, stack);
    let error = r.to_blocks::<[f32; 4]>().unwrap_err();
    assert_eq!(error.to_string(), "to_blocks: expected a shape that ends in [4], got [5, 2, 2]");

    let mut dets = vec![0.0; 2];
    sheaf.det_into(&View::of(&stack[3..])?, DetFlags::NONE, &mut ViewMut::of(&mut dets)?)?;
    assert_eq!(dets, [6.0; 2]);
    assert_eq!(View::of(&stack[..0])?.shape(), [0, 2, 2]);
    assert_eq!(View::of(&stack)?.columns()?.vectors()?.shape(), [5, 2, 2]);
    assert_eq!(View::of(&stack)?.vectors().unwrap_err().kind(), ErrorKind::Shape);
    Ok(())
}

#[derive(Clone, Default)]
struct Particle {
    name: String,
    gradient: [[f64; 2]; 2],
    alive: bool,
    stretches: [f64; 2],
    rotation: [[f64; 2]; 2],
    elsewhere: Box<f64>,
}

#[test]
fn fields_of_structs_are_read_and_written_in_place() -> Result<()> {
    let (sheaf, gradient) = (Context::new(), [[3.0, 8.0], [4.0, -6.0]]);
    let mut particles =
        vec![Particle { name: "kept".into(), gradient, alive: true, ..Default::default() }; 20];
    let det = sheaf.det(&View::field(&particles, |p| &p.gradient)?, DetFlags::NONE)?;
    assert_close(det.as_slice(), &[-50.0; 20]);
    {
        let (a, mut u, mut s) =
            field_triple(&mut particles, |p| (&mut p.gradient, &mut p.rotation, &mut p.stretches))?;
        sheaf.svd_into(&a, SvdFlags::FIX_SIGNS, Some(&mut u), Some(&mut s), None)?;
    }
    let twice = View::strided(&[2.0], 0, &[20, 1, 1], &[0; 3])?;
    sheaf.det_into(&twice, DetFlags::NONE, &mut ViewMut::field(&mut particles, |p| &mut p.stretches[1])?)?;
    for particle in &particles {
        assert_close(&particle.stretches, &[10.0, 2.0]);
        assert_close(particle.rotation.as_flattened(), &[0.8, 0.6, -0.6, 0.8]);
        assert!(particle.name == "kept" && particle.alive);
    }
    assert_eq!(View::field(&particles[..0], |p| &p.gradient)?.shape(), [0, 2, 2]);
    Ok(())
}

#[test]
fn a_field_is_at_one_place_inside_each_record() {
    let mut particles = vec![Particle::default(); 3];
    particles[2].alive = true;
    let error = View::field(&particles, |p| if p.alive { &p.gradient } else { &p.rotation }).unwrap_err();
    assert_eq!(error.to_string(), "field: expected the same place in each record, got another in record 2");
    assert!(View::field(&particles[..1], |p| &*p.elsewhere).is_err());
    assert!(ViewMut::field(&mut particles[..1], |p| &mut *p.elsewhere).is_err());
    let error = View::field(&[(0.0_f32, Complex::<f32>::default()); 2], |pair| &pair.1).unwrap_err();
    assert_eq!(error.to_string(), "field: expected records of a multiple of 8 bytes, got 12");
}

#[test]
fn a_tensor_is_cloned_changed_and_reused() -> Result<()> {
    let (sheaf, a) = (Context::new(), View::of(&[[[2.0]], [[3.0]]])?);
    let det = sheaf.det(&a, DetFlags::NONE)?;
    let mut copy = det.clone();
    copy.as_mut_slice()[0] = 7.0;
    assert_eq!((copy.shape(), copy.to_vec(), Vec::from(det)), (&[2][..], vec![7.0, 3.0], vec![2.0, 3.0]));
    sheaf.det_into(&a, DetFlags::NONE, &mut ViewMut::of(&mut copy)?)?;
    assert_eq!(copy.as_slice(), [2.0, 3.0]);
    assert_eq!(Tensor::<f32>::zeros(&[3, 0])?.clone().as_mut_slice(), []);
    Ok(())
}
