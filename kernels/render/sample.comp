// Lists the position and the colour field's magnitude of points that are spread over the rows.
layout(std430, binding = SHOAL_SAMPLES) restrict writeonly buffer ShoalSamples { vec4 shoal_sampled[]; };
uniform uint shoal_samples;

void main() {
    uint i = shoal_invocation();
    if (i >= shoal_samples) return;
    // Jittered, as an even stride would alias on a lattice.
    double place = (double(i) + double(i * 0x9e3779b9u) / 4294967296.0lf) / double(shoal_samples);
    shoal_slot = shoal_slot_of(uint(place * double(shoal_view.count)));
    shoal_sampled[i] = vec4(shoal_particle(0u).position, shoal_magnitude(shoal_color_value(0u)));
}
