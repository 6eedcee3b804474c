#include "model/source.h"

#include "base/assets.h"
#include "model/model.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const char blank[] = " \t\r\n", library_folder[] = "kernels/lib/";

const char *source_skip_blanks(const char *c) { return c + strspn(c, blank); }

const char *source_skip_mark(const char *text) { return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text; }

fault *source_lost_lines(void) {
    return model_diagnostic(NULL, 1, "the file has lost its line breaks; send it with curl -T, because -d strips them");
}

static bool ends_line(const char *c) { return *c == '\n' || (*c == '\r' && c[1] != '\n'); }

int source_line_of(const char *text, const char *at) {
    int line = 1;
    for (; text < at; text++) line += ends_line(text);
    return line;
}

int source_last_line(const char *code) {
    const char *end = code + strlen(code);
    while (end > code && strchr(blank, end[-1])) end--;
    return source_line_of(code, end);
}

/* The end of the comment that starts at `c`; `c` itself if none does; NULL if it is never closed. */
static const char *comment_end(const char *c) {
    if (c[0] == '/' && c[1] == '/') return c + strcspn(c, "\r\n");
    if (c[0] != '/' || c[1] != '*') return c;
    const char *close = strstr(c + 2, "*/");
    return close ? close + 2 : NULL;
}

/* Copies `text` without its comments. The first comment that holds an object is the header. */
static fault *strip_comments(const char *text, char *code, source_header *header) {
    for (const char *c = text; *c;) {
        const char *end = comment_end(c);
        if (!end) return model_diagnostic(NULL, source_line_of(text, c), "this comment is never closed");
        if (end > c) {
            const char *inside = c + 1 + strspn(c + 1, "*");
            if (!header->text && c[1] == '*' && inside[strspn(inside, blank)] == '{')
                *header = (source_header){inside, (size_t)(end - 2 - inside), source_line_of(text, c)};
            for (*code++ = ' '; c < end; c++)
                if (ends_line(c)) *code++ = '\n';
            continue;
        }
        if (!isascii(*c))
            return model_diagnostic(NULL, source_line_of(text, c),
                                    "GLSL allows characters outside ASCII only in comments");
        if (ends_line(c)) *code++ = '\n';
        else if (*c != '\r') *code++ = *c;
        c++;
    }
    return NULL;
}

fault *source_split(const char *file, char **code, source_header *header) {
    *header = (source_header){0};
    *code = memory_new(strlen(file) + 1);
    TRY(strip_comments(source_skip_mark(file), *code, header));
    if (!header->text)
        return model_diagnostic(NULL, 1, "a model starts with its JSON header in a comment: /*{ ... }*/");
    /* On a single line, a directive or a comment swallows the code behind it. */
    if (strpbrk(file, "\r\n") || (!strchr(*code, '#') && (!strstr(file, "//") || source_find_word(*code, "update") ||
                                                          source_find_word(*code, "pixel"))))
        return NULL;
    return source_lost_lines();
}

const char *source_directive_end(const char *c) {
    while (*c && (*c != '\n' || c[-1] == '\\')) c++;
    return c;
}

/* What follows `#name` on this line, or NULL. */
static const char *directive(const char *line, const char *name) {
    line += strspn(line, " \t");
    if (*line++ != '#') return NULL;
    line += strspn(line, " \t");
    return strncmp(line, name, strlen(name)) == 0 ? line + strlen(name) : NULL;
}

/* `libraries` maps each library's name to whether it has been included. */
static fault *include(FILE *out, const char *argument, int line, json_t *libraries) {
    argument += strspn(argument, " \t\"<");
    AUTO_FREE char *name = memory_format("%.*s", (int)strcspn(argument, " \t\">\n"), argument);
    json_t *included = json_object_get(libraries, name);
    if (!included) {
        json_auto_t *f =
            fault_suggest(fault_new(FAULT_bad_model, "there is no \"%.80s\" to include", name), name, libraries);
        return model_diagnostic(NULL, line, fault_message(f));
    }
    if (json_is_true(included)) return NULL;
    json_object_set_new(libraries, name, json_true());
    const asset *library = assets_find(library_folder, name);
    AUTO_FREE char *code = memory_new(library->size + 1);
    TRY(strip_comments(library->data, code, &(source_header){0}));
    for (const char *c = code; *c; c++) fputc(*c == '\n' ? ' ' : *c, out);
    return NULL;
}

static json_t *list_libraries(void) {
    json_t *libraries = json_object();
    for (const asset *a = assets_all; a->path; a++)
        if (assets_name_in(a, library_folder))
            json_object_set_new(libraries, assets_name_in(a, library_folder), json_false());
    return libraries;
}

