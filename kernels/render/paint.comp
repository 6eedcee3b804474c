// Shades each pixel for the sprite that cover.comp found there, and frees it for the next.
layout(std430, binding = SHOAL_OWNERS) restrict buffer ShoalOwners { uint shoal_owners[]; };
layout(binding = 0) restrict writeonly uniform image2D shoal_painted;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!shoal_enter_pixel(pixel, shoal_target)) return;
    uint owner = shoal_owners[shoal_index_of(pixel)];
    if (owner == ~0u) return;
    shoal_owners[shoal_index_of(pixel)] = ~0u;
    ShoalSprite sprite;
    shoal_choose_row(owner);
    if (shoal_place_sprite(sprite) && shoal_fill_pixel(sprite, pixel)) imageStore(shoal_painted, pixel, shoal_result);
}
