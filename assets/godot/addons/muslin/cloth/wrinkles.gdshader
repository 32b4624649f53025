// A standard material that wrinkles and billows. `cloth.gd` supplies its data.
//
// CUSTOM0 to CUSTOM2: the vertex's side of a hinge, its share of the twist, and which hinge.
// CUSTOM3: its full swell along the tangent, binormal and normal; and metres along its limb.
// UV2: the cosine and sine of its angle round the limb.
shader_type spatial;
#ifdef DOUBLE_SIDED
render_mode cull_disabled;
#endif
#ifdef DEPTH_PRE_PASS
render_mode depth_prepass_alpha;
#endif
#ifndef SAMPLING
#define SAMPLING filter_linear_mipmap, repeat_enable
#endif

// For each hinge: how it leans in X and Y, and its twist in Z.
uniform vec3 turns[64];
uniform float fade = 1.0;
// Paints compression red, clockwise twist green, counter-clockwise blue and billow yellow.
uniform bool shows_channels = false;
// Whether the three maps are in the garment's UVs; the defaults wrap round its limbs.
uniform bool own_maps = false;
uniform sampler2D compression_map : filter_linear_mipmap, repeat_enable;
uniform sampler2D clockwise_map : filter_linear_mipmap, repeat_enable;
uniform sampler2D counter_clockwise_map : filter_linear_mipmap, repeat_enable;

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform bool vertex_color_use_as_albedo = false;
uniform float metallic = 0.0;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform int metallic_texture_channel = 0;
uniform float metallic_specular = 0.5;
uniform float roughness = 1.0;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform int roughness_texture_channel = 0;
uniform bool normal_enabled = false;
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale = 1.0;
uniform bool ao_enabled = false;
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform int ao_texture_channel = 0;
uniform bool emission_enabled = false;
uniform vec4 emission : source_color = vec4(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
uniform float emission_energy_multiplier = 1.0;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);

// The default maps repeat after this many metres.
const float TILE_LENGTH = 0.32;
// How much of its light the deepest hollow between folds loses.
const float HOLLOW_SHADE = 0.55;

// Compression, clockwise twist, counter-clockwise twist and billow.
varying vec4 channels;
varying vec3 chart;

// How far a hinge presses a vertex, and how far it twists it.
vec2 pulled(vec4 pull) {
	vec3 turn = turns[int(pull.w + 0.5)];
	return vec2(dot(pull.xy, turn.xy), pull.z * turn.z);
}

void vertex() {
	vec2 sum = pulled(CUSTOM0) + pulled(CUSTOM1) + pulled(CUSTOM2);
	channels = clamp(vec4(sum.x, sum.y, -sum.y, -sum.x), 0.0, 1.0) * fade;
	chart = vec3(UV2, CUSTOM3.w);
	vec3 second = cross(NORMAL, TANGENT);
	second *= inversesqrt(max(dot(second, second), 1e-12));
	VERTEX += mat3(cross(second, NORMAL), second, NORMAL) * CUSTOM3.xyz * channels.w;
}

// A map's slope in X and Y, and in Z how deep a hollow it is.
vec3 fold(vec4 texel) {
	vec3 normal = texel.xyz * 2.0 - 1.0;
	return vec3(normal.xy / max(normal.z, 0.2), 1.0 - texel.a);
}

// The angle jumps at the back of the limb, so its slope is worked out and not measured.
vec2 chart_step(vec3 at, vec3 change) {
	float turn = (at.x * change.y - at.y * change.x) / max(dot(at.xy, at.xy), 1e-4);
	return vec2(turn / TAU, change.z / TILE_LENGTH);
}

vec3 unit(vec3 direction) {
	return direction * inversesqrt(max(dot(direction, direction), 1e-30));
}

float channel_of(vec4 texel, int index) {
	return dot(texel, vec4(equal(ivec4(0, 1, 2, 3), ivec4(index))));
}

void fragment() {
	vec2 at = own_maps ? UV : vec2(atan(chart.y, chart.x + 1e-9) / TAU, chart.z / TILE_LENGTH);
	vec2 by_x = own_maps ? dFdx(UV) : chart_step(chart, dFdx(chart));
	vec2 by_y = own_maps ? dFdy(UV) : chart_step(chart, dFdy(chart));
	// Cloth buckles early, and then its folds deepen slowly. A bend wins over a twist.
	vec3 flat_still = 1.0 - channels.xyz;
	vec3 amounts = 1.0 - flat_still * flat_still * vec3(flat_still.x, 1.0, 1.0);
	amounts.yz *= 1.0 - 0.8 * amounts.x;
	vec3 folded = fold(textureGrad(compression_map, at, by_x, by_y)) * amounts.x
		+ fold(textureGrad(clockwise_map, at, by_x, by_y)) * amounts.y
		+ fold(textureGrad(counter_clockwise_map, at, by_x, by_y)) * amounts.z;

	vec3 along_x = cross(dFdy(VERTEX), NORMAL);
	vec3 along_y = cross(NORMAL, dFdx(VERTEX));
	float side = sign(dot(dFdx(VERTEX), along_x));
	vec3 first = own_maps ? TANGENT : unit(along_x * by_x.x + along_y * by_y.x) * side;
	vec3 second = own_maps ? BINORMAL : unit(along_x * by_x.y + along_y * by_y.y) * side;

	vec2 uv = UV * uv1_scale.xy + uv1_offset.xy;
	if (normal_enabled) {
		vec2 bump = texture(normal_texture, uv).xy * 2.0 - 1.0;
		vec3 bumped = TANGENT * bump.x + BINORMAL * bump.y + NORMAL * sqrt(max(1.0 - dot(bump, bump), 0.0));
		NORMAL = normalize(mix(NORMAL, bumped, normal_scale));
	}
	NORMAL = normalize(NORMAL + first * folded.x + second * folded.y);

	vec4 albedo = albedo_color * texture(albedo_texture, uv);
	albedo *= vertex_color_use_as_albedo ? COLOR : vec4(1.0);
	ALBEDO = albedo.rgb * (1.0 - HOLLOW_SHADE * min(folded.z, 1.0));
	METALLIC = metallic * channel_of(texture(metallic_texture, uv), metallic_texture_channel);
	ROUGHNESS = roughness * channel_of(texture(roughness_texture, uv), roughness_texture_channel);
	SPECULAR = metallic_specular;
	AO = ao_enabled ? channel_of(texture(ao_texture, uv), ao_texture_channel) : 1.0;
#ifdef EMISSION_MULTIPLIES
	vec3 glow = emission.rgb * texture(emission_texture, uv).rgb;
#else
	vec3 glow = emission.rgb + texture(emission_texture, uv).rgb;
#endif
	EMISSION = emission_enabled ? glow * emission_energy_multiplier : vec3(0.0);
	if (shows_channels) {
		ALBEDO = vec3(0.05);
		EMISSION = channels.xyz + vec3(channels.ww, 0.0);
	}
#ifdef HAS_ALPHA
	ALPHA = albedo.a;
#endif
#ifdef CUT_OUT
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
}
