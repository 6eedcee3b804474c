// What the draw hooks of every model can use, in GLSL ES 3.00.
precision highp float;
precision highp int;
struct Vertex { vec3 offset, normal, color; float size; vec2 uv; };
struct Surface { vec3 position, normal, to_eye, to_light, tangent, color; vec2 uv; float light; vec3 lit; };
struct ShoalSim { float time, dt; uint count; };
uniform ShoalSim sim;
