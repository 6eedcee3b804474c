// Turns a position into the cell and the remainder of proto/packed.md. server/formats/box.h describes a span.
layout(location = 5) uniform uvec4 pack_bits; // Those of the cell along each axis, and those of a level.
layout(location = 6) uniform uvec3 pack_span_counts;
layout(location = 7) uniform vec4 pack_spans[3u * PACK_MAX_SPANS];

#define pack_cell_bits (pack_bits.x + pack_bits.y + pack_bits.z)
#define pack_escape_cell (1u << pack_cell_bits)

// Negative outside the spans. Two passes must agree on it, so it is precise.
float pack_level(float x, uint axis) {
    float level = -1.0;
    for (uint i = 0u; i < pack_span_counts[axis]; i++) {
        vec4 span = pack_spans[axis * PACK_MAX_SPANS + i];
        precise float t = (x - span.x) * span.y + 0.5;
        if (t >= 0.0 && t < span.z) level = span.w + floor(t);
    }
    return (floatBitsToUint(x) & 0x7f800000u) == 0x7f800000u ? -1.0 : level;
}

uint pack_join(uvec3 values, uvec3 widths) { return values.x | (values.y | values.z << widths.y) << widths.x; }

uint pack_cell(uint slot, out uint remainder) {
    vec3 position = shoal_field_position(slot);
    vec3 levels = vec3(pack_level(position.x, 0u), pack_level(position.y, 1u), pack_level(position.z, 2u));
    uvec3 whole = uvec3(max(levels, 0.0)), low_bits = pack_bits.w - pack_bits.xyz;
    remainder = pack_join(whole & ((uvec3(1) << low_bits) - 1u), low_bits);
    return any(lessThan(levels, vec3(0))) ? pack_escape_cell : pack_join(whole >> low_bits, pack_bits.xyz);
}
