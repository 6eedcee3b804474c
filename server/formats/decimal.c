#include "formats/decimal.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, WORD_DIGITS = 19, EXACT_POWER = 22, EXACT_LONG_POWER = LDBL_MANT_DIG >= 64 ? 27 : -1 };

static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                              1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27,
                              1e28, 1e29, 1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38, 1e39, 1e40, 1e41,
                              1e42, 1e43, 1e44, 1e45, 1e46, 1e47, 1e48, 1e49, 1e50, 1e51, 1e52, 1e53, 1e54};

static const char *take_digits(const char *at, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; at < end && (unsigned char)(*at - '0') < 10; at++) sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* One operation on exact operands rounds as strtod does. Through a long double it rounds twice, which matters only if
 * the first result lies midway between two doubles. */
static bool scale_exactly(uint64_t digits, long power, double *value) {
    long steps = labs(power);
    if (digits >> DBL_MANT_DIG == 0 && steps <= EXACT_POWER) {
        *value = power < 0 ? (double)digits / tens[steps] : (double)digits * tens[steps];
        return true;
    }
    if (steps > EXACT_LONG_POWER) return false;
    long double factor = (long double)tens[steps / 2] * tens[steps - steps / 2];
    long double wide = power < 0 ? digits / factor : digits * factor;
    *value = (double)wide;
    long double mirrored = 2 * wide - *value;
    return mirrored == *value || (double)mirrored != mirrored;
}

static bool parse_plain(const char *at, const char *end, double *value) {
    bool negative = *at == '-';
    const char *start = at + negative;
    uint64_t digits = 0, exponent = 0;
    at = take_digits(start, end, &digits);
    long count = at - start, power = 0, zeros = !digits && count == 1;
    if (at < end && *at == '.') {
        start = at + 1;
        at = take_digits(start, end, &digits);
        count += at - start;
        power = start - at;
    }
    if (!count || count - zeros > WORD_DIGITS) return false;
    if (end - at >= 2 && end - at <= 5 && (*at == 'e' || *at == 'E')) {
        bool down = at[1] == '-';
        start = at + 1 + (down || at[1] == '+');
        if ((at = take_digits(start, end, &exponent)) == start) return false;
        power += down ? -(long)exponent : (long)exponent;
    }
    if (at != end || !scale_exactly(digits, power, value)) return false;
    *value = copysign(*value, 0.5 - negative);
    return true;
}

bool decimal_parse(const char *text, size_t length, double *value) {
    if (!length || length > LONGEST_NUMBER) return false;
    if (parse_plain(text, text + length, value)) return true;
    char copy[LONGEST_NUMBER + 1], *end;
    *(char *)mempcpy(copy, text, length) = '\0';
    *value = strtod(copy, &end);
    return end == copy + length;
}

static int count_digits(uint32_t number) {
    int count = 1;
    for (uint32_t bound = 1; bound <= 100000000; bound *= 10) count += number >= 10 * bound;
    return count;
}

/* Writes the last `count` digits, and gives the rest. */
static uint32_t put_digits(char *out, uint32_t number, int count) {
    for (; count > 0; number /= 10) out[--count] = (char)('0' + number % 10);
    return number;
}

char *decimal_put_whole(char *out, int64_t value) {
    *out = '-';
    out += value < 0;
    uint32_t magnitude = (uint32_t)labs(value);
    int count = count_digits(magnitude);
    put_digits(out, magnitude, count);
    return out + count;
}

static double float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Finds digits × 10^power among the numbers that round to a positive float. It keeps a little away from the midpoints
 * to the next floats, which covers the rounding here, and that of a reader that goes through a double. */
static uint32_t shorten(float value, int *power) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = bits >> 23 ? (int)(bits >> 23) - 127 : ilogbf(value);
    *power = ((exponent + 4096) * 1233 >> 12) - 1233 - 8; /* 1233 / 4096 is log10(2). */
    double scale = *power > 0 ? 1 / tens[*power] : tens[-*power], below = value - float_of(bits - 1);
    double above = value < FLT_MAX ? float_of(bits + 1) - value : below;
    uint32_t under = (uint32_t)((value - 0.499999 * below) * scale),
             high = (uint32_t)((value + 0.499999 * above) * scale);
    int dropped = 0;
    for (; under / 10 < high / 10; under /= 10, high /= 10) dropped++;
    *power += dropped;
    uint32_t nearest = (uint32_t)lrint(value * scale / tens[dropped]);
    return nearest <= under ? under + 1 : nearest > high ? high : nearest;
}

static char *put_with_point(char *out, uint32_t digits, int before, int after) {
    put_digits(out, put_digits(out + before + 1, digits, after), before);
    out[before] = '.';
    return out + before + 1 + after;
}

char *decimal_put_float(char *out, float value) {
    if (isnan(value)) return stpcpy(out, "nan");
    *out = '-';
    out += signbit(value) != 0;
    if (value == 0 || isinf(value)) return stpcpy(out, value == 0 ? "0.0" : "inf");
    int power;
    uint32_t digits = shorten(fabsf(value), &power);
    int count = count_digits(digits), before = count + power;
    if (before < -3 || before > 8) {
        out = put_with_point(out, digits, 1, count - 1) - (count == 1);
        *out = 'e';
        return decimal_put_whole(out + 1, before - 1);
    }
    if (power >= 0) return put_with_point(out, digits * (uint32_t)tens[power + 1], before, 1);
    return put_with_point(out, digits, before > 0 ? before : 1, -power);
}
