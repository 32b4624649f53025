// Poses one vertex as the `pose` module does: morph, skin, then billow.

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_tangent;
layout(location = 3) in vec2 a_uv;
layout(location = 4) in vec4 a_colour;
layout(location = 5) in vec2 a_weights; // The first entry in u_weights, and how many.
layout(location = 6) in float a_heat;
layout(location = 7) in vec4 a_pulls[3]; // A side of a hinge, a share of its twist, and which hinge.
layout(location = 10) in vec4 a_swell; // Which way, and how many metres at a full billow.
layout(location = 11) in vec3 a_chart;

uniform sampler2D u_weights;
uniform sampler2D u_morphs;
uniform sampler2D u_pose;
uniform int u_vertex_count;
uniform float u_fade; // Zero for what is not cloth.
uniform int u_first_hinge_entry;
uniform int u_first_morph_entry;
uniform int u_pose_entries;
uniform mat4 u_clip_from_world;

out vec3 v_position;
out vec3 v_normal;
out vec4 v_tangent;
out vec2 v_uv;
out vec4 v_colour;
out float v_heat;
out vec4 v_channels;
out vec3 v_chart;
flat out float v_handedness;

const int ENTRIES_PER_JOINT = 3;

// A table is a texture 2048 texels wide: `TABLE_WIDTH` in `gpu/objects.rs`.
vec4 table_at(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & 2047, index >> 11), 0);
}

void morph(inout vec3 position, inout vec3 normal) {
    for (int entry = u_first_morph_entry; entry < u_pose_entries; entry++) {
        vec2 target = table_at(u_pose, entry).xy;
        int offsets = 2 * (int(target.x) * u_vertex_count + gl_VertexID);
        position += table_at(u_morphs, offsets).xyz * target.y;
        normal += table_at(u_morphs, offsets + 1).xyz * target.y;
    }
}

mat4x3 world_from_vertex() {
    mat3x4 rows = mat3x4(0.0);
    for (int i = 0; i < int(a_weights.y); i++) {
        vec2 influence = table_at(u_weights, int(a_weights.x) + i).xy;
        int joint = ENTRIES_PER_JOINT * int(influence.x);
        rows[0] += table_at(u_pose, joint) * influence.y;
        rows[1] += table_at(u_pose, joint + 1) * influence.y;
        rows[2] += table_at(u_pose, joint + 2) * influence.y;
    }
    return transpose(rows);
}

// Compression, clockwise twist, counter-clockwise twist and billow.
vec4 channels() {
    if (u_fade == 0.0) return vec4(0.0);
    float press = 0.0;
    float twist = 0.0;
    for (int i = 0; i < 3; i++) {
        vec3 turn = table_at(u_pose, u_first_hinge_entry + int(a_pulls[i].w)).xyz;
        press += dot(a_pulls[i].xy, turn.xy);
        twist += a_pulls[i].z * turn.z;
    }
    return clamp(vec4(press, twist, -twist, -press), 0.0, 1.0) * u_fade;
}

vec3 unit(vec3 direction) {
    return direction * inversesqrt(max(dot(direction, direction), 1e-30));
}

void main() {
    vec3 position = a_position;
    vec3 normal = a_normal;
    morph(position, normal);

    mat4x3 skin = world_from_vertex();
    // The cofactors turn a normal rightly under uneven scale; a mirror also flips the winding.
    mat3 cofactors = mat3(cross(skin[1], skin[2]), cross(skin[2], skin[0]), cross(skin[0], skin[1]));
    v_handedness = dot(skin[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_channels = channels();
    v_chart = a_chart;
    v_position = skin * vec4(position, 1.0) + unit(mat3(skin) * a_swell.xyz) * (a_swell.w * v_channels.w);
    v_normal = unit(cofactors * normal) * v_handedness;
    v_tangent = vec4(unit(mat3(skin) * a_tangent.xyz), a_tangent.w * v_handedness);

    v_uv = a_uv;
    v_colour = a_colour;
    v_heat = a_heat;
    gl_Position = u_clip_from_world * vec4(v_position, 1.0);
}
