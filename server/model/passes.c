#include "model/passes.h"

#include "model/images.h"
#include "model/items.h"
#include "model/source.h"

#include <string.h>
#include <sys/param.h>

#define STAGES "compute fragment"
#define SCATTER_RULES \
    {"scatter", .kind = CHECK_STRING}, { "combine", CHECK_STRING, .choices = "add replace" }

/* The keys of each kind of pass. The first names its function. */
static const check_rule kinds[][8] = {
    [PASS_PARTICLES] = {{"particles", .kind = CHECK_STRING},
                        {"interact", .kind = CHECK_STRING},
                        {"repeat", .kind = CHECK_ANY},
                        SCATTER_RULES},
    [PASS_STRANDS] = {{"strands", .kind = CHECK_STRING}, {"repeat", .kind = CHECK_ANY}, SCATTER_RULES},
    [PASS_PIXELS] = {{"pixels", .kind = CHECK_STRING},
                     {"into", .kind = CHECK_ANY},
                     {"repeat", .kind = CHECK_ANY},
                     {"stage", CHECK_STRING, .choices = STAGES}},
    [PASS_COMPUTE] = {{"compute", .kind = CHECK_STRING},
                      {"into", .kind = CHECK_ANY},
                      {"threads", .kind = CHECK_ANY},
                      {"group", CHECK_WHOLE, .min = 1, .max = 1024},
                      {"repeat", .kind = CHECK_ANY},
                      SCATTER_RULES},
};

static model_pass *add_pass(model *m, pass_kind kind, pass_time when, const char *name) {
    model_pass *pass = &m->passes[m->pass_count++];
    *pass = (model_pass){.kind = kind, .when = when, .name = name, .scatter = -1};
    pass->writes_particles = kind == PASS_PARTICLES || kind == PASS_STRANDS;
    ITEMS_EACH(image, m->images) pass->samplers[pass->sampler_count++] = image->image.sampler;
    return pass;
}

static fault *find_writable(const model *m, const char *name, const char *path, int *index) {
    const model_item *image;
    TRY(items_named(&m->images, name, path, "image", &image));
    *index = (int)(image - m->images.at);
    if (!image->image.keyboard && !image->image.srgb) return NULL;
    return check_fault(path, "can't write %s, which is %s", name, image->image.srgb ? "srgb" : "the keyboard");
}

static fault *add_target(const model *m, json_t *value, const char *path, model_pass *pass) {
    TRY(check_value(value, path, &(check_rule){.kind = CHECK_STRING}));
    bool particles = json_string_is(value, "particles"), compute = pass->kind == PASS_COMPUTE;
    if (compute && (particles || json_string_is(value, "arrays"))) {
        *(particles ? &pass->writes_particles : &pass->writes_arrays) = true;
        return (particles ? m->fields : m->arrays).count
                   ? NULL
                   : check_fault(path, "names %s, but the model has none", json_string_value(value));
    }
    if (pass->target_count == (compute ? 1 : MODEL_MAX_TARGETS))
        return check_fault(path, "may name at most %s", compute ? "one image" : "four images");
    int index;
    TRY(find_writable(m, json_string_value(value), path, &index));
    for (int i = 0; i < pass->target_count; i++)
        if (pass->targets[i] == index || !images_same_size(&m->images.at[index], &m->images.at[pass->targets[i]]))
            return check_fault(path, "must name different images of one size");
    pass->targets[pass->target_count++] = index;
    return NULL;
}

static fault *read_targets(const model *m, json_t *into, const char *path, model_pass *pass) {
    if (json_is_array(into)) {
        for (size_t i = 0; i < json_array_size(into); i++) TRY(add_target(m, json_array_get(into, i), path, pass));
    } else if (into) {
        TRY(add_target(m, into, path, pass));
    } else if (pass->kind == PASS_PIXELS && m->images.count == 1) {
        TRY(find_writable(m, m->images.at[0].name, path, &pass->targets[pass->target_count++]));
    }
    return pass->kind != PASS_PIXELS || pass->target_count ? NULL : check_fault(path, "must name the image to write");
}

static fault *read_count(model *m, json_t *entry, const char *path, const char *key, double most, json_t **value) {
    AUTO_FREE char *key_path = check_path(path, key);
    *value = json_object_get(entry, key);
    return *value ? items_value_or_param(m, *value, key_path, "int", (check_rule){.kind = CHECK_WHOLE, .max = most})
                  : NULL;
}

/* What is wrong with a pass as a whole, or NULL. */
static const char *misfit(const model *m, const model_pass *pass) {
    if (pass->when == WHEN_RENDER && pass->writes_particles)
        return "may write only images and arrays; move it to \"passes\"";
    if (pass->writes_particles && !m->fields.count) return "needs \"fields\" in the header";
    if (pass->interact && !m->neighbours) return "has interact, which needs \"neighbours\" in the header";
    if (pass->kind == PASS_STRANDS && !m->strand_length) return "needs \"strands\" in the header";
    if (pass->stage == STAGE_FRAGMENT && m->images.at[pass->targets[0]].image.dimensions == 3)
        return "writes a 3D image, which takes the compute stage";
    if (pass->kind != PASS_COMPUTE) return NULL;
    if (!pass->threads && !m->fields.count) return "needs \"threads\"";
    if (pass->target_count && pass->targets[0] == pass->scatter) return "can't both store and scatter into one image";
    bool writes = pass->target_count || pass->scatter >= 0 || pass->writes_particles || pass->writes_arrays;
    return writes ? NULL : "would change nothing; give it \"into\" or \"scatter\"";
}

