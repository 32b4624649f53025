//! Standard output and standard error that take no more.

use std::fs::File;
use std::process::Stdio;

use super::{assert_refused, limb_and_sleeve};
use crate::support::finish;

fn full() -> Stdio {
    File::options().write(true).open("/dev/full").unwrap().into()
}

/// A pipe whose reader has gone.
fn closed() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_or_full_stderr_changes_neither_the_result_nor_the_exit_code() {
    let folder = limb_and_sleeve();
    // The sleeve has no mask, so the check warns.
    for line in ["check limb.glb sleeve.glb --masked", "check missing.glb", "check --no-such-flag"]
    {
        let heard = folder.run(line);
        assert!(!heard.stderr.is_empty(), "{heard:?}");
        for stream in [full, closed] {
            let unheard = finish(folder.command(line).stderr(stream()));
            assert_eq!(unheard.code, heard.code, "{line}");
            assert_eq!(unheard.stdout, heard.stdout, "{line}");
        }
    }
}

#[test]
fn a_closed_stdout_keeps_the_exit_code_and_a_full_one_is_an_error() {
    let folder = limb_and_sleeve();
    for (line, code) in [
        ("check limb.glb sleeve.glb", 1),
        ("inspect limb.glb --json", 0),
        ("grow --list", 0),
        ("completions bash", 0),
    ] {
        let run = finish(folder.command(line).stdout(closed()));
        assert!(run.code == code && run.stderr.is_empty(), "{line}: {run:?}");
        assert_refused(&finish(folder.command(line).stdout(full())), &["stdout"]);
        assert_eq!(finish(folder.command(line).stdout(full()).stderr(full())).code, 2, "{line}");
    }
}
