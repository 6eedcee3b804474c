// Copies image number shoal_args.y, which has shoal_args.z channels, with a thread for each pixel. shoal_args.x has the
// SHOAL_BLIT_ flags. With ADD or REPLACE it takes in what splat.glsl has gathered, and clears that.
layout(binding = 0) uniform sampler2D flat_source;
layout(binding = 1) uniform sampler3D solid_source;
layout(binding = 0) restrict writeonly uniform image2D flat_target;
layout(binding = 1) restrict writeonly uniform image3D solid_target;
layout(std430, binding = SHOAL_SPLATS) restrict buffer ShoalSplats { uvec2 splats[]; };

bool has(uint flags) { return (shoal_args.x & flags) != 0u; }

float take_splat(uint at, float value) {
    uvec2 splat = splats[at];
    if (splat == uvec2(0)) return value;
    splats[at] = uvec2(0);
    if (has(SHOAL_BLIT_REPLACE)) return uintBitsToFloat(splat.x ^ (splat.x >= 0x80000000u ? 0x80000000u : ~0u));
    return float(double(value) + (double(int(splat.y)) + double(splat.x) / 4294967296.0lf));
}

void main() {
    if (shoal_idle()) return;
    bool solid = has(SHOAL_BLIT_SOLID);
    uvec2 size = uvec2(solid ? textureSize(solid_source, 0).xy : textureSize(flat_source, 0));
    uint row = shoal_thread / size.x;
    ivec3 pixel = ivec3(shoal_thread % size.x, row % size.y, row / size.y);
    vec4 value = solid ? texelFetch(solid_source, pixel, 0) : texelFetch(flat_source, pixel.xy, 0);
    for (uint c = 0u; c < 4u; c++)
        if (c < shoal_args.z && has(SHOAL_BLIT_ADD | SHOAL_BLIT_REPLACE)) value[c] = take_splat(shoal_thread * shoal_args.z + c, value[c]);
    if (has(SHOAL_BLIT_CHECK)) shoal_check_pixel(shoal_args.y, shoal_args.z, shoal_thread, value);
    if (!has(SHOAL_BLIT_STORE)) return;
    if (solid) imageStore(solid_target, pixel, value);
    else imageStore(flat_target, pixel.xy, value);
}
