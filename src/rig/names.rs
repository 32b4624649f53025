//! Comparing the names that different tools give one thing.

use rustc_hash::FxHashMap;

use super::Skeleton;

/// What rigging tools put in front of every bone's name.
const PREFIXES: [&str; 12] =
    ["mixamorig", "mixamo", "def", "bip", "cc", "base", "armature", "rig", "b", "j", "jnt", "bn"];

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
/// skeleton's joints share.
pub(crate) fn match_bones(from: &Skeleton, to: &Skeleton) -> Vec<Option<usize>> {
    let mut matches = vec![None; from.bones().len()];
    // Each way of spelling is looser than the last, and matches only what is still free.
    for spell in [exact_names, plain_names, unprefixed_names] {
        let mut taken = vec![false; to.bones().len()];
        for &bone in matches.iter().flatten() {
            taken[bone] = true;
        }
        // Joints go in last, so a joint wins over a mesh node of its name, and the first over the
        // rest.
        let mut free: Vec<(String, usize)> = spell(to).into_iter().zip(0..).collect();
        free.retain(|(name, bone)| !taken[*bone] && !name.is_empty());
        free.sort_by_key(|&(_, bone)| (to.bones()[bone].is_joint, std::cmp::Reverse(bone)));
        let free: FxHashMap<String, usize> = free.into_iter().collect();
        for (found, name) in matches.iter_mut().zip(spell(from)) {
            *found = found.or_else(|| free.get(&name).copied());
        }
    }
    matches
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

/// Each bone's plain name without any prefix, and with `left` and `right` cut to one letter.
fn unprefixed_names(skeleton: &Skeleton) -> Vec<String> {
    /// Fewer bones than this can share a first word by chance.
    const ENOUGH: usize = 8;
    let mut names = words_after_namespace(skeleton);
    // Strip first words for as long as most of the skeleton shares one.
    loop {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for name in names.iter().filter(|name| name.len() > 1) {
            *counts.entry(&name[0]).or_default() += 1;
        }
        // Two in three, since a side's word starts nearly half and mesh nodes have no prefix.
        let is_shared = |count: usize| count >= ENOUGH && 3 * count > 2 * names.len();
        let shared = counts
            .into_iter()
            .find(|&(_, count)| is_shared(count))
            .map(|(word, _)| word.to_owned());
        let Some(shared) = shared else { break };
        for name in names.iter_mut().filter(|name| name.len() > 1 && name[0] == shared) {
            name.remove(0);
        }
    }
    let is_prefix =
        |word: &String| PREFIXES.contains(&word.as_str()) || word.parse::<u32>().is_ok();
    let spell = |name: &Vec<String>| -> String {
        let bare: String =
            name.iter().skip_while(|word| is_prefix(word)).map(String::as_str).collect();
        bare.replace("left", "l").replace("right", "r")
    };
    names.iter().map(spell).collect()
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
