// Moves the sums of glow.comp into a texture, and clears them.
layout(std430, binding = SHOAL_LIGHT) restrict buffer ShoalLight { uint shoal_light[]; };
layout(std430, binding = SHOAL_CARRIES) restrict buffer ShoalCarries { uint shoal_carries[]; };
layout(binding = 0) restrict writeonly uniform image2D shoal_exposed;
uniform float shoal_levels;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!shoal_enter_pixel(pixel, shoal_target)) return;
    uint index = shoal_index_of(pixel), low = shoal_light[index];
    uvec3 carries = uvec3(shoal_carries[3u * index], shoal_carries[3u * index + 1u], shoal_carries[3u * index + 2u]);
    vec3 levels = 1024.0 * vec3(carries) + vec3(uvec3(low) >> uvec3(0, 10, 20) & 1023u) - vec3(0, carries.rg);
    // Half floats end at 65504. What is brighter keeps its hue.
    vec3 light = max(levels, 0.0) / shoal_levels;
    imageStore(shoal_exposed, pixel, vec4(light * min(6e4 / max(max(light.r, light.g), max(light.b, 1.0)), 1.0), 0.0));
    if (low != 0u) shoal_light[index] = 0u;
    for (uint c = 0u; c < 3u; c++)
        if (carries[c] != 0u) shoal_carries[3u * index + c] = 0u;
}
