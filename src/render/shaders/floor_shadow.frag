// The figure's shadow on the floor: softer and fainter the further off its caster is.

in vec2 v_place;

uniform sampler2D u_shadow;
uniform mat4 u_shadow_from_world;
uniform vec4 u_floor;

out vec4 o_colour;

const int TAPS = 24;
const float GOLDEN_ANGLE = 2.39996;
const float BLUR = 0.035; // Of the shadow map's side.

void main() {
    vec2 across = (v_place * 2.0 - 1.0) * u_floor.w;
    vec3 place = (u_shadow_from_world * vec4(u_floor.xyz + vec3(across.x, 0.0, across.y), 1.0)).xyz;
    place = place * 0.5 + 0.5;
    float shade = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        float angle = float(tap) * GOLDEN_ANGLE;
        vec2 offset = vec2(cos(angle), sin(angle)) * (float(tap) + 0.5) / float(TAPS) * BLUR;
        float caster = textureLod(u_shadow, place.xy + offset, 0.0).r;
        shade += caster < 0.999 ? exp(-1.6 * max(place.z - caster, 0.0)) : 0.0;
    }
    o_colour = vec4(shade / float(TAPS));
}
