#include "engine/assemble.h"

#include "base/assets.h"
#include "engine/diagnostics.h"
#include "engine/generate.h"
#include "engine/glue.h"
#include "engine/rewrite.h"
#include "engine/scope.h"
#include "model/source.h"

#include <sys/param.h>

static void put_file(FILE *out, const char *name) { fputs(assets_find("kernels/engine/", name)->data, out); }

static void define(FILE *out, const char *name, long value) { fprintf(out, "#define SHOAL_%s %ld\n", name, value); }

#define DEFINE_CONSTANT(name, value) define(out, #name, value);

/* Sets the pass's random numbers apart. The first pass of a step has 0, however many images have an init. */
static long pass_number(const model *m, const model_pass *pass) {
    const model_pass *first = m->passes;
    while (first < pass && first->when == WHEN_START) first++;
    return pass->when == WHEN_START ? MODEL_MAX_PASSES + (pass - m->passes) : pass - first;
}

static void put_addressing(FILE *out, const kernel_set *set) {
    define(out, "BY_ADDRESS", set->limits.addresses);
    if (set->limits.addresses)
        fputs("#extension GL_NV_gpu_shader5 : enable\n#extension GL_NV_shader_buffer_load : enable\n", out);
}

static void put_preamble(FILE *out, const kernel_set *set, const kernel *k) {
    const model *m = set->model;
    const model_pass *pass = k->pass;
    fputs("#version 450\n#extension GL_ARB_shader_group_vote : enable\n", out);
    put_addressing(out, set);
    if (set->limits.subgroups)
        fputs("#extension GL_KHR_shader_subgroup_arithmetic : enable\n"
              "#extension GL_KHR_shader_subgroup_shuffle : enable\n",
              out);
    fprintf(out, "%s%s#line %d\n", k->derivatives ? "#extension GL_NV_compute_shader_derivatives : enable\n" : "",
            (k->parts & PART_CODE) && m->extensions ? m->extensions : "", DIAGNOSTICS_ENGINE_LINE);
    KERNEL_CONSTANTS(DEFINE_CONSTANT)
    define(out, "GROUP", k->group);
    define(out, "LANES", MAX(k->lanes, 1));
    define(out, "MEMBERS", set->members);
    define(out, "OUTSIDE", false);
    define(out, "SUBGROUPS", set->limits.subgroups);
    define(out, "SOFTWARE", set->limits.software);
    define(out, "FRAGMENT", k->fragment);
    define(out, "DERIVATIVES", k->derivatives);
    define(out, "PASS", pass ? pass_number(m, pass) : 0);
    define(out, "REPEATS", pass && pass->repeat);
    define(out, "INTERACTS", pass && pass->interact);
    define(out, "PRECEDES_SORT", pass && pass->precedes_sort);
    define(out, "MAY_STAY", pass && pass->may_stay);
    define(out, "WRITES_PARTICLES", pass && pass->writes_particles);
    define(out, "TARGETS", pass ? pass->target_count : 0);
    put_file(out, "common.glsl");
    put_file(out, "addresses.glsl");
    put_file(out, "hash.glsl");
}

static void put_particles(FILE *out, const model *m, unsigned parts) {
    if (parts & PART_STORAGE) {
        define(out, "WORDS", m->words);
        define(out, "NEIGHBOURS", m->neighbours);
        define(out, "POPULATION", m->population);
        define(out, "STRAND_LENGTH", m->strand_length);
        define(out, "LIST_LENGTH", m->list_length);
        put_file(out, "storage.glsl");
    }
    if (parts & PART_STARTS) put_file(out, "starts.glsl");
    if (parts & PART_GRID) put_file(out, "grid.glsl");
    if (parts & PART_PARTICLE) {
        generate_particle(out, m);
        put_file(out, "finite.glsl");
        generate_finite_checks(out, m);
    }
    if (parts & PART_LOOKUP) {
        put_file(out, "slots.glsl");
        put_file(out, "lookup.glsl");
    }
}

static void put_environment(FILE *out, const kernel_set *set, const kernel *k) {
    const model *m = set->model;
    bool native = (k->parts & PART_CODE) && !m->foreign;
    define(out, "MAX_STEPS", set->records);
    define(out, "FOREIGN", m->foreign);
    define(out, "PER_STEP", m->per_step.count);
    define(out, "MEASURES", m->measures.count);
    define(out, "MEASURES_USE_SUMS", (k->parts & PART_SUMS) != 0);
    define(out, "BEGINS", native && !(k->pass && k->pass->kind == PASS_STRANDS));
    if (native) generate_declarations(out, m, set->members);
    if (k->lanes > 1) generate_sums_of_lane(out, m);
    if (native && k != &set->at[KERNEL_PREPARE]) generate_state(out, m, k->pass);
    put_file(out, "sim.glsl");
    if (native) put_file(out, "random.glsl");
}

