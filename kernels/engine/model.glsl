// What a model's code can read and call. The code itself comes last, out of the way of its macros.
struct ShoalRecord {
    double exact_time;
    uint step, step_high;
    float time;
    PerStep values;
};

// One record for each step of the piece that is running, written by prepare.comp.
layout(std140, binding = SHOAL_RECORDS) uniform ShoalRecords { ShoalRecord shoal_records[SHOAL_MAX_STEPS]; };
uint shoal_record;

struct ShoalSim {
    uint count, step, step_high;
    float dt, time;
    double exact_time;
};
ShoalSim sim;

uint shoal_step_key, shoal_particle_key, shoal_draws;

// `purpose` keeps the random numbers of init, prepare and a step apart.
void shoal_enter(ShoalSim now, uint id, uint purpose) {
    sim = now;
    shoal_step_key = shoal_hash(shoal_hash(shoal_hash(shoal_run.seed) ^ (4u * now.step_high + purpose)) + now.step);
    shoal_particle_key = shoal_hash(shoal_hash(id) ^ shoal_step_key);
    shoal_draws = 0u;
}

void shoal_enter_record(uint record, uint id, uint purpose) {
    shoal_record = record;
    shoal_enter(ShoalSim(shoal_run.count, shoal_records[record].step, shoal_records[record].step_high, shoal_run.dt,
                         shoal_records[record].time, shoal_records[record].exact_time), id, purpose);
}

float random() { return shoal_fraction(shoal_hash(shoal_particle_key + shoal_hash(shoal_step_key + shoal_draws++))); }

float random_fixed(uint key) { return shoal_fraction(shoal_hash(shoal_hash(shoal_run.seed) ^ shoal_hash(key))); }

float random_normal() {
    float radius = sqrt(max(-2.0 * log(1.0 - random()), 0.0));
    return radius * cos(6.283185307 * (random() - 0.5));
}

vec3 random_on_sphere() {
    float z = 2.0 * random() - 1.0, angle = 6.283185307 * (random() - 0.5);
    return vec3(sqrt(max(1.0 - z * z, 0.0)) * vec2(cos(angle), sin(angle)), z);
}

vec3 random_in_ball() {
    vec3 direction = random_on_sphere();
    return direction * pow(1.0 - random(), 1.0 / 3.0);
}

// Generated. These call the model's functions of the same names.
void shoal_init(inout Particle p);
void shoal_prepare();
void shoal_interact(Particle p, Particle q, inout Sums s);
void shoal_update(inout Particle p, Sums s);
