/* The driver does the parsing. This only finds declarations, by a type with a name behind it, and copies the rest. */
#include "model/webgl.h"

#include "base/assets.h"
#include "model/outline.h"
#include "model/webgl_macros.h"
#include "model/webgl_writer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STRUCT_DEPTH = 16 };

typedef struct {
    const webgl_word *word; /* NULL for a struct. */
    const struct webgl_struct *structure;
    size_t at, end; /* Its tokens. */
    bool array;
} type;

typedef struct member {
    type type;
    webgl_token name;
    struct member *next;
} member;

typedef struct webgl_struct {
    member *members;
    int depth;
    size_t at;                             /* Of the keyword. */
    webgl_meaning *name;                   /* NULL if it has none. */
    struct webgl_struct *hidden, *earlier; /* The one whose name it took; the one that was defined before it. */
} structure;

typedef struct {
    size_t name, value, end; /* The value is 0 if there is none. */
    bool array, unsized;
} declarator;

typedef struct {
    webgl_lexicon *lexicon;
    const webgl_token *tokens;
    const size_t *partners;
    webgl_writer body, start; /* The second writes shoal_start, which gives global variables their values. */
    structure *structures;    /* Those in scope, the latest first. */
    size_t zeroed_bytes;
    const char *entry;
    bool has_entry;
} translator;

static bool is(const translator *t, size_t at, const char *text) { return webgl_token_is(t->tokens[at], text); }

static bool is_name(const translator *t, size_t at) {
    return webgl_role_of(t->tokens[at]) == ROLE_USER || webgl_role_of(t->tokens[at]) == ROLE_FUNCTION;
}

/* What follows the token at `at`, or the group that it opens. */
static size_t after(const translator *t, size_t at) { return (t->partners[at] > at ? t->partners[at] : at) + 1; }

/* The comma, semicolon or closing bracket that ends an item of a list. */
static size_t item_end(const translator *t, size_t at) {
    while (t->tokens[at].word && !strchr(",;)]}", *t->tokens[at].word->text)) at = after(t, at);
    return at;
}

/* Reads qualifiers, and tells whether `wanted` is among them. */
static bool qualified(const translator *t, size_t *at, const char *wanted) {
    bool found = false;
    while (webgl_role_of(t->tokens[*at]) == ROLE_QUALIFIER) {
        found |= is(t, *at, wanted);
        *at = is(t, *at, "layout") && is(t, *at + 1, "(") ? after(t, *at + 1) : *at + 1;
    }
    return found;
}

/* Whether the name of a type stands at `at`. */
static bool read_type(const translator *t, size_t at, type *found) {
    const webgl_word *word = t->tokens[at].word;
    const structure *s = is_name(t, at) ? word->meaning->structure : NULL;
    if (!s && webgl_role_of(t->tokens[at]) < ROLE_VOID) return false;
    bool array = is(t, at + 1, "[");
    *found = (type){s ? NULL : word, s, at, array ? after(t, at + 1) : at + 1, array};
    return true;
}

static bool has_role(type of, webgl_role role) { return of.word && of.word->meaning->role == role; }

static declarator read_declarator(const translator *t, size_t at, type of) {
    bool brackets = is(t, at + 1, "[");
    declarator d = {.name = at, .end = brackets ? after(t, at + 1) : at + 1, .array = brackets || of.array};
    d.unsized = d.array && is(t, (brackets ? d.end : of.end) - 2, "[");
    if (is(t, d.end, "=")) d.end = item_end(t, d.value = d.end + 1);
    return d;
}

static bool is_followed(const translator *t, declarator d) { return is(t, d.end, ",") && is_name(t, d.end + 1); }

/* Writes statements that set `variable` to zero. */
static void write_zeroing(translator *t, FILE *out, const char *variable, type of, int depth) {
    if ((t->zeroed_bytes += strlen(variable) + 16) > WEBGL_MAX_BYTES) return;
    if (of.array) {
        AUTO_FREE char *index = memory_format("shoal_%d", depth);
        AUTO_FREE char *element = memory_format("%s[%s]", variable, index);
        AUTO_FREE char *first = memory_format("%s[0]", variable);
        of.array = false;
        /* Mesa 22 loses the value of an array of one element if a loop writes to it, even one that never runs. */
        write_zeroing(t, out, first, of, depth);
        fprintf(out, "if (%s.length() > 1) for (int %s = 1; %s < %s.length(); %s++) { ", variable, index, index,
                variable, index);
        write_zeroing(t, out, element, of, depth + 1);
        fputs("} ", out);
    } else if (of.structure) {
        for (const member *m = of.structure->members; m && t->zeroed_bytes <= WEBGL_MAX_BYTES; m = m->next) {
            AUTO_FREE char *name = webgl_name(t->body.code, m->name);
            AUTO_FREE char *part = memory_format("%s.%s", variable, name);
            write_zeroing(t, out, part, m->type, depth);
        }
    } else if (has_role(of, ROLE_VALUE)) {
        fprintf(out, "%s = %s(0); ", variable, of.word->text);
    }
}

