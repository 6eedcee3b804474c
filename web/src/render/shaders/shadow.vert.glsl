// Each texel of the shadow map sums 1, z and z^2 over the points along its ray. That gives how much matter the ray
// meets, where, and how thick it lies, and it can be filtered, which a depth map of loose points can't.
uniform mat4 modelViewMatrix;
uniform float shadowWeight;
in vec3 position;
out vec3 moments;

void main() {
    vec3 p = light_space((modelViewMatrix * vec4(position, 1.0)).xyz);
    // A sparse sample needs wider splats to give a smooth map.
    gl_PointSize = clamp(SHADOW_SIZE * 9.0 * sqrt(shadowWeight), 6.0, 16.0);
    gl_Position = is_escaped(position) || abs(p.z) > 2.0 ? HIDDEN : vec4(p.xy, 0.0, 1.0);

    // A sum of 1 is the cloud's mean over its disc. The splat's mean is pi / 12.
    float disc = 3.14159 * pow(SHADOW_SIZE / 2.8, 2.0), splat = 0.2618 * gl_PointSize * gl_PointSize;
    moments = vec3(1.0, p.z, p.z * p.z) * min(shadowWeight, 1.0 / 1024.0) * disc / splat;
}
