//! MTL material libraries. A statement that cannot be read is warned of, and the others still hold.

use glam::{Affine2, Vec2, Vec3};

use super::tidied;
use crate::formats::side_files::SideFiles;
use crate::formats::{Parsed, pictures, polygons};
use crate::outfit::{AlphaMode, Material, Texture};

/// The materials of the libraries on an `mtllib` line. It may name one file with spaces in its
/// name, or several files.
pub(super) fn read_libraries(line: &str, side_files: &mut SideFiles) -> Vec<Material> {
    let mut names = vec![line];
    if !side_files.exists(line) {
        let lower = line.to_ascii_lowercase();
        let mut rest = line;
        names = Vec::new();
        for part in lower.split_inclusive(".mtl ") {
            let (name, others) = rest.split_at(part.len());
            names.push(name.trim().trim_matches('"'));
            rest = others;
        }
    }
    let mut materials = Vec::new();
    for name in names {
        let text = tidied(&side_files.library(name).unwrap_or_default());
        for definition in definitions(&text, name, side_files) {
            materials.push(definition.material(side_files));
        }
    }
    materials
}

/// What a library says of one material.
#[derive(Default)]
struct Definition<'a> {
    name: &'a str,
    colour: Option<Vec3>,
    /// `d`, where 1 is opaque.
    dissolve: Option<f32>,
    /// `Tr`, where 0 is opaque. Exporters that write both disagree on its sense, so `d` wins.
    transparency: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    colour_map: Option<Map<'a>>,
    opacity_map: Option<Map<'a>>,
    normal_map: Option<Map<'a>>,
    /// By the format a height map, though Blender and others name a normal map here.
    bump_map: Option<Map<'a>>,
}

fn definitions<'a>(
    text: &'a str,
    library: &str,
    side_files: &mut SideFiles,
) -> Vec<Definition<'a>> {
    let mut definitions: Vec<Definition> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let (keyword, value) = first_word(line);
        if keyword.eq_ignore_ascii_case("newmtl") {
            definitions.push(Definition { name: value, ..Definition::default() });
        } else if let Some(definition) = definitions.last_mut() {
            let outcome = definition.set(keyword, value);
            let outcome = outcome.map_err(|cause| format!("line {number}: {keyword} {cause}"));
            side_files.or_warn("material library", library, outcome);
        }
    }
    definitions
}

impl<'a> Definition<'a> {
    /// Applies one statement. Those that Muslin does not draw are passed over.
    fn set(&mut self, keyword: &str, value: &'a str) -> Parsed<()> {
        let unreadable = || format!("\"{value}\" cannot be read, and is left out");
        let numbers = || {
            let text = value.split('#').next().unwrap_or_default();
            text.split_whitespace().map(number).collect::<Option<Vec<f32>>>().unwrap_or_default()
        };
        let share = || numbers().first().map(|share| share.clamp(0.0, 1.0)).ok_or_else(unreadable);
        match keyword.to_ascii_lowercase().as_str() {
            "kd" => match numbers()[..] {
                [grey] => self.colour = Some(Vec3::splat(grey)),
                [red, green, blue, ..] => self.colour = Some(Vec3::new(red, green, blue)),
                _ => return Err(unreadable()),
            },
            "d" => self.dissolve = Some(share()?),
            "tr" => self.transparency = Some(share()?),
            "pr" => self.roughness = Some(share()?),
            "pm" => self.metallic = Some(share()?),
            "map_kd" => self.colour_map = Map::parse(value),
            "map_d" => self.opacity_map = Map::parse(value),
            "norm" | "map_kn" => self.normal_map = Map::parse(value),
            "bump" | "map_bump" => self.bump_map = Map::parse(value),
            _ => {}
        }
        Ok(())
    }

