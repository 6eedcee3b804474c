/*{ "size": [160, 96], "params": {"noise": {"type": "float", "default": 0}} }*/
// Soft colours that drift, under as much fresh noise as is asked for.
vec4 pixel(vec2 at) {
    vec3 waves = 0.5 + 0.3 * sin(vec3(at.x, at.y, at.x + at.y) / 19.0 + 6.0 * sim.time);
    return vec4(waves + params.noise * (random() - 0.5), 1.0);
}
