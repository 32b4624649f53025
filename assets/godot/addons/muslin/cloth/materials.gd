extends RefCounted
## Turns an imported material into one that looks the same and wrinkles.

const SHADER := preload("wrinkles.gdshader")
const MAP_NAMES: Array[String] = ["compression_map", "clockwise_map", "counter_clockwise_map"]
const DEFAULT_MAPS: Array[Texture2D] = [
	preload("compression.png"), preload("clockwise.png"), preload("counter_clockwise.png")
]
## The properties that the shader takes under the same names.
const COPIED: Array[String] = [
	"albedo_color",
	"albedo_texture",
	"vertex_color_use_as_albedo",
	"metallic",
	"metallic_texture",
	"metallic_texture_channel",
	"metallic_specular",
	"roughness",
	"roughness_texture",
	"roughness_texture_channel",
	"normal_enabled",
	"normal_texture",
	"normal_scale",
	"ao_enabled",
	"ao_texture",
	"ao_texture_channel",
	"emission_enabled",
	"emission",
	"emission_texture",
	"emission_energy_multiplier",
	"alpha_scissor_threshold",
	"uv1_scale",
	"uv1_offset",
]

## The shader's name for each of `BaseMaterial3D.TextureFilter`, in its order.
const FILTERS: Array[String] = [
	"filter_nearest",
	"filter_linear",
	"filter_nearest_mipmap",
	"filter_linear_mipmap",
	"filter_nearest_mipmap_anisotropic",
	"filter_linear_mipmap_anisotropic",
]

## By their defines.
static var _variants: Dictionary[String, Shader] = {}


## The wrinkle maps that a piece's file holds; none if it has none that can be read.
static func own_maps(wear: Dictionary) -> Array[Texture2D]:
	var maps: Array[Texture2D] = []
	for text: String in wear.get("wrinkle_maps", []):
		var bytes := Marshalls.base64_to_raw(text)
		var image := Image.new()
		var loaders := {0x89: image.load_png_from_buffer, 0xff: image.load_jpg_from_buffer}
		if bytes.is_empty() or loaders.get(bytes[0], image.load_webp_from_buffer).call(bytes) != OK:
			return []
		image.generate_mipmaps()
		maps.append(ImageTexture.create_from_image(image))
	return maps


## Null for a shader of the game's own, or an unshaded material: those are left as they are.
static func wrinkling(source: Material, maps: Array[Texture2D]) -> ShaderMaterial:
	var plain := StandardMaterial3D.new() if source == null else source as StandardMaterial3D
	if plain == null or plain.shading_mode == BaseMaterial3D.SHADING_MODE_UNSHADED:
		return null
	var material := ShaderMaterial.new()
	material.resource_name = plain.resource_name
	material.shader = _variant(plain)
	for property in COPIED:
		material.set_shader_parameter(property, plain.get(property))
	var are_own := maps.size() == MAP_NAMES.size()
	material.set_shader_parameter("own_maps", are_own)
	for index in MAP_NAMES.size():
		material.set_shader_parameter(MAP_NAMES[index], (maps if are_own else DEFAULT_MAPS)[index])
	return material


static func _variant(plain: StandardMaterial3D) -> Shader:
	var defines := ""
	if plain.cull_mode == BaseMaterial3D.CULL_DISABLED:
		defines += "#define DOUBLE_SIDED\n"
	if plain.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED:
		defines += "#define HAS_ALPHA\n"
	if plain.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR:
		defines += "#define CUT_OUT\n"
	if plain.transparency == BaseMaterial3D.TRANSPARENCY_ALPHA_DEPTH_PRE_PASS:
		defines += "#define DEPTH_PRE_PASS\n"
	if plain.emission_operator == BaseMaterial3D.EMISSION_OP_MULTIPLY:
		defines += "#define EMISSION_MULTIPLIES\n"
	var wrap := "repeat_enable" if plain.texture_repeat else "repeat_disable"
	defines += "#define SAMPLING %s, %s\n" % [FILTERS[plain.texture_filter], wrap]
	if not _variants.has(defines):
		_variants[defines] = Shader.new()
		_variants[defines].code = defines + SHADER.code
	return _variants[defines]
