//! `muslin report`, and what sheets say of sign-offs and notes.

use image::AnimationDecoder;
use muslin::wardrobe::Verdict;

use super::*;

const HOSTILE: &str = "</title><script>alert(1)</script>\" onload=\"x & y";

#[test]
fn a_report_has_the_exit_code_of_the_check() {
    let folder = limb_and_sleeve();
    folder.model("loose.glb", &limb::piece("loose", &limb::sleeve(|_, _| 0.03)));
    let astray = crate::shapes::Shape::tube([7.0, 8.0], [4, 8], |_, _| 0.2);
    folder.model("astray.glb", &limb::piece("astray", &astray));
    for (pieces, code, words) in [
        ("sleeve.glb", 1, "Fails: "),
        ("loose.glb", 0, "Passes"),
        ("astray.glb", 2, ""),
        ("", 2, ""),
    ] {
        let files = format!("limb.glb {pieces}");
        assert_eq!(folder.run(&format!("check {}", files.trim())).code, code, "{pieces}");
        let run = folder.run(&format!("report {} --out {code}.html", files.trim()));
        assert_eq!(run.code, code, "{run:?}");
        assert!(if code == 2 {
            !folder.path("2.html").exists()
        } else {
            folder.read(&format!("{code}.html")).contains(words)
        });
    }
    assert!(folder.read("1.html").contains("<polyline"));
    assert_refused(
        &folder.run("report limb.glb sleeve.glb --out page.png"),
        &["page.png", ".html"],
    );
}

#[test]
fn a_users_words_stay_text() {
    let folder = limb_and_sleeve();
    folder.model("limb.glb", &Model { clips: vec![limb::bend(HOSTILE, 30.0)], ..limb::body() });
    let note = format!(
        "[[note]]\ntext = '{HOSTILE}'\nbody = 'limb'\nby = {{ author = '{HOSTILE}' }}\n\
         camera = {{ target = [0, 1, 0], yaw = 0, pitch = 0, distance = 2 }}"
    );
    folder.write("a.muslin", format!("body = 'limb.glb'\nwears = ['sleeve.glb']\n{note}"));
    assert_eq!(folder.run("report a.muslin --out a.html").code, 1);
    let page = folder.read("a.html");
    assert!(
        page.matches("&lt;script&gt;alert(1)&lt;/script&gt;&quot; onload=&quot;x &amp; y").count()
            >= 3
    );
    assert!(!page.contains("<script") && !page.contains("onload=\""));
    assert_eq!(page.matches("src=\"").count(), page.matches("src=\"data:").count());
}

#[test]
fn a_wardrobes_report_tells_of_sign_offs_and_of_what_changed_since_an_approval() {
    let folder = Folder::limbs();
    assert_eq!(folder.run("report . --out unbuilt.html").code, 1);
    let folder = folder.built();
    folder.open().review("thick", "coat", Verdict::Approved, "").unwrap();
    folder.open().review("thin", "sleeve", Verdict::SentBack, "too <long>").unwrap();
    folder.model("pieces/chest/coat.glb", &limb::piece("coat", &limb::sleeve(|_, _| 0.05)));
    let folder = folder.built();
    let run = folder.run("report . --out all.html");
    assert_eq!(run.code, 0, "{run:?}");
    let page = folder.read("all.html");
    for part in [
        "coat on thick has another shape",
        "As approved",
        "too &lt;long&gt;",
        "Sent back: sleeve",
        "sent back: 1",
        ">warm<",
    ] {
        assert!(page.contains(part), "the report lacks {part}");
    }
    assert!(!page.contains("coat on thin has another shape"));
}

#[test]
fn pieces_that_share_no_look_are_checked_against_each_other() {
    let folder = Folder::limbs();
    std::fs::remove_file(folder.path("looks/warm.toml")).unwrap();
    let puffed = limb::sleeve(|y, _| if (y - 0.9).abs() < 0.11 { 0.045 } else { 0.015 });
    folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &puffed));
    let clashes = |folder: &Folder| {
        folder.run("review . --json").json()["fits"][0]["clashes"].as_array().unwrap().len()
    };
    let run = folder.run("build .");
    assert!(run.code == 0 && run.stderr.contains("share no look"), "{run:?}");
    assert_eq!(clashes(&folder), 1);
    folder.model("pieces/chest/sleeve.glb", &limb::piece("sleeve", &limb::sleeve(|_, _| 0.015)));
    assert_eq!(clashes(&folder.built()), 0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sheet_of_a_piece_that_was_sent_back_is_not_green() {
    let folder = Folder::limbs().built();
    let has_red_badge = |line: &str| {
        assert_eq!(folder.run(&format!("sheet . {line} --size 600 --out s.png")).code, 0);
        let sheet = image::open(folder.path("s.png")).unwrap().into_rgb8();
        sheet.rows().take(45).flatten().any(|pixel| pixel[0] > 200 && pixel[1] < 130)
    };
    let sheets = ["--body thick --wear sleeve", "--look warm --line-up", "--no-marks"];
    assert_eq!(sheets.map(has_red_badge), [false; 3]);
    folder.open().review("thick", "sleeve", Verdict::SentBack, "").unwrap();
    assert_eq!(sheets.map(has_red_badge), [true; 3]);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_animation_has_a_picture_for_each_frame_of_the_clip() {
    let folder = limb_and_sleeve();
    assert_eq!(
        folder.run("sheet limb.glb sleeve.glb --animate clip --size 240 --out a.gif").code,
        0
    );
    let gif = std::io::Cursor::new(std::fs::read(folder.path("a.gif")).unwrap());
    let frames =
        image::codecs::gif::GifDecoder::new(gif).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 16);
    assert!(frames[0].buffer() != frames[15].buffer());
    assert_refused(
        &folder.run("sheet limb.glb sleeve.glb --animate turntable --out a.png"),
        &["a.png", ".gif"],
    );
}
