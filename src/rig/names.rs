//! Comparing the names that different tools give one thing.

use rustc_hash::FxHashMap;

use super::Skeleton;

/// What rigging tools put in front of every bone's name.
const PREFIXES: [&str; 12] =
    ["mixamorig", "mixamo", "def", "bip", "cc", "base", "armature", "rig", "b", "j", "jnt", "bn"];

/// No more bones of one name than this are compared, since each is compared with every other.
const MAX_NAMESAKES: usize = 200;

/// The lower-case words of a name, split at separators, digits and changes of case:
/// `AvatarSkin_MAT2` is avatar, skin, mat, 2.
pub(crate) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (index, &letter) in letters.iter().enumerate().filter(|(_, c)| c.is_alphanumeric()) {
        let starts_word = index.checked_sub(1).map(|i| letters[i]).is_none_or(|before| {
            let lower_next = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
            !before.is_alphanumeric()
                || before.is_numeric() != letter.is_numeric()
                || letter.is_uppercase() && (before.is_lowercase() || lower_next)
        });
        match words.last_mut() {
            Some(word) if !starts_word => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// For each bone of `from`, the bone of `to` with its name: exactly if there is one, or else
/// leaving out case, separators, and a prefix such as `mixamorig1:`, `DEF-` or one that all of a
/// skeleton's joints share, and a suffix such as `_2` that they all share.
pub(crate) fn match_bones(from: &Skeleton, to: &Skeleton) -> Vec<Option<usize>> {
    let mut matches = vec![None; from.bones().len()];
    // Each way of spelling is looser than the last, and matches only what is still free.
    for spell in [exact_names, plain_names, unprefixed_names] {
        let mut taken = vec![false; to.bones().len()];
        for &bone in matches.iter().flatten() {
            taken[bone] = true;
        }
        let mut free: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (bone, name) in spell(to).into_iter().enumerate() {
            if !taken[bone] && !name.is_empty() {
                free.entry(name).or_default().push(bone);
            }
        }
        for (bone, name) in spell(from).into_iter().enumerate() {
            if let Some(namesakes) = free.get(&name).filter(|_| matches[bone].is_none()) {
                matches[bone] = likeliest(from, to, &matches, bone, namesakes);
            }
        }
    }
    matches
}

/// Which of some `namesakes` in `to` is a bone of `from`. A joint wins over a mesh node of its name.
/// Then the one under the match of the bone's parent wins, then the one that leaves its parent the
/// same way, as a left arm does and a right arm does not, and then the first.
fn likeliest(
    from: &Skeleton,
    to: &Skeleton,
    matches: &[Option<usize>],
    bone: usize,
    namesakes: &[usize],
) -> Option<usize> {
    let parent_there = from.bones()[bone].parent.and_then(|parent| matches[parent]);
    let direction = from.rest_offset(bone).normalize_or_zero();
    let kinship = |other: usize| {
        let is_under_parent = parent_there.is_some() && to.bones()[other].parent == parent_there;
        (to.bones()[other].is_joint, is_under_parent)
    };
    let alignment = |other: usize| to.rest_offset(other).normalize_or_zero().dot(direction);
    let candidates = namesakes.iter().copied().take(MAX_NAMESAKES).rev();
    candidates
        .max_by(|&a, &b| kinship(a).cmp(&kinship(b)).then(alignment(a).total_cmp(&alignment(b))))
}

fn exact_names(skeleton: &Skeleton) -> Vec<String> {
    skeleton.bones().iter().map(|bone| bone.name.clone()).collect()
}

/// The words of each bone's name, leaving out anything up to its last `:` or `|`.
fn words_after_namespace(skeleton: &Skeleton) -> Vec<Vec<String>> {
    let names = skeleton.bones().iter().map(|bone| bone.name.rsplit([':', '|']).next());
    names.map(|name| words(name.unwrap_or_default())).collect()
}

/// Each bone's name without its namespace, letter case and separators.
fn plain_names(skeleton: &Skeleton) -> Vec<String> {
    words_after_namespace(skeleton).iter().map(|words| words.concat()).collect()
}

/// Each bone's plain name without any prefix or shared suffix, and with `left` and `right` cut to one letter.
fn unprefixed_names(skeleton: &Skeleton) -> Vec<String> {
    let mut names = words_after_namespace(skeleton);
    strip_shared_words(&mut names, |_| 0);
    strip_shared_words(&mut names, |name| name.len() - 1);
    let is_prefix =
        |word: &String| PREFIXES.contains(&word.as_str()) || word.parse::<u32>().is_ok();
    let spell = |name: &Vec<String>| -> String {
        let bare: String =
            name.iter().skip_while(|word| is_prefix(word)).map(String::as_str).collect();
        bare.replace("left", "l").replace("right", "r")
    };
    names.iter().map(spell).collect()
}

/// Strips a word from each name for as long as most of the names share it. `place` says which of a
/// name's words to look at.
fn strip_shared_words(names: &mut [Vec<String>], place: fn(&[String]) -> usize) {
    /// Fewer bones than this can share a word by chance.
    const ENOUGH: usize = 8;
    loop {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for name in names.iter().filter(|name| name.len() > 1) {
            *counts.entry(&name[place(name)]).or_default() += 1;
        }
        // Two in three, since a side's word is in nearly half and mesh nodes have no prefix.
        let is_shared = |count: usize| count >= ENOUGH && 3 * count > 2 * names.len();
        let shared = counts.into_iter().find(|&(_, count)| is_shared(count));
        let Some(shared) = shared.map(|(word, _)| word.to_owned()) else { break };
        for name in names.iter_mut().filter(|name| name.len() > 1 && name[place(name)] == shared) {
            name.remove(place(name));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn a_name_splits_at_separators_digits_and_changes_of_case() {
        assert_eq!(words("AvatarSkin_MAT2"), ["avatar", "skin", "mat", "2"]);
        assert_eq!(words("IKFoot.L"), ["ik", "foot", "l"]);
        assert_eq!(words("spine01twist"), ["spine", "01", "twist"]);
        assert!(words("_-.").is_empty());
    }
}
