// Each column is green if one of WebGL 2's rules holds, and red if not. The browser tests check this file in WebGL.
#ifdef GL_ES
precision mediump float;
precision lowp sampler2D;
#endif

// Zero at run time, which no compiler can know.
#define ZERO min(iFrame, 0)
// A driver that leaves a variable as it is gives it the value from the turn before.
#define THRICE(statements) for (int turn = ZERO; turn < 3; turn++) { statements }

struct Ray { vec3 from, to; int hits[2]; };
struct Scene { Ray rays[2]; bool lit; mat2 turn; };
float total;
Scene scene;

bool locals_start_at_zero() {
    float sum = 0.0;
    THRICE(float a; highp vec3 b; mat2 c; uint d; bool e; sum += ++a + ++b.z + ++c[1][1] + float(++d) + float(e = !e);)
    for (int turn = ZERO; turn < 3; turn++)
        for (float i, step_size = 1.0, t; i++ < 2.0; sum += t) t += step_size;
    return sum == 15.0 + 9.0;
}

bool aggregates_start_at_zero() {
    int sum = 0;
    for (int turn = ZERO; turn < 3; turn++) {
        const int N = 40;
        int[2] pair, other;
        int list[N], first = ++list[turn * ZERO];
        Scene s, copy = s;
        struct { int n; } nameless;
        sum += ++pair[1] + ++other[0] + first + ++list[39] + ++s.rays[1].hits[1] + ++copy.rays[1].hits[1] + ++nameless.n;
    }
    return sum == 21;
}

bool globals_start_at_zero() { return ++total == 1.0 && ++scene.rays[1].hits[ZERO] == 1 && !scene.lit; }

#define V vec2
#define DECLARE(name) V name, spare
bool macros_hide_no_declaration() {
    float sum = 0.0;
    THRICE(DECLARE(v); sum += ++v.x + ++spare.y;)
    return sum == 6.0;
}

void add_one(out float x, inout float kept, out Ray ray) {
    x += 1.0;
    kept += 1.0;
    ray.hits[1]++;
}
bool out_parameters_start_at_zero() {
    float x = 5.0, kept = 5.0;
    Ray ray;
    THRICE(add_one(x, kept, ray);)
    return x == 1.0 && kept == 8.0 && ray.hits[1] == 1;
}

vec2 sometimes(int n) {
    if (n == 0) return vec2(7);
}
bool a_missing_result_is_zero() {
    vec2 sum = vec2(0);
    THRICE(sum += sometimes(turn);)
    return sum == vec2(7);
}

bool structs_have_scopes() {
    {
        struct Ray { float length; };
        Ray inner;
        if (inner.length != 0.0) return false;
    }
    Ray Ray;
    return Ray.hits.length() == 2 && Ray.to == vec3(0);
}

bool indices_are_clamped() {
    int far = 1000000 + ZERO, list[3] = int[3](1, 2, 3);
    Scene s;
    s.rays[far].hits[-far] = 4;
    return list[far] == 3 && list[-far] == 1 && vec2(5, 6)[ZERO] == 5.0 && s.rays[1].hits[0] == 4 &&
           list[list[uint(ZERO)]] == 2 && iResolution.yz[far] == 1.0 && s.turn[far][far] == 0.0;
}

float fma(float a, float b, float c) { return a + b + c; }
float noise1(float x) { return 2.0 * x; }
int bitCount(int packed) { return -packed; }
struct dmat2 { float buffer, shared; };
bool desktop_names_are_free() {
    float precise = 1.0, float16_t = 2.0, lerp = 3.0, clamp = 4.0, pixel[2];
    dmat2 float2 = dmat2(precise, float16_t);
    return fma(float2.buffer, float2.shared, lerp) == 6.0 && noise1(clamp) == 8.0 && bitCount(3) == -3 && pixel[ZERO] == 0.0;
}

#define iTime (iTime + 100.0)
#define TWICE(f, x) f(f(x))
#define SQUARE(x) ((x) * (x))
#define NAME_OF_SQUARE SQUARE
#define NOTHING()
#define LONG_SUM 1 + \
    2 /* A comment doesn't
    end a directive. */ + 3
bool macros_expand_as_in_c() {
    int SQUARE = 3; // A backslash carries this comment on. \
    SQUARE = 4;
    NOTHING()
    return iTime >= 100.0 && iTime < 200.0 && TWICE(NAME_OF_SQUARE, SQUARE) == 81 && LONG_SUM == 6 &&
           SQUARE(max(1,
                      2)) == 4 && 1.e+1 + .5E1f == 15.0 && 0xE +1 == 15;
}

bool conditions_know_webgl() {
#if __VERSION__ != 300 || !defined(GL_ES) || defined GL_core_profile || GL_FRAGMENT_PRECISION_HIGH != 1
    Prose that's skipped may hold anything: "é", $, @.
#if 1
#error Not reached
#endif
#elif 2 + 3 * 4 == 14 && (1 << 4 | 0x3) == 023 && -7 / 2 == -3 && 7 % 4 > ~0 && 8 - 4 - 2 == 2 && HW_PERFORMANCE
#undef NOTHING
#ifndef NOTHING
    return __LINE__ == 123;
#endif
#else
#endif
    return false;
}

#define UNTIL(condition) for (;;) if (condition) break; else
// Neighbouring pixels leave these at different times.
bool loops_end_for_each_pixel(int row) {
    int a = row, b = row, c = row, seen = 0, last = 0;
    UNTIL((seen = ++a) > 9) continue;
    for (; (last = b++) < 9;);
    while (c++ < 9);
    return seen == 10 && last == 9 && b == 10 && c == 10;
}

bool derivatives_work(vec2 pixel) { return dFdx(3.0 * pixel.x) == 3.0 && fwidth(gl_FragCoord.y) == 1.0; }

void mainImage(out vec4 colour, in vec2 pixel) {
    bool holds[] = bool[](derivatives_work(pixel), locals_start_at_zero(), aggregates_start_at_zero(), globals_start_at_zero(),
                          macros_hide_no_declaration(), out_parameters_start_at_zero(), a_missing_result_is_zero(),
                          structs_have_scopes(), indices_are_clamped(), desktop_names_are_free(),
                          macros_expand_as_in_c(), conditions_know_webgl(), loops_end_for_each_pixel(int(pixel.y) % 8));
    colour[int(holds[int(pixel.x) % holds.length()])] += 1.0;
}
