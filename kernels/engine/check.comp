// Looks for values that are not finite in a state that was uploaded.
void main() {
    if (!shoal_vacant()) shoal_check_finite(shoal_unpack(shoal_thread, shoal_load(shoal_thread)));
}
