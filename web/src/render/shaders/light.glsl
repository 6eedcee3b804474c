// The cloud's centre in view space, and its radius.
uniform vec4 bounds;

// The light moves with the camera, so the cloud is lit from the upper left on every side.
const vec3 LIGHT = normalize(vec3(-0.6, 0.68, 0.42));
const vec3 LIGHT_RIGHT = normalize(vec3(LIGHT.z, 0.0, -LIGHT.x));
const vec3 LIGHT_UP = cross(LIGHT, LIGHT_RIGHT);

// A view-space position as the light sees it: xy from -1 to 1 across the shadow map, and z away from the light.
vec3 light_space(vec3 seen) {
    vec3 p = (seen - bounds.xyz) / bounds.w;
    return vec3(dot(p, LIGHT_RIGHT) / 1.4, dot(p, LIGHT_UP) / 1.4, -dot(p, LIGHT));
}

// Normalised u16 positions are (1, 1, 1) for a point that travels in the escape list.
bool is_escaped(vec3 quantised) { return all(greaterThan(quantised, vec3(65534.5 / 65535.0))); }

const vec4 HIDDEN = vec4(2.0, 2.0, 2.0, 1.0);
