// Blending the three wrinkle maps by a garment's channels. `surface.frag` follows this file.

in vec4 v_channels; // Compression, clockwise twist, counter-clockwise twist, billow.
in vec3 v_chart; // The cosine and sine round the limb, and metres along it.

uniform sampler2D u_compression;
uniform sampler2D u_clockwise;
uniform sampler2D u_counter_clockwise;
uniform bool u_own_wrinkle_maps;
uniform bool u_shows_channels;

const float TURN = 6.2831853;
// The default maps repeat after this many metres: about once round an arm, so texels are square.
const float TILE_LENGTH = 0.32;
// How much of its light the deepest hollow between folds loses.
const float HOLLOW_SHADE = 0.55;

// A place on the maps, and how it changes across and up the screen.
struct Place {
    vec2 at;
    vec2 by_x;
    vec2 by_y;
};

// The angle jumps at the back of the limb, so its slope is worked out and not measured.
vec2 chart_step(vec3 step) {
    float turn = v_chart.x * step.y - v_chart.y * step.x;
    return vec2(turn / (max(dot(v_chart.xy, v_chart.xy), 1e-4) * TURN), step.z / TILE_LENGTH);
}

Place wrinkle_place(vec2 uv) {
    Place own = Place(uv, dFdx(uv), dFdy(uv));
    vec2 at = vec2(atan(v_chart.y, v_chart.x + 1e-9) / TURN, v_chart.z / TILE_LENGTH);
    Place round_limb = Place(at, chart_step(dFdx(v_chart)), chart_step(dFdy(v_chart)));
    if (u_own_wrinkle_maps) return own;
    return round_limb;
}

// A map's slope in X and Y, and in Z how deep a hollow it is.
vec3 fold(sampler2D map, Place place) {
    vec4 texel = textureGrad(map, place.at, place.by_x, place.by_y);
    vec3 normal = texel.xyz * 2.0 - 1.0;
    return vec3(normal.xy / max(normal.z, 0.2), 1.0 - texel.a);
}

vec3 folds(Place place) {
    // Cloth buckles early, and then its folds deepen slowly.
    vec3 flat_still = 1.0 - v_channels.xyz;
    vec3 amounts = 1.0 - flat_still * flat_still * vec3(flat_still.x, 1.0, 1.0);
    // Cloth folds one way at a time, and a bend wins over a twist.
    amounts.yz *= 1.0 - 0.8 * amounts.x;
    return fold(u_compression, place) * amounts.x + fold(u_clockwise, place) * amounts.y
        + fold(u_counter_clockwise, place) * amounts.z;
}

// Tilts a normal by a slope along the default maps' own axes.
vec3 tilted(vec3 normal, vec3 position, Place place, vec2 slope) {
    vec3 along_x = cross(dFdy(position), normal);
    vec3 along_y = cross(normal, dFdx(position));
    float side = sign(dot(dFdx(position), along_x));
    vec3 round_limb = along_x * place.by_x.x + along_y * place.by_y.x;
    vec3 along_limb = along_x * place.by_x.y + along_y * place.by_y.y;
    round_limb *= inversesqrt(max(dot(round_limb, round_limb), 1e-36));
    along_limb *= inversesqrt(max(dot(along_limb, along_limb), 1e-36));
    return normalize(normal + (round_limb * slope.x + along_limb * slope.y) * side);
}

// Red, green, blue and yellow over a grey that shows the shape.
vec3 channel_colour(float facing) {
    return vec3(0.12 + 0.18 * facing) + 0.7 * (v_channels.xyz + vec3(v_channels.ww, 0.0));
}
