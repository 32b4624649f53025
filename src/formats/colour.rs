//! Colours as people write them in TOML.

/// The red, green and blue bytes of `#rrggbb`, in either letter case. Any other text gives `None`.
pub(crate) fn srgb_from_hex(text: &str) -> Option<[u8; 3]> {
    let digits = text.strip_prefix('#')?;
    // `from_str_radix` alone would also take a sign.
    if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

#[cfg(test)]
mod tests {
    use super::srgb_from_hex;

    #[test]
    fn only_a_hash_and_six_digits_are_a_colour() {
        assert_eq!(srgb_from_hex("#10a0Ff"), Some([16, 160, 255]));
        for text in ["10a0ff", "#10a0f", "#10a0ff00", "#+0a0ff", "#10a0fg", "#ééé"] {
            assert_eq!(srgb_from_hex(text), None, "{text}");
        }
    }
}
