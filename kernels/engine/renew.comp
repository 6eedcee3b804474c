// Ends the step of record shoal_args.x: closes the ranks of the dead, and adds the newborn behind the survivors.
layout(std430, binding = SHOAL_DEATHS) restrict buffer ShoalDeaths { uint shoal_deaths[]; };

// Generated.
uint shoal_births();

void main() {
    if (shoal_idle()) return;
    uvec2 before = shoal_control.population[shoal_call[0].w];
    uint survivors = before.x - shoal_start(before.x);
    if (shoal_thread < before.x) {
        ShoalWords w = shoal_load(shoal_thread);
        uint rank = shoal_rank(shoal_thread, w), new_rank = rank - shoal_start(rank);
        if (SHOAL_NEIGHBOURS != 0) w.at[SHOAL_WORDS - 1] = new_rank;
        if (shoal_deaths[rank] == 0u) shoal_store(new_rank, w);
        else shoal_deaths[rank] = 0u;
    }
    // Every thread draws the same numbers, apart from those of prepare.
    shoal_enter_record(shoal_args.x, ~0u, 2u);
    uint births = min(shoal_births(), shoal_run.count - survivors);
    if (shoal_thread < births) shoal_create(shoal_args.x, survivors + shoal_thread, before.y + shoal_thread);
    if (shoal_thread == 0u) shoal_control.population[shoal_call[0].w ^ 1u] = uvec2(survivors, before.y) + births;
    shoal_check_loops();
}
