// How many to bear in this step. Each count is the difference between two running totals, which are worked out from
// the step's number. So nothing is lost to rounding however long the run, and a change of rate brings no backlog.
double shoal_steps_done() { return 4294967296.0lf * double(sim.step_high) + double(sim.step); }

uint shoal_between(double before, double after) { return uint(clamp(after - before, 0.0lf, 4294967295.0lf)); }

// `rate` births per unit of time, evenly spread. After n steps the total is n * rate * dt, rounded.
uint emit_rate(float rate) {
    precise double each = double(rate * sim.dt), done = shoal_steps_done();
    precise double before = floor(each * done + 0.5lf), after = floor(each * (done + 1.0lf) + 0.5lf);
    return shoal_between(before, after);
}

// `size` births in the first step, and in each step that starts nearest to a multiple of `period`. With a period of 0
// or less, only in the first.
uint emit_bursts(uint size, float period) {
    precise double each = period > 0.0 ? double(sim.dt) / double(period) : 1e-30lf, done = shoal_steps_done();
    precise double before = ceil(each * max(done - 0.5lf, 0.0lf)), after = ceil(each * (done + 0.5lf));
    return shoal_between(double(size) * before, double(size) * after);
}
