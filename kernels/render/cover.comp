// Finds the nearest sprite in each pixel, in two rounds of 32-bit atomics: first its depth, and then with shoal_claims
// the lowest row that has that depth.
//
// Each round has two dispatches. In the first a thread takes a sprite, and lists it if it is large. With shoal_listed, a
// group takes each large one, and all threads together each huge one.
layout(std430, binding = SHOAL_DEPTHS) restrict buffer ShoalDepths { uint shoal_depths[]; };
layout(std430, binding = SHOAL_OWNERS) restrict buffer ShoalOwners { uint shoal_owners[]; };
// The slots of the large ones from the front, and those of the huge ones from the back.
layout(std430, binding = SHOAL_LARGE) restrict buffer ShoalLarge { uint shoal_large, shoal_huge, shoal_list[]; };
uniform uint shoal_sprites;
uniform bool shoal_claims, shoal_listed;

const int SHOAL_LARGE_PIXELS = 100, SHOAL_HUGE_PIXELS = 1 << 16;

// Takes each stride-th pixel from the first on.
void shoal_cover(uint slot, uint first, uint stride) {
    ShoalSprite sprite;
    shoal_choose_slot(slot);
    if (!shoal_place_sprite(sprite)) return;
    ivec4 box = shoal_sprite_pixels(sprite);
    int area = box.z * box.w;
    if (!shoal_listed && area > SHOAL_LARGE_PIXELS) {
        if (shoal_claims) return;
        if (area > SHOAL_HUGE_PIXELS) shoal_list[shoal_sprites - 1u - atomicAdd(shoal_huge, 1u)] = slot;
        else shoal_list[atomicAdd(shoal_large, 1u)] = slot;
        return;
    }
    uint width = uint(max(box.z, 1));
    ivec2 at = ivec2(first % width, first / width), move = ivec2(stride % width, stride / width);
    for (; area > 0 && at.y < box.w; at += at.x + move.x < box.z ? move : move + ivec2(-box.z, 1)) {
        if (!shoal_fill_pixel(sprite, box.xy + at)) continue;
        uint index = shoal_index_of(box.xy + at), depth = floatBitsToUint(shoal_frag_depth), known = shoal_depths[index];
        if (!shoal_claims && depth < known) atomicMin(shoal_depths[index], depth);
        if (shoal_claims && depth == known) atomicMin(shoal_owners[index], shoal_row);
    }
}

void main() {
    uint thread = shoal_invocation(), group = gl_WorkGroupSize.x, groups = gl_NumWorkGroups.x;
    uint large = shoal_listed ? shoal_large : 0u;
    uint own = shoal_listed ? (large + groups - 1u - gl_WorkGroupID.x) / groups : uint(thread < shoal_sprites);
    uint turns = shoal_listed ? own + shoal_huge : own;
    // One call, so that the stages are compiled once.
    for (uint turn = 0u; turn < turns; turn++) {
        uvec3 job = uvec3(thread, 0u, 1u);
        if (turn >= own) job = uvec3(shoal_list[shoal_sprites - 1u - (turn - own)], thread, groups * group);
        else if (shoal_listed) job = uvec3(shoal_list[gl_WorkGroupID.x + turn * groups], gl_LocalInvocationID.x, group);
        shoal_cover(job.x, job.y, job.z);
    }
}
