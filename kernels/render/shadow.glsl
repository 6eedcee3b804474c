// Draws the depths that cover.comp has found into the shadow map, which no compute shader can write. NVIDIA's driver
// would take an upload from a buffer through the host.
#ifdef SHOAL_VERTEX_STAGE
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }
#else
layout(std430, binding = SHOAL_DEPTHS) restrict readonly buffer ShoalDepths { float shoal_depths[]; };

void main() { gl_FragDepth = shoal_depths[int(gl_FragCoord.y) * int(SHOAL_SHADOW_SIZE) + int(gl_FragCoord.x)]; }
#endif
