#include "model/webgl_macros.h"

#include "model/webgl_condition.h"

#include <string.h>

enum { MAX_PARAMETERS = 256, MAX_DEPTH = 256 };

typedef struct webgl_macro {
    const webgl_token *body, *end;
    int *slots;          /* For each token of the body: the number of the parameter that it names, from 1; or 0. */
    int parameter_count; /* -1 without parentheses. */
    bool open;           /* Its expansion is being read. */
} macro;

typedef struct {
    webgl_token start;
    bool active, taken; /* The present branch is read; no further one will be. */
} conditional;

typedef struct {
    webgl_lexicon *lexicon;
    conditional conditionals[MAX_DEPTH];
    int conditional_count, depth;
    size_t bytes; /* Of all tokens that have been read. */
} preprocessor;

typedef enum { READ_FILE, READ_CONDITION, READ_ARGUMENT } reading;

typedef struct {
    preprocessor *p;
    reading what;
    const webgl_token *at, *end;
    /* What macros gave, to be read from the back. One that starts a line only marks the end of the macro it names. */
    webgl_tokens pending;
} reader;

static fault *expand(preprocessor *p, reading what, const webgl_token *at, const webgl_token *end, webgl_tokens *out);

static bool is_name(const webgl_token *at, const webgl_token *end) { return at < end && at->word->kind == WORD_NAME; }

static fault *define(preprocessor *p, const webgl_token *name, const webgl_token *end) {
    const webgl_token *parameters = name + 2, *body = name + 1;
    int count = -1;
    if (body < end && webgl_token_is(*body, "(") && !body->spaced) {
        for (count = 0; is_name(++body, end);) {
            count++;
            if (++body == end || !webgl_token_is(*body, ",")) break;
        }
        if (body == end || !webgl_token_is(*body++, ")") || count > MAX_PARAMETERS)
            return webgl_token_fault(*name, "a macro's parameters are up to %d names, with commas between them",
                                     MAX_PARAMETERS);
    }
    macro *m = name->word->macro = webgl_lexicon_new(p->lexicon, sizeof *m);
    *m = (macro){body, end, webgl_lexicon_new(p->lexicon, (size_t)(end - body) * sizeof(int)), count, false};
    for (const webgl_token *t = body; t < end; t++)
        for (int i = 0; i < count; i++)
            if (t->word == parameters[2 * i].word) m->slots[t - body] = i + 1;
    return NULL;
}

static fault *test(preprocessor *p, const webgl_token *directive, const webgl_token *end, bool *holds) {
    if (strstr(directive->word->text, "def")) {
        if (!is_name(directive + 1, end))
            return webgl_token_fault(*directive, "#%s needs a name", directive->word->text);
        *holds = !directive[1].word->macro == webgl_token_is(*directive, "ifndef");
        return NULL;
    }
    AUTO_TOKENS webgl_tokens expression = {0};
    TRY(expand(p, READ_CONDITION, directive + 1, end, &expression));
    return webgl_condition_holds(*directive, &expression, holds);
}

static bool skipping(const preprocessor *p) {
    return p->conditional_count && !p->conditionals[p->conditional_count - 1].active;
}

static bool among(webgl_token token, const char *words) {
    AUTO_FREE char *word = memory_format(" %.16s ", token.word->text);
    return strstr(words, word);
}

static fault *branch(preprocessor *p, const webgl_token *directive, const webgl_token *end) {
    if (among(*directive, " if ifdef ifndef ")) {
        if (p->conditional_count == MAX_DEPTH)
            return webgl_token_fault(*directive, "#if may nest at most %d deep", MAX_DEPTH);
        conditional opened = {*directive, .taken = skipping(p)};
        p->conditionals[p->conditional_count++] = opened;
    }
    if (!p->conditional_count) return webgl_token_fault(*directive, "this #%s has no #if", directive->word->text);
    conditional *c = &p->conditionals[p->conditional_count - 1];
    c->active = !c->taken;
    if (webgl_token_is(*directive, "endif")) p->conditional_count--;
    else if (c->active && !webgl_token_is(*directive, "else")) TRY(test(p, directive, end, &c->active));
    c->taken |= c->active;
    return NULL;
}

static fault *obey(preprocessor *p, const webgl_token *directive, const webgl_token *end) {
    if (directive == end) return NULL;
    if (among(*directive, " if ifdef ifndef elif else endif ")) return branch(p, directive, end);
    if (skipping(p) || among(*directive, " version extension pragma line ")) return NULL;
    if (webgl_token_is(*directive, "error")) {
        char text[200] = "";
        for (const webgl_token *t = directive + 1; t < end; t++)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", t->spaced ? " " : "", t->word->text);
        return webgl_token_fault(*directive, "#error%s", text);
    }
    if (!among(*directive, " define undef "))
        return webgl_token_fault(*directive, "GLSL has no #%.80s", directive->word->text);
    if (!is_name(directive + 1, end)) return webgl_token_fault(*directive, "#%s needs a name", directive->word->text);
    if (webgl_token_is(*directive, "define")) return define(p, directive + 1, end);
    directive[1].word->macro = NULL;
    return NULL;
}

