// Follows screen.glsl. Shows a picture, whose first row is its top one, in a part of the canvas.
uniform sampler2D picture, past;
uniform float glide; // From 0 for the picture before to 1.
uniform vec4 area;   // Its upper left corner and size, in shares of the canvas.
out vec4 shoal_result;

void main() {
    vec2 uv = (vec2(shoal_at.x, 1.0 - shoal_at.y) - area.xy) / area.zw;
    vec3 color = texture(picture, uv).rgb;
    if (glide < 1.0) color = mix(texture(past, uv).rgb, color, max(glide, 0.0));
    shoal_result = vec4(uv == clamp(uv, 0.0, 1.0) ? color : vec3(7.0, 10.0, 17.0) / 255.0, 1.0);
}
