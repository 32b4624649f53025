// One corner of the square of floor under the outfit.

uniform mat4 u_clip_from_world;
uniform vec4 u_floor; // The square's middle, and in w half its side.

out vec2 v_place;
out vec2 v_world;

void main() {
    v_place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    v_world = u_floor.xz + (v_place * 2.0 - 1.0) * u_floor.w;
    gl_Position = u_clip_from_world * vec4(v_world.x, u_floor.y, v_world.y, 1.0);
}
