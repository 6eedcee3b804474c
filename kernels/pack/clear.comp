// Zeroes a buffer. On the H100, glClearBufferData takes the graphics pipeline, and longer than the whole sort.
layout(std430, binding = PACK_OUTPUT) restrict writeonly buffer PackCleared { uvec4 quads[]; };

void main() {
    if (pack_thread < pack_threads) quads[pack_thread] = uvec4(0);
}
