/* The packer's programs and buffers, and its work for the device, which goes in timed batches. */
#include "base/assets.h"
#include "model/items.h"
#include "pack/state.h"

#include <sys/param.h>

enum { FIRST_BINDING = 40, GROUP = 256, MAX_GROUPS = 65535 };
/* As kernels/pack declares them. */
enum { AT_THREADS = 2, AT_ARGS, AT_SUBSET, AT_BITS, AT_SPAN_COUNTS, AT_SPANS };
/* Further fields follow, in the model's order. */
enum { FIELD_XYZ, FIELD_ID, FIELD_FIRST };

static const char *const pass_names[] = {[PACK_CLEAR] = "clear", [PACK_GATHER] = "gather", [PACK_MARK] = "mark",
                                         [PACK_PICK] = "pick",   [PACK_TALLY] = "tally",   [PACK_PLACE] = "place"};

static bool has_texels(const model *m) { return m->position->kind == ITEM_IMAGE; }

static const model_items *point_items(const model *m) { return has_texels(m) ? &m->images : &m->fields; }

uint32_t passes_field_number(const packer *p, const model_item *field) {
    if (!field) return FIELD_XYZ;
    return field->offset < 0 ? FIELD_ID : FIELD_FIRST + (uint32_t)(field - point_items(p->model)->at);
}

static void put_words(FILE *out, const packer *p) {
    static const char *const padding[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
    bool texels = has_texels(p->model);
    fprintf(out, "uvec4 pack_words(uint field, uint slot) {\nif (field == %du) return uvec4(shoal_field_id(slot));\n",
            FIELD_ID);
    ITEMS_EACH(field, *point_items(p->model)) {
        fprintf(out, "if (field == %uu) return uvec4(%s(shoal_%s_%s(slot))%s);\n", passes_field_number(p, field),
                field->type.scalar == SCALAR_FLOAT ? "floatBitsToUint" : "", texels ? "texel" : "field", field->name,
                texels ? "" : padding[field->type.components]);
    }
    fputs("return uvec4(floatBitsToUint(shoal_field_position(slot)), 0);\n}\n", out);
}

#define PUT_BINDING(name) fprintf(out, "#define PACK_%s %d\n", #name, FIRST_BINDING + PACK_##name);
#define PUT_SOURCE(name) fprintf(out, "#define PACK_%s %du\n", #name, PACK_##name);

static bool uses_layout(pack_pass pass) { return pass == PACK_TALLY || pass == PACK_PLACE; }

static fault *compile(packer *p, pack_pass pass) {
    AUTO_FREE char *source = NULL;
    AUTO_FREE char *log = NULL;
    AUTO_FREE char *file = memory_format("%s.comp", pass_names[pass]);
    size_t size;
    FILE *out = memory_stream(&source, &size);
    fprintf(out, "#version 450\n#define PACK_GROUP %du\n#define PACK_MAX_SPANS %du\n", GROUP, BOX_MAX_SPANS);
    PACK_BUFFERS(PUT_BINDING)
    PACK_SOURCES(PUT_SOURCE)
    engine_declare_points(p->engine, out);
    engine_declare_scan(out, FIRST_BINDING + PACK_STARTS, FIRST_BINDING + PACK_TILES);
    fputs(assets_find("kernels/engine/", "hash.glsl")->data, out);
    fputs(assets_find("kernels/pack/", "points.glsl")->data, out);
    if (uses_layout(pass)) fputs(assets_find("kernels/pack/", "levels.glsl")->data, out);
    if (pass == PACK_GATHER) put_words(out, p);
    fputs(assets_find("kernels/pack/", file)->data, out);
    fclose(out);
    p->programs[pass] = gl_program(source, &log);
    if (p->programs[pass]) return NULL;
    return fault_new(FAULT_worker_failed, "the driver refused the stream's %s pass: %s", pass_names[pass], log);
}

static void set_layout(const packed_layout *l) {
    glUniform4ui(AT_BITS, l->cell_bits[0], l->cell_bits[1], l->cell_bits[2], l->bits);
    glUniform3uiv(AT_SPAN_COUNTS, 1, l->box.span_counts);
    glUniform4fv(AT_SPANS, 3 * BOX_MAX_SPANS, (const float *)l->box.spans);
}

fault *passes_run(packer *p, pack_pass pass, size_t threads, pass_args args) {
    if (!p->programs[pass]) TRY(compile(p, pass));
    glUseProgram(p->programs[pass]);
    glUniform4ui(AT_ARGS, args.x, args.y, args.z, args.w);
    glUniform4ui(AT_SUBSET, p->subset.source, p->subset.run, p->subset.units, p->subset.unit_length);
    if (uses_layout(pass)) set_layout(&p->layout);
    for (size_t first = 0; first < threads; first += MAX_GROUPS * GROUP) {
        glUniform2ui(AT_THREADS, (GLuint)first, (GLuint)threads);
        glDispatchCompute((GLuint)MIN(howmany(threads - first, GROUP), MAX_GROUPS), 1, 1);
    }
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    return NULL;
}

void passes_bind(pack_buffer binding, GLuint buffer) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, FIRST_BINDING + binding, buffer);
}

