/* The GLSL that follows from a model's header. kernels/engine has the rest. */
#pragma once

#include "model/model.h"

/* struct Particle, and its conversion to and from words. */
void generate_particle(FILE *out, const model *m);
/* What finite.glsl declares. */
void generate_finite_checks(FILE *out, const model *m);
/* The parameters, struct PerStep and struct Sums. */
void generate_declarations(FILE *out, const model *m);
/* What prepare.comp declares. */
void generate_per_step(FILE *out, const model *m);
/* The user's code on its own line numbers, and the calls into it that model.glsl declares. */
void generate_code(FILE *out, const model *m, bool preparing, bool software);
/* What measure.comp declares. */
void generate_measures(FILE *out, const model *m);
