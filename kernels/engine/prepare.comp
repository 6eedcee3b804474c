// Writes the records of the next steps, a thread each. shoal_args.xy is the first of those steps.
layout(std140, binding = SHOAL_SCRATCH) restrict writeonly buffer ShoalNewRecords { ShoalRecord shoal_new_records[]; };

#if SHOAL_PER_STEP
PerStep shoal_values;

// Generated.
void shoal_prepare();
void shoal_clear_values();
void shoal_store_values(uint record);
#endif

void main() {
    if (shoal_idle()) return;
    shoal_control.drift = shoal_control.crowded = 0u;
    uint carry, low = uaddCarry(shoal_args.x, shoal_thread, carry), high = shoal_args.y + carry;
    double steps = double(high) * 4294967296.0lf + double(low) - shoal_own.origin_step;
    double time = shoal_own.origin_time + steps * shoal_own.exact_dt;
    uint record = shoal_member * shoal_run.records_each + shoal_thread;
    shoal_enter(low, high, time, float(time), 0u, 2u);
    shoal_new_records[record].exact_time = time;
    shoal_new_records[record].time = float(time);
    shoal_new_records[record].step = uvec2(low, high);
#if SHOAL_PER_STEP
    shoal_clear_values();
    shoal_begin();
    shoal_prepare();
    shoal_store_values(record);
    shoal_check_loops();
#endif
}
