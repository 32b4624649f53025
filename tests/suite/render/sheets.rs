//! What sheets say, what they refuse, and `muslin sheet`.

use muslin::render::sheet::{Moment, Options, Sheet, Subject};

use super::pinched;
use crate::shapes::{limb, wearing};

fn checked(outfit: muslin::outfit::Outfit) -> Subject {
    Subject::checked(outfit, &Default::default(), &Default::default()).unwrap()
}

/// The default options with one change.
fn with(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

#[track_caller]
fn assert_says(sheet: &Sheet, texts: &[&str]) {
    let labels = sheet.labels().join("\n");
    for text in texts {
        assert!(labels.contains(text), "{text:?} is not in:\n{labels}");
    }
}

#[test]
fn a_sheet_names_its_body_pieces_clip_frame_distances_views_and_verdict() {
    let sheet = Sheet::review(
        &checked(pinched()),
        &with(|options| options.moment = Moment::Frame("bend".to_owned(), 7)),
    )
    .unwrap();
    assert_says(
        &sheet,
        &["limb", "sleeve", "bend, frame 7", "At 2 m", "At 5 m", "Fails", "Worst spots"],
    );
    assert_says(&sheet, &["Front", "Three-quarter", "Side", "Back"]);
}

#[test]
fn the_worst_frame_is_the_worst_spot_s() {
    let subject = checked(pinched());
    let spot = &subject.report().unwrap().spots[0];
    let sheet = Sheet::review(
        &subject,
        &with(|options| {
            options.moment = Moment::Worst;
            options.close_ups = 0;
        }),
    )
    .unwrap();
    let when = if spot.clip == "bend" {
        format!("bend, frame {}", spot.frame)
    } else {
        "rest pose".to_owned()
    };
    assert_says(&sheet, &[&when]);
}

#[test]
fn before_and_after_each_get_a_verdict_and_a_line_up_counts_them() {
    let before = pinched();
    let mut after = pinched();
    let loose = limb::piece("sleeve", &limb::sleeve(|_, _| 0.03));
    after.replace(0, muslin::outfit::Piece::new(before.body(), loose).unwrap());
    let both = [before, after].map(checked);
    let sheet = Sheet::before_and_after(&both[0], &both[1], &Options::default()).unwrap();
    assert_says(
        &sheet,
        &["Before  ·  At 2 m\nFails", "After  ·  At 2 m\nPasses", "The same places"],
    );
    assert_says(&Sheet::line_up("two", &both, &Options::default()).unwrap(), &["1 of 2 fail"]);
}

#[test]
fn what_cannot_be_shown_is_refused_with_the_reason() {
    let subject = Subject::unchecked(pinched());
    for (options, reason) in [
        (with(|options| options.moment = Moment::Frame("bend".to_owned(), 16)), "0 to 15"),
        (with(|options| options.moment = Moment::Frame("run".to_owned(), 0)), "no clip \"run\""),
        (with(|options| options.aims = vec!["elbow".to_owned()]), "lower, upper"),
        (with(|options| options.distances = vec![f32::NAN]), "NaN m"),
        (with(|options| options.distances.clear()), "empty"),
        (with(|options| options.screen_height = 1), "1 pixels"),
    ] {
        let error = Sheet::review(&subject, &options).err().expect(reason).to_string();
        assert!(error.contains(reason), "{error}");
    }
    let other = Subject::unchecked(wearing(limb::body(), []));
    assert!(Sheet::before_and_after(&subject, &other, &Options::default()).is_err());
}

mod opengl {
    use muslin::formats;
    use muslin::render::Canvas;

    use super::*;
    use crate::support::muslin;

    #[test]
    #[ignore = "needs OpenGL"]
    fn a_figure_is_as_tall_as_it_is_on_a_player_s_screen() {
        let subject = Subject::unchecked(wearing(limb::body(), []));
        let mut canvas = Canvas::new().unwrap();
        for distance in [5.0, 10.0] {
            let options = with(|options| {
                options.distances = vec![distance];
                options.style.loud_skin = true;
            });
            let sheet = Sheet::review(&subject, &options)
                .unwrap()
                .draw(&mut canvas, &Default::default())
                .unwrap();
            let rows =
                sheet.rows().filter(|row| row.clone().any(|pixel| pixel[0] > 140 && pixel[1] < 90));
            let expected = 1080.0 * 1.8 / (2.0 * distance * 30_f32.to_radians().tan());
            let ratio = rows.count() as f32 / expected;
            assert!((0.97..1.06).contains(&ratio), "at {distance} m it is {ratio} of its height");
        }
    }

    fn limb_files() -> tempfile::TempDir {
        let folder = tempfile::TempDir::new().unwrap();
        let body = muslin::outfit::Model { clips: vec![limb::bend("bend", 40.0)], ..limb::body() };
        let sleeve = limb::piece("sleeve", &limb::pinched(0.009));
        for (path, model) in [
            ("bodies/limb.glb", &body),
            ("bodies/twin.glb", &body),
            ("pieces/chest/sleeve.glb", &sleeve),
        ] {
            formats::write_atomic(folder.path().join(path), &formats::to_glb(model).unwrap())
                .unwrap();
        }
        folder
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn the_command_exits_0_on_a_failing_outfit_and_repeats_byte_for_byte() {
        let folder = limb_files();
        let [body, sleeve] =
            ["bodies/limb.glb", "pieces/chest/sleeve.glb"].map(|file| folder.path().join(file));
        let [first, second, unmarked] =
            ["--threads=1", "--threads=3", "--no-marks"].map(|option| {
                let out = folder.path().join("sheet.png");
                let run = muslin(&[
                    &"sheet",
                    &body,
                    &sleeve,
                    &"--clip=bend",
                    &"--frame=3",
                    &"--size=240",
                    &option,
                    &"--out",
                    &out,
                ]);
                assert_eq!(run.code, 0, "{run:?}");
                std::fs::read(out).unwrap()
            });
        assert!(first == second && first != unmarked);

        let run = muslin(&[&"sheet", &body, &"--out", &sleeve]);
        assert!(
            run.code == 2 && run.stderr.contains(".png") && formats::read(&sleeve).is_ok(),
            "{run:?}"
        );
    }

    #[test]
    #[ignore = "needs OpenGL"]
    fn one_command_writes_every_sheet_of_a_wardrobe() {
        let folder = limb_files();
        let sheets = tempfile::TempDir::new().unwrap();
        let wardrobe = folder.path();
        let line_up = sheets.path().join("line-up.png");
        assert!(muslin(&[&"sheet", &wardrobe, &"--out", &line_up]).stderr.contains("muslin build"));
        assert_eq!(muslin(&[&"build", &wardrobe]).code, 0);
        muslin(&[&"sheet", &wardrobe, &"--all", &"--size=240", &"--out", &sheets.path()]);
        muslin(&[
            &"sheet",
            &wardrobe,
            &"--wear=sleeve",
            &"--line-up",
            &"--size=240",
            &"--out",
            &line_up,
        ]);
        for file in ["wardrobe.png", "fits/limb/sleeve.png", "fits/twin/sleeve.png", "line-up.png"]
        {
            assert!(image::open(sheets.path().join(file)).is_ok(), "{file}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_gl_driver_it_says_what_to_install() {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("limb.glb"), muslin::formats::to_glb(&limb::body()).unwrap())
        .unwrap();
    let mut muslin = std::process::Command::new(env!("CARGO_BIN_EXE_muslin"));
    // This leaves libglvnd with no driver to load.
    muslin
        .env("__EGL_VENDOR_LIBRARY_FILENAMES", folder.path().join("none.json"))
        .current_dir(&folder);
    let output = muslin.args(["sheet", "limb.glb", "--out", "sheet.png"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("apt install libegl1"));
}

mod corpus {
    use crate::support::{corpus, muslin};

    fn models_under(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let models =
            entries.flat_map(|path| if path.is_dir() { models_under(&path) } else { vec![path] });
        models.filter(|path| muslin::formats::is_model_path(path)).collect()
    }

    #[test]
    #[ignore = "needs the corpus and OpenGL"]
    fn every_skinned_model_renders_a_sheet() {
        let folder = tempfile::TempDir::new().unwrap();
        let is_skinned = |path: &std::path::PathBuf| {
            muslin::formats::read(path)
                .is_ok_and(|model| model.meshes.iter().any(|mesh| mesh.is_skinned))
        };
        let out = folder.path().join("sheet.png");
        let models = models_under(&corpus(""));
        let skinned: Vec<_> = models.into_iter().filter(is_skinned).collect();
        assert!(skinned.len() > 30);
        for model in skinned {
            let run = muslin(&[
                &"sheet",
                &model,
                &"--skin=*",
                &"--loud-skin",
                &"--distance=3",
                &"--size=300",
                &"--out",
                &out,
            ]);
            assert_eq!(run.code, 0, "{}: {run:?}", model.display());
            let sheet = image::open(&out).unwrap().into_rgb8();
            let skin =
                sheet.pixels().filter(|pixel| pixel[0] > 90 && pixel[0] / 2 > pixel[1] / 4 * 3);
            assert!(skin.count() > 10, "{} drew nothing", model.display());
        }
    }
}

#[test]
fn a_row_backs_off_until_all_that_the_figure_carries_is_in_it() {
    let spear = crate::shapes::Shape::tube([0.4, 3.2], [8, 8], |_, _| 0.2);
    let outfit = wearing(limb::body(), [limb::piece("spear", &spear)]);
    let sheet = Sheet::review(&Subject::unchecked(outfit), &Options::default()).unwrap();
    assert_says(&sheet, &["since it is not whole from 2 m", "At 5 m"]);
}
