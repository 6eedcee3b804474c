// Each column is green if one of the rules of WebGL 1 and GLSL Sandbox holds, and red if not. The browser tests check
// this file in WebGL.
#extension GL_OES_standard_derivatives : enable
precision mediump float;

uniform float time, never_set;
uniform vec2 resolution, surfaceSize;
uniform vec3 mouse; // The site gives only a vec2.
varying vec2 surfacePosition;

float later = time + 1.0, latest = 2.0 * later;
vec2 centre = 0.5 * resolution;

float round(float x) { return x + 0.25; }
float texture(float uint) { return -uint; }
float tanh(float smooth) { return smooth + 3.0; }

bool holds(int rule) {
    if (rule == 0) return latest == 2.0 * (time + 1.0) && centre.x + centre.x == resolution.x;
    if (rule == 1) return never_set == 0.0 && mouse == vec3(0);
    if (rule == 2) return round(1.0) == 1.25 && texture(2.0) == -2.0 && tanh(0.0) == 3.0;
    if (rule == 3) return distance(surfacePosition, (gl_FragCoord.xy - centre) / resolution.y) < 0.01;
    if (rule == 4) return distance(surfaceSize, vec2(resolution.x / resolution.y, 1)) < 0.001;
#if __VERSION__ == 100 && defined(GL_ES) && defined(GL_OES_standard_derivatives)
    float sum;
    for (int turn = 0; turn < 3; turn++) {
        float one;
        sum += ++one;
    }
    return sum == 3.0;
#endif
}

void main(void) {
    float slope = dFdx(gl_FragCoord.x);
    if (holds(int(mod(gl_FragCoord.x, 6.0))) && slope == 1.0) gl_FragColor.g += 1.0;
    else gl_FragColor.r += 1.0;
}
