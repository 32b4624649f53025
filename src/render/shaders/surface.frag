// Studio light: a soft key with a shadow, a fill, the sky and a rim. Out comes premultiplied sRGB.

in vec3 v_position;
in vec3 v_normal;
in vec4 v_tangent;
in vec2 v_uv;
in vec4 v_colour;
in float v_heat;
flat in float v_handedness;

uniform sampler2D u_picture;
uniform sampler2D u_normal_map;
uniform sampler2DShadow u_shadow;
uniform mat3 u_picture_from_uv;
uniform mat3 u_normal_map_from_uv;
uniform mat4 u_shadow_from_world;
uniform float u_shadow_texel; // In metres.
uniform vec4 u_eye;
uniform vec3 u_key;
uniform vec3 u_fill;

uniform vec4 u_colour;
uniform vec4 u_wash; // A colour that the surface's own is moved toward, and how far.
uniform float u_metallic;
uniform float u_roughness;
uniform float u_normal_scale;
uniform float u_cutoff;
uniform bool u_blends;
uniform bool u_double_sided;
uniform bool u_x_ray;
uniform bool u_glows;
uniform bool u_is_heat_map;
uniform vec4 u_heat_colours[5];

out vec4 o_colour;

const vec3 KEY_LIGHT = vec3(1.0, 0.95, 0.88) * 1.08;
const vec3 FILL_LIGHT = vec3(0.86, 0.92, 1.0) * 0.24;
const vec3 SKY_LIGHT = vec3(0.36, 0.39, 0.45);
const vec3 FLOOR_LIGHT = vec3(0.17, 0.15, 0.14);
const vec3 RIM_LIGHT = vec3(0.75, 0.85, 1.0) * 0.3;
const vec3 BACK_FACE = vec3(0.11, 0.07, 0.24);

// How much of the key light gets here. Looking up from off the surface stops it shading itself.
float sunlit(vec3 normal) {
    vec3 lifted = v_position + (normal * 3.0 + u_key * 1.5) * u_shadow_texel;
    vec3 place = (u_shadow_from_world * vec4(lifted, 1.0)).xyz * 0.5 + 0.5;
    vec2 step = vec2(1.3, 0.45) / vec2(textureSize(u_shadow, 0));
    return 0.25 * (texture(u_shadow, place + vec3(step, 0.0))
        + texture(u_shadow, place - vec3(step, 0.0))
        + texture(u_shadow, place + vec3(-step.y, step.x, 0.0))
        + texture(u_shadow, place + vec3(step.y, -step.x, 0.0)));
}

// Turns a normal by one from a map: on the mesh's tangents or, if it has none, on its UVs' slope.
vec3 bumped(vec3 normal, vec3 bump, vec2 uv) {
    vec3 along_x = cross(dFdy(v_position), normal);
    vec3 along_y = cross(normal, dFdx(v_position));
    float side = sign(dot(dFdx(v_position), along_x));
    vec3 tangent = (along_x * dFdx(uv.x) + along_y * dFdy(uv.x)) * side;
    vec3 bitangent = -(along_x * dFdx(uv.y) + along_y * dFdy(uv.y)) * side;
    if (abs(v_tangent.w) > 0.5) {
        tangent = v_tangent.xyz;
        bitangent = cross(normal, tangent) * v_tangent.w;
    }
    float size = inversesqrt(max(max(dot(tangent, tangent), dot(bitangent, bitangent)), 1e-36));
    return normalize((tangent * bump.x + bitangent * bump.y) * size + normal * max(bump.z, 0.05));
}

vec3 heat_colour() {
    vec3 colour = u_heat_colours[0].rgb;
    for (int i = 1; i < 5; i++) {
        colour = mix(colour, u_heat_colours[i].rgb, clamp(v_heat * 4.0 - float(i - 1), 0.0, 1.0));
    }
    return colour;
}

// What a mirror would show: a bright sky over a dark floor, the horizon blurred by roughness.
vec3 surroundings(vec3 direction, float roughness) {
    float blur = 0.15 + roughness;
    vec3 light = mix(FLOOR_LIGHT * 0.8, SKY_LIGHT * 1.9, smoothstep(-blur, blur, direction.y + 0.1));
    return light + FILL_LIGHT * 1.5 * smoothstep(0.8 - roughness, 1.0, dot(direction, u_fill));
}

