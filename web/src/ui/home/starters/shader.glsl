// A Shadertoy shader runs as it is: paste one in place of this.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    for (float i = 1.0; i < 6.0; i++) {
        p += 0.6 / i * sin(i * 1.3 * p.yx + 0.5 * iTime + vec2(0.0, i));
    }
    vec3 colour = 0.5 + 0.45 * cos(p.x + p.y + vec3(3.0, 1.4, 0.8));
    fragColor = vec4(colour, 1.0);
}