static fault *read_pass(model *m, json_t *entry, const char *path, pass_time when) {
    TRY(check_value(entry, path, &(check_rule){.kind = CHECK_OBJECT}));
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !json_object_get(entry, kinds[kind][0].key)) kind++;
    if (kind == COUNT_OF(kinds))
        return check_fault(path, "needs one of the keys particles, strands, pixels and compute");
    TRY(check_object(entry, path, kinds[kind]));
    model_pass *pass = add_pass(m, (pass_kind)kind, when, json_string_at(entry, kinds[kind][0].key));
    pass->interact = json_string_at(entry, "interact");
    pass->group = (uint32_t)json_whole_at(entry, "group");
    pass->replaces = json_string_is(json_object_get(entry, "combine"), "replace");
    pass->stage = (pass_stage)items_choice(json_string_at(entry, "stage"), "any " STAGES);
    TRY(read_count(m, entry, path, "repeat", MODEL_MAX_REPEAT, &pass->repeat));
    TRY(read_count(m, entry, path, "threads", 1 << 30, &pass->threads));

    AUTO_FREE char *into_path = check_path(path, "into");
    AUTO_FREE char *scatter_path = check_path(path, "scatter");
    const char *scatter = json_string_at(entry, "scatter");
    TRY(read_targets(m, json_object_get(entry, "into"), into_path, pass));
    if (scatter) TRY(find_writable(m, scatter, scatter_path, &pass->scatter));
    else if (json_object_get(entry, "combine")) return check_fault(scatter_path, "is required with combine");
    const char *problem = misfit(m, pass);
    return problem ? check_fault(path, "%s", problem) : NULL;
}

static fault *read_list(model *m, const char *key, pass_time when) {
    json_t *list = json_object_get(m->header, key);
    if (list && !json_is_array(list)) return check_fault(key, "must be a list of passes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        AUTO_FREE char *path = memory_format("%s[%zu]", key, i);
        TRY(read_pass(m, json_array_get(list, i), path, when));
    }
    return NULL;
}

fault *passes_read(model *m) {
    json_t *header = m->header, *passes = json_object_get(header, "passes"),
           *render = json_object_get(header, "render");
    bool implied = !passes && m->fields.count;
    m->listed = passes || render;
    if (json_array_size(passes) + json_array_size(render) + implied > MODEL_MAX_PASSES)
        return check_fault(passes ? "passes" : "render", "makes more than the %d passes that a model may have",
                           MODEL_MAX_PASSES);
    ITEMS_EACH(image, m->images) {
        const char *init = json_string_at(json_object_get(json_object_get(header, "images"), image->name), "init");
        if (!init) continue;
        model_pass *pass = add_pass(m, PASS_PIXELS, WHEN_START, init);
        AUTO_FREE char *path = memory_format("images.%s.init", image->name);
        TRY(find_writable(m, image->name, path, &pass->targets[pass->target_count++]));
    }
    if (implied) add_pass(m, PASS_PARTICLES, WHEN_STEP, "update")->interact = m->neighbours ? "interact" : NULL;
    TRY(read_list(m, "passes", WHEN_STEP));
    TRY(read_list(m, "render", WHEN_RENDER));
    passes_finish(m);
    return !m->neighbours || m->interact ? NULL : check_fault("neighbours", "is never used: no pass has \"interact\"");
}

static void note_write(model_image *image, const model_pass *pass) {
    if (pass->when != WHEN_START) image->writes += pass->repeat ? 2 : 1;
    image->generated |= pass->when == WHEN_START;
    image->rendered |= pass->when == WHEN_RENDER;
}

static bool precedes_sort(const model *m, const model_pass *pass) {
    const model_pass *next = pass;
    do {
        if (++next < m->passes + m->pass_count) continue;
        if (m->population) return false;
        next = m->passes;
    } while (!next->writes_particles);
    return next->interact && !m->list_length;
}

static bool writes_last(const model *m, const model_pass *pass) {
    while (++pass < m->passes + m->pass_count)
        if (pass->writes_particles) return false;
    return true;
}

void passes_finish(model *m) {
    for (model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        if (pass->interact) m->interact = pass->interact;
        pass->precedes_sort =
            pass->kind == PASS_PARTICLES && precedes_sort(m, pass) && (pass->interact || !pass->repeat);
        pass->may_stay = pass->precedes_sort && !writes_last(m, pass);
        if (pass->code) pass->discards = source_find_word(pass->code, "discard");
        for (int i = 0; i < pass->target_count; i++) note_write(&m->images.at[pass->targets[i]].image, pass);
        if (pass->scatter >= 0) note_write(&m->images.at[pass->scatter].image, pass);
    }
}

/* Whether a macro can stand in for `params`. */
static bool names_params_once(const model *m) {
    const model_items *named[] = {&m->fields, &m->params, &m->per_step, &m->sums};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (model_find(named[i], "params")) return false;
    for (const char *c = m->code; (c = source_find_word(c, "params"));) {
        c = source_skip_blanks(c + source_word_length(c));
        if (*c != '.') return false;
    }
    return true;
}

/* Without neighbours, steps share a dispatch already. */
bool passes_can_join(const model *m) {
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++)
        if (pass->kind != PASS_PARTICLES || pass->loads_particles) return false;
    return m->neighbours && !m->images.count && !m->arrays.count && !m->population && !m->inputs &&
           names_params_once(m);
}
