// The shadow of a cloud of points. Each texel sums 1, z and z^2 over a sample of the points along its ray. That gives how
// much matter the ray meets, where, and how thick it lies, and it can be filtered, which a depth map of loose points can't.
flat SHOAL_VARYING vec3 shoal_moments;

#ifdef SHOAL_VERTEX_STAGE
void shoal_vertex_main() {
    float taken = min(float(shoal_view.count), SHOAL_DENSITY_POINTS), i = float(gl_VertexID);
    // Jittered, as an even stride would alias on a lattice.
    uint index = uint((i + 0.99 * fract(0.618034 * i)) * (float(shoal_view.count) / taken));
    ShoalCorner c = shoal_centre(min(index, shoal_view.count - 1u));
    vec3 p = shoal_from_light(c.place);
    gl_Position = c.size > 0.0 && abs(p.z) < 2.0 ? vec4(p.xy / 1.4, 0.0, 1.0) : SHOAL_HIDDEN;
    // A sparse sample needs wider splats to give a smooth map.
    gl_PointSize = clamp(SHOAL_DENSITY_SIZE * 9.0 / sqrt(taken), 6.0, 16.0);

    // A sum of 1 is the cloud's mean over its disc. The splat's mean is pi / 12.
    float disc = 3.14159 * pow(SHOAL_DENSITY_SIZE / 2.8, 2.0), splat = 0.2618 * gl_PointSize * gl_PointSize;
    shoal_moments = vec3(1.0, p.z, p.z * p.z) * disc / (splat * max(taken, 1024.0));
}
#endif

#ifdef SHOAL_FRAGMENT_STAGE
void shoal_fragment_main() {
    vec2 p = 2.0 * gl_PointCoord - 1.0;
    float falloff = max(1.0 - dot(p, p), 0.0);
    shoal_result = vec4(shoal_moments * falloff * falloff, 0.0);
}
#endif
