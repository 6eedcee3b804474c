// Copies the depths that the driver has drawn, for sprites and the floor to be tested against.
layout(std430, binding = SHOAL_DEPTHS) restrict writeonly buffer ShoalDepths { float shoal_depths[]; };
uniform sampler2D shoal_source;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (shoal_enter_pixel(pixel, shoal_target)) shoal_depths[shoal_index_of(pixel)] = texelFetch(shoal_source, pixel, 0).x;
}
