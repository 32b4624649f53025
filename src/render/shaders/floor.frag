// A pool of light with a faint grid and the figure's shadow, fading into the backdrop.

in vec2 v_place;
in vec2 v_world;

uniform sampler2D u_picture;
uniform float u_grid_step;

out vec4 o_colour;

const vec3 POOL = vec3(0.43, 0.44, 0.47);
const vec3 SHADOW = vec3(0.09, 0.1, 0.13);

void main() {
    float fade = 1.0 - smoothstep(0.1, 1.0, length(v_place * 2.0 - 1.0));
    vec2 cell = v_world / u_grid_step;
    vec2 pixel = max(fwidth(cell), 1e-6);
    vec2 lines = (1.0 - min(abs(fract(cell + 0.5) - 0.5) / pixel, 1.0)) * (1.0 - smoothstep(0.05, 0.3, pixel));
    vec3 colour = POOL + 0.06 * max(lines.x, lines.y);
    colour = mix(colour, SHADOW, 0.72 * texture(u_picture, v_place).r);
    o_colour = vec4(colour, 1.0) * fade * 0.9;
}
