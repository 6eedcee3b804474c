// Does the driver's part for a point, or for the square of a sphere.

// In pixels.
struct ShoalSprite { vec2 low, high; };

void shoal_choose_row(uint row) {
    shoal_row = row;
#ifndef SHOAL_PROPS
    shoal_slot = shoal_slot_of(row);
#endif
}

// Threads that go by slot load adjacent memory.
void shoal_choose_slot(uint slot) {
#ifdef SHOAL_PROPS
    shoal_row = slot;
#else
    shoal_slot = slot;
    shoal_row = shoal_row_of(slot);
#endif
}

vec2 shoal_clip_pixel() { return (0.5 + 0.5 * shoal_clip.xy / shoal_clip.w) * vec2(shoal_target); }

// Runs the vertex stage for the chosen particle. False if it is hidden.
#ifdef SHOAL_POINTS
bool shoal_place_sprite(out ShoalSprite sprite) {
    shoal_vertex_main();
    sprite = ShoalSprite(shoal_clip_pixel() - 0.5 * shoal_point_size, shoal_clip_pixel() + 0.5 * shoal_point_size);
    shoal_frag_depth = 0.5 + 0.5 * shoal_clip.z / shoal_clip.w;
    return abs(shoal_clip.z) <= shoal_clip.w;
}
#else
bool shoal_place_sprite(out ShoalSprite sprite) {
    sprite = ShoalSprite(vec2(1e30), vec2(-1e30));
    // The least and the greatest distances of the corners inside the sides of the view and its near plane.
    vec4 sides = vec4(-1.0);
    vec2 near = vec2(1e30, -1.0);
    for (int corner = 0; corner < 4; corner++) {
        shoal_knot = vec4(corner & 1, corner >> 1, 0.0, 0.0);
        shoal_vertex_main();
        sprite = ShoalSprite(min(sprite.low, shoal_clip_pixel()), max(sprite.high, shoal_clip_pixel()));
        sides = max(sides, vec4(shoal_clip.w - shoal_clip.xy, shoal_clip.w + shoal_clip.xy));
        near = vec2(min(near.x, shoal_clip.w), max(near.y, shoal_clip.w + shoal_clip.z));
    }
    if (near.x <= 0.0) sprite = ShoalSprite(vec2(0.0), vec2(shoal_target));
    shoal_frag_depth = 0.5 + 0.5 * shoal_clip.z / shoal_clip.w;
    return all(greaterThan(sides, vec4(0.0))) && near.y > 0.0;
}
#endif

// The first pixel whose centre lies in the sprite, and the number of them along each axis.
ivec4 shoal_sprite_pixels(ShoalSprite sprite) {
    ivec2 first = ivec2(ceil(clamp(sprite.low - 0.5, vec2(0.0), vec2(shoal_target))));
    return ivec4(first, max(ivec2(ceil(clamp(sprite.high - 0.5, vec2(0.0), vec2(shoal_target)))) - first, 0));
}

// Runs the fragment stage, and tells whether the sprite covers the pixel.
bool shoal_fill_pixel(ShoalSprite sprite, ivec2 pixel) {
    shoal_enter_pixel(pixel, shoal_target);
    vec2 within = (shoal_frag_coord.xy - sprite.low) / (sprite.high - sprite.low);
#if defined(SHOAL_POINTS)
    shoal_point_coord = vec2(within.x, 1.0 - within.y);
#elif defined(SHOAL_CASTING)
    shoal_aim = mat2x3(shoal_view.light) * (2.0 * within - 1.0);
#else
    vec3 ray = shoal_unit(shoal_ray(shoal_at));
    float along = dot(shoal_ball.xyz, ray);
    shoal_aim = (along * ray - shoal_ball.xyz) / shoal_ball.w;
    if (along <= 0.0) return false;
#endif
    shoal_fragment_main();
    return !shoal_discarded && shoal_frag_depth >= 0.0;
}
