#include "engine/kernel.h"

#include "base/assets.h"
#include "engine/diagnostics.h"
#include "engine/generate.h"
#include "model/source.h"

#include <sys/param.h>

enum { MAX_GROUPS = 65535, MAX_STEPS = 256, MAX_RECORDS_BYTES = 65536 };

/* What a kernel is assembled from, besides common.glsl and its own file. */
enum { STORAGE = 1, GRID = 2, PARTICLE = 4, MODEL = 8, SEARCH = 16, REDUCE = 32 };

static const struct {
    const char *name;
    uint32_t group;
    unsigned parts;
} kernels[KERNEL_COUNT] = {
    [KERNEL_STEP] = {"step", 128, STORAGE | PARTICLE | MODEL | SEARCH},
    [KERNEL_INIT] = {"init", 128, STORAGE | PARTICLE | MODEL},
    [KERNEL_PREPARE] = {"prepare", 32, STORAGE | PARTICLE | MODEL},
    [KERNEL_MEASURE] = {"measure", 128, STORAGE | PARTICLE | MODEL | SEARCH | REDUCE},
    [KERNEL_FOLD] = {"fold", 256, REDUCE},
    [KERNEL_BIN] = {"bin", 256, STORAGE | GRID},
    [KERNEL_SCAN] = {"scan", 256, 0},
    [KERNEL_PLACE] = {"place", 256, STORAGE | GRID},
    [KERNEL_MOVE] = {"move", 256, STORAGE | GRID},
    [KERNEL_CHECK] = {"check", 256, STORAGE | PARTICLE},
    [KERNEL_GATHER] = {"gather", 256, STORAGE},
    [KERNEL_SCATTER] = {"scatter", 256, STORAGE},
};

const char *kernel_name(kernel_id kernel) { return kernels[kernel].name; }

uint32_t kernel_group(kernel_id kernel) { return kernels[kernel].group; }

static void put_file(FILE *out, const char *name) { fputs(assets_find("kernels/engine/", name)->data, out); }

static void define(FILE *out, const char *name, long value) { fprintf(out, "#define SHOAL_%s %ld\n", name, value); }

static bool measures_use_sums(const model *m) {
    for (int i = 0; i < m->measures.count; i++)
        if (m->neighbours && source_find_word(m->measures.at[i].expression, "s")) return true;
    return false;
}

#define DEFINE_CONSTANT(name, value) define(out, #name, value);

/* Nothing here depends on the count or on parameter values, so the driver's cache serves every session of a model. */
static void assemble(FILE *out, const kernel_set *set, kernel_id kernel) {
    const model *m = set->model;
    unsigned parts = kernels[kernel].parts;
    bool searches = m->neighbours && (parts & SEARCH);
    fprintf(out, "#version 450\n#extension GL_ARB_shader_group_vote : enable\n%s#line %d\n",
            parts & MODEL ? m->extensions : "", DIAGNOSTICS_ENGINE_LINE);
    KERNEL_CONSTANTS(DEFINE_CONSTANT)
    define(out, "GROUP", kernels[kernel].group);
    define(out, "SOFTWARE", set->limits.software);
    put_file(out, "common.glsl");
    put_file(out, "hash.glsl");
    if (parts & STORAGE) {
        define(out, "WORDS", m->words);
        define(out, "NEIGHBOURS", m->neighbours);
        put_file(out, "storage.glsl");
    }
    if ((parts & GRID) || searches) put_file(out, "grid.glsl");
    if (parts & PARTICLE) {
        generate_particle(out, m);
        put_file(out, "finite.glsl");
        generate_finite_checks(out, m);
    }
    if (parts & MODEL) {
        define(out, "MAX_STEPS", set->max_steps);
        define(out, "MEASURES", m->measures.count);
        define(out, "MEASURES_USE_SUMS", measures_use_sums(m));
        generate_declarations(out, m);
        put_file(out, "model.glsl");
    }
    if (searches) put_file(out, "neighbours.glsl");
    if (parts & REDUCE) put_file(out, "reduce.glsl");
    AUTO_FREE char *own = memory_format("%s.comp", kernels[kernel].name);
    put_file(out, own);
    if (kernel == KERNEL_PREPARE) generate_per_step(out, m);
    if (parts & MODEL) generate_code(out, m, kernel == KERNEL_PREPARE, set->limits.software);
    if (kernel == KERNEL_MEASURE) generate_measures(out, m);
}

static fault *compile(kernel_set *set, kernel_id kernel) {
    if (set->programs[kernel]) return NULL;
    AUTO_FREE char *source = NULL;
    AUTO_FREE char *log = NULL;
    size_t size;
    FILE *out = memory_stream(&source, &size);
    assemble(out, set, kernel);
    fclose(out);
    if ((set->programs[kernel] = gl_program(source, &log))) return NULL;
    if (kernels[kernel].parts & MODEL) return diagnostics_from_log(log);
    return fault_new(FAULT_worker_failed, "the driver refused the engine's %s pass: %s", kernels[kernel].name, log);
}

fault *kernel_set_create(kernel_set *set, const model *m, const device_limits *limits) {
    /* No std140 element takes more than 16 bytes, and a record's own members take 32. */
    size_t record = 32 + 16;
    for (int i = 0; i < m->per_step.count; i++) record += 16 * (size_t)MAX(m->per_step.at[i].type.length, 1);
    size_t steps = MIN(MIN(limits->max_uniform_block, MAX_RECORDS_BYTES) / record, MAX_STEPS);
    *set = (kernel_set){.model = m, .limits = *limits, .max_steps = (uint32_t)steps, .records_bytes = steps * record};
    for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if ((kernels[kernel].parts & MODEL) && (kernel != KERNEL_MEASURE || m->measures.count))
            TRY(compile(set, kernel));
    return NULL;
}

fault *kernel_run(kernel_set *set, kernel_id kernel, uint32_t threads, uint32_t slice, uint32_t serial,
                  kernel_args args) {
    TRY(compile(set, kernel));
    glUseProgram(set->programs[kernel]);
    uint32_t group = kernels[kernel].group, groups = howmany(threads, group);
    uint32_t slices = howmany(groups, MIN(MAX(slice / group, 1), MAX_GROUPS)), share = howmany(groups, MAX(slices, 1));
    for (uint32_t first = 0; first < groups; first += share) {
        glUniform4uiv(0, 2, (const GLuint[8]){first * group, threads, serial, 0, args.x, args.y, args.z});
        glDispatchCompute(MIN(share, groups - first), 1, 1);
    }
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | (kernel == KERNEL_PREPARE ? GL_UNIFORM_BARRIER_BIT : 0));
    return NULL;
}
