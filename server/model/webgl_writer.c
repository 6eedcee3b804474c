#include "model/webgl_writer.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 1024, LOOKAHEAD = 4, MAX_LINE_GAP = 64, MAX_SELECTIONS = 8 };

/* The words of GLSL ES, with the version that brought them. */
static const struct {
    int version;
    webgl_role role;
    const char *words;
} vocabulary[] = {
    {100, ROLE_KEYWORD, "break continue discard do else false for if return struct true while"},
    {300, ROLE_KEYWORD, "case default switch"},
    {100, ROLE_QUALIFIER, "const in inout invariant out uniform varying"},
    {300, ROLE_QUALIFIER, "centroid flat layout smooth"},
    {100, ROLE_PRECISION, "highp lowp mediump precision"},
    {100, ROLE_VOID, "void"},
    {100, ROLE_VALUE, "bool bvec2 bvec3 bvec4 float int ivec2 ivec3 ivec4 mat2 mat3 mat4 vec2 vec3 vec4"},
    {300, ROLE_VALUE, "mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 uint uvec2 uvec3 uvec4"},
    {WEBGL_DESKTOP, ROLE_QUALIFIER, "precise shared"},
    {WEBGL_DESKTOP, ROLE_VALUE, "dmat2 dmat3 dmat4 double dvec2 dvec3 dvec4"},
    {100, ROLE_SAMPLER, "sampler2D samplerCube"},
    {300, ROLE_SAMPLER,
     "isampler2D isampler2DArray isampler3D isamplerCube sampler2DArray sampler2DArrayShadow sampler2DShadow sampler3D "
     "samplerCubeShadow usampler2D usampler2DArray usampler3D usamplerCube"},
    {100, ROLE_FUNCTION,
     "abs acos all any asin atan ceil clamp cos cross dFdx dFdy degrees distance dot equal exp exp2 faceforward floor "
     "fract fwidth greaterThan greaterThanEqual inversesqrt length lessThan lessThanEqual log log2 matrixCompMult max "
     "min mix mod normalize not notEqual pow radians reflect refract sign sin smoothstep sqrt step tan"},
    {300, ROLE_FUNCTION,
     "acosh asinh atanh cosh determinant floatBitsToInt floatBitsToUint intBitsToFloat inverse isinf isnan modf "
     "outerProduct packHalf2x16 packSnorm2x16 packUnorm2x16 round roundEven sinh tanh texelFetch texelFetchOffset "
     "texture textureGrad textureGradOffset textureLod textureLodOffset textureOffset textureProj textureProjGrad "
     "textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureSize transpose trunc "
     "uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackUnorm2x16"},
};

static webgl_meaning *meaning_of(webgl_lexicon *lexicon, webgl_word *word) {
    if (!word->meaning) word->meaning = webgl_lexicon_new(lexicon, sizeof *word->meaning);
    return word->meaning;
}

static void learn_vocabulary(webgl_lexicon *lexicon, int version) {
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
        for (const char *c = vocabulary[i].words; *c && vocabulary[i].version <= version; c += strspn(c, " ")) {
            webgl_word *word = webgl_lexicon_word(lexicon, c, strcspn(c, " "));
            meaning_of(lexicon, word)->role = vocabulary[i].role;
            c += word->length;
        }
}

webgl_role webgl_role_of(webgl_token token) {
    return token.word && token.word->kind == WORD_NAME ? token.word->meaning->role : ROLE_KEYWORD;
}

static fault *check_token(webgl_token token) {
    unsigned char first = (unsigned char)*token.word->text;
    if (token.word->length > MAX_NAME) return webgl_token_fault(token, "a name has at most %d characters", MAX_NAME);
    if (token.word->kind != WORD_ILLEGAL) return NULL;
    if (first >= ' ' && first <= '~') return webgl_token_fault(token, "GLSL has no use for this %c", first);
    return webgl_token_fault(token, "GLSL allows characters outside printable ASCII only in comments");
}

static fault *match_brackets(webgl_code *code) {
    static const char pairs[] = "()[]{}";
    const webgl_token *tokens = code->tokens.at;
    /* While a bracket is open, its partner is the open one around it. */
    size_t none = code->tokens.count, open = none, *partners = code->partners = memory_new(none * sizeof *partners);
    for (size_t at = 0; at < none; at++) {
        const char *bracket = strchr(pairs, *tokens[at].word->text);
        if (!bracket) continue;
        partners[at] = open;
        if ((bracket - pairs) % 2 == 0) {
            open = at;
        } else if (open != none && *tokens[open].word->text == bracket[-1]) {
            open = partners[open];
            partners[partners[at]] = at;
        } else if (open == none || webgl_token_is(tokens[open], "{")) {
            return webgl_token_fault(tokens[at], "this %c closes nothing", *bracket);
        } else {
            break;
        }
    }
    return open == none ? NULL : webgl_token_fault(tokens[open], "this %s is never closed", tokens[open].word->text);
}

