// Each particle's list of those within the radius and a skin around it, in order of rank. The lists hold every
// neighbour until some particle has moved by half the skin, and the order doesn't depend on when they were made.
//
// They lie in planes of four slots a particle. The top bit of a four's first says that more follow, and the particle's
// own slot fills the last four.
SHOAL_BUFFER(SHOAL_LISTS, restrict SHOAL_LISTS_ACCESS, uvec4, shoal_lists)

const uint SHOAL_MORE = 0x80000000u;
// In place of a list that would be too long.
const uint SHOAL_NO_LIST = ~0u;

bool shoal_is_within(vec3 position, uint other, float radius2) {
    vec3 d = shoal_position(shoal_load(other)) - position;
    return fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, -radius2))) < 0.0;
}

#if SHOAL_INTERACTS
void shoal_meet(uint other);

// A particle that has no list is left to a second run of the pass, which searches the grid.
bool shoal_leaves_out(uint slot) {
    uint stale = shoal_control.stale;
    bool outdated = stale != 0u && stale != shoal_serial;
    if (outdated && slot == 0u) shoal_halt(SHOAL_STALE_LISTS);
    return outdated || (SHOAL_AT(uvec4, shoal_lists, slot).x == SHOAL_NO_LIST) == (SHOAL_FROM_LISTS != 0);
}

void shoal_read_list(uint slot, vec3 position) {
    uint at = slot;
    bool more = true;
    while (more) {
        // Testing many before meeting any keeps their loads in flight together.
        uint first = at, hits = 0u, shift = 0u;
        while (more && shift < 32u) {
            uvec4 four = SHOAL_AT(uvec4, shoal_lists, at);
            more = four.x >= SHOAL_MORE;
            four.x &= ~SHOAL_MORE;
            for (int i = 0; i < 4; i++) {
                bool near = shoal_is_within(position, four[i], shoal_own.radius2);
                hits |= uint(near && four[i] != slot) << i << shift;
            }
            at += shoal_run.capacity;
            shift += 4u;
        }
        while (hits != 0u) {
            uint hit = uint(findLSB(hits));
            hits &= hits - 1u;
            shoal_meet(SHOAL_AT(uvec4, shoal_lists, first + hit / 4u * shoal_run.capacity)[hit & 3u] & ~SHOAL_MORE);
        }
    }
}
#endif

// Notes how far a particle has come since the lists were made, which they have served `age` passes.
void shoal_watch_drift(uint slot, vec3 position, uint age) {
    vec3 d = position - shoal_sorted_position(slot);
    float share = sqrt(dot(d, d) / shoal_own.radius2) / (0.495 * SHOAL_SKIN);
    if (share > 1.0) shoal_control.stale = shoal_serial;
    uint drift = floatBitsToUint(share / float(age));
    if (drift > shoal_control.drift) atomicMax(shoal_control.drift, drift);
}
