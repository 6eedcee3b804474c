// What the two passes of measuring share. shoal_args.x holds each measure's reduction in two bits.
layout(std430, binding = SHOAL_SCRATCH) restrict buffer ShoalPartials { vec4 shoal_partials[]; };

uint shoal_reduction(uint measure) { return (shoal_args.x >> (2u * measure)) & 3u; }

float shoal_identity(uint how) {
    return how == SHOAL_REDUCE_MIN ? 3.402823466e38 : how == SHOAL_REDUCE_MAX ? -3.402823466e38 : 0.0;
}

#define SHOAL_REDUCED(how, a, b) (how == SHOAL_REDUCE_MIN ? min(a, b) : how == SHOAL_REDUCE_MAX ? max(a, b) : a + b)

// Reduces a shared array with an entry for each lane into its first entry, always in the same order.
#define SHOAL_REDUCE_LANES(how, lanes)                                                                  \
    for (uint width = SHOAL_GROUP / 2u; width > 0u; width /= 2u) {                                      \
        barrier();                                                                                      \
        uint lane = gl_LocalInvocationID.x;                                                             \
        if (lane < width) lanes[lane] = SHOAL_REDUCED(how, lanes[lane], lanes[lane + width]);           \
    }
