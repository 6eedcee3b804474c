#include "model/webgl_condition.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 256, UNARY_RANK = 11 };

/* Each operator between two values, with how tightly it binds. */
#define OPERATORS(X)                   \
    X("||", 1, a || b)                 \
    X("&&", 2, (a && b))               \
    X("|", 3, a | b)                   \
    X("^", 4, a ^ b)                   \
    X("&", 5, (a & b))                 \
    X("==", 6, a == b)                 \
    X("!=", 6, a != b)                 \
    X("<", 7, a < b)                   \
    X(">", 7, a > b)                   \
    X("<=", 7, a <= b)                 \
    X(">=", 7, a >= b)                 \
    X("<<", 8, (a * (1L << (b & 31)))) \
    X(">>", 8, a >> (b & 31))          \
    X("+", 9, a + b)                   \
    X("-", 9, a - b)                   \
    X("*", 10, (a * b))                \
    X("/", 10, b ? a / b : 0)          \
    X("%", 10, b ? a % b : 0)

typedef struct {
    const webgl_tokens *tokens;
    size_t next;
    bool broken;
} parser;

static webgl_token peek(const parser *p) {
    return p->next < p->tokens->count ? p->tokens->at[p->next] : (webgl_token){0};
}

static bool take(parser *p, const char *text) {
    bool found = webgl_token_is(peek(p), text);
    p->next += found;
    return found;
}

static int32_t expression(parser *p, int above, int depth);

static int64_t operand(parser *p, int depth) {
    if (take(p, "+")) return expression(p, UNARY_RANK, depth);
    if (take(p, "-")) return -(int64_t)expression(p, UNARY_RANK, depth);
    if (take(p, "!")) return !expression(p, UNARY_RANK, depth);
    if (take(p, "~")) return ~expression(p, UNARY_RANK, depth);
    if (take(p, "(")) {
        int32_t inside = expression(p, 0, depth);
        p->broken |= !take(p, ")");
        return inside;
    }
    const webgl_word *word = peek(p).word;
    p->next++;
    if (word && word->kind == WORD_NAME) return 0;
    char *end = NULL;
    int64_t number = word ? strtol(word->text, &end, 0) : 0;
    p->broken |= !end || end[strspn(end, "uU")];
    return number;
}

#define APPLY(text, rank, result)                          \
    if ((rank) > above && take(p, text)) {                 \
        int64_t a = value, b = expression(p, rank, depth); \
        value = (int32_t)(result);                         \
        continue;                                          \
    }

/* Reads as far as the operators bind more tightly than `above`. */
static int32_t expression(parser *p, int above, int depth) {
    if ((p->broken |= ++depth > MAX_DEPTH)) return 0;
    int32_t value = (int32_t)operand(p, depth);
    while (!p->broken) {
        OPERATORS(APPLY)
        break;
    }
    return value;
}

fault *webgl_condition_holds(webgl_token directive, const webgl_tokens *tokens, bool *holds) {
    parser p = {.tokens = tokens};
    *holds = expression(&p, 0, 0) != 0;
    if (!p.broken && p.next == tokens->count) return NULL;
    return webgl_token_fault(directive, "#%s needs an expression of whole numbers", directive.word->text);
}
