use muslin::check::{Checker, Kind, Options, check};
use muslin::glam::Vec3;
use muslin::outfit::{Body, Mask, MaskPoint, Model, Outfit, Piece};
use muslin::rig::Weights;
use muslin::{Error, Progress};

use super::{report, report_with};
use crate::shapes::limb::{self, piece, pinched, sleeve};
use crate::shapes::wearing;

/// The sleeve stays straight, so the limb bends out through it.
fn bending(clips: &[(&str, f32)]) -> Outfit {
    let mut body = limb::body();
    body.clips = clips.iter().map(|&(name, degrees)| limb::bend(name, degrees)).collect();
    wearing(body, [sleeve(|_, _| 0.01).model("sleeve", &limb::bones(), |_| Weights::only(0))])
}

fn masked(mut outfit: Outfit, keeps: impl Fn(Vec3) -> bool) -> Outfit {
    let under = outfit.body().surface().points().iter().filter(|at| (at.y - 0.9).abs() < 0.51);
    let mut mask = Mask::default();
    mask.body_hash = outfit.body().hash().to_owned();
    mask.covers = under.clone().map(|&at| MaskPoint::at(at)).collect();
    mask.keeps = under.filter(|&&at| keeps(at)).map(|&at| MaskPoint::at(at)).collect();
    let mut piece: Piece = outfit.pieces()[0].clone();
    piece.wear.mask = Some(mask);
    outfit.replace(0, piece);
    outfit
}

#[test]
fn a_death_is_shown_but_fails_nothing() {
    let outfit = bending(&[("Idle", 0.2), ("Big_DEATH_2", 5.0)]);
    let report = report(&outfit);
    assert!(report.passed && report.clips[2].excused && report.clips[2].faults > 0);
    assert!(!report.spots.is_empty() && report.spots.iter().all(|spot| !spot.fails));
    assert!(!report_with(&outfit, |options| options.excused_clips.clear()).passed);
}

#[test]
fn a_spot_is_at_the_worst_frame_and_once_accepted_fails_only_if_it_deepens() {
    let first = report(&bending(&[("Bend", 5.0)]));
    assert_eq!((first.spots[0].clip.as_str(), first.spots[0].frame), ("Bend", 15));
    assert_eq!((first.clips[1].frames, first.clips[1].worst_frame), (16, 15));
    assert_eq!(first.spots[0].depth_mm, first.clips[1].worst_mm);

    let accept = |options: &mut Options| {
        options.accepted = first.spots.iter().map(|spot| spot.accept()).collect();
    };
    let again = report_with(&bending(&[("Bend", 5.0)]), accept);
    assert!(again.passed && again.spots[0].accepted);
    assert_eq!(again.spots[0].id, first.spots[0].id);
    assert!(!report_with(&bending(&[("Bend", 5.5)]), accept).passed);
}

#[test]
fn exempt_bones_are_never_failed() {
    let outfit = bending(&[("Bend", 5.0)]);
    assert!(!report(&outfit).passed);
    assert!(report_with(&outfit, |options| options.exempt_bones = vec!["LOW*".to_owned()]).passed);
}

#[test]
fn masks_give_a_second_count_that_can_be_made_the_verdict() {
    let outfit = masked(wearing(limb::body(), [piece("sleeve", &pinched(0.007))]), |_| false);
    let bare = report(&outfit);
    assert!(!bare.passed && bare.clips[0].faults > 0);
    assert_eq!((bare.clips[0].masked_faults, bare.clips[0].masked_area_cm2), (0, 0.0));
    assert!(report_with(&outfit, |options| options.masked = true).passed);
    // Of 21 covered rings, two at each end are given back, which leaves 16 stretches hidden.
    let hidden = outfit.body().model().triangle_count() - outfit.drawn_body().triangles[0].len();
    assert_eq!(hidden, 16 * 2 * limb::SIDES as usize);
}

