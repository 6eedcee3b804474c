// Adds up the light of additive points, in whole levels, so that the order doesn't matter.
//
// One atomic adds the low ten bits of all three channels. The rest, and what overflows, goes to the carries. Each
// channel's carries also spill into the next channel, and expose.comp takes them out again.
layout(std430, binding = SHOAL_LIGHT) restrict buffer ShoalLight { uint shoal_light[]; };
layout(std430, binding = SHOAL_CARRIES) restrict buffer ShoalCarries { uint shoal_carries[]; };
uniform float shoal_levels; // In a unit of light.
uniform int shoal_taps;     // A point that covers more pixels puts its light into this many, picked at random.

void shoal_add_light(ivec2 pixel, vec3 light, float dither) {
    uvec3 levels = uvec3(min(light * shoal_levels + dither, 1e9));
    levels.g += levels.r >> 10;
    levels.b += levels.g >> 10;
    uvec3 low = levels & 1023u;
    uint index = shoal_index_of(pixel), before = atomicAdd(shoal_light[index], low.r | low.g << 10 | low.b << 20);
    uvec3 sums = (uvec3(before) >> uvec3(0, 10, 20) & 1023u) + low;
    sums.g += sums.r >> 10;
    sums.b += sums.g >> 10;
    uvec3 carries = (levels >> 10) + (sums >> 10);
    for (uint c = 0u; c < 3u; c++)
        if (carries[c] != 0u) atomicAdd(shoal_carries[3u * index + c], carries[c]);
}

void main() {
    if (shoal_invocation() >= shoal_view.count) return;
    ShoalSprite sprite;
    shoal_choose_slot(shoal_invocation());
    if (!shoal_place_sprite(sprite)) return;
    ivec4 box = shoal_sprite_pixels(sprite);
    float area = shoal_point_size * shoal_point_size;
    bool sampled = area > float(shoal_taps);
    uint seed = shoal_row * 0x9e3779b9u;
    seed = (seed ^ seed >> 15) * 0x735a2d97u;
    ivec2 at = ivec2(0);
    for (int i = 0; i < (sampled ? shoal_taps : box.z * box.w); i++) {
        seed = seed * 747796405u + 2891336453u;
        vec3 random = vec3(uvec3(seed ^ seed >> 16) >> uvec3(0, 11, 22) & 1023u) / 1024.0;
        ivec2 pixel = box.xy + at;
        at = at.x + 1 < box.z ? at + ivec2(1, 0) : ivec2(0, at.y + 1);
        ShoalSprite seen = sprite;
        if (sampled) {
            // Drawn from the splat's falloff, which is (1 - r^2)^2. The pixel then gets the splat's centre.
            float reach = 0.5 * shoal_point_size * sqrt(1.0 - pow(1.0 - random.x, 1.0 / 3.0)), angle = 6.2831853 * random.y;
            pixel = ivec2(floor(0.5 * (sprite.low + sprite.high) + reach * vec2(cos(angle), sin(angle))));
            seen = ShoalSprite(vec2(pixel), vec2(pixel + 1));
        }
        if (shoal_enter_pixel(pixel, shoal_target) && shoal_fill_pixel(seen, pixel))
            shoal_add_light(pixel, shoal_result.rgb * (sampled ? 0.2618 * area / float(shoal_taps) : 1.0), random.z);
    }
}
