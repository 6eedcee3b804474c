#include "model/type.h"

#include "model/source.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IDENTIFIER = 63 };

static const char *const names[][4] = {
    [SCALAR_FLOAT] = {"float", "vec2", "vec3", "vec4"},
    [SCALAR_INT] = {"int", "ivec2", "ivec3", "ivec4"},
    [SCALAR_UINT] = {"uint", "uvec2", "uvec3", "uvec4"},
    [SCALAR_BOOL] = {"bool"},
};

/* GLSL 4.50's keywords and reserved words, and the engine's own, less the families in reserved_family(). */
static const char reserved[] =
    " active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const continue "
    "default"
    " discard do double else enum extern external false filter fixed flat float for goto half highp if in inline inout"
    " input int interface invariant layout long lowp mediump namespace noinline noperspective out output packed "
    "partition"
    " patch precise precision public readonly resource restrict return row_major sample shared short sizeof smooth "
    "static"
    " struct subroutine superp switch template this true typedef uint uniform union unsigned using varying void "
    "volatile"
    " while writeonly per_step Particle PerStep Sums ";

fault *type_parse(json_t *text, const char *path, type_choice allowed, type *t) {
    TRY(check_value(text, path, &(check_rule){.kind = CHECK_STRING}));
    const char *written = json_string_value(text), *bracket = allowed.longest ? strchr(written, '[') : NULL;
    AUTO_FREE char *element = memory_format("%.*s", bracket ? (int)(bracket - written) : -1, written);
    long length = 0;
    if (bracket) {
        char *end;
        length = strtol(bracket + 1, &end, 10);
        if (length < 1 || length > allowed.longest || strcmp(end, "]") != 0)
            return check_fault(path, "must be an array of 1 to %d elements, such as vec4[64], not %.80s",
                               allowed.longest, written);
    }
    json_auto_t *known = json_object();
    for (int s = SCALAR_FLOAT; s <= (allowed.bools ? SCALAR_BOOL : SCALAR_UINT); s++) {
        for (int c = 0; c < 4 && names[s][c]; c++) {
            *t = (type){names[s][c], (scalar)s, c + 1, (int)length};
            if (strcmp(element, t->glsl) == 0) return NULL;
            json_object_set_new(known, t->glsl, json_null());
        }
    }
    return fault_suggest(check_fault(path, "can't have the type \"%.80s\"", written), element, known);
}

type type_of_floats(int components) { return (type){names[SCALAR_FLOAT][components - 1], SCALAR_FLOAT, components, 0}; }

check_rule type_rule(type t) {
    static const check_rule rules[] = {
        [SCALAR_FLOAT] = {.kind = CHECK_NUMBER, .min = -FLT_MAX, .max = FLT_MAX},
        [SCALAR_INT] = {.kind = CHECK_WHOLE, .min = INT32_MIN, .max = INT32_MAX},
        [SCALAR_UINT] = {.kind = CHECK_WHOLE, .min = 0, .max = UINT32_MAX},
        [SCALAR_BOOL] = {.kind = CHECK_BOOL},
    };
    check_rule rule = rules[t.scalar];
    rule.components = t.components;
    return rule;
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The vector, matrix, sampler and image types, with or without a letter in front. */
static bool reserved_family(const char *name) {
    for (int skip = 0; skip <= (strchr("bdfhiu", *name) != NULL); skip++) {
        const char *stem = name + skip, *rest;
        if (((rest = after(stem, "vec")) || (rest = after(stem, "mat"))) && *rest >= '2' && *rest <= '4' &&
            (!rest[1] || rest[1] == 'x'))
            return true;
        if (((rest = after(stem, "sampler")) || (rest = after(stem, "image"))) &&
            ((isdigit(*rest) && rest[1] == 'D') || after(rest, "Cube") || after(rest, "Buffer")))
            return true;
    }
    return false;
}

fault *type_check_identifier(const char *name, const char *path) {
    size_t length = source_word_length(name);
    if (length < 1 || length > MAX_IDENTIFIER || name[length] || isdigit((unsigned char)*name))
        return check_fault(path, "needs a name of 1 to %d ASCII letters, digits or '_' that starts with no digit",
                           MAX_IDENTIFIER);
    AUTO_FREE char *word = memory_format(" %s ", name);
    if (strstr(reserved, word) || reserved_family(name) || strstr(name, "__") || strncasecmp(name, "gl_", 3) == 0 ||
        strncasecmp(name, "shoal_", 6) == 0)
        return check_fault(path, "needs another name: \"%s\" is reserved", name);
    return NULL;
}
