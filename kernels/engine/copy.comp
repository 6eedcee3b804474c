// Copies the arrays, four words a thread. Unlike a copy by the driver, it does nothing after a halt.
layout(std430, binding = SHOAL_ARRAYS) restrict readonly buffer ShoalArrays { uvec4 source[]; };
layout(std430, binding = SHOAL_NEW_ARRAYS) restrict writeonly buffer ShoalNewArrays { uvec4 target[]; };

void main() {
    if (!shoal_idle()) target[shoal_thread] = source[shoal_thread];
}
