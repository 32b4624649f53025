// A disc with a dark edge, which reads on skin of any colour.

in vec2 v_offset;
flat in float v_radius;
flat in vec3 v_colour;

uniform float u_opacity;

out vec4 o_colour;

void main() {
    float inside = v_radius - length(v_offset);
    float edge = clamp(v_radius * 0.22, 0.5, 1.6);
    vec3 colour = v_colour * mix(0.25, 1.0, clamp(inside - edge + 0.5, 0.0, 1.0));
    o_colour = vec4(colour, 1.0) * clamp(inside + 0.5, 0.0, 1.0) * u_opacity;
}