// The linear light that leaves a surface toward the eye. `sun` is the share of the key light that
// is not shadowed.
vec3 lit(vec3 albedo, vec3 normal, vec3 to_eye, float sun) {
    float facing = clamp(dot(normal, to_eye), 0.0, 1.0);
    float grazing = (1.0 - facing) * (1.0 - facing) * (1.0 - facing);
    float key = max((dot(normal, u_key) + 0.15) / 1.15, 0.0) * mix(0.25, 1.0, sun);
    vec3 diffuse = KEY_LIGHT * key + FILL_LIGHT * max(dot(normal, u_fill), 0.0)
        + mix(FLOOR_LIGHT, SKY_LIGHT, normal.y * 0.5 + 0.5);

    // GGX, kept from getting as sharp as a point of light would make it.
    float roughness = clamp(u_roughness, 0.3, 1.0);
    float spread = roughness * roughness * roughness * roughness;
    float aligned = max(dot(normal, normalize(u_key + to_eye)), 0.0);
    float lobe = aligned * aligned * (spread - 1.0) + 1.0;
    vec3 glint = KEY_LIGHT * key * sun * min(0.25 * spread / (lobe * lobe), 6.0);
    vec3 mirrored = surroundings(reflect(-to_eye, normal), roughness);
    vec3 specular = mix(vec3(0.035), albedo, u_metallic) * (glint + mirrored);

    vec3 rim = RIM_LIGHT * grazing * (normal.y * 0.3 + 0.7) * (albedo * 0.8 + 0.2);
    return albedo * diffuse * (1.0 - 0.8 * u_metallic) + specular + rim;
}

// Turns linear light into sRGB.
vec3 encoded(vec3 colour) {
    // Highlights roll off instead of clipping; everything darker keeps the artist's colour.
    vec3 over = max(colour - 0.7, 0.0);
    colour = min(colour, 0.7) + over * 0.3 / (over + 0.3);
    return mix(colour * 12.92, 1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, colour));
}

void main() {
    vec4 base = u_colour * v_colour;
#ifdef TEXTURED
    base *= texture(u_picture, (u_picture_from_uv * vec3(v_uv, 1.0)).xy);
#endif
    vec3 albedo = u_is_heat_map ? heat_colour() : mix(max(base.rgb, 0.0), u_wash.rgb, u_wash.a);

    vec3 to_eye = normalize(u_eye.xyz - v_position * u_eye.w);
    bool is_front = gl_FrontFacing == (v_handedness > 0.0);
    float side = is_front ? 1.0 : -1.0;
    vec3 normal = dot(v_normal, v_normal) > 1e-8 ? normalize(v_normal) : to_eye * side;
    float sun = sunlit(normal * side);
#ifdef NORMAL_MAPPED
    vec2 uv = (u_normal_map_from_uv * vec3(v_uv, 1.0)).xy;
    vec3 bump = texture(u_normal_map, uv).xyz * 2.0 - 1.0;
    normal = bumped(normal, bump * vec3(u_normal_scale, u_normal_scale, 1.0), uv);
#endif
#ifdef WRINKLED
    Place place = wrinkle_place(v_uv);
    vec3 folded = folds(place);
    vec3 in_uvs = bumped(normal, vec3(folded.xy, 1.0), v_uv);
    normal = u_own_wrinkle_maps ? in_uvs : tilted(normal, v_position, place, folded.xy);
    albedo *= 1.0 - HOLLOW_SHADE * min(folded.z, 1.0);
#endif
    normal *= side;
    if (!is_front) albedo = u_double_sided ? albedo * 0.75 : mix(albedo, BACK_FACE, 0.8);

    vec3 colour = lit(albedo, normal, to_eye, sun);
    if (u_glows) colour = mix(colour, albedo, 0.35);
    float alpha = u_blends ? base.a : 1.0;
    if (u_x_ray) {
        float edge = 1.0 - abs(dot(normal, to_eye));
        alpha *= (is_front ? 1.0 : 0.5) * mix(0.26, 0.8, edge * edge);
    }
#ifdef CUT_OUT
    if (base.a < u_cutoff) discard;
#endif
    colour = encoded(colour);
#ifdef WRINKLED
    if (u_shows_channels) colour = channel_colour(abs(dot(normalize(v_normal), to_eye)));
#endif
    o_colour = vec4(colour * alpha, alpha);
}
