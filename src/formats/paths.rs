//! Spelling paths: as the system sees them, as the user named them, and as a file stores them.

use std::path::{Component, Path, PathBuf};

/// The one spelling of a file, with every link followed. The file need not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in absolute(path).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            // A Windows drive alone, with no root after it, would mean its current folder.
            if real.has_root() {
                real = real.canonicalize().unwrap_or(real);
            }
        }
    }
    real
}

/// An absolute path with no `..` in it. Links are kept where that names the same file, since a
/// project that reaches its assets through a link should store the path through the link.
pub(crate) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in absolute(path).components() {
        if part == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    let real = resolved(path);
    if resolved(&tidy) == real { tidy } else { real }
}

/// How a file in `folder` stores a path: relative to the folder, and with `/` on every system. A
/// path on another Windows drive stays absolute.
pub(crate) fn to_stored(path: &Path, folder: &Path) -> String {
    let leads_there = |relative: &PathBuf| resolved(&folder.join(relative)) == resolved(path);
    let relative = pathdiff::diff_paths(path, folder)
        .filter(leads_there)
        .or_else(|| pathdiff::diff_paths(resolved(path), resolved(folder)).filter(leads_there));
    match relative.as_deref().unwrap_or(path).to_string_lossy() {
        same_folder if same_folder.is_empty() => ".".to_owned(),
        text => text.replace(std::path::MAIN_SEPARATOR, "/"),
    }
}

/// The path that a file in `folder` means by some text, which may have been typed on Windows.
pub(crate) fn from_stored(text: &str, folder: &Path) -> PathBuf {
    tidied(&folder.join(text.replace('\\', "/")))
}

/// A file's name less its extension.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name from inside a model, which may hold anything, made fit to be a file's stem.
pub(crate) fn safe_stem(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter), "_")
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_stored_path_keeps_a_link_and_still_leads_to_its_file_from_inside_one() {
        let scratch = tempfile::tempdir().unwrap();
        let root = resolved(scratch.path());
        for folder in ["project", "elsewhere/deep"] {
            std::fs::create_dir_all(root.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink(root.join("elsewhere/deep"), root.join("project/art")).unwrap();

        let through_link = root.join("project/art/vest.glb");
        assert_eq!(to_stored(&through_link, &root.join("project")), "art/vest.glb");
        assert_eq!(from_stored("art\\vest.glb", &root.join("project")), through_link);

        let body = root.join("project/body.glb");
        let stored = to_stored(&body, &root.join("project/art"));
        assert_eq!(stored, "../../project/body.glb");
        assert_eq!(from_stored(&stored, &root.join("project/art")), body);
    }
}
