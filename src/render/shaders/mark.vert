// One corner of a mark's square, which is turned to the eye and sized in pixels.

layout(location = 0) in vec4 a_mark; // Its position, and its size against a fault's.
layout(location = 1) in vec4 a_colour;

uniform mat4 u_clip_from_world;
uniform vec4 u_eye;
uniform vec2 u_size;
uniform float u_radius;
uniform float u_pixels_per_metre; // Where the clip position's w is 1.
uniform float u_pixels_per_point;

out vec2 v_offset;
flat out float v_radius;
flat out vec3 v_colour;

// In egui points, so that a mark is neither lost from afar nor covers its poke from close by.
const float MIN_RADIUS = 2.2;
const float MAX_RADIUS = 6.0;

void main() {
    float pixels_per_metre = u_pixels_per_metre / (u_clip_from_world * vec4(a_mark.xyz, 1.0)).w;
    v_radius = a_mark.w * clamp(u_radius * pixels_per_metre,
        MIN_RADIUS * u_pixels_per_point, MAX_RADIUS * u_pixels_per_point);
    v_offset = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (v_radius + 1.0);
    v_colour = a_colour.rgb;

    // The mark is brought toward the eye, so that the skin under it does not cut it.
    vec3 to_eye = normalize(u_eye.xyz - a_mark.xyz * u_eye.w);
    vec3 position = a_mark.xyz + to_eye * 2.0 * v_radius / pixels_per_metre;
    gl_Position = u_clip_from_world * vec4(position, 1.0);
    gl_Position.xy += v_offset * 2.0 / u_size * gl_Position.w;
}
