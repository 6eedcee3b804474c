/* The GLSL that follows from a model's header. kernels/engine has the rest. */
#pragma once

#include "model/model.h"

/* struct Particle, and its conversion to and from words. */
void generate_particle(FILE *out, const model *m);
/* What finite.glsl declares. */
void generate_finite_checks(FILE *out, const model *m);
/* The parameters, struct PerStep and struct Sums. */
void generate_declarations(FILE *out, const model *m, uint32_t members);
/* shoal_sums_of_lane, which needs subgroups. */
void generate_sums_of_lane(FILE *out, const model *m);
/* What prepare.comp declares. */
void generate_per_step(FILE *out, const model *m);
/* The images, the arrays and the population. `pass` is NULL outside the model's passes. */
void generate_state(FILE *out, const model *m, const model_pass *pass);
/* What image.glsl declares. */
void generate_target_checks(FILE *out, const model *m, const model_pass *pass, bool checks);
/* The rest of what engine_declare_points promises. */
void generate_point_readers(FILE *out, const model *m);
