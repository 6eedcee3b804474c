// A pass along the strands, a thread each, for record shoal_args.x.

// Generated.
void shoal_follow(inout Particle p, inout Particle before);

uint shoal_vertex_slot(uint vertex) {
    return SHOAL_NEIGHBOURS != 0 ? shoal_slot_of(shoal_thread * SHOAL_STRAND_LENGTH + vertex) : vertex * shoal_run.strands + shoal_thread;
}

void shoal_finish_vertex(Particle p, uint vertex) {
    uint id = shoal_thread * SHOAL_STRAND_LENGTH + vertex;
    shoal_identify(p, id);
    shoal_store(shoal_vertex_slot(vertex), shoal_pack(p, id));
    shoal_check_finite(p);
}

void main() {
    if (shoal_idle()) return;
    ShoalWords next = shoal_load(shoal_vertex_slot(0u));
    Particle before = shoal_unpack(0u, next);
    shoal_identify(before, shoal_thread * SHOAL_STRAND_LENGTH);
    // The bound is hidden from the compiler, which would unroll the model's code for each vertex.
    for (uint vertex = shoal_run.two - 2u; vertex < SHOAL_STRAND_LENGTH; vertex++) {
        Particle p = shoal_unpack(0u, next);
        uint id = shoal_thread * SHOAL_STRAND_LENGTH + vertex;
        shoal_identify(p, id);
        // This load is under way while the model's code runs.
        next = shoal_load(shoal_vertex_slot(min(vertex + 1u, SHOAL_STRAND_LENGTH - 1u)));
        shoal_enter_record(shoal_args.x, id, 0u);
        if (vertex == 0u) shoal_begin();
        shoal_follow(p, before);
        if (vertex > 0u) shoal_finish_vertex(before, vertex - 1u);
        before = p;
        shoal_identify(before, id);
    }
    shoal_finish_vertex(before, SHOAL_STRAND_LENGTH - 1u);
    shoal_check_loops();
}
