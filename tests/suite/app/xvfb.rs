//! A real window, on a display of its own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::Files;

/// A process that ends with the test, however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(250));
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_opens_draws_exports_a_sheet_and_quits() {
    let files = Files::new();
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-fbdir"])
        .arg(files.0.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = Running(server.expect("Xvfb"));
    let mut number = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    let on_display = |program: &str| {
        let mut command = Command::new(program);
        // With no session bus, no file dialog can open on the desktop of whoever runs this.
        command
            .env("DISPLAY", format!(":{}", number.trim()))
            .env("MUSLIN_STATE", files.path("state"))
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("DBUS_SESSION_BUS_ADDRESS");
        command
    };
    let xdotool = |words: &[&str]| {
        on_display("xdotool").args(words).output().expect("xdotool").status.success()
    };
    // The screen is an XWD file, which ends in its pixels as blue, green, red and a spare byte.
    let magenta_pixels = || {
        let screen = std::fs::read(files.path("Xvfb_screen0")).unwrap();
        screen
            .rchunks_exact(4)
            .filter(|pixel| pixel[0] > 140 && pixel[1] < 90 && pixel[2] > 160)
            .count()
    };

    let paths = ["limb.glb", "sleeve.glb", "moves.glb"].map(|name| files.path(name));
    let mut muslin = Running(on_display(env!("CARGO_BIN_EXE_muslin")).args(paths).spawn().unwrap());
    until("the window", || {
        xdotool(&["search", "--onlyvisible", "--name", "limb - Muslin", "windowfocus", "--sync"])
    });
    assert!(magenta_pixels() < 100);
    xdotool(&["key", "l"]);
    until("loud skin in the viewport", || magenta_pixels() > 5000);

    xdotool(&["key", "ctrl+e"]);
    until("the dialog to dim the viewport", || magenta_pixels() < 5000);
    xdotool(&["key", "Return"]);
    until("the sheet", || files.path("limb-sheet.png").exists());
    xdotool(&["key", "ctrl+q"]);
    until("the window to close", || muslin.0.try_wait().unwrap().is_some());
    assert!(muslin.0.wait().unwrap().success());
}
