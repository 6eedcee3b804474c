// Makes a level of a mipmap from the one above it.
layout(binding = 0) restrict writeonly uniform image2D shoal_half;
uniform sampler2D shoal_source;
uniform float shoal_level;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (shoal_enter_pixel(pixel, imageSize(shoal_half)))
        imageStore(shoal_half, pixel, textureLod(shoal_source, shoal_at, shoal_level - 1.0));
}