static void zero(translator *t, webgl_writer *w, declarator d, type of) {
    AUTO_FREE char *name = webgl_name(t->body.code, t->tokens[d.name]);
    of.array = d.array;
    write_zeroing(t, w->file, name, of, 0);
}

/* A global name that the site gives too is the user's from here on. */
static void claim(translator *t, size_t at, const webgl_word *type_word) {
    const webgl_word *word = t->tokens[at].word;
    size_t prefix = strlen(WEBGL_PREFIX);
    if (!t->tokens[at].from_site) {
        word->meaning->own = word->meaning->given != NULL;
    } else if (strncmp(word->text, WEBGL_PREFIX, prefix) == 0) {
        webgl_meaning *plain = webgl_lexicon_word(t->lexicon, word->text + prefix, word->length - prefix)->meaning;
        if (plain) *plain = (webgl_meaning){.given = type_word, .varies = true};
    }
}

static void read_members(translator *t, structure *s, size_t open) {
    member **last = &s->members;
    type of;
    for (size_t at = open + 1; read_type(t, at, &of) && is_name(t, of.end);) {
        if (of.structure && of.structure->depth >= s->depth) s->depth = of.structure->depth + 1;
        declarator d = {.end = of.end - 1};
        do {
            d = read_declarator(t, d.end + 1, of);
            *last = webgl_lexicon_new(t->lexicon, sizeof **last);
            **last = (member){.type = of, .name = t->tokens[d.name]};
            (*last)->type.array = d.array;
            last = &(*last)->next;
        } while (is_followed(t, d));
        at = d.end + 1;
    }
}

static bool starts_struct(const translator *t, size_t at) {
    return is(t, at, "struct") && is(t, at + 1 + is_name(t, at + 1), "{");
}

/* Writes the definition of a struct, which may go on as a declaration. */
static fault *define_struct(translator *t, size_t at, bool global, type *of) {
    bool named = is_name(t, at + 1);
    size_t open = at + 1 + named, end = after(t, open);
    structure *s = webgl_lexicon_new(t->lexicon, sizeof *s);
    *s = (structure){.at = at, .earlier = t->structures};
    read_members(t, s, open);
    if (s->depth >= MAX_STRUCT_DEPTH)
        return webgl_token_fault(t->tokens[at], "structs may nest at most %d deep", MAX_STRUCT_DEPTH);
    if (named) {
        if (global) claim(t, at + 1, NULL);
        s->name = t->tokens[at + 1].word->meaning;
        s->hidden = s->name->structure;
        s->name->structure = t->structures = s;
    }
    *of = (type){.structure = s, .at = at, .end = is(t, end, "[") ? after(t, end) : end, .array = is(t, end, "[")};
    return NULL;
}

static void close_scope(translator *t, size_t open) {
    for (; t->structures && t->structures->at > open; t->structures = t->structures->earlier)
        t->structures->name->structure = t->structures->hidden;
}

static void write_declarator(translator *t, declarator d) {
    webgl_write(&t->body, d.name, d.value ? d.value : d.end);
    if (d.value) webgl_write_expression(&t->body, d.value, d.end);
}

/* Writes a declaration in a function, and gives its end. */
static size_t declare_locals(translator *t, type of) {
    /* Elsewhere, as in the head of a loop, no statement can follow. */
    bool in_block = strchr(";:{}", *t->tokens[of.at - 1].word->text);
    webgl_write(&t->body, of.at, of.end);
    for (declarator d = {.end = of.end - 1};;) {
        d = read_declarator(t, d.end + 1, of);
        write_declarator(t, d);
        bool more = is_followed(t, d), simple = has_role(of, ROLE_VALUE) && !d.array;
        if (!d.value && simple) fprintf(t->body.file, "= %s(0) ", of.word->text);
        if (!d.value && !simple && in_block && (more ? !is(t, of.at, "struct") : is(t, d.end, ";"))) {
            fputs("; ", t->body.file);
            zero(t, &t->body, d, of);
            if (!more) return d.end + 1;
            for (size_t i = of.at; i < of.end; i++) t->zeroed_bytes += t->tokens[i].word->length + 1;
            if (t->zeroed_bytes > WEBGL_MAX_BYTES) return d.end;
            webgl_write(&t->body, of.at, of.end);
        } else if (more) {
            fputs(", ", t->body.file);
        } else {
            return d.end;
        }
    }
}

static void zero_out_parameters(translator *t, size_t open) {
    for (size_t at = open; at < t->partners[open] && !is(t, at, ";"); at = item_end(t, at)) {
        at++;
        type of;
        if (qualified(t, &at, "out") && read_type(t, at, &of) && is_name(t, of.end))
            zero(t, &t->body, read_declarator(t, of.end, of), of);
    }
}

