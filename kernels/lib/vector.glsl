// v at length 1, or zero for zero. Unlike normalize(), it holds where the squared length leaves float range.
vec3 unit(vec3 v) {
    float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    v *= largest > 1e15 ? 1e-25 : largest < 1e-15 ? 1e25 : 1.0;
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

// The rotation that turns +z to `direction` and keeps +y as near to up as it can. For zero it is the identity.
mat3 facing(vec3 direction) {
    vec3 forward = unit(direction);
    if (dot(forward, forward) < 0.5) forward = vec3(0.0, 0.0, 1.0);
    vec3 side = unit(vec3(forward.z, 0.0, -forward.x));
    if (dot(side, side) < 0.5) side = vec3(1.0, 0.0, 0.0);
    return mat3(side, cross(forward, side), forward);
}
