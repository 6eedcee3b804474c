// Latches NaNs and infinities in fields.

// Generated. The first adds zero times each float of the particle to `taint`, which so stays zero until one of them is
// not finite. The second calls shoal_report_field for each field.
float shoal_taint(float taint, Particle p);
void shoal_report_fields(Particle p);

void shoal_report_field(uint field, uint id, vec4 value) {
    if (any(equal(floatBitsToUint(value) & 0x7f800000u, uvec4(0x7f800000u)))) atomicMin(shoal_control.bad_id[field], id);
}

// Halts if the taint says so. The report describes p as it is now, so the host repeats fused steps in smaller parts.
void shoal_check_finite(float taint, Particle p) {
    if (floatBitsToUint(taint) << 1 != 0u) {
        shoal_report_fields(p);
        shoal_halt(SHOAL_NOT_FINITE);
    }
}

void shoal_check_finite(Particle p) { shoal_check_finite(shoal_taint(0.0, p), p); }
