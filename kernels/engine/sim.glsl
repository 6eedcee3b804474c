// What a model's code can read about its step. In a foreign shader, every name here starts with shoal.
struct ShoalRecord {
    double exact_time;
    uvec2 step; // The low word first.
    float time;
#if SHOAL_PER_STEP
    PerStep values;
#endif
};

// One record for each step of the piece that is running, written by prepare.comp.
layout(std140, binding = SHOAL_RECORDS) uniform ShoalRecords { ShoalRecord shoal_records[SHOAL_MAX_STEPS]; };
uint shoal_record;

struct ShoalPointer {
    vec2 position, before, start, held;
    bool down, pressed;
};

struct ShoalCamera {
    vec3 eye, target;
    float fov;
};

struct ShoalSim {
    uint count, step, step_high, repeat;
    float dt, time;
    double exact_time;
    vec2 size;
    ShoalPointer pointer;
    ShoalCamera camera;
};

#if !SHOAL_FOREIGN
#define shoal_sim sim
#endif
ShoalSim shoal_sim;

uint shoal_step_key, shoal_particle_key, shoal_draws;

// `purpose` keeps the random numbers of a step, init, prepare and the measures apart. A pass has its repeat in shoal_args.z.
void shoal_enter(uint step, uint step_high, double exact_time, float time, uint id, uint purpose) {
    uint repeat = SHOAL_REPEATS != 0 ? shoal_args.z : 0u;
    shoal_sim = ShoalSim(shoal_run.count, step, step_high, repeat, shoal_own.dt, time, exact_time, shoal_run.size,
                         ShoalPointer(shoal_run.pointer_position, shoal_run.pointer_before, shoal_run.pointer_start,
                                      shoal_run.pointer_held, shoal_run.pointer_down != 0u, shoal_run.pointer_pressed != 0u),
                         ShoalCamera(shoal_run.eye, shoal_run.target, shoal_run.fov));
    uint stream = (4u * step_high + purpose) ^ uint(SHOAL_PASS) << 26 ^ repeat << 18;
    shoal_step_key = shoal_hash(shoal_hash(shoal_hash(shoal_own.seed) ^ stream) + step);
    shoal_particle_key = shoal_hash(shoal_hash(id) ^ shoal_step_key);
    shoal_draws = 0u;
}

// Generated. It gives the model's global variables their starting values.
void shoal_begin();

void shoal_enter_record(uint record, uint id, uint purpose) {
    shoal_record = record += shoal_member * shoal_run.records_each;
    shoal_enter(shoal_records[record].step.x, shoal_records[record].step.y, shoal_records[record].exact_time,
                shoal_records[record].time, id, purpose);
#if SHOAL_BEGINS
    shoal_begin();
#endif
}
