// Runs finish.glsl for each pixel of the output.
layout(binding = 0) restrict writeonly uniform image2D shoal_output;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!shoal_enter_pixel(pixel, imageSize(shoal_output))) return;
    shoal_fragment_main();
    imageStore(shoal_output, pixel, shoal_result);
}
