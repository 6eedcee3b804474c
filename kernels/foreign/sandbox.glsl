// What GLSL Sandbox offers a shader. The user's code knows webgl_NAME as NAME.
#define GL_ES 1
#define GL_FRAGMENT_PRECISION_HIGH 1
#define GL_OES_standard_derivatives 1
#define __VERSION__ 100
#define __FILE__ 0

#define texture2D texture
#define texture2DProj textureProj
#define textureCube texture

vec4 shoal_colours[1];
#define gl_FragData shoal_colours
#define gl_FragColor shoal_colours[0]

// The site clears the picture before each frame, so a discarded pixel is black. WebGL 1's loops end all the same.
bool shoal_discarded;
#define discard shoal_discarded = true

float webgl_time = shoal_sim.time;
vec2 webgl_resolution = shoal_sim.size;
// A pointer that has never moved counts as being in the middle.
vec2 webgl_mouse = shoal_sim.pointer.position == vec2(0) ? vec2(0.5) : shoal_sim.pointer.position;
vec2 webgl_surfaceSize = shoal_sim.size / shoal_sim.size.y;
vec2 webgl_surfacePosition = (gl_FragCoord.xy - 0.5 * shoal_sim.size) / shoal_sim.size.y;

void webgl_main();
void shoal_start();

vec4 shoal_pixel(vec2 pixel) {
    shoal_start();
    webgl_main();
    return shoal_discarded ? vec4(0) : gl_FragColor;
}
