// v at length 1, or zero for zero. Unlike normalize(), it holds where the squared length leaves float range.
vec3 unit(vec3 v) {
    float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    v *= largest > 1e15 ? 1e-25 : largest < 1e-15 ? 1e25 : 1.0;
    return v * inversesqrt(max(dot(v, v), 1e-36));
}
