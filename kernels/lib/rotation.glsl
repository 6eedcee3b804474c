// The rotation that turns +z to `direction` and keeps +y as near to up as it can. For zero it is the identity.
mat3 facing(vec3 direction) {
    // Dividing by the largest component first keeps the squares within float range.
    float level = max(abs(direction.x), abs(direction.z)), largest = max(level, abs(direction.y));
    vec3 forward = largest > 1e-37 ? normalize(direction / largest) : vec3(0.0, 0.0, 1.0);
    vec3 side = level > 1e-37 ? normalize(vec3(direction.z, 0.0, -direction.x) / level) : vec3(1.0, 0.0, 0.0);
    return mat3(side, cross(forward, side), forward);
}
