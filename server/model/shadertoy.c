#include "model/shadertoy.h"

#include "model/foreign_pass.h"

#include <string.h>

const struct shadertoy_slot shadertoy_slots[] = {
    {"Buffer A", "buffer_a"}, {"Buffer B", "buffer_b"},   {"Buffer C", "buffer_c"},
    {"Buffer D", "buffer_d"}, {"Image", FOREIGN_PICTURE},
};

/* The site's other entry points, and what each makes. */
static const char *const other_entries[][2] = {{"mainVR", "VR"}, {"mainSound", "sound"}, {"mainCubemap", "cubemap"}};

static const char *const *other_entry(const json_t *names) {
    for (size_t i = 0; i < COUNT_OF(other_entries); i++)
        if (json_object_get(names, other_entries[i][0])) return other_entries[i];
    return NULL;
}

bool shadertoy_has_entry(const json_t *names) { return json_object_get(names, "mainImage") || other_entry(names); }

static fault *check_entry(const json_t *names) {
    const char *const *other = other_entry(names);
    if (json_object_get(names, "mainImage") || !other) return NULL;
    AUTO_FREE char *message =
        memory_format("there is %s but no mainImage, and Shoal doesn't run %s shaders", other[0], other[1]);
    return model_diagnostic(NULL, 1, message);
}

/* The definitions that shadertoy.glsl needs. The caller frees them. */
static char *site_macros(const model *m, const model_sampler *samplers, bool image, const json_t *names) {
    char *macros;
    size_t size;
    FILE *out = memory_stream(&macros, &size);
    int measured = 0;
    for (int i = 0; i < SHADERTOY_CHANNELS; i++) {
        bool bound = samplers[i].image >= 0;
        fprintf(out, "#define SHOAL_SAMPLER_%d sampler%dD\n", i,
                bound ? m->images.at[samplers[i].image].image.dimensions : 2);
        measured |= (bound && json_object_get(names, "iChannelResolution")) << i;
    }
    fprintf(out, "#define SHOAL_MEASURED %d\n#define SHOAL_IMAGE %d\n", measured, image);
    fprintf(out, "#define SHOAL_OLD %d\n", json_object_get(names, "texture2D") != NULL);
    fclose(out);
    return macros;
}

static fault *add_pass(model *m, const char *common, json_t *common_names, const shadertoy_pass *source) {
    json_auto_t *names = webgl_count_names(source->code);
    json_object_update(names, common_names);
    TRY(check_entry(names));
    if (json_object_get(names, "iMouse")) m->inputs |= INPUT_POINTER;
    model_sampler samplers[SHADERTOY_CHANNELS];
    for (int i = 0; i < SHADERTOY_CHANNELS; i++) {
        const shadertoy_channel *c = &source->channels[i];
        samplers[i] = (model_sampler){foreign_pass_image(m, c->image), c->filter, c->repeat};
    }
    bool image = source->slot == SHADERTOY_IMAGE;
    AUTO_FREE char *macros = site_macros(m, samplers, image, names);
    AUTO_FREE char *code = NULL;
    TRY(webgl_translate(&(webgl_desc){300, "shadertoy.glsl", macros, common, source->code, "mainImage"}, &code));
    model_pass *pass = foreign_pass_add(m, shadertoy_slots[source->slot].name, image ? WHEN_RENDER : WHEN_STEP, code);
    memcpy(pass->samplers, samplers, sizeof samplers);
    pass->sampler_count = SHADERTOY_CHANNELS;
    return NULL;
}

fault *shadertoy_build(model *m, const shadertoy_shader *shader) {
    const shadertoy_pass *end = shader->passes + shader->pass_count;
    for (const shadertoy_pass *pass = shader->passes; pass < end; pass++)
        json_object_set_new(shader->images, shadertoy_slots[pass->slot].name, json_object());
    TRY(foreign_pass_header(m, shader->description, shader->images));
    json_auto_t *common_names = webgl_count_names(shader->common ? shader->common : "");
    for (const shadertoy_pass *pass = shader->passes; pass < end; pass++)
        TRY(foreign_pass_place(add_pass(m, shader->common, common_names, pass),
                               shader->titled ? shadertoy_slots[pass->slot].title : NULL));
    return NULL;
}

fault *shadertoy_read_bare(model *m, const json_t *names) {
    json_auto_t *images = json_object();
    shadertoy_shader shader = {.description = "A Shadertoy shader",
                               .images = images,
                               .passes = {{.slot = SHADERTOY_IMAGE, .code = m->file}},
                               .pass_count = 1};
    for (int i = 0; i < SHADERTOY_CHANNELS; i++) {
        shadertoy_channel channel = {.filter = FILTER_MIPMAP, .repeat = true};
        snprintf(channel.image, sizeof channel.image, "iChannel%d", i);
        if (!json_object_get(names, channel.image)) continue;
        shader.passes[0].channels[i] = channel;
        json_object_set_new(images, channel.image, json_pack("{ssss}", "precision", "byte", "file", channel.image));
    }
    return shadertoy_build(m, &shader);
}
