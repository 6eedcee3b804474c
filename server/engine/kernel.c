#include "engine/kernel.h"

#include "base/assets.h"
#include "engine/assemble.h"
#include "engine/diagnostics.h"
#include "engine/scope.h"
#include "model/items.h"
#include "model/source.h"

#include <sys/param.h>

enum { MAX_GROUPS = 65535, MAX_RECORDS = 256, MAX_UNIFORM_BYTES = 65536, PASS_GROUP = 128, STRANDS_GROUP = 64 };
/* The fewest that a member of a troupe gets. */
enum { MEMBER_RECORDS = 4 };
enum { PARTICLES = PART_STORAGE | PART_PARTICLE, MODEL = PART_SIM | PART_CODE, GRID = PART_STARTS | PART_GRID };
enum { SEARCH = GRID | PART_SEARCH };

static const kernel own_kernels[KERNEL_PASSES] = {
    [KERNEL_INIT] = {"init", 128, .parts = PARTICLES | MODEL | PART_BIRTH},
    [KERNEL_PREPARE] = {"prepare", 32, .parts = PART_SIM},
    [KERNEL_MEASURE] = {"measure", 128, .parts = PARTICLES | MODEL | PART_REDUCE},
    [KERNEL_RENEW] = {"renew", 128, .parts = PARTICLES | MODEL | PART_STARTS | PART_BIRTH},
    [KERNEL_FOLD] = {"fold", 256, .parts = PART_REDUCE},
    [KERNEL_BIN] = {"bin", 256, .parts = PART_STORAGE | GRID},
    [KERNEL_SCAN] = {"scan", 256, .parts = 0},
    [KERNEL_MOVE] = {"move", 128, .parts = PART_STORAGE | GRID},
    [KERNEL_LIST] = {"list", 128, .parts = PART_STORAGE | SEARCH | PART_LISTS},
    [KERNEL_INDEX] = {"index", 256, .parts = PART_STORAGE},
    [KERNEL_KEEP] = {"keep", 256, .parts = PART_STORAGE},
    [KERNEL_COPY] = {"copy", 256, .parts = 0},
    [KERNEL_BLIT] = {"blit", 256, .parts = PART_IMAGE},
    [KERNEL_CHECK] = {"check", 256, .parts = PARTICLES},
    [KERNEL_GATHER] = {"gather", 256, .parts = PART_STORAGE},
    [KERNEL_SCATTER] = {"scatter", 256, .parts = PART_STORAGE},
};

static bool measures_use_sums(const model *m) {
    ITEMS_EACH(measure, m->measures) {
        if (m->neighbours && source_find_word(measure->expression, "s")) return true;
    }
    return false;
}

static kernel describe_pass(const model *m, const model_pass *pass) {
    static const char *const files[] = {
        [PASS_PARTICLES] = "step", [PASS_STRANDS] = "strands", [PASS_PIXELS] = "pixels", [PASS_COMPUTE] = "compute"};
    kernel k = {files[pass->kind], pass->kind == PASS_STRANDS ? STRANDS_GROUP : PASS_GROUP, MODEL, .pass = pass};
    if (pass->group) k.group = pass->group;
    if (m->fields.count) k.parts |= PARTICLES;
    if (pass->interact) k.parts |= PART_SUMS | (m->list_length ? 0 : SEARCH);
    if (pass->kind == PASS_PARTICLES && m->list_length) k.parts |= PART_LISTS;
    if (pass->precedes_sort) k.parts |= GRID;
    if (pass->loads_particles) k.parts |= PART_LOOKUP;
    if (pass->target_count || pass->scatter >= 0) k.parts |= PART_IMAGE;
    return k;
}

char *kernel_title(const kernel_set *set, kernel_id id) {
    const kernel *k = &set->at[id];
    const model *m = set->model;
    if (!k->pass || (!m->listed && k->pass->kind == PASS_PARTICLES)) return memory_format("%s", k->name);
    return memory_format("%s%s", k->pass->name, m->foreign ? "" : "()");
}

