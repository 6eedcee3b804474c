// Readies the depths for sprites and the floor: as the driver has drawn them with shoal_drawn, and else at their far end.
// With shoal_blanks it also empties the picture, which a large GPU does faster this way than by a clear.
layout(std430, binding = SHOAL_DEPTHS) restrict writeonly buffer ShoalDepths { float shoal_depths[]; };
layout(binding = 0) restrict writeonly uniform image2D shoal_painted;
uniform sampler2D shoal_source;
uniform bool shoal_drawn, shoal_blanks;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!shoal_enter_pixel(pixel, shoal_target)) return;
    shoal_depths[shoal_index_of(pixel)] = shoal_drawn ? texelFetch(shoal_source, pixel, 0).x : 1.0;
    if (shoal_blanks) imageStore(shoal_painted, pixel, vec4(0.0));
}
