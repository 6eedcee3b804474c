// Copies the particles, for a pass that may not write them all.
void main() {
    if (!shoal_vacant()) shoal_store(shoal_thread, shoal_load(shoal_thread));
}
