// Shadows, lighting, and the model's `shade` hook.
uniform highp sampler2DShadow shoal_shadow;

// The share of the light that reaches a place. Shadows are blurred over `blur` texels, and fade in over `soft` units
// behind what casts them.
float shoal_light_at(vec3 place, vec3 lift, float blur, float soft) {
    vec3 squeeze = shoal_squeeze(place), to_light = shoal_view.light[2];
    float widest = max(squeeze.x, squeeze.y), texel = shoal_shadow_texel() * widest * widest;
    // Lifted off its own surface by as much as the blur reaches into that.
    vec3 lifted = place + texel * (lift * (0.8 + blur) + to_light);
    vec3 at = 0.5 + 0.5 * shoal_in_shadow_map(lifted);
    float rise = 0.5 + 0.5 * shoal_in_shadow_map(lifted + soft * to_light).z - at.z;
    vec2 arm = vec2(blur / SHOAL_SHADOW_SIZE, 0.0);
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        arm = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * arm;
        vec3 tap = at + vec3(arm * sqrt((float(i) + 0.5) / 8.0), rise * float((3 * i) & 7) / 7.0);
        sum += textureLod(shoal_shadow, tap, 0.0);
    }
    return sum / 8.0;
}

float shoal_light_on(vec3 place, vec3 normal) {
    float facing = dot(normal, shoal_view.light[2]);
    return facing > 0.0 ? min(10.0 * facing, 1.0) * shoal_light_at(place, normal, 2.2, 0.0) : 0.0;
}

const vec3 SHOAL_SUN = vec3(1.8, 1.7, 1.55), SHOAL_SKY = vec3(0.3, 0.35, 0.48);

// What a surface sends to the eye, in linear light.
vec3 shoal_satin(Surface s, float sky) {
    vec3 color = shoal_linear(s.color);
    float facing = dot(s.normal, s.to_light);
#ifdef SHOAL_CLOUD
    facing = 0.3 + 0.7 * facing;
#endif
    float gloss = pow(max(dot(s.normal, shoal_unit(s.to_light + s.to_eye)), 0.0), 28.0);
    vec3 ambient = SHOAL_SKY * sky * (0.55 + 0.45 * abs(dot(s.normal, s.to_eye)) + 0.45 * dot(s.normal, shoal_view.up));
    vec3 direct = (color + 0.005) * SHOAL_SUN * s.light;
    return color * ambient + direct * max(facing, 0.0) + 0.14 * gloss * (direct.r + direct.g + direct.b);
}

// A fibre mirrors light into a cone about itself. There is one white highlight off its surface, and a wider one, a
// little further along, that has passed through it and taken its colour.
vec3 shoal_fibre(Surface s, float tilt) {
    vec3 color = shoal_linear(s.color);
    float along = dot(s.tangent, s.to_light), diffuse = sqrt(max(1.0 - along * along, 0.0));
    float off_cone = dot(s.tangent, shoal_unit(s.to_light + s.to_eye)) + tilt;
    vec2 highlights = (off_cone + vec2(0.05, -0.12)) / vec2(0.085, 0.22);
    highlights = exp(-highlights * highlights);
    float rounded = 0.75 + 0.25 * dot(s.normal, s.to_light);
    vec3 direct = color * (0.5 * diffuse * rounded + 0.6 * highlights.y) + 0.11 * highlights.x;
    // Hanging hair would miss both, as the light is high. A fill from the eye gives it a sheen.
    float off_eye = (dot(s.tangent, s.to_eye) + tilt) / 0.11, sheen = exp(-off_eye * off_eye);
    vec3 fill = (0.8 * color + 0.05) * sheen * (0.25 + 0.75 * s.light);
    return color * SHOAL_SKY * (0.6 + 0.3 * s.light) + direct * SHOAL_SUN * s.light + fill;
}

Surface shoal_surface(vec3 place, vec3 normal, vec3 color, vec2 uv, float light) {
    vec3 to_light = shoal_view.light[2], none = vec3(0.0);
    return Surface(shoal_view.eye + place, normal, -shoal_unit(place), to_light, none, color, uv, light, none);
}

// Brings light into the display's range, still linear.
vec3 shoal_toned(vec3 light) { return 1.0 - exp(-1.5 * light); }

// A pixel of the picture, from the light that the surface sends.
vec4 shoal_pixel(Surface s, vec3 place, vec3 light) {
#ifdef SHOAL_HAZE
    // With no floor to stand on, things show their distance by fading.
    light *= mix(0.22, 1.0, smoothstep(0.0, 0.85, shoal_forwardness(place)));
#endif
    vec3 color = shoal_toned(light);
#ifdef SHOAL_HOOK_SHADE
    shoal_begin();
    s.lit = shoal_display(color);
    color = shoal_linear(clamp(shade(s), 0.0, 1.0));
#endif
    return vec4(color, shoal_nearness(place));
}
