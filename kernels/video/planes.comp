// Turns pixels into planes of Y, Cb and Cr in 4:2:0, laid out as raster.h says. A thread takes a block of 8 x 2 pixels,
// which is a whole number of words in each plane.
#version 450
layout(local_size_x = 256) in;
layout(location = 0) uniform uvec2 size;
layout(location = 1) uniform bool limited;
layout(std430, binding = 30) restrict readonly buffer Pixels { uint pixels[]; };
layout(std430, binding = 31) restrict writeonly buffer Samples { uint samples[]; };

const vec3 LUMA = vec3(0.299, 0.587, 0.114);

// Four pixels of a row, a column each.
mat4x3 run_at(uint x, uint y) {
    uvec4 at = min(y, size.y - 1u) * size.x + min(x + uvec4(0, 1, 2, 3), size.x - 1u);
    return mat4x3(unpackUnorm4x8(pixels[at.x]).rgb, unpackUnorm4x8(pixels[at.y]).rgb,
                  unpackUnorm4x8(pixels[at.z]).rgb, unpackUnorm4x8(pixels[at.w]).rgb);
}

uint luma(mat4x3 run) { return packUnorm4x8(limited ? (16.0 + 219.0 * (LUMA * run)) / 255.0 : LUMA * run); }

uint chroma(mat4x3 run, vec3 primary) {
    vec4 difference = (primary - LUMA) * run / (2.0 - 2.0 * dot(primary, LUMA));
    return packUnorm4x8((128.0 + (limited ? 224.0 : 255.0) * difference) / 255.0);
}

void main() {
    uvec2 blocks = (size + uvec2(7, 1)) / uvec2(8, 2);
    uint block = gl_GlobalInvocationID.x, count = blocks.x * blocks.y;
    if (block >= count) return;
    uint x = block % blocks.x * 8u, y = block / blocks.x * 2u, first = y * 2u * blocks.x + x / 4u;
    mat4x3 a = run_at(x, y), b = run_at(x + 4u, y), c = run_at(x, y + 1u), d = run_at(x + 4u, y + 1u);
    samples[first] = luma(a);
    samples[first + 1u] = luma(b);
    samples[first + 2u * blocks.x] = luma(c);
    samples[first + 2u * blocks.x + 1u] = luma(d);
    mat4x3 left = a + c, right = b + d;
    mat4x3 means = 0.25 * mat4x3(left[0] + left[1], left[2] + left[3], right[0] + right[1], right[2] + right[3]);
    samples[4u * count + block] = chroma(means, vec3(0.0, 0.0, 1.0));
    samples[5u * count + block] = chroma(means, vec3(1.0, 0.0, 0.0));
}
