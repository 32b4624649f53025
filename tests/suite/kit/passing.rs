//! Grown pieces against the rule, in every clip.

use muslin::check::{self, Report};
use muslin::fit::{self, Fitted};
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::Outfit;
use muslin::{Progress, demo};

use super::{dressed, recipe, tailor};

pub fn fitted(tailor: &Tailor, names: &[&str]) -> Fitted {
    let recipes: Vec<Recipe> = names.iter().map(|name| recipe(name, &[])).collect();
    let bare = Outfit::new(tailor.body().clone());
    let recipes = Vec::from_iter(&recipes);
    tailor.grow_and_fit(&bare, &recipes, &fit::Options::default(), &Progress::default()).unwrap()
}

/// The pieces that fail, and with `layers` those that another comes through.
pub fn failures(report: &Report, layers: bool) -> Vec<String> {
    let failing = report.pieces.iter().filter(|piece| {
        !piece.passed
            || layers && piece.clips.iter().any(|clip| !clip.excused && clip.layer_faults > 0)
    });
    failing.map(|piece| format!("{} {}", report.body, piece.name)).collect()
}

#[test]
fn the_scientist_passes_with_masks_and_no_layer_through_another() {
    let look = demo::looks().unwrap().into_iter().find(|look| look.name == "scientist").unwrap();
    let fitted = fitted(tailor("human"), &Vec::from_iter(look.wears.iter().map(String::as_str)));
    assert_eq!(failures(&fitted.report, true), [""; 0]);
    assert!(fitted.pieces.iter().all(|piece| piece.masked_points > 0));
}

#[test]
fn trousers_that_are_too_tight_poke() {
    let faults_in_walk = |trousers: Recipe| {
        let outfit = dressed(tailor("human"), &[&trousers]);
        let report =
            check::check(&outfit, &check::Options::default(), &Progress::default()).unwrap();
        report.clips.iter().find(|clip| clip.name == "walk_loop").unwrap().faults
    };
    assert!(faults_in_walk(recipe("trousers", &[("ease", -5.0)])) > 0);
    assert_eq!(faults_in_walk(recipe("trousers", &[])), 0);
}

mod slow {
    use muslin::outfit::Look;
    use muslin::wardrobe::{BuildOptions, Wardrobe};

    use super::super::pieces::{bare_stretches, coat_off_shirt, stand_offs};
    use super::*;

    #[test]
    #[ignore = "takes minutes"]
    fn every_fit_passes_alone_and_in_its_looks_and_still_stands_close() {
        let folder = tempfile::tempdir().unwrap();
        let progress = Progress::default();
        demo::write_wardrobe(folder.path()).unwrap();
        let wardrobe = Wardrobe::open(folder.path()).unwrap();
        let built = wardrobe.build(&BuildOptions::default(), &progress).unwrap();
        let mut wrong = Vec::new();
        if !built.passed {
            wrong.push(format!("the build fails: {:?}", built.refusals));
        }
        for (body, look) in
            demo::BODIES.iter().flat_map(|b| wardrobe.looks().iter().map(move |l| (b, l)))
        {
            let dressed = wardrobe.dress(&Look::new(*body, &look.wears)).unwrap();
            let outfit = &dressed.outfit;
            wrong.extend(failures(
                &check::check(outfit, &dressed.options, &progress).unwrap(),
                true,
            ));
            wrong.extend(crate::check::whole_frames::plain_patches(outfit, &dressed.options));
            let worn = outfit.pieces().iter().filter(|piece| piece.name != "sword");
            wrong.extend(worn.flat_map(|piece| bare_stretches(outfit.body(), piece)));
            let mut gaps: Vec<_> = stand_offs(outfit)
                .into_iter()
                .map(|(name, millimetres)| (name, millimetres, 15.0))
                .collect();
            if look.name == "scientist" {
                gaps.push((format!("{body} coat's chest"), coat_off_shirt(outfit), 30.0));
            }
            for (name, millimetres, limit) in gaps {
                println!("{name} stands off {millimetres:.1} mm");
                if millimetres > limit {
                    wrong.push(name);
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
