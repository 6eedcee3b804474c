// Takes a particle through the model's `vertex` hook. The host defines these two.
Particle shoal_particle(uint index);
vec4 shoal_color_value(uint index);

struct ShoalCorner {
    vec3 place, normal, color;
    float size;
    vec2 uv;
};

ShoalCorner shoal_corner(uint index, vec3 offset, vec3 normal, vec2 uv) {
    Particle p = shoal_particle(index);
    vec3 color = shoal_color(shoal_color_value(index));
    Vertex v = Vertex(offset, normal, color, shoal_view.size, uv);
#ifdef SHOAL_HOOK_VERTEX
    shoal_begin();
    vertex(p, v);
#endif
#ifdef SHOAL_COLOR_CHOSEN
    v.color = color;
#endif
    return ShoalCorner(p.position - shoal_view.eye + v.size * v.offset, v.normal, v.color, v.size, v.uv);
}

ShoalCorner shoal_centre(uint index) { return shoal_corner(index, vec3(0.0), vec3(0.0), vec2(0.0)); }

#ifndef SHOAL_POINTS
// Shapes other than points are grids. An instance holds many copies of the shape, as a GPU is slow with tiny ones.
uniform int shoal_copies;
SHOAL_ATTRIBUTE vec4 shoal_knot; // Where it lies in its grid, from 0 to 1; which of the shape's grids that is; which copy.
uint shoal_copy() { return uint(gl_InstanceID * shoal_copies) + uint(shoal_knot.w); }
#endif