static void assign_units(const model *m, GLuint program) {
    ITEMS_EACH(image, m->images) {
        AUTO_FREE char *name = memory_format("images.%s", image->name);
        glProgramUniform1i(program, glGetUniformLocation(program, name), (GLint)(image - m->images.at));
    }
}

static void start(const kernel_set *set, kernel *k) {
    AUTO_FREE char *source = assemble_kernel(set, k);
    k->program = gl_program_start(k->fragment ? assets_find("kernels/engine/", "screen.vert")->data : NULL, source);
}

static fault *finish(const kernel_set *set, kernel *k) {
    const model *m = set->model;
    AUTO_FREE char *log = NULL;
    k->program = gl_program_finish(k->program, &log);
    if (k->program && (k->parts & PART_CODE) && !m->foreign) assign_units(m, k->program);
    if (k->program) return NULL;
    if (k->parts & PART_CODE) return scope_explain(m, k, diagnostics_from_log(log));
    return fault_new(FAULT_worker_failed, "the driver refused the engine's %s pass: %s", k->name, log);
}

/* Whether a pass is known to need the fragment stage. What else it needs shows when it doesn't compile as compute. */
static bool needs_fragments(const kernel_set *set, const model_pass *pass) {
    bool mipmaps = false;
    for (int i = 0; i < pass->sampler_count; i++)
        mipmaps |= pass->samplers[i].image >= 0 && pass->samplers[i].filter == FILTER_MIPMAP;
    return pass->discards || (mipmaps && !set->limits.compute_derivatives);
}

static bool writes_flat_pixels(const model *m, const model_pass *pass) {
    return pass && pass->kind == PASS_PIXELS && m->images.at[pass->targets[0]].image.dimensions == 2;
}

/* Compute is far faster on GPUs that have a small graphics pipeline, and about as fast on others. */
static void choose_stage(const kernel_set *set, kernel *k) {
    const model_pass *pass = k->pass;
    if (!writes_flat_pixels(set->model, pass)) return;
    k->fragment =
        pass->stage == STAGE_ANY ? set->limits.software || needs_fragments(set, pass) : pass->stage == STAGE_FRAGMENT;
    k->derivatives = !k->fragment && set->limits.compute_derivatives;
}

static fault *finish_in_any_stage(const kernel_set *set, kernel *k) {
    fault *f = finish(set, k);
    if (!f || k->fragment || !writes_flat_pixels(set->model, k->pass) || k->pass->stage != STAGE_ANY) return f;
    json_decref(f);
    k->fragment = true;
    k->derivatives = false;
    start(set, k);
    return finish(set, k);
}

static fault *check_hooks(const model *m) {
    if (!m->hooks) return NULL;
    AUTO_FREE char *log = NULL;
    AUTO_FREE char *source =
        memory_format("#version 300 es\n#line %d\n%s\nvoid main() {}\n", DIAGNOSTICS_ENGINE_LINE, m->hooks_code);
    return gl_compiles(GL_VERTEX_SHADER, source, &log) ? NULL : scope_explain_hooks(diagnostics_from_log(log));
}

/* More lanes shorten a small run's step, and add work. The smallest runs are those of sweeps, which fill the device. */
static uint32_t lanes_for(uint64_t count) {
    return count > MODEL_SMALL_COUNT ? 1 : count > MODEL_SMALL_COUNT / 4 ? 4 : 2;
}

