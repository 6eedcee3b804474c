#include "model/outline.h"

#include "model/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A declaration or a macro. A macro may lie inside a declaration. */
typedef struct {
    const char *start, *end;
    json_t *names, *uses; /* The uses that lead to it, and its own. */
} entry;

struct outline {
    const char *code;
    entry *entries;
    size_t count, room;
    json_t *by_name; /* Lists of indexes. */
};

static void add_use(json_t *uses, const char *word, size_t length, const char *suffix, size_t suffix_length) {
    AUTO_FREE char *key = memory_new(length + suffix_length + 1);
    memcpy(mempcpy(key, word, length), suffix, suffix_length);
    json_object_set_new_nocheck(uses, key, json_null());
}

static json_t *uses_in(const char *start, const char *end) {
    json_t *uses = json_object();
    for (const char *c = start; c < end; c += MAX(source_word_length(c), 1)) {
        size_t length = source_word_length(c);
        if (!length || isdigit(*c) || (c > start && c[-1] == '.')) continue;
        const char *next = source_skip_blanks(c + length);
        add_use(uses, c, length, "", 0);
        /* A macro may stand for a function's name alone. */
        if (*next == '(' || *start == '#') add_use(uses, c, length, "(", 1);
        if (*next == '.') add_use(uses, c, length, next, 1 + source_word_length(next + 1));
    }
    return uses;
}

/* Takes over the entry's names. */
static void add_entry(outline *o, entry e) {
    if (o->count == o->room)
        o->entries = memory_checked(reallocarray(o->entries, o->room = 2 * o->room + 16, sizeof e));
    const char *name;
    json_t *unused;
    json_object_foreach(e.names, name, unused) {
        if (!json_object_get(o->by_name, name)) json_object_set_new_nocheck(o->by_name, name, json_array());
        json_array_append_new(json_object_get(o->by_name, name), json_integer((json_int_t)o->count));
    }
    e.uses = uses_in(e.start, e.end);
    o->entries[o->count++] = e;
}

static const char *read_directive(outline *o, const char *start) {
    const char *end = source_directive_end(start), *word = start + 1 + strspn(start + 1, " \t");
    if (!source_is_word(word, "define")) return end;
    word += strlen("define");
    word += strspn(word, " \t");
    json_t *names = json_object();
    add_use(names, word, source_word_length(word), "", 0);
    add_entry(o, (entry){start, end, .names = names});
    return end;
}

static bool is_qualifier(const char *word) {
    return source_is_word(word, "const") || source_is_word(word, "shared") || source_is_word(word, "highp") ||
           source_is_word(word, "mediump") || source_is_word(word, "lowp") || source_is_word(word, "precise");
}

/* Reads from `start` to the next semicolon, or to the end of a function's body. */
static const char *read_declaration(outline *o, const char *start) {
    json_t *names = json_object();
    int depth = 0;
    bool typed = false, initialising = false, function = false, ended = false;
    const char *c = start;
    while (*c && !ended) {
        size_t length = source_word_length(c);
        if (*c == '#') {
            c = read_directive(o, c);
            continue;
        }
        if (length && !depth && !initialising && !is_qualifier(c)) {
            char next = *source_skip_blanks(c + length);
            function |= typed && next == '(';
            if (typed && next && strchr("(=;,[{", next)) add_use(names, c, length, "(", next == '(');
            /* What gives a global its value goes wherever the global does. */
            if (function && strncmp(c, OUTLINE_START, strlen(OUTLINE_START)) == 0)
                add_use(names, c + strlen(OUTLINE_START), length - strlen(OUTLINE_START), "", 0);
            typed = true;
        }
        depth += (strchr("({[", *c) != NULL) - (strchr(")}]", *c) != NULL);
        if (!depth && (*c == '=' || *c == ',')) initialising = *c == '=';
        ended = depth <= 0 && (*c == ';' || (*c == '}' && function));
        c += MAX(length, 1);
    }
    /* What is never closed stays in every shader, for the compiler to report. */
    if (!ended || depth) json_object_clear(names);
    add_entry(o, (entry){start, c, .names = names});
    return c;
}

outline *outline_create(const char *code) {
    outline *o = memory_new(sizeof *o);
    *o = (outline){.code = code, .by_name = json_object()};
    for (const char *c = code; *(c = source_skip_blanks(c));)
        c = *c == '#' ? read_directive(o, c) : read_declaration(o, c);
    return o;
}

