// Lists the colour and the radius that a run of points is drawn with.
layout(std430, binding = SHOAL_SAMPLES) restrict writeonly buffer ShoalLooks { uvec2 shoal_looks[]; };
uniform uint shoal_first, shoal_samples;

void main() {
    uint i = shoal_invocation();
    if (i >= shoal_samples) return;
    shoal_row = shoal_first + i;
    shoal_slot = shoal_slot_of(shoal_row);
    ShoalCorner centre = shoal_centre(shoal_row);
    shoal_looks[i] = uvec2(packUnorm4x8(vec4(centre.color, 1.0)), floatBitsToUint(0.5 * centre.size));
}
