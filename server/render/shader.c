#include "render/shader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME = 160 };

shader shader_adopt(GLuint program) {
    GLint count = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    shader s = {program, .uniforms = memory_new(sizeof(shader_uniform) * ((size_t)count + 1))};
    for (GLint i = 0; i < count; i++) {
        char name[MAX_NAME];
        shader_uniform u;
        glGetActiveUniform(program, (GLuint)i, sizeof name, NULL, &u.length, &u.type, name);
        if ((u.location = glGetUniformLocation(program, name)) < 0) continue;
        u.name = memory_format("%.*s", (int)strcspn(name, "["), name);
        s.uniforms[s.uniform_count++] = u;
    }
    return s;
}

/* Each word is kept as a float and as an integer. */
typedef struct {
    GLfloat *floats;
    GLuint *integers;
    size_t count, room;
} words;

static void flatten(json_t *value, words *w) {
    for (size_t i = 0; i < json_array_size(value); i++) flatten(json_array_get(value, i), w);
    if (json_is_array(value) || w->count == w->room) return;
    double number = json_is_true(value) ? 1 : json_number_value(value);
    w->floats[w->count] = (GLfloat)number;
    w->integers[w->count++] = number >= INT32_MIN && number <= UINT32_MAX ? (GLuint)(int64_t)number : 0;
}

static void set(const shader_uniform *u, const words *w) {
    GLint at = u->location, n = u->length;
    const GLint *ints = (const GLint *)w->integers;
    switch (u->type) {
    case GL_FLOAT: glUniform1fv(at, n, w->floats); break;
    case GL_FLOAT_VEC2: glUniform2fv(at, n, w->floats); break;
    case GL_FLOAT_VEC3: glUniform3fv(at, n, w->floats); break;
    case GL_FLOAT_VEC4: glUniform4fv(at, n, w->floats); break;
    case GL_FLOAT_MAT3: glUniformMatrix3fv(at, n, GL_FALSE, w->floats); break;
    case GL_UNSIGNED_INT: glUniform1uiv(at, n, w->integers); break;
    case GL_UNSIGNED_INT_VEC2: glUniform2uiv(at, n, w->integers); break;
    case GL_UNSIGNED_INT_VEC3: glUniform3uiv(at, n, w->integers); break;
    case GL_UNSIGNED_INT_VEC4: glUniform4uiv(at, n, w->integers); break;
    case GL_INT_VEC2: glUniform2iv(at, n, ints); break;
    case GL_INT_VEC3: glUniform3iv(at, n, ints); break;
    case GL_INT_VEC4: glUniform4iv(at, n, ints); break;
    default: glUniform1iv(at, n, ints); /* An int, a bool or a sampler. */
    }
}

void shader_use(const shader *s, json_t *values) {
    glUseProgram(s->program);
    for (const shader_uniform *u = s->uniforms; u < s->uniforms + s->uniform_count; u++) {
        json_t *value = json_object_get(values, u->name);
        if (!value) continue;
        size_t room = 9 * (size_t)u->length;
        AUTO_FREE GLfloat *floats = memory_new(room * sizeof *floats);
        AUTO_FREE GLuint *integers = memory_new(room * sizeof *integers);
        words w = {floats, integers, .room = room};
        flatten(value, &w);
        set(u, &w);
    }
}

void shader_destroy(shader *s) {
    gl_program_release(s->program);
    for (int i = 0; i < s->uniform_count; i++) free(s->uniforms[i].name);
    free(s->uniforms);
}
