// Writes the model's starting state. With shoal_args.x, each particle keeps the id that its slot holds.
void main() {
    if (shoal_vacant()) return;
    uint rank = shoal_rank_at_home(shoal_thread), id = rank;
    if (SHOAL_POPULATION != 0 && shoal_args.x != 0u) id = shoal_unpack(shoal_thread, shoal_load(shoal_thread)).id;
    shoal_create(0u, rank, id);
    shoal_check_loops();
}