void outline_free(outline *o) {
    if (!o) return;
    for (size_t i = 0; i < o->count; i++) {
        json_decref(o->entries[i].names);
        json_decref(o->entries[i].uses);
    }
    json_decref(o->by_name);
    free(o->entries);
    free(o);
}

json_t *outline_reach(const outline *o, const char *roots) {
    json_t *reached = uses_in(roots, roots + strlen(roots)), *unused, *index;
    AUTO_FREE bool *visited = memory_new(o->count + 1);
    const char *use;
    size_t i;
    /* The loop also meets the keys that it adds. */
    json_object_foreach(reached, use, unused) {
        json_array_foreach(json_object_get(o->by_name, use), i, index) {
            size_t at = (size_t)json_integer_value(index);
            if (!visited[at]) json_object_update_missing(reached, o->entries[at].uses);
            visited[at] = true;
        }
    }
    return reached;
}

static const char *first_shared(json_t *a, json_t *b) {
    const char *key;
    json_t *unused;
    json_object_foreach(a, key, unused) {
        if (json_object_get(b, key)) return json_object_iter_key(json_object_iter_at(b, key));
    }
    return NULL;
}

const char *outline_find_use(const char *start, const char *end, json_t *wanted) {
    json_auto_t *uses = uses_in(start, end);
    return first_shared(uses, wanted);
}

/* Preprocessor lines stay, so that conditionals remain paired. */
static void blank(char *code, const outline *o, const entry *e) {
    for (const char *c = e->start; c < e->end;) {
        if (*c == '#') c = source_directive_end(c);
        else if (*c++ != '\n') code[c - 1 - o->code] = ' ';
    }
}

static bool is_spare(const entry *e, json_t *reached) {
    return json_object_size(e->names) && !first_shared(e->names, reached);
}

char *outline_keep(const outline *o, json_t *reached) {
    char *code = memory_format("%s", o->code);
    for (const entry *e = o->entries; e < o->entries + o->count; e++)
        if (is_spare(e, reached)) blank(code, o, e);
    return code;
}

char *outline_drop(const outline *o, json_t *reached, json_t *banned) {
    char *code = memory_format("%s", o->code);
    json_auto_t *tainted = json_copy(banned);
    /* A prototype lets a use come before its definition, which takes another round. */
    for (size_t known = 0; known != json_object_size(tainted);) {
        known = json_object_size(tainted);
        for (const entry *e = o->entries; e < o->entries + o->count; e++) {
            if (!is_spare(e, reached) || !first_shared(e->uses, tainted)) continue;
            json_object_update(tainted, e->names);
            blank(code, o, e);
        }
    }
    return code;
}

json_t *outline_functions(const outline *o) {
    json_t *functions = json_object(), *unused;
    const char *use;
    json_object_foreach(o->by_name, use, unused) {
        if (strchr(use, '(') && !strstr(use, OUTLINE_START))
            json_object_setn_new(functions, use, strlen(use) - 1, json_null());
    }
    return functions;
}

void outline_write_begin(const outline *o, json_t *reached, FILE *out) {
    const char *use;
    json_t *unused;
    fputs("void shoal_begin() { ", out);
    json_object_foreach(o->by_name, use, unused) {
        if (strncmp(use, OUTLINE_START, strlen(OUTLINE_START)) == 0 && json_object_get(reached, use))
            fprintf(out, "%s); ", use);
    }
    fputs("}\n", out);
}

void outline_undefine_macros(const outline *o, FILE *out) {
    for (const entry *e = o->entries; e < o->entries + o->count; e++)
        if (*e->start == '#') fprintf(out, "#undef %s\n", json_object_iter_key(json_object_iter(e->names)));
}

const char *outline_find_function(const outline *o, const char *function) {
    AUTO_FREE char *use = memory_format("%s(", function);
    json_t *indexes = json_object_get(o->by_name, use);
    if (!indexes) return NULL;
    const entry *last = &o->entries[json_integer_value(json_array_get(indexes, json_array_size(indexes) - 1))];
    return source_find_word(last->start, function);
}

int outline_line_of(const outline *o, const char *function) {
    const char *name = outline_find_function(o, function);
    return name ? source_line_of(o->code, name) : 0;
}