static void put_images(FILE *out, const model *m, const model_pass *pass) {
    bool checks = pass && !m->foreign && pass->when != WHEN_RENDER;
    if (pass && pass->target_count) {
        int dimensions = m->images.at[pass->targets[0]].image.dimensions;
        define(out, "DIMENSIONS", dimensions);
        fprintf(out, "#define SHOAL_PIXEL ivec%d\n#define SHOAL_POINT vec%d\n#define SHOAL_IMAGE image%dD\n",
                dimensions, dimensions, dimensions);
    }
    put_file(out, "image.glsl");
    if (pass && pass->target_count) generate_target_checks(out, m, pass, checks);
    if (!pass || pass->scatter < 0) return;
    const model_item *image = &m->images.at[pass->scatter];
    define(out, "CHECKS", checks);
    define(out, "REPLACES", pass->replaces);
    define(out, "SCATTER_IMAGE", pass->scatter);
    define(out, "SCATTER_CHANNELS", image->type.components);
    fprintf(out, "#define SHOAL_SCATTER_SAMPLER images.%s\n", image->name);
    put_file(out, "splat.glsl");
}

static void put_neighbours(FILE *out, const model *m, const kernel *k) {
    if (!(k->parts & (PART_SEARCH | PART_LISTS))) return;
    define(out, "FROM_LISTS", !(k->parts & PART_SEARCH));
    put_file(out, "sorted.glsl");
    if (k->parts & PART_SEARCH) put_file(out, "search.glsl");
    if (k->parts & PART_LISTS) {
        fprintf(out, "#define SHOAL_SKIN %#.9g\n#define SHOAL_LISTS_ACCESS %s\n", m->skin, k->pass ? "readonly" : "");
        put_file(out, "lists.glsl");
    }
    if (k->parts & PART_SUMS) put_file(out, "sums.glsl");
}

static void put_text(FILE *out, const char *code, bool software) {
    fputs("#define SHOAL_NEVER (shoal_run.two == 0u)\n#line 1\n", out);
    if (software) rewrite_loops(out, code);
    else fputs(code, out);
}

/* The model's code comes last, so that its macros can't reach the engine's. */
static void put_code(FILE *out, const kernel_set *set, const kernel *k) {
    const model *m = set->model;
    kernel_id id = (kernel_id)(k - set->at);
    json_auto_t *reached = scope_reach(m, k);
    AUTO_FREE char *code = scope_code(m, k, reached);
    AUTO_FREE char *bound = id == KERNEL_PREPARE ? rewrite_prepare(code) : NULL;
    if (bound) generate_per_step(out, m);
    /* In prepare, the records still hold an earlier piece's values, which must not leak into the result. */
    if (m->per_step.count)
        fprintf(out, "#define per_step %s\n", bound ? "shoal_values" : "shoal_records[shoal_record].values");
    if (set->members > 1 && m->params.count) fputs("#define params shoal_params[shoal_member]\n", out);
    put_text(out, bound ? bound : code, set->limits.software);
    /* If a brace is still open, this is where the compiler notices. */
    fprintf(out, "#line %d\nvoid shoal_end_of_model() {}\n", source_last_line(m->code));
    outline_write_begin(m->outline, reached, out);
    glue_write(out, m, id, k);
}

char *assemble_kernel(const kernel_set *set, const kernel *k) {
    const model *m = set->model;
    char *source;
    size_t size;
    FILE *out = memory_stream(&source, &size);
    put_preamble(out, set, k);
    put_particles(out, m, k->parts);
    if (k->parts & PART_SIM) put_environment(out, set, k);
    if (k->parts & PART_IMAGE) put_images(out, m, k->pass);
    put_neighbours(out, m, k);
    if (k->parts & PART_BIRTH) put_file(out, "birth.glsl");
    if (k->parts & PART_REDUCE) put_file(out, "reduce.glsl");
    AUTO_FREE char *own = memory_format("%s.comp", k->name);
    put_file(out, own);
    if (k->pass && k->pass->code) put_text(out, k->pass->code, set->limits.software);
    else if (k->parts & PART_CODE) put_code(out, set, k);
    fclose(out);
    return source;
}

void assemble_points(FILE *out, const kernel_set *set) {
    const model *m = set->model;
    put_addressing(out, set);
    define(out, "OUTSIDE", true);
    if (m->position->kind == ITEM_FIELD) {
        KERNEL_CONSTANTS(DEFINE_CONSTANT)
        define(out, "MEMBERS", 1);
        define(out, "FRAGMENT", true);
        define(out, "SOFTWARE", false);
        put_file(out, "common.glsl");
        put_file(out, "addresses.glsl");
        put_particles(out, m, PART_STORAGE);
        put_file(out, "slots.glsl");
    }
    generate_point_readers(out, m);
}