char *source_bundle(const char *file) {
    AUTO_FREE char *code = NULL;
    json_auto_t *f = source_split(file, &code, &(source_header){0}), *libraries = list_libraries();
    char *bundle;
    size_t size;
    FILE *out = memory_stream(&bundle, &size);
    /* The code has the file's lines without their comments. */
    for (const char *line = f ? "" : code; *line && !f; line += strcspn(line, "\n"), line += *line == '\n') {
        size_t length = 0;
        while (file[length] && !ends_line(file + length++)) continue;
        const char *argument = directive(line, "include"), *mark = argument ? memchr(file, '#', length) : NULL;
        if (mark) {
            const char *rest = mark + strcspn(mark, "/\r\n");
            fwrite(file, 1, (size_t)(mark - file), out);
            f = include(out, argument, 0, libraries);
            length -= (size_t)(rest - file);
            file = rest;
        }
        fwrite(file, 1, length, out);
        file += length;
    }
    fputs(file, out);
    fclose(out);
    return bundle;
}

bool source_bundles_to(const blob *file, const blob *bundle) {
    AUTO_FREE char *text = memory_format("%.*s", (int)file->size, file->data);
    AUTO_FREE char *bundled = source_bundle(text);
    return strlen(bundled) == bundle->size && memcmp(bundled, bundle->data, bundle->size) == 0;
}

fault *source_expand(const char *code, char **expanded, char **extensions) {
    json_auto_t *libraries = list_libraries();
    size_t sizes[2];
    FILE *out = memory_stream(expanded, &sizes[0]), *front = memory_stream(extensions, &sizes[1]);
    fault *f = NULL;
    for (int line = 1; *code && !f; line++) {
        size_t length = strcspn(code, "\n");
        const char *argument = directive(code, "include");
        if (argument) f = include(out, argument, line, libraries);
        else if (directive(code, "extension")) fprintf(front, "#line %d\n%.*s\n", line, (int)length, code);
        else if (!directive(code, "version")) fwrite(code, 1, length, out);
        fputc('\n', out);
        code += length + (code[length] == '\n');
    }
    fclose(out);
    fclose(front);
    return f;
}

/* The quote that ends the JSON string which opens at `c`. */
static const char *string_end(const char *c, const char *end) {
    for (c++; c < end && *c != '"'; c++) c += *c == '\\';
    return c;
}

/* In the JSON object or list that opens at or after `c`: the key of this name, or with none the item of this index. */
static const char *find_member(const char *c, const char *end, const char *name, size_t length, long index) {
    for (int depth = 0; c < end; c++) {
        if (*c == '"') {
            const char *key = c + 1;
            c = string_end(c, end);
            if (name && depth == 1 && (size_t)(c - key) == length && memcmp(key, name, length) == 0 &&
                c[1 + strspn(c + 1, blank)] == ':')
                return key - 1;
            continue;
        }
        depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        if (depth <= 0 && strchr(",}]", *c)) break;
        if (!name && depth == 1 && (*c == '[' || *c == ',') && index-- == 0) return c + 1 + strspn(c + 1, blank);
    }
    return NULL;
}

int source_key_line(const source_header *header, const char *path) {
    const char *found = header->text, *end = header->text + header->size;
    for (const char *next; *path; found = next) {
        bool indexed = *path == '[';
        path += indexed || *path == '.';
        size_t length = strcspn(path, ".[");
        if (!(next = find_member(found, end, indexed ? NULL : path, length, strtol(path, NULL, 10)))) break;
        path += length;
    }
    return header->line + source_line_of(header->text, found) - 1;
}

size_t source_word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

bool source_is_word(const char *text, const char *word) {
    return source_word_length(text) == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

const char *source_find_word(const char *text, const char *word) {
    for (; *text; text += MAX(source_word_length(text), 1))
        if (source_is_word(text, word)) return text;
    return NULL;
}

/* The words of a parameter list that tell hooks apart, each followed by a space. */
static char *signature_at(const char *parameters) {
    static const char *const telling[] = {"inout",   "out",  "Particle", "Sums", "PerStep", "Vertex",
                                          "Surface", "vec2", "vec3",     "int",  "uint"};
    char *signature;
    size_t size;
    FILE *out = memory_stream(&signature, &size);
    for (const char *c = parameters; *c && *c != ')' && *c != '{'; c += MAX(source_word_length(c), 1))
        for (size_t i = 0; i < COUNT_OF(telling); i++)
            if (source_is_word(c, telling[i])) fprintf(out, "%s ", telling[i]);
    fclose(out);
    return signature;
}

const char *source_find_function(const char *code, source_function wanted, bool *fits) {
    AUTO_FREE char *expected = signature_at(wanted.parameters);
    const char *found = NULL;
    *fits = false;
    for (const char *at = code; !*fits && (at = source_find_word(at, wanted.result));) {
        at += strlen(wanted.result);
        at += strspn(at, blank);
        const char *after = at + source_word_length(at);
        if (after == at || !source_is_word(at, wanted.name) || after[strspn(after, blank)] != '(') continue;
        const char *head = at;
        at += strcspn(at, "{;");
        if (*at != '{') continue;
        AUTO_FREE char *signature = signature_at(after);
        found = head;
        *fits = strcmp(signature, expected) == 0;
    }
    return found;
}
