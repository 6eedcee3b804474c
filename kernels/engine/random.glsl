// A model's random numbers, from the keys that shoal_enter sets.
float random() { return shoal_fraction(shoal_hash(shoal_particle_key + shoal_hash(shoal_step_key + shoal_draws++))); }

float random_fixed(uint key) { return shoal_fraction(shoal_hash(shoal_hash(shoal_own.seed) ^ shoal_hash(key))); }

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
