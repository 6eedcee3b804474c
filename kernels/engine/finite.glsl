// Latches NaNs and infinities in fields.

// Generated. The first adds up a particle's floats, and the second calls shoal_check_field for each field of floats.
float shoal_add_floats(Particle p);
void shoal_check_fields(Particle p);

void shoal_check_field(uint field, uint id, vec4 value) {
    if (!shoal_is_finite(value)) shoal_blame(field, id);
}

void shoal_check_finite(Particle p) {
    if (!shoal_is_finite(vec4(shoal_add_floats(p)))) shoal_check_fields(p);
}
