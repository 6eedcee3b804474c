// Where a ball of `radius` at `position` meets a solid. The normal has length 1 and points out of the solid.
// The depth is the overlap, and is negative when they are apart.
struct Contact { vec3 normal; float depth; };

// The sphere is (centre, radius). With a radius of 0 or less it touches nothing. At its very centre, out is up.
Contact sphere_contact(vec3 position, float radius, vec4 sphere) {
    vec3 away = position - sphere.xyz;
    float gap = length(away);
    return Contact(gap > 1e-18 ? away / gap : vec3(0.0, 1.0, 0.0), sphere.w > 0.0 ? sphere.w + radius - gap : -1e30);
}

// The plane is (unit normal, offset), and solid where dot(normal, x) < offset. A floor at height h is (0, 1, 0, h).
Contact plane_contact(vec3 position, float radius, vec4 plane) {
    return Contact(plane.xyz, plane.w + radius - dot(plane.xyz, position));
}

// A solid box between two corners. From inside, out is through the nearest face.
Contact box_contact(vec3 position, float radius, vec3 low, vec3 high) {
    vec3 away = position - clamp(position, low, high);
    float gap = length(away);
    if (gap > 1e-18) return Contact(away / gap, radius - gap);
    vec3 inside = min(position - low, high - position);
    vec3 side = 2.0 * step(high - position, position - low) - 1.0;
    float depth = min(inside.x, min(inside.y, inside.z));
    vec3 axis = depth == inside.y ? vec3(0.0, 1.0, 0.0) : depth == inside.x ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 0.0, 1.0);
    return Contact(side * axis, radius + depth);
}

void push_out(inout vec3 position, Contact contact) { position += max(contact.depth, 0.0) * contact.normal; }

// Pushes out, and turns back the share `restitution` of the speed into the solid. Sliding loses up to `friction` times
// the change in that speed.
void bounce_off(inout vec3 position, inout vec3 velocity, Contact contact, float restitution, float friction) {
    if (contact.depth <= 0.0) return;
    push_out(position, contact);
    float outward = dot(velocity, contact.normal), kick = max(-outward, 0.0) * (1.0 + restitution);
    vec3 slide = velocity - outward * contact.normal;
    velocity += kick * contact.normal - slide * min(1.0, friction * kick * inversesqrt(dot(slide, slide) + 1e-30));
}
