// Latches NaNs and infinities in fields.

// Generated. The first adds up a particle's floats, and the second calls shoal_check_field for each field of floats.
float shoal_add_floats(Particle p);
void shoal_check_fields(Particle p);

bool shoal_is_finite(vec4 v) { return all(notEqual(floatBitsToUint(v) & 0x7f800000u, uvec4(0x7f800000u))); }

void shoal_check_field(uint field, uint id, vec4 value) {
    if (!shoal_is_finite(value)) {
        atomicMin(shoal_control.bad_id[field], id);
        shoal_halt(SHOAL_NOT_FINITE);
    }
}

void shoal_check_finite(Particle p) {
    if (!shoal_is_finite(vec4(shoal_add_floats(p)))) shoal_check_fields(p);
}
