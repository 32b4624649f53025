// One colour, for edges; or only depth, for the shadow map.

in vec2 v_uv;

uniform sampler2D u_picture;
uniform mat3 u_picture_from_uv;
uniform float u_cutoff;
uniform vec4 u_colour;

out vec4 o_colour;

void main() {
#ifdef CUT_OUT
    if (texture(u_picture, (u_picture_from_uv * vec3(v_uv, 1.0)).xy).a < u_cutoff) discard;
#endif
    o_colour = vec4(u_colour.rgb * u_colour.a, u_colour.a);
}
