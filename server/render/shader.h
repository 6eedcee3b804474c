/* A program whose uniforms are set by name. */
#pragma once

#include "gpu/gl.h"

typedef struct {
    char *name;
    GLint location, length;
    GLenum type;
} shader_uniform;

typedef struct {
    GLuint program;
    shader_uniform *uniforms;
    int uniform_count;
} shader;

/* Takes over a linked program. */
shader shader_adopt(GLuint program);
/* Makes it current. Each uniform takes the value of its name, such as "params.box", if the object has one: a number or
 * a bool, or lists of them, in column order for a matrix. What an array's list leaves out is zero. */
void shader_use(const shader *s, json_t *values);
void shader_destroy(shader *s);