fault *passes_reserve(packer *p, pack_buffer id, size_t bytes) {
    if (bytes > p->max_block)
        return fault_new(FAULT_does_not_fit, "these are more points than this device can pack; lower max_points");
    if (bytes > p->sizes[id] || !p->sizes[id]) {
        /* With room to spare, because a population may grow with every frame. */
        size_t size = MIN(roundup(bytes + bytes / 8 + 1, 256UL), p->max_block);
        glDeleteBuffers(1, &p->buffers[id]);
        p->buffers[id] = gl_buffer(size);
        p->sizes[id] = 0;
        TRY(device_check());
        p->sizes[id] = size;
    }
    passes_bind(id, p->buffers[id]);
    return NULL;
}

fault *passes_clear(packer *p, pack_buffer id, size_t bytes) {
    TRY(passes_reserve(p, id, bytes));
    passes_bind(PACK_OUTPUT, p->buffers[id]);
    TRY(passes_run(p, PACK_CLEAR, howmany(bytes, 16), (pass_args){0}));
    passes_bind(PACK_OUTPUT, p->buffers[PACK_OUTPUT]);
    return NULL;
}

fault *passes_clear_counts(packer *p, size_t count) {
    size_t tiles = howmany(count, ENGINE_SCAN_TILE);
    TRY(passes_reserve(p, PACK_STARTS, 4 * tiles * ENGINE_SCAN_TILE));
    TRY(passes_reserve(p, PACK_TILES, 8 * tiles + 8));
    return passes_clear(p, PACK_COUNTS, 4 * tiles * ENGINE_SCAN_TILE);
}

fault *passes_scan(packer *p, size_t count) {
    engine_scan_buffers buffers = {p->buffers[PACK_COUNTS], p->buffers[PACK_STARTS], p->buffers[PACK_TILES]};
    return engine_scan(p->engine, buffers, (uint32_t)howmany(count, ENGINE_SCAN_TILE));
}

fault *passes_begin(packer *p, size_t bytes) {
    if (bytes >= p->downloads.size) TRY(gl_readback_reserve(&p->downloads, bytes + bytes / 8 + 16));
    glQueryCounter(p->marks[0], GL_TIMESTAMP);
    return NULL;
}

void passes_download(packer *p, pack_buffer id, size_t from, size_t to, size_t bytes) {
    glCopyNamedBufferSubData(p->buffers[id], p->downloads.buffer, (GLintptr)from, (GLintptr)to, (GLsizeiptr)bytes);
}

fault *passes_end(packer *p) {
    glQueryCounter(p->marks[1], GL_TIMESTAMP);
    gl_wait();
    GLuint64 times[2] = {0};
    for (int i = 0; i < 2; i++) glGetQueryObjectui64v(p->marks[i], GL_QUERY_RESULT, &times[i]);
    p->milliseconds += 1e-6 * (double)(times[1] - times[0]);
    return device_check();
}

fault *passes_end_with_count(packer *p, size_t index, size_t *count) {
    passes_download(p, PACK_COUNTS, 4 * index, 0, 4);
    TRY(passes_end(p));
    *count = *(const uint32_t *)p->downloads.data;
    return NULL;
}
