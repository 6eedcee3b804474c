// Integer hashing, for random numbers, noise, far-away grid cells and stream subsets.

// A bijection in which every input bit reaches every output bit.
uint shoal_hash(uint x) {
    x += 0x9e3779b9u;
    x = (x ^ (x >> 16)) * 0x21f0aaadu;
    x = (x ^ (x >> 15)) * 0x735a2d97u;
    return x ^ (x >> 15);
}

// The top 24 bits as a number in [0, 1).
float shoal_fraction(uint bits) { return float(bits >> 8) * (1.0 / 16777216.0); }