/* Writes a function's body. One that can reach its end without a return gives zero there. */
static fault *define_function(translator *t, type result, size_t open) {
    size_t close = t->partners[open], last_return = 0;
    webgl_write(&t->body, open, open + 1);
    zero_out_parameters(t, result.end + 1);
    for (size_t at = open + 1; at < close;) {
        type of = {0};
        bool defines = starts_struct(t, at);
        if (defines) TRY(define_struct(t, at, false, &of));
        if ((defines || read_type(t, at, &of)) && is_name(t, of.end) && !is(t, of.end + 1, "(")) {
            at = declare_locals(t, of);
        } else if (defines) {
            webgl_write(&t->body, at, of.end);
            at = of.end;
        } else {
            if (is(t, at, "return")) last_return = at;
            if (is(t, at, "}")) close_scope(t, t->partners[at]);
            webgl_write_expression(&t->body, at, at + 1);
            at++;
        }
    }
    bool ends_in_return =
        last_return && strchr(";{}", *t->tokens[last_return - 1].word->text) && item_end(t, last_return) == close - 1;
    if (last_return && !ends_in_return && !has_role(result, ROLE_VOID)) {
        webgl_write(&t->body, result.at, result.end);
        fputs("shoal_result; ", t->body.file);
        write_zeroing(t, t->body.file, "shoal_result", result, 0);
        fputs("return shoal_result; ", t->body.file);
    }
    close_scope(t, open);
    webgl_write(&t->body, close, close + 1);
    return NULL;
}

static bool varies(const translator *t, declarator d) {
    for (size_t at = d.value; at < d.end; at++)
        if ((is_name(t, at) && t->tokens[at].word->meaning->varies) || is(t, at, "shoal_sim") ||
            is(t, at, "gl_FragCoord"))
            return true;
    return false;
}

/* Nothing but the site sets a uniform or a varying, so each becomes a plain variable. Gives the declaration's end. */
static size_t declare_globals(translator *t, type of, bool constant, bool input) {
    for (declarator d = {.end = of.end - 1};; fputs(", ", t->body.file)) {
        d = read_declarator(t, d.end + 1, of);
        webgl_meaning *meaning = t->tokens[d.name].word->meaning;
        bool late = d.value && !constant && !d.unsized && varies(t, d);
        if (input && meaning->given && meaning->given == of.word && !t->tokens[d.name].from_site) {
            fprintf(t->body.file, "shoal_unused_%zu ", d.name);
        } else {
            claim(t, d.name, of.word);
            meaning->varies = !constant;
            if (late) webgl_write(&t->body, d.name, d.value - 1);
            else write_declarator(t, d);
            if (late || !d.value) webgl_write_line(&t->start, d.name);
            if (!d.value) zero(t, &t->start, d, of);
        }
        if (late) {
            webgl_write(&t->start, d.name, d.name + 1);
            webgl_write_expression(&t->start, d.value - 1, d.end);
            fputs("; ", t->start.file);
        }
        if (!is_followed(t, d)) return d.end;
    }
}

/* Whether its value can only be given where it is declared. */
static bool is_table(const translator *t, declarator d) { return d.unsized || (d.value && is(t, d.value, "{")); }

/* In desktop code, each global gets its value from a function of its own. Gives what follows the declaration. */
static size_t declare_desktop_globals(translator *t, type of) {
    declarator d = {.end = of.end - 1};
    do {
        if (d.name) fputs(", ", t->body.file);
        d = read_declarator(t, d.end + 1, of);
        webgl_write(&t->body, d.name, d.value && !is_table(t, d) ? d.value - 1 : d.end);
    } while (is_followed(t, d));
    if (!is(t, d.end, ";")) return d.end;
    fputs("; ", t->body.file);
    d = (declarator){.end = of.end - 1};
    do {
        d = read_declarator(t, d.end + 1, of);
        if (is_table(t, d)) continue;
        const char *name = t->tokens[d.name].word->text;
        fprintf(t->body.file, "void " OUTLINE_START "%s() { %s ", name, d.value ? name : "");
        if (d.value) webgl_write(&t->body, d.value - 1, d.end);
        else zero(t, &t->body, d, of);
        fputs("; } ", t->body.file);
    } while (is_followed(t, d));
    return d.end + 1;
}

