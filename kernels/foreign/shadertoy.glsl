// What Shadertoy puts in front of a pass. The user's code knows webgl_NAME as NAME.
// SHOAL_SAMPLER_N is a channel's type, SHOAL_MEASURED has a bit for each channel whose resolution may be read,
// SHOAL_IMAGE is 0 in a buffer, and SHOAL_OLD is 1 for code from the site's days of WebGL 1.
#define GL_ES 1
#define GL_FRAGMENT_PRECISION_HIGH 1
#define __VERSION__ 300
#define __FILE__ 0
#define HW_PERFORMANCE 1

layout(binding = 0) uniform SHOAL_SAMPLER_0 webgl_iChannel0;
layout(binding = 1) uniform SHOAL_SAMPLER_1 webgl_iChannel1;
layout(binding = 2) uniform SHOAL_SAMPLER_2 webgl_iChannel2;
layout(binding = 3) uniform SHOAL_SAMPLER_3 webgl_iChannel3;

vec3 shoal_size(sampler2D channel) { return vec3(textureSize(channel, 0), 1); }
vec3 shoal_size(sampler3D channel) { return vec3(textureSize(channel, 0)); }

#if SHOAL_OLD
vec4 webgl_texture2D(sampler2D channel, vec2 at) { return texture(channel, at); }
vec4 webgl_texture2D(sampler2D channel, vec2 at, float bias) { return texture(channel, at, bias); }
#endif

// Whole pixels. The nudge keeps a fraction such as 280 / 800 from falling into the pixel before.
vec2 shoal_whole(vec2 fraction) { return floor(fraction * shoal_sim.size + 0.01); }

vec3 webgl_iResolution = vec3(shoal_sim.size, 1);
float webgl_iTime = shoal_sim.time, webgl_iGlobalTime = shoal_sim.time;
float webgl_iTimeDelta = shoal_sim.dt, webgl_iFrameRate = 1.0 / shoal_sim.dt, webgl_iSampleRate = 44100.0;
int webgl_iFrame = int(shoal_sim.step);
vec4 webgl_iDate = vec4(2025, 0, 1, mod(43200.0 + shoal_sim.time, 86400.0));
vec4 webgl_iMouse = vec4(shoal_whole(shoal_sim.pointer.held), shoal_whole(shoal_sim.pointer.start)) *
    vec4(1, 1, shoal_sim.pointer.down ? 1 : -1, shoal_sim.pointer.pressed ? 1 : -1);
float webgl_iChannelTime[4];
vec3 webgl_iChannelResolution[4];

// A failed assertion paints its pixel red, green, blue or yellow.
int shoal_failed = -1;
void webgl_st_assert(bool holds, int colour) {
    if (!holds) shoal_failed = max(shoal_failed, colour >= 0 && colour < 3 ? colour : 3);
}
void webgl_st_assert(bool holds) { webgl_st_assert(holds, 0); }

void webgl_mainImage(out vec4 colour, in vec2 pixel);
void shoal_start();

vec4 shoal_pixel(vec2 pixel) {
    shoal_start();
#if SHOAL_MEASURED & 1
    webgl_iChannelResolution[0] = shoal_size(webgl_iChannel0);
#endif
#if SHOAL_MEASURED & 2
    webgl_iChannelResolution[1] = shoal_size(webgl_iChannel1);
#endif
#if SHOAL_MEASURED & 4
    webgl_iChannelResolution[2] = shoal_size(webgl_iChannel2);
#endif
#if SHOAL_MEASURED & 8
    webgl_iChannelResolution[3] = shoal_size(webgl_iChannel3);
#endif
    vec4 colour;
    webgl_mainImage(colour, pixel);
#if SHOAL_IMAGE
    if (shoal_failed >= 0) colour.rgb = vec3(shoal_failed % 3 == 0, shoal_failed % 2 == 1, shoal_failed == 2);
    colour.a = 1.0;
#endif
    return colour;
}