fault *webgl_code_make(webgl_lexicon *lexicon, int version, const webgl_tokens *expanded, webgl_code *code) {
    learn_vocabulary(lexicon, version);
    code->desktop = version == WEBGL_DESKTOP;
    for (const webgl_token *t = expanded->at, *end = t + expanded->count; t < end; t++) {
        TRY(check_token(*t));
        if (t->word->kind == WORD_NAME) meaning_of(lexicon, t->word);
        if (webgl_role_of(*t) != ROLE_PRECISION) webgl_tokens_add(&code->tokens, *t);
        else if (webgl_token_is(*t, "precision") && end - t > 3 && webgl_token_is(t[3], ";")) t += 3;
        else if (webgl_token_is(*t, "precision")) return webgl_token_fault(*t, "write this as: precision highp float;");
    }
    for (int i = 0; i < LOOKAHEAD; i++) webgl_tokens_add(&code->tokens, (webgl_token){0});
    code->tokens.count -= LOOKAHEAD;
    return match_brackets(code);
}

void webgl_code_free(webgl_code *code) {
    webgl_tokens_free(&code->tokens);
    free(code->partners);
}

static bool may_be_swizzle(const webgl_word *word) {
    return word->length <= 4 && word->length == strspn(word->text, "xyzwrgbastpq");
}

static const char *prefix_of(const webgl_code *code, webgl_token token, bool called) {
    const webgl_word *word = token.word;
    webgl_role role = webgl_role_of(token);
    if (code->desktop || token.from_site || (role != ROLE_USER && (role != ROLE_FUNCTION || called))) return "";
    if (may_be_swizzle(word) || *word->text == '_' || strncmp(word->text, "gl_", 3) == 0) return "";
    return word->meaning->own ? WEBGL_OWN_PREFIX : WEBGL_PREFIX;
}

char *webgl_name(const webgl_code *code, webgl_token token) {
    return memory_format("%s%s", prefix_of(code, token, false), token.word->text);
}

static void put(webgl_writer *w, size_t at) {
    const webgl_token *token = &w->code->tokens.at[at];
    fputs(prefix_of(w->code, *token, webgl_token_is(token[1], "(")), w->file);
    fputs(token->word->text, w->file);
    if (!webgl_token_is(*token, ".") && (!webgl_token_is(token[1], ".") || token->word->kind == WORD_NUMBER))
        fputc(' ', w->file);
}

void webgl_write_line(webgl_writer *w, size_t at) {
    int line = w->code->tokens.at[at].line;
    if (!w->code->desktop && (!w->line || abs(line - w->line) > MAX_LINE_GAP))
        fprintf(w->file, "\n#line %d\n", w->line = line);
    for (; w->line < line; w->line++) fputc('\n', w->file);
}

void webgl_write(webgl_writer *w, size_t at, size_t end) {
    for (; at < end; at++) {
        webgl_write_line(w, at);
        put(w, at);
    }
}

/* Where a variable with its selections starts, if the bracket at `open` indexes one with more than a number; else 0. */
static size_t indexed_start(const webgl_code *code, size_t open) {
    const webgl_token *tokens = code->tokens.at;
    size_t close = code->partners[open], at = open - 1;
    if (code->desktop || close == open + 1 || (close == open + 2 && tokens[open + 1].word->kind == WORD_NUMBER))
        return 0;
    if (webgl_token_is(tokens[close + 1], "(")) return 0;
    for (int i = 0; i < MAX_SELECTIONS; i++) {
        if (webgl_token_is(tokens[at], "]")) at = code->partners[at] - 1;
        else if (webgl_role_of(tokens[at]) != ROLE_USER && webgl_role_of(tokens[at]) != ROLE_FUNCTION) return 0;
        else if (webgl_token_is(tokens[at - 1], ".")) at -= 2;
        else return at;
    }
    return 0;
}

void webgl_write_expression(webgl_writer *w, size_t at, size_t end) {
    const webgl_code *code = w->code;
    for (; at < end; at++) {
        bool opens = webgl_token_is(code->tokens.at[at], "["), closes = webgl_token_is(code->tokens.at[at], "]");
        size_t open = closes ? code->partners[at] : at, start = opens || closes ? indexed_start(code, open) : 0;
        if (start && closes) {
            fputs(")), 0, ", w->file);
            for (size_t i = start; i < open; i++) {
                put(w, i);
                if (!webgl_token_is(code->tokens.at[i], "[")) continue;
                fputc('0', w->file);
                i = code->partners[i] - 1;
            }
            fputs(".length() - 1)", w->file);
        }
        webgl_write(w, at, at + 1);
        if (start && opens) fputs("clamp(int((", w->file);
    }
}