/* Writes what starts at *at, outside functions, and moves past it. */
static fault *translate_global(translator *t, size_t *at) {
    size_t first = *at, past = first;
    bool desktop = t->body.code->desktop, shared = qualified(t, &(size_t){first}, "shared");
    bool constant = qualified(t, &past, "const"), defines = starts_struct(t, past);
    type of = {0};
    if (defines) TRY(define_struct(t, past, true, &of));
    if (!(defines || read_type(t, past, &of)) || !is_name(t, of.end)) {
        /* Without its qualifiers, a block can't reach the engine's own. */
        *at = defines ? of.end : past > first ? past : after(t, past);
        if (!desktop || !t->tokens[first].from_site) webgl_write(&t->body, desktop ? first : past, *at);
    } else if (is(t, of.end + 1, "(")) {
        size_t open = after(t, of.end + 1);
        /* What the site only declares is for the user to define. */
        if (!t->tokens[of.end].from_site || is(t, open, "{")) claim(t, of.end, of.word);
        webgl_write(&t->body, first, *at = open);
        if (!is(t, open, "{")) return NULL;
        t->has_entry |= t->entry && is(t, of.end, t->entry);
        *at = after(t, open);
        return define_function(t, of, open);
    } else if (desktop) {
        webgl_write(&t->body, first, *at = of.end);
        if (!constant && !shared) *at = declare_desktop_globals(t, of);
    } else {
        webgl_write(&t->body, constant || has_role(of, ROLE_SAMPLER) ? first : past, of.end);
        *at = declare_globals(t, of, constant, past > first && !constant);
    }
    return NULL;
}

static fault *translate(translator *t, size_t count) {
    for (size_t at = 0; at < count;) {
        size_t first = at;
        TRY(translate_global(t, &at));
        if (t->zeroed_bytes > WEBGL_MAX_BYTES)
            return webgl_token_fault(t->tokens[first], "the variables here have too many parts to set to zero");
    }
    return t->has_entry || !t->entry
               ? NULL
               : webgl_token_fault((webgl_token){.line = 1}, "the shader must define %s", t->entry);
}

static fault *read_code(const webgl_desc *desc, webgl_lexicon *lexicon, webgl_code *code) {
    AUTO_TOKENS webgl_tokens source = {0}, expanded = {0};
    if (desc->macros) TRY(webgl_tokens_read(lexicon, desc->macros, WEBGL_SITE_LINE, &source));
    if (desc->site)
        TRY(webgl_tokens_read(lexicon, assets_find("kernels/foreign/", desc->site)->data, WEBGL_SITE_LINE, &source));
    if (desc->common) TRY(webgl_tokens_read(lexicon, desc->common, WEBGL_COMMON_LINE, &source));
    TRY(webgl_tokens_read(lexicon, desc->code, 0, &source));
    TRY(webgl_macros_expand(lexicon, &source, &expanded));
    return webgl_code_make(lexicon, desc->version, &expanded, code);
}

fault *webgl_translate(const webgl_desc *desc, char **glsl) {
    AUTO_LEXICON webgl_lexicon lexicon = {0};
    __attribute__((cleanup(webgl_code_free))) webgl_code code = {0};
    TRY(read_code(desc, &lexicon, &code));
    AUTO_FREE char *start = NULL;
    size_t sizes[2];
    translator t = {.lexicon = &lexicon,
                    .tokens = code.tokens.at,
                    .partners = code.partners,
                    .body = {.file = memory_stream(glsl, &sizes[0]), .code = &code, .line = code.desktop},
                    .start = {.file = memory_stream(&start, &sizes[1]), .code = &code},
                    .entry = desc->entry};
    fault *f = translate(&t, code.tokens.count);
    fclose(t.start.file);
    if (code.desktop) fputc('\n', t.body.file);
    else fprintf(t.body.file, "void shoal_start() {%s}\n", start);
    fclose(t.body.file);
    if (f || sizes[0] <= WEBGL_MAX_BYTES) return f;
    return webgl_token_fault((webgl_token){.line = 1}, "the code is more than %d MiB once translated",
                             WEBGL_MAX_BYTES >> 20);
}

json_t *webgl_count_names(const char *code) {
    json_t *counts = json_object();
    AUTO_LEXICON webgl_lexicon lexicon = {0};
    AUTO_TOKENS webgl_tokens tokens = {0};
    json_decref(webgl_tokens_read(&lexicon, code, 0, &tokens));
    for (const webgl_token *t = tokens.at; t < tokens.at + tokens.count; t++) {
        if (t->word->kind != WORD_NAME) continue;
        json_t *count = json_object_get(counts, t->word->text);
        if (count) json_integer_set(count, json_integer_value(count) + 1);
        else json_object_set_new(counts, t->word->text, json_integer(1));
    }
    return counts;
}

char *webgl_restore_names(const char *message) {
    char *restored = memory_new(strlen(message) + 1), *out = restored;
    for (const char *c = message; *c;) {
        if (strncasecmp(c, WEBGL_PREFIX, strlen(WEBGL_PREFIX)) == 0) c += strlen(WEBGL_PREFIX);
        else *out++ = *c++;
    }
    return restored;
}
