use muslin::fit::Stages;
use muslin::outfit::{Judge, Outfit};
use muslin::rig::Weights;

use super::{fitted, fitted_with};
use crate::check::report;
use crate::shapes::limb::{self, RADIUS, SIDES, piece, pinched, sleeve};
use crate::shapes::{Shape, wearing};

fn hidden_triangles(outfit: &Outfit) -> usize {
    outfit.body().model().triangle_count() - outfit.drawn_body().triangles[0].len()
}

#[test]
fn two_masks_leave_no_band_between_them_and_come_off_with_their_pieces() {
    let tube =
        |name, heights| piece(name, &Shape::tube(heights, [10, SIDES], |_, _| RADIUS + 0.01));
    let mut outfit =
        fitted(&wearing(limb::body(), [tube("low", [0.39, 0.91]), tube("high", [0.92, 1.41])]))
            .outfit;
    let stretch = 2 * SIDES as usize;
    assert_eq!(hidden_triangles(&outfit), 16 * stretch);
    outfit.take_off("high");
    assert_eq!(hidden_triangles(&outfit), 6 * stretch);
    outfit.take_off("low");
    assert_eq!(hidden_triangles(&outfit), 0);
}

#[test]
fn mask_only_leaves_the_mesh_alone_and_is_judged_with_masks_on() {
    let outfit = wearing(limb::body(), [piece("sleeve", &pinched(0.01))]);
    let fitted = fitted_with(&outfit, |options| {
        options.stages = Stages::MASK_ONLY;
        options.rule.masked = true;
    });
    let model = fitted.outfit.pieces()[0].model();
    assert_eq!(model.meshes, outfit.pieces()[0].model().meshes);
    assert_eq!(model.wear.judge, Judge::Masked);
    let later = report(&fitted.outfit);
    assert!(later.passed && later.clips[0].faults > 0);
}

#[test]
fn masked_fits_only_what_the_masks_leave_showing() {
    let dents =
        sleeve(|y, _| if (y - 0.9).abs() < 0.06 || (y - 1.35).abs() < 0.01 { -0.01 } else { 0.01 });
    let fitted =
        fitted_with(&wearing(limb::body(), [piece("sleeve", &dents)]), |o| o.rule.masked = true);
    assert!(fitted.report.passed);
    assert_eq!(fitted.report.clips[0].faults, 3 * u64::from(SIDES));
    assert!(fitted.pieces[0].most_move_mm > 10.0);
}

#[test]
fn skin_that_slides_out_from_under_a_piece_is_kept() {
    let mut body = limb::body();
    body.clips.push(limb::bend("bend", 90.0));
    let outfit =
        wearing(body, [sleeve(|_, _| 0.01).model("sleeve", &limb::bones(), |_| Weights::only(0))]);
    let fitted = fitted_with(&outfit, |options| options.stages = Stages::MASK_ONLY);
    assert!(!fitted.outfit.mask_of(0).unwrap().keeps.is_empty());
    assert!(fitted.report.clips[1].holes == 0 && hidden_triangles(&fitted.outfit) > 0);
}

#[test]
fn a_lower_layer_is_masked_too() {
    let coat = piece("coat", &sleeve(|_, _| 0.02));
    let outfit =
        fitted(&wearing(limb::body(), [piece("shirt", &sleeve(|_, _| 0.01)), coat])).outfit;
    let drawn = |piece: usize| outfit.drawn_piece(piece).triangles[0].len();
    assert!(drawn(0) < drawn(1) && drawn(1) == outfit.pieces()[1].model().triangle_count());
}

#[test]
fn sheer_cloth_and_exempt_bones_are_never_hidden() {
    let outfit = wearing(limb::body(), [piece("veil", &sleeve(|_, _| 0.01))]);
    assert_eq!(hidden_triangles(&fitted_with(&outfit, |options| options.sheer = true).outfit), 0);
    let spared =
        fitted_with(&outfit, |options| options.rule.exempt_bones = vec!["upper".to_owned()]).outfit;
    let points = spared.body().surface().points().iter().zip(&spared.drawn_body().masked);
    assert!(
        hidden_triangles(&spared) > 0
            && points.into_iter().all(|(at, &masked)| !masked || at.y < 0.91)
    );
    assert_eq!(spared.pieces()[0].model().wear.exempt_bones, ["upper"]);
}
