// A mid grey, which neither a white coat nor black hair is lost against.

in vec2 v_place;

out vec4 o_colour;

const vec3 TOP = vec3(0.185, 0.2, 0.235);
const vec3 BOTTOM = vec3(0.3, 0.315, 0.35);

void main() {
    o_colour = vec4(mix(BOTTOM, TOP, v_place.y), 1.0);
}
