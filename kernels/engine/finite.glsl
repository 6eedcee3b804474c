// Latches the first NaN or infinity in a field.

// Notes the particle if this field of it is not finite.
bool shoal_report_field(uint field, uint id, vec4 value) {
    if (!any(equal(floatBitsToUint(value) & 0x7f800000u, uvec4(0x7f800000u)))) return false;
    atomicMin(shoal_control.bad_id[field], id);
    return true;
}

// Generated from the fields.
float shoal_add_floats(Particle p);
bool shoal_report_fields(Particle p);

bool shoal_check_finite(Particle p, uint fused_step) {
    // One sum shows nearly every particle to be finite.
    if (abs(shoal_add_floats(p)) <= 3.4e38 || !shoal_report_fields(p)) return true;
    atomicMin(shoal_control.bad_step, fused_step);
    shoal_halt(SHOAL_NOT_FINITE);
    return false;
}
