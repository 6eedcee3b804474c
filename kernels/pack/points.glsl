// What every pass of the packer shares: its threads, and which points a frame has. server/pack/passes.c sets the uniforms.
layout(local_size_x = PACK_GROUP) in;

layout(location = 2) uniform uvec2 pack_call;
layout(location = 3) uniform uvec4 pack_args;
#define pack_thread (pack_call.x + gl_GlobalInvocationID.x)
#define pack_threads pack_call.y

// A unit is a point or a whole strand. The units are cut into runs, and one of each run is picked.
layout(location = 4) uniform uvec4 pack_subset;
#define pack_source pack_subset.x
#define pack_run pack_subset.y
#define pack_units pack_subset.z
#define pack_unit_length pack_subset.w

layout(std430, binding = PACK_PICKS) restrict buffer PackPicks { uint pack_picks[]; };

// The one to take from this run. A hash, so that the picks can't fall into step with a lattice.
uint pack_pick(uint run, uint run_length) { return shoal_hash(run) % run_length; }

uint pack_row(uint point) {
    if (pack_run == 1u) return point;
    uint run = point / pack_unit_length, first = run * pack_run;
    return (first + pack_pick(run, min(pack_run, pack_units - first))) * pack_unit_length + point % pack_unit_length;
}

uint pack_slot(uint point) {
    if (pack_source == PACK_BY_SLOT) return point;
    return pack_source == PACK_LISTED ? pack_picks[point] : shoal_slot_of(pack_row(point));
}