/* The next token that is no directive, unexpanded. */
static fault *next(reader *r, webgl_token *token) {
    *token = (webgl_token){0};
    while (!token->word && r->pending.count) {
        webgl_token last = r->pending.at[--r->pending.count];
        if (!last.starts_line) *token = last;
        else if (last.word->macro) last.word->macro->open = false;
    }
    while (!token->word && r->at < r->end) {
        const webgl_token *first = r->at++;
        if (r->what == READ_FILE && first->starts_line && webgl_token_is(*first, "#")) {
            while (r->at < r->end && !r->at->starts_line) r->at++;
            TRY(obey(r->p, first + 1, r->at));
        } else if (r->what != READ_FILE || !skipping(r->p)) {
            *token = *first;
            token->starts_line = false;
        }
    }
    if (token->word && token->word->macro && token->word->macro->open) token->spent = true;
    return NULL;
}

static fault *charge(preprocessor *p, webgl_token token, webgl_token use) {
    if ((p->bytes += token.word->length + 1) <= WEBGL_MAX_BYTES) return NULL;
    return webgl_token_fault(use, "the macros expand to more than %d MiB", WEBGL_MAX_BYTES >> 20);
}

/* Reads up to the closing parenthesis. Argument i, expanded, runs from starts[i] to starts[i + 1] in `values`. */
static fault *read_arguments(reader *r, webgl_token use, int wanted, webgl_tokens *values, size_t *starts) {
    AUTO_TOKENS webgl_tokens argument = {0};
    int given = 0;
    for (int depth = 1; depth;) {
        webgl_token token;
        TRY(next(r, &token));
        if (!token.word) return webgl_token_fault(use, "the arguments of %.80s are never closed", use.word->text);
        TRY(charge(r->p, token, use));
        depth += webgl_token_is(token, "(") - webgl_token_is(token, ")");
        if (depth > 1 || (depth == 1 && !webgl_token_is(token, ","))) {
            webgl_tokens_add(&argument, token);
        } else if (wanted || given || depth || argument.count) {
            if (argument.count) TRY(expand(r->p, READ_ARGUMENT, argument.at, argument.at + argument.count, values));
            if (++given <= wanted) starts[given] = values->count;
            argument.count = 0;
        }
    }
    if (given == wanted) return NULL;
    return webgl_token_fault(use, "the macro %.80s takes %d arguments, not %d", use.word->text, wanted, given);
}

/* Puts what the macro gives in front of the reader. */
static fault *substitute(reader *r, webgl_token use, macro *m) {
    AUTO_TOKENS webgl_tokens values = {0};
    AUTO_FREE size_t *starts = memory_new((size_t)(m->parameter_count + 1) * sizeof *starts);
    if (m->parameter_count >= 0) TRY(read_arguments(r, use, m->parameter_count, &values, starts));
    m->open = true;
    webgl_tokens_add(&r->pending, (webgl_token){use.word, .starts_line = true});
    for (const webgl_token *t = m->end; t-- > m->body;) {
        int slot = m->slots[t - m->body];
        TRY(charge(r->p, *t, use));
        if (!slot) webgl_tokens_add(&r->pending, (webgl_token){t->word, use.line, .from_site = t->from_site});
        if (!slot || !values.at) continue;
        for (size_t i = starts[slot]; i-- > starts[slot - 1];) {
            TRY(charge(r->p, values.at[i], use));
            webgl_tokens_add(&r->pending, values.at[i]);
        }
    }
    return NULL;
}

static webgl_word *number(preprocessor *p, int value) {
    AUTO_FREE char *text = memory_format("%d", value);
    return webgl_lexicon_word(p->lexicon, text, strlen(text));
}

/* Turns `defined` into 0 or 1. */
static fault *read_defined(reader *r, webgl_token *defined) {
    webgl_token name, close;
    TRY(next(r, &name));
    if (webgl_token_is(name, "(")) {
        TRY(next(r, &name));
        TRY(next(r, &close));
        if (!webgl_token_is(close, ")")) name.word = NULL;
    }
    if (!name.word || name.word->kind != WORD_NAME) return webgl_token_fault(*defined, "defined needs a name");
    defined->word = number(r->p, name.word->macro != NULL);
    return NULL;
}

static fault *drain(reader *r, webgl_tokens *out) {
    for (;;) {
        webgl_token token, after;
        TRY(next(r, &token));
        if (!token.word) return NULL;
        if (r->what == READ_CONDITION && webgl_token_is(token, "defined")) TRY(read_defined(r, &token));
        if (webgl_token_is(token, "__LINE__")) token.word = number(r->p, token.line % WEBGL_COMMON_LINE);
        macro *m = token.spent ? NULL : token.word->macro;
        if (m && m->parameter_count >= 0) {
            TRY(next(r, &after));
            if (!webgl_token_is(after, "(")) m = NULL;
            if (!m && after.word) webgl_tokens_add(&r->pending, after);
        }
        if (m) TRY(substitute(r, token, m));
        else webgl_tokens_add(out, token);
    }
}

static fault *expand(preprocessor *p, reading what, const webgl_token *at, const webgl_token *end, webgl_tokens *out) {
    if (p->depth == MAX_DEPTH) return webgl_token_fault(end[-1], "macros may nest at most %d deep", MAX_DEPTH);
    reader r = {.p = p, .what = what, .at = at, .end = end};
    p->depth++;
    fault *f = drain(&r, out);
    p->depth--;
    webgl_tokens_free(&r.pending);
    return f;
}

fault *webgl_macros_expand(webgl_lexicon *lexicon, const webgl_tokens *source, webgl_tokens *out) {
    preprocessor p = {.lexicon = lexicon};
    TRY(expand(&p, READ_FILE, source->at, source->at + source->count, out));
    if (!p.conditional_count) return NULL;
    return webgl_token_fault(p.conditionals[p.conditional_count - 1].start, "this #if has no #endif");
}