    fn material(&self, side_files: &mut SideFiles) -> Material {
        let mut read = |map: &Option<Map>| map.as_ref()?.texture(side_files);
        let colour_texture = read(&self.colour_map);
        let opacity_texture = read(&self.opacity_map);
        let normal_map = self.normal_map.as_ref().or(self.bump_map.as_ref());
        let mut normal_texture = normal_map.and_then(|map| map.texture(side_files));
        if self.normal_map.is_none()
            && let Some(bump) = normal_texture.take()
        {
            let name = bump.name.clone();
            normal_texture = side_files.or_warn("texture", &name, require_normals(bump));
        }
        let cut_out = opacity_texture.and_then(|opacity| {
            let merged = pictures::with_opacity(colour_texture.as_ref(), &opacity);
            side_files.or_warn("texture", &opacity.name, merged)
        });

        // Modelling programs show a colour map in place of the colour that they write beside it.
        let colour = self.colour.filter(|_| colour_texture.is_none()).unwrap_or(Vec3::ONE);
        // Some exporters mean opaque by `Tr 1`, and none means a material that cannot be seen.
        let transparency = self.transparency.filter(|&transparency| transparency < 1.0);
        let alpha = self.dissolve.unwrap_or(1.0 - transparency.unwrap_or(0.0));
        let is_see_through = alpha < 1.0 || cut_out.is_some();
        let plain = Material::default();
        Material {
            name: self.name.to_owned(),
            base_colour: colour.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha),
            base_texture: cut_out.or(colour_texture),
            normal_texture,
            normal_scale: normal_map.map_or(plain.normal_scale, |map| map.strength),
            metallic: self.metallic.unwrap_or(plain.metallic),
            roughness: self.roughness.unwrap_or(plain.roughness),
            alpha_mode: if is_see_through { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: true,
        }
    }
}

/// A bump map, if it is really a normal map. A height map is grey, which no normal map is.
fn require_normals(bump: Texture) -> Parsed<Texture> {
    /// JPEG leaves a grey's channels within this of each other.
    const MAX_GREY_SPREAD: u8 = 8;
    let is_grey = |&image::Rgb([red, green, blue]): &image::Rgb<u8>| {
        red.abs_diff(blue).max(green.abs_diff(blue)) <= MAX_GREY_SPREAD
    };
    // A picture that cannot be decoded is warned of by whatever draws it.
    let is_height_map = image::load_from_memory(&bump.bytes)
        .is_ok_and(|picture| picture.into_rgb8().pixels().all(is_grey));
    if is_height_map { Err("is a height map, which is left out".into()) } else { Ok(bump) }
}

/// A statement that names a picture, with its options.
struct Map<'a> {
    file: &'a str,
    scale: Vec2,
    offset: Vec2,
    repeats: bool,
    /// What a bump or normal map's slopes are multiplied by.
    strength: f32,
}

impl<'a> Map<'a> {
    /// Reads the options and then the file's name, which may have spaces. `None` if there is no name.
    fn parse(value: &'a str) -> Option<Self> {
        let mut map = Self {
            file: value,
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            repeats: true,
            strength: 1.0,
        };
        loop {
            let (option, rest) = first_word(map.file);
            map.file = match option {
                "-s" => take_numbers(rest, map.scale.as_mut()),
                "-o" => take_numbers(rest, map.offset.as_mut()),
                "-bm" => take_numbers(rest, std::array::from_mut(&mut map.strength)),
                "-t" | "-mm" | "-boost" | "-texres" => take_numbers(rest, &mut []),
                "-clamp" => {
                    let (switch, rest) = first_word(rest);
                    map.repeats = switch != "on";
                    rest
                }
                "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    first_word(rest).1
                }
                _ => break,
            };
        }
        map.file = map.file.trim_matches('"');
        (!map.file.is_empty()).then_some(map)
    }

    fn texture(&self, side_files: &mut SideFiles) -> Option<Texture> {
        // A scale of 0 would give a transform that a GLB cannot hold.
        let scale = Vec2::select(self.scale.cmpeq(Vec2::ZERO), Vec2::ONE, self.scale);
        let placement = Affine2::from_scale_angle_translation(scale, 0.0, self.offset);
        Some(Texture {
            name: self.file.to_owned(),
            bytes: side_files.picture(&[self.file])?,
            uv_transform: polygons::flip_v_transform(placement),
            repeats: self.repeats,
            pixelated: false,
        })
    }
}

/// Reads the numbers at the start of a text into as many places as there are, and returns the rest.
fn take_numbers<'a, const N: usize>(mut text: &'a str, places: &mut [f32; N]) -> &'a str {
    let mut places = places.iter_mut();
    while let (word, rest) = first_word(text)
        && let Some(value) = number(word)
    {
        if let Some(place) = places.next() {
            *place = value;
        }
        text = rest;
    }
    text
}

fn number(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| number.abs() <= crate::formats::limits::COORDINATE)
}

/// A text's first word and what follows it, each with no space round it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
