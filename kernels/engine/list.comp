// Makes the lists of lists.glsl from the sorted state. If one would be too long, it halts. The host then sets
// shoal_args.x, which leaves out the skin: whether a particle has a list then depends on the state alone.
uint slots[SHOAL_LIST_LENGTH], ranks[SHOAL_LIST_LENGTH];
uint found = 0u, listed = 0u;
vec3 position;

void shoal_meet(uint other) {
    found++;
    // The margin covers the rounding of the test that the pass will make.
    if (shoal_args.x != 0u && !shoal_is_within(position, other, 1.0001 * shoal_own.radius2)) return;
    if (listed < SHOAL_LIST_LENGTH) slots[listed] = other, ranks[listed] = shoal_rank(other, shoal_load(other));
    listed++;
}

void main() {
    if (shoal_vacant()) return;
    uint slot = shoal_slot;
    if (slot == 0u) shoal_control.stale = 0u;
    position = shoal_position(shoal_load(slot));
    shoal_search(slot, position, (1.0 + SHOAL_SKIN) * (1.0 + SHOAL_SKIN) * shoal_own.radius2);
    if (found > SHOAL_LIST_LENGTH) shoal_control.crowded = 1u;
    if (listed > SHOAL_LIST_LENGTH) {
        if (shoal_args.x == 0u) shoal_halt(SHOAL_CROWDED_LISTS);
        SHOAL_AT(uvec4, shoal_lists, slot) = uvec4(SHOAL_NO_LIST);
        listed = 0u;
    } else if (listed == 0u) {
        SHOAL_AT(uvec4, shoal_lists, slot) = uvec4(slot);
    }
    // Each round picks the four lowest ranks that are left.
    uint least = 0u;
    for (uint done = 0u; done < listed; done += 4u) {
        uvec4 lowest = uvec4(~0u), four = uvec4(slot);
        for (uint i = 0u; i < listed; i++) {
            uint rank = ranks[i] < least ? ~0u : ranks[i];
            bvec4 before = lessThan(uvec4(rank), lowest);
            bvec4 moves = bvec4(false, before.xyz);
            four = mix(mix(four, uvec4(slots[i]), before), four.xxyz, moves);
            lowest = mix(mix(lowest, uvec4(rank), before), lowest.xxyz, moves);
        }
        least = lowest.w + 1u;
        if (done + 4u < listed) four.x |= SHOAL_MORE;
        SHOAL_AT(uvec4, shoal_lists, done / 4u * shoal_run.capacity + slot) = four;
    }
    shoal_check_loops();
}
