// Counts the particles of each bucket. A step does this itself; this pass is for a state that came another way.
void main() {
    if (!shoal_vacant()) shoal_bin(shoal_slot, shoal_load(shoal_slot));
}
