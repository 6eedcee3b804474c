in vec3 moments;
out vec4 result;

void main() {
    vec2 p = 2.0 * gl_PointCoord - 1.0;
    float falloff = max(1.0 - dot(p, p), 0.0);
    result = vec4(moments * falloff * falloff, 0.0);
}