fault *kernel_set_create(kernel_set *set, const model *m, uint64_t count, const device_limits *limits) {
    /* No std140 element takes more than 16 bytes, and a record's own members take 32. */
    size_t record = 32 + 16;
    ITEMS_EACH(value, m->per_step) record += 16 * (size_t)MAX(value->type.length, 1);
    size_t block = MIN(limits->max_uniform_block, MAX_UNIFORM_BYTES), records = MIN(block / record, MAX_RECORDS);
    size_t members = MIN(block / (size_t)MAX(m->params_bytes, 1), records / MEMBER_RECORDS);
    *set = (kernel_set){.model = m, .limits = *limits, .records = (uint32_t)records, .records_bytes = records * record};
    set->members = count <= MODEL_SMALL_COUNT && m->joins ? (uint32_t)MAX(MIN(members, MODEL_MAX_MEMBERS), 1) : 1;
    for (kernel_id id = 0; id < KERNEL_PASSES; id++) set->at[id] = own_kernels[id];
    if (limits->subgroups) set->at[KERNEL_SCAN].group = SHOAL_TILE / 4;
    if (m->per_step.count) set->at[KERNEL_PREPARE].parts |= PART_CODE | (m->fields.count ? PARTICLES : 0);
    if (measures_use_sums(m)) set->at[KERNEL_MEASURE].parts |= SEARCH | PART_SUMS;

    for (int i = 0; i < m->pass_count; i++) {
        set->at[KERNEL_PASSES + i] = describe_pass(m, &m->passes[i]);
        if (m->passes[i].interact && !m->list_length && limits->subgroups)
            set->at[KERNEL_PASSES + i].lanes = lanes_for(count);
        set->at[KERNEL_CROWDED + i] = set->at[KERNEL_PASSES + i];
        set->at[KERNEL_CROWDED + i].parts |= SEARCH;
        choose_stage(set, &set->at[KERNEL_PASSES + i]);
        start(set, &set->at[KERNEL_PASSES + i]);
    }
    const bool needed[] = {[KERNEL_INIT] = m->fields.count,
                           [KERNEL_PREPARE] = m->per_step.count,
                           [KERNEL_MEASURE] = m->measures.count,
                           [KERNEL_RENEW] = m->population};
    for (size_t id = 0; id < COUNT_OF(needed); id++)
        if (needed[id]) start(set, &set->at[id]);
    for (int i = 0; i < m->pass_count; i++) TRY(finish_in_any_stage(set, &set->at[KERNEL_PASSES + i]));
    for (size_t id = 0; id < COUNT_OF(needed); id++)
        if (needed[id]) TRY(finish(set, &set->at[id]));
    return check_hooks(m);
}

void kernel_set_destroy(kernel_set *set) {
    for (kernel_id id = 0; id < KERNEL_COUNT; id++) gl_program_release(set->at[id].program);
}

static void set_call(kernel_call call, uint32_t first) {
    kernel_args args = call.args;
    glUniform4uiv(0, 2,
                  (const GLuint[]){first, call.threads, call.serial, call.population, args.x, args.y, args.z, args.w});
}

static void dispatch(const kernel *k, kernel_call call) {
    call.threads *= MAX(k->lanes, 1);
    uint32_t groups = howmany(call.threads, k->group), most = call.slice ? MAX(call.slice / k->group, 1) : MAX_GROUPS;
    uint32_t slices = howmany(groups, MIN(most, MAX_GROUPS)), share = howmany(groups, MAX(slices, 1));
    for (uint32_t first = 0; first < groups; first += share) {
        set_call(call, first * k->group);
        glDispatchCompute(MIN(share, groups - first), MAX(call.members, 1), 1);
    }
}

/* Slices are bands of whole tiles, so they don't part the squares that derivatives use. */
static void draw(kernel_call call) {
    uint32_t width = call.args.y, height = call.args.w,
             band = call.slice ? roundup(call.slice / width + 1, 8U) : height;
    set_call(call, 0);
    for (uint32_t y = 0; y < height; y += band) {
        glViewport(0, (GLint)y, (GLsizei)width, (GLsizei)MIN(band, height - y));
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }
}

fault *kernel_run(kernel_set *set, kernel_id id, kernel_call call) {
    const GLbitfield image_uses = GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                                  GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT;
    kernel *k = &set->at[id];
    if (!k->program) {
        start(set, k);
        TRY(finish(set, k));
    }
    glUseProgram(k->program);
    if (k->fragment) draw(call);
    else dispatch(k, call);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | (id == KERNEL_PREPARE ? GL_UNIFORM_BARRIER_BIT : 0) |
                    (k->parts & PART_IMAGE ? image_uses : 0) |
                    (set->limits.addresses ? GL_SHADER_GLOBAL_ACCESS_BARRIER_BIT_NV : 0));
    return NULL;
}
