// Reads a frame of points, whose words lie in a texture as api/frame.ts describes them.
uniform highp usampler2D shoal_payload, shoal_past_payload;

// 1 while the frame before is being read.
#ifdef SHOAL_GLIDES
int shoal_past = 0;
#else
const int shoal_past = 0;
#endif

struct ShoalLayout {
    uint escapes;
    vec3 origin, scale;
    uvec3 cell_bits;
    uint bits, sorted, cells, remainders, coordinates;
};
uniform ShoalLayout shoal_layouts[2];

// A field's first byte, and what turns a u8 level into its value.
struct ShoalField { uint offset; vec4 origin, scale; };

uint shoal_word(uint byte) {
    ivec2 texel = ivec2(byte >> 4 & 2047u, byte >> 15);
    return (shoal_past == 0 ? texelFetch(shoal_payload, texel, 0) : texelFetch(shoal_past_payload, texel, 0))[byte >> 2 & 3u];
}

// The eight bytes from this one on. Only the first five are sure to be there, or six from an even one.
uvec2 shoal_bytes(uint byte) {
    uint low = shoal_word(byte), high = shoal_word(byte + 4u), shift = 8u * (byte & 3u);
    return uvec2(low >> shift | high << 1 << (31u - shift), high >> shift);
}

uvec4 shoal_words(uint offset, uint index, uint components) {
    uvec4 words = uvec4(0u);
    for (uint c = 0u; c < components; c++) words[c] = shoal_word(offset + 4u * (index * components + c));
    return words;
}

vec4 shoal_f32(ShoalField f, uint index, uint components) { return uintBitsToFloat(shoal_words(f.offset, index, components)); }
ivec4 shoal_i32(ShoalField f, uint index, uint components) { return ivec4(shoal_words(f.offset, index, components)); }
uvec4 shoal_u32(ShoalField f, uint index, uint components) { return shoal_words(f.offset, index, components); }

vec4 shoal_u8(ShoalField f, uint index, uint components) {
    return f.origin + f.scale * vec4(uvec4(shoal_bytes(f.offset + index * components).x) >> uvec4(0u, 8u, 16u, 24u) & 255u);
}

#ifdef SHOAL_PACKED
// The three numbers that lie side by side in a word, the first lowest.
uvec3 shoal_split(uint word, uvec3 widths) {
    return uvec3(word) >> uvec3(0u, widths.x, widths.x + widths.y) & (uvec3(1u) << widths) - 1u;
}

vec3 shoal_position(uint index) {
    ShoalLayout l = shoal_layouts[shoal_past];
    if (index >= l.sorted) return uintBitsToFloat(shoal_words(l.escapes, index - l.sorted, 3u).xyz);
    uvec3 low_bits = l.bits - l.cell_bits;
    uint bit = index * (low_bits.x + low_bits.y + low_bits.z), byte = l.remainders + 4u * (bit >> 5), shift = bit & 31u;
    uint remainder = shoal_word(byte) >> shift | shoal_word(byte + 4u) << 1 << (31u - shift);
    uvec3 level = shoal_split(shoal_word(l.cells + 4u * index), l.cell_bits) << low_bits | shoal_split(remainder, low_bits);
    uvec3 at = l.coordinates + 4u * (level + (uvec3(0u, 1u, 2u) << l.bits));
    return uintBitsToFloat(uvec3(shoal_word(at.x), shoal_word(at.y), shoal_word(at.z)));
}
#else
vec3 shoal_position(uint index) {
    ShoalLayout l = shoal_layouts[shoal_past];
    uvec3 level = shoal_bytes(6u * index).xxy >> uvec3(0u, 16u, 0u) & 65535u;
    if (level.x != 65535u) return l.origin + l.scale * vec3(level);
    return uintBitsToFloat(shoal_words(l.escapes, level.y | level.z << 16, 4u).yzw);
}
#endif
