// Writes the records of the next steps, a thread each. shoal_args.xy is the first of those steps.
layout(std140, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalNewRecords { ShoalRecord shoal_new_records[]; };

void main() {
    if (shoal_idle()) return;
    uint carry, low = uaddCarry(shoal_args.x, shoal_thread, carry), high = shoal_args.y + carry;
    double steps = double(high) * 4294967296.0lf + double(low) - shoal_run.origin_step;
    double time = shoal_run.origin_time + steps * shoal_run.exact_dt;
    shoal_enter(ShoalSim(shoal_run.count, low, high, shoal_run.dt, float(time), time), 0u, 2u);
    PerStep values = shoal_no_values();
    shoal_prepare(values);
    shoal_new_records[shoal_thread] = ShoalRecord(time, low, high, float(time), values);
    shoal_check_loops();
}
