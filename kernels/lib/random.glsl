// Hashes depend on their key alone, so draw hooks can use them too.
uint hash_bits(uint key) { return shoal_hash(key); }
uint hash_bits(uvec2 key) { return shoal_hash(key.x + shoal_hash(key.y)); }
uint hash_bits(uvec3 key) { return shoal_hash(key.x + hash_bits(key.yz)); }

float hash_float(uint key) { return shoal_fraction(hash_bits(key)); }
float hash_float(uvec2 key) { return shoal_fraction(hash_bits(key)); }
float hash_float(uvec3 key) { return shoal_fraction(hash_bits(key)); }

vec3 hash_vec3(uint key) {
    return vec3(hash_float(uvec2(0u, key)), hash_float(uvec2(1u, key)), hash_float(uvec2(2u, key)));
}

// The rest draw on random().
float random_between(float low, float high) { return mix(low, high, random()); }

vec3 random_in_box(vec3 low, vec3 high) { return mix(low, high, vec3(random(), random(), random())); }

// random() has only 24 bits, so a second draw fills the gaps between its values.
uint random_below(uint n) {
    double coarse = double(random()), fine = double(random());
    return uint((coarse + fine / 16777216.0lf) * double(n));
}

float random_exponential() { return max(-log(1.0 - random()), 0.0); }

vec2 random_on_circle() {
    float angle = 6.283185307 * (random() - 0.5);
    return vec2(cos(angle), sin(angle));
}

vec2 random_in_disc() {
    vec2 direction = random_on_circle();
    return direction * sqrt(random());
}

// A unit vector within `angle` radians of the unit vector `axis`.
vec3 random_in_cone(vec3 axis, float angle) {
    float half_chord = sin(0.5 * angle), drop = 2.0 * half_chord * half_chord * random();
    vec2 across = sqrt(max(drop * (2.0 - drop), 0.0)) * random_on_circle();
    vec3 side = cross(axis, abs(axis.x) < 0.5 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0));
    side *= inversesqrt(max(dot(side, side), 1e-30));
    return (1.0 - drop) * axis + across.x * side + across.y * cross(axis, side);
}
