// What every kernel shares. server/engine/state.h mirrors the blocks, and kernel.c defines the SHOAL_ constants.
#if !SHOAL_FRAGMENT
layout(local_size_x = SHOAL_GROUP) in;
#endif

// [0] holds this dispatch's first thread, the pass's number of threads, its serial, and which copy of the population
// is current. [1] holds its arguments.
layout(location = 0) uniform uvec4 shoal_call[2];
#define shoal_thread (shoal_call[0].x + gl_GlobalInvocationID.x)
#define shoal_threads shoal_call[0].y
#define shoal_serial shoal_call[0].z
#define shoal_args shoal_call[1]

// Small runs can step together as a troupe, with the program that each has alone. This is the run's place in it.
#if SHOAL_MEMBERS > 1
#define shoal_member gl_WorkGroupID.y
#else
#define shoal_member 0u
#endif

// What the members may differ in, besides parameters. A driver lists each field of each element, which slows a compile.
struct ShoalMember {
    double origin_step, origin_time; // When dt last changed.
    double exact_dt;
    float dt;
    uint seed;
    float cells_per_unit, radius2;
};

// A row of cells beside a particle's own: its side along y and z, and how far on its buckets lie.
struct ShoalRow {
    vec2 side;
    uint offset;
};

layout(std140, binding = SHOAL_RUN) uniform ShoalRun {
    uint count;
    uint capacity; // The count of all members, rounded up to align the planes of a state.
    uint bucket_mask, stride_y, stride_z;
    uint two; // A loop bound that the compiler can't see.
    uint half_images; // A bit for each.
    uint strands;
    uint records_each, all_buckets; // The records of one member, and the buckets of all.
    vec2 size;
    vec2 pointer_position, pointer_before, pointer_start, pointer_held;
    vec3 eye;
    float fov;
    vec3 target;
    uint pointer_down, pointer_pressed;
    ShoalRow rows[10];
    ShoalMember members[SHOAL_MEMBERS];
} shoal_run;
#define shoal_own shoal_run.members[shoal_member]

layout(std430, binding = SHOAL_CONTROL) buffer ShoalControl {
    uint halt; // The serial of the pass that stopped the run, or 0.
    uint causes;
    float pairs;
    uint tiles_done;
    uvec2 population[2]; // The living, and the next id.
    uint stale;          // The serial of a pass that moved a particle out of the lists' reach, or 0.
    uint drift, crowded; // In this piece: the most of that reach used up in a pass, as a float; whether a list overflowed.
    uint unused[5];
    uint bad_id[SHOAL_MAX_FIELDS + SHOAL_MAX_IMAGES];
    dvec4 measures[]; // Those of each member.
} shoal_control;

// Passes are queued ahead without waiting. Once one halts, it runs to its end and the later ones do nothing.
bool shoal_halted() {
    uint halt = shoal_control.halt;
    return halt != 0u && halt != shoal_serial;
}

#if !SHOAL_FRAGMENT
bool shoal_idle() { return shoal_thread >= shoal_threads || shoal_halted(); }
#endif

void shoal_halt(uint cause) {
    shoal_control.halt = shoal_serial;
    atomicOr(shoal_control.causes, cause);
}

bool shoal_is_finite(vec4 v) { return all(notEqual(floatBitsToUint(v) & 0x7f800000u, uvec4(0x7f800000u))); }

// `item` counts the fields, then the images.
void shoal_blame(uint item, uint id) {
    atomicMin(shoal_control.bad_id[item], id);
    shoal_halt(SHOAL_NOT_FINITE);
}

// llvmpipe gives all loops of a shader one budget, and runs each loop once after it is spent. Call this last.
void shoal_check_loops() {
#if SHOAL_SOFTWARE
    uint trace = 1u;
    for (uint i = 0u; i < shoal_run.two; i++) trace *= 3u;
    if (trace != 9u) shoal_halt(SHOAL_LOOP_CUT);
#endif
}
