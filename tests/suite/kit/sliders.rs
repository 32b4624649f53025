//! What each slider does to the cloth, measured apart from the code that grows it.

use muslin::Progress;
use muslin::check::{Options, Parts, PieceReport, check};
use muslin::glam::Vec3;
use muslin::kit::Drape;
use muslin::outfit::{Outfit, Piece};

use super::measure::{fold_under_chest, hollow_of_breastbone, in_trunk, mean_stand_off, outermost};
use super::{dressed, grown, recipe, tailor};

fn shirt(changes: &[(&str, f32)]) -> Piece {
    grown(tailor("orc"), &recipe("shirt", changes))
}

#[test]
fn taut_takes_out_the_fold_under_the_chest() {
    let fold = |taut| fold_under_chest(tailor("orc").body(), shirt(&[("taut", taut)]).surface());
    let folds = [0.0, 0.5, 1.0].map(fold);
    assert!(folds[0] > 5.0 && folds[1] < folds[0] && folds[2] < 1.5, "{folds:?}");
}

#[test]
fn taut_within_keeps_taut_off_the_sides() {
    let body = tailor("orc").body();
    let side = |changes: &[(&str, f32)]| {
        outermost(shirt(changes).surface(), in_trunk(body, 0.4), Vec3::X, 0.26).unwrap()
    };
    let slack = side(&[("taut", 0.0)]);
    let [front_only, all_round] =
        [40.0, 180.0].map(|within| side(&[("taut_within", within)]) - slack);
    assert!(front_only.abs() < 0.001 && all_round > 0.003, "{front_only} {all_round}");
}

#[test]
fn span_fills_the_hollow_of_the_breastbone() {
    let hollow = |span| {
        hollow_of_breastbone(
            tailor("orc").body(),
            shirt(&[("span", span), ("taut", 0.0)]).surface(),
        )
    };
    let hollows = [0.0, 1.0].map(hollow);
    assert!(hollows[0] > 3.0 && hollows[1] < 1.5, "{hollows:?}");
}

#[test]
fn span_across_lifts_the_edges_of_a_narrow_opening_out_of_the_hollow() {
    let orc = tailor("orc");
    let coat = |across| {
        let changes = [("span_across", across), ("taut", 0.0), ("part.torso.rings.8.open", 6.0)];
        grown(orc, &recipe("lab_coat", &changes))
    };
    let open = coat(0.0);
    let closed = coat(70.0);
    let moves = open.model().meshes[0].positions.iter().zip(&closed.model().meshes[0].positions);
    let at_opening = moves.filter(|(from, _)| from.x.abs() < 0.03 && from.z > 0.0);
    let furthest = at_opening.map(|(from, to)| to.z - from.z).fold(0.0, f32::max);
    assert!(furthest > 0.003, "{furthest}");
}

#[test]
fn ease_is_how_far_the_cloth_stands_off() {
    let body = tailor("orc").body();
    let stand_off = |ease| {
        mean_stand_off(body, shirt(&[("ease", ease)]).surface(), &[body.surface()], |_| true)
    };
    let gained = stand_off(15.0) - stand_off(5.0);
    assert!((8.5..11.5).contains(&gained), "{gained}");
}

/// The report on the second piece, and where each spot is at rest, with only layers checked.
fn layers(outfit: &Outfit) -> (PieceReport, Vec<Vec3>) {
    let mut options = Options::default();
    options.parts = Parts::NONE;
    options.parts.layers = true;
    let report = check(outfit, &options, &Progress::default()).unwrap();
    (report.pieces[1].clone(), report.spots.iter().map(|spot| spot.rest_position.into()).collect())
}

#[test]
fn wedge_closes_the_goblins_back_and_leaves_his_front() {
    let goblin = tailor("goblin");
    let wearing =
        |wedge| dressed(goblin, &[&recipe("shirt", &[]), &recipe("lab_coat", &[("wedge", wedge)])]);
    let without = wearing(0.0);
    let with = wearing(0.5);
    let chest = in_trunk(goblin.body(), 0.6);

    let (coat, spots) = layers(&without);
    assert!(coat.clips[0].layer_faults > 0, "the shirt does not come through at rest");
    assert!(spots.iter().any(|spot| spot.z < chest.z && spot.y > chest.y - 0.05), "{spots:?}");
    let (coat, spots) = layers(&with);
    assert!(coat.clips.iter().all(|clip| clip.excused || clip.layer_faults == 0), "{spots:?}");

    let [before, after] = [&without, &with].map(|outfit| outfit.pieces()[1].surface());
    let front = before.points().iter().filter(|point| point.z > chest.z + 0.02);
    let moved = front.map(|&point| super::measure::distance(after, point)).fold(0.0, f32::max);
    assert!(moved < 0.010 * goblin.body().scale(), "{moved}");
}

#[test]
fn a_brought_shirt_takes_span_and_taut() {
    let orc = tailor("orc");
    let brought = shirt(&[("span", 0.0), ("taut", 0.0)]);
    let mut settings = Drape::default();
    assert_eq!(orc.drape(&brought, settings).meshes, brought.model().meshes);

    settings.span = 1.0;
    settings.taut = 1.0;
    let draped = Piece::new(orc.body(), orc.drape(&brought, settings)).unwrap();
    for measure in [fold_under_chest, hollow_of_breastbone] {
        let [before, after] = [&brought, &draped].map(|piece| measure(orc.body(), piece.surface()));
        assert!(after < before / 2.0, "{before} {after}");
    }
    let [before, after] = [&brought, &draped].map(|piece| &piece.model().meshes[0]);
    assert_eq!(
        (&before.triangles, &before.uvs, &before.skin),
        (&after.triangles, &after.uvs, &after.skin)
    );
    let sleeves =
        before.positions.iter().zip(&after.positions).filter(|(from, _)| from.x.abs() > 0.45);
    assert!(sleeves.clone().count() > 50);
    let rest = orc.body().skeleton().rest();
    for (from, to) in sleeves {
        let side = &orc.body().humanoid().unwrap().sides[usize::from(from.x < 0.0)];
        let arm = (rest.position(side.hand) - rest.position(side.upper_arm)).normalize();
        let slid = (to - from).dot(arm);
        assert!(slid.abs() < 0.005, "the sleeve slid {slid} m along the arm at {from}");
    }
}
