flat in vec3 ambient, direct, toLight;
flat in float nearness;
out vec4 result;

void main() {
    vec2 p = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
    float inside = 1.0 - dot(p, p);
    if (inside < 0.0) discard;
#ifdef ADDITIVE
    result = vec4(direct * inside * inside, 0.0);
#else
    vec3 normal = vec3(p, sqrt(inside));
    float diffuse = max(0.3 + 0.7 * dot(normal, toLight), 0.0);
    float gloss = pow(max(dot(normal, normalize(toLight + vec3(0.0, 0.0, 1.0))), 0.0), 28.0);
    vec3 lit = ambient * (0.55 + 0.45 * normal.z + 0.3 * normal.y) + direct * diffuse;
    // Alpha carries the depth to the pass that darkens crevices.
    result = vec4(lit + 0.14 * gloss * (direct.r + direct.g + direct.b), nearness);
#endif
}
