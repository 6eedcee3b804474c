// Scales an image of shoal_args.z channels to shoal_args.xy pixels of four bytes, top row first. It writes the rows from
// shoal_args.w on. Each pixel is the mean of the area that it covers, or interpolated if that is less than a texel.
layout(binding = 0) uniform sampler2D source;
layout(std430, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalPicture { uint pixels[]; };

// More than this many texels along an axis are sampled at intervals.
const int MOST = 64;

vec3 shown(ivec2 texel, ivec2 size) {
    vec4 value = texelFetch(source, clamp(texel, ivec2(0), size - 1), 0);
    // NaN is black.
    value = mix(clamp(value, 0.0, 1.0), vec4(0.0), greaterThan(floatBitsToUint(value), uvec4(0x7f800000u)));
    return shoal_args.z == 1u ? value.rrr : value.rgb;
}

void main() {
    if (shoal_thread >= shoal_threads) return;
    ivec2 size = textureSize(source, 0);
    ivec2 pixel = ivec2(shoal_thread % shoal_args.x, shoal_args.y - 1u - shoal_args.w - shoal_thread / shoal_args.x);
    vec4 sum = vec4(0.0);
    if (uvec2(size) == shoal_args.xy) {
        sum = vec4(shown(pixel, size), 1.0);
    } else {
        vec2 scale = vec2(size) / vec2(shoal_args.xy), centre = (vec2(pixel) + 0.5) * scale;
        vec2 low = centre - 0.5 * max(scale, 1.0), high = centre + 0.5 * max(scale, 1.0);
        ivec2 stride = ivec2(scale) / MOST + 1;
        for (int y = int(floor(low.y)); y < high.y; y += stride.y) {
            for (int x = int(floor(low.x)); x < high.x; x += stride.x) {
                vec2 overlap = min(high, vec2(x, y) + 1.0) - max(low, vec2(x, y));
                sum += overlap.x * overlap.y * vec4(shown(ivec2(x, y), size), 1.0);
            }
        }
    }
    pixels[shoal_thread] = packUnorm4x8(sum / sum.a);
}
