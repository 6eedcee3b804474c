// Stands in for the hooks of a model that has none.
struct Particle { uint id; vec3 position; };
struct Vertex { vec3 offset, normal, color; float size; vec2 uv; };
struct Surface { vec3 position, normal, to_eye, to_light, tangent, color; vec2 uv; float light; vec3 lit; };