#[test]
fn a_masked_point_that_slides_out_is_a_hole_unless_it_is_kept() {
    let judge = |keeps: fn(Vec3) -> bool| {
        let outfit = masked(bending(&[("Bend", 90.0)]), keeps);
        report_with(&outfit, |options| options.masked = true)
    };
    let open = judge(|_| false);
    assert!(open.clips[0].holes == 0 && open.clips[1].holes > 0 && !open.passed);
    assert!(open.spots.iter().any(|spot| spot.kind == Kind::Hole && spot.fails));
    assert_eq!(judge(|at| at.y > 0.8).clips[1].holes, 0);
}

#[test]
fn nothing_to_check_is_an_error_and_no_clips_a_warning() {
    let error = |outfit: &Outfit| {
        check(outfit, &Options::default(), &Progress::default()).unwrap_err().to_string()
    };
    assert!(error(&wearing(limb::body(), [])).contains("wears nothing"));
    let far = piece("far", &sleeve(|_, _| 0.01).moved(Vec3::X * 5.0));
    assert!(error(&wearing(limb::body(), [far])).starts_with("far: is nowhere"));
    assert!(report(&bending(&[])).warnings[0].contains("only the rest pose"));
}

#[test]
fn the_report_is_the_same_at_any_thread_count_and_clip_by_clip() {
    let outfit = bending(&[("A", 5.0), ("B", -20.0), ("C", 60.0)]);
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| report(&outfit))
    };
    assert_eq!(on(1), on(5));
    let checker = Checker::new(&outfit, &Options::default()).unwrap();
    let sweeps = [Some(2), None, Some(0), Some(1)]
        .map(|clip| checker.sweep(clip, &Progress::default()).unwrap());
    assert_eq!(checker.report(&sweeps), on(1));
}

#[test]
fn a_cancelled_check_stops() {
    let progress = Progress::default();
    progress.cancel();
    let result = check(&bending(&[("Bend", 5.0)]), &Options::default(), &progress);
    assert!(matches!(result, Err(Error::Cancelled)));
}

/// The limb's own file and `death_knight` each have a `walk`, and only the second bends.
fn with_a_knights_walk() -> Outfit {
    let still = bending(&[("walk", 0.0)]);
    let mut body = Body::clone(still.body());
    let clips = vec![limb::bend("walk", 5.0)];
    body.add_clips(&Model { name: "death_knight".to_owned(), clips, ..limb::body() }).unwrap();
    let mut outfit = Outfit::new(body);
    outfit.add(still.pieces()[0].clone());
    outfit
}

#[test]
fn a_files_stem_excuses_its_clips_only_where_a_pattern_spells_it_out() {
    let outfit = with_a_knights_walk();
    let plain = report(&outfit);
    assert_eq!(plain.clips[2].name, "death_knight/walk");
    assert!(!plain.clips[2].excused && !plain.passed);
    for pattern in ["death_knight/walk", "*knight/*"] {
        let told = report_with(&outfit, |options| options.excused_clips = vec![pattern.to_owned()]);
        assert!(told.passed && told.clips[2].excused && !told.clips[1].excused, "{pattern}");
        assert_eq!(told.warnings, [""; 0]);
    }
}

#[test]
fn a_files_stem_does_not_keep_its_clips_out_of_the_fit() {
    let fitted = crate::fit::fitted(&with_a_knights_walk());
    assert_eq!(fitted.report.clips[2].faults, 0);
}

#[test]
fn a_pattern_that_matches_nothing_is_a_warning() {
    let outfit = bending(&[("Bend", 0.2)]);
    let warnings = report_with(&outfit, |options| {
        options.excused_clips.extend(["", "b*", "bned"].map(String::from));
        options.exempt_bones.extend(["UPPER", "tail*"].map(String::from));
    })
    .warnings;
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].contains("no clip of limb matches \"bned\""));
    assert!(warnings[1].contains("no bone of limb matches \"tail*\""));
}
