//! Comparing the names that different tools give one thing.

use super::Skeleton;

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
/// leaving out case, separators and a namespace such as `mixamorig:`.
pub(crate) fn match_bones(from: &Skeleton, to: &Skeleton) -> Vec<Option<usize>> {
    let plain = |name: &str| words(name.rsplit([':', '|']).next().unwrap_or(name)).concat();
    let plain_names: Vec<String> = to.bones().iter().map(|bone| plain(&bone.name)).collect();
    let find = |name: &str| {
        let wanted = plain(name);
        to.find(name).or_else(|| plain_names.iter().position(|known| *known == wanted))
    };
    from.bones().iter().map(|bone| find(&bone.name)).collect()
}
