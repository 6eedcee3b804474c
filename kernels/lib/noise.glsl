// The noise's value at a whole number, in [-1, 1).
float shoal_noise_knot(int knot) { return 2.0 * shoal_fraction(shoal_hash(uint(knot))) - 1.0; }

// Smooth noise in [-1, 1], the same for every seed.
float value_noise(float x) {
    float knot = floor(x), t = x - knot;
    return mix(shoal_noise_knot(int(knot)), shoal_noise_knot(int(knot) + 1), t * t * (3.0 - 2.0 * t));
}
