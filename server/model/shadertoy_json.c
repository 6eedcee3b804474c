#include "model/shadertoy_json.h"

#include "model/foreign_pass.h"
#include "model/shadertoy.h"

#include <stdarg.h>
#include <string.h>

/* The site's ids, in both of its spellings: of each buffer, and of the media that it loads with a single channel. */
static const char *const buffer_ids[SHADERTOY_BUFFERS] = {" 257 4dXGR8 ", " 258 XsXGR8 ", " 259 4sXGR8 ",
                                                          " 260 XdfGR8 "};
static const char grey_ids[] = " 15 17 28 39 47 4sf3Rn 4dXGzn Xdf3zn 4sfGRr 4sf3Rr ";

static const char *const refused_inputs[][2] = {
    {"cubemap", "a cubemap"}, {"video", "a video"},     {"webcam", "the webcam"},
    {"music", "music"},       {"musicstream", "music"}, {"mic", "the microphone"},
};

PRINTF_LIKE(1) static fault *refuse(const char *format, ...) {
    char message[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return model_diagnostic(NULL, 1, message);
}

/* The text under either key; empty if there is none. */
static const char *text_at(const json_t *object, const char *key, const char *other_key) {
    const char *text = json_string_at(object, key);
    if (!text && other_key) text = json_string_at(object, other_key);
    return text ? text : "";
}

static bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key)) || json_string_is(json_object_get(object, key), "true");
}

static bool has_id(const json_t *object, const char *ids) {
    const char *text = json_string_at(object, "id");
    AUTO_FREE char *id = text ? memory_format(" %.8s ", text) : memory_format(" %g ", json_number_at(object, "id"));
    return strstr(ids, id);
}

/* Which buffer an input or output is, or -1. */
static int buffer_of(const json_t *end) {
    for (int slot = 0; slot < SHADERTOY_BUFFERS; slot++)
        if (has_id(end, buffer_ids[slot])) return slot;
    return -1;
}

/* The last part of the site's path, as the name of an uploaded file. The caller frees it. */
static char *file_name(const char *path, bool volume) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char *file = memory_format("%.*s%s", volume ? (int)strcspn(name, ".") : -1, name, volume ? ".npy" : "");
    for (char *c = file; *(c += strspn(c, CHECK_ALPHANUMERIC "_-."));) *c = '_';
    return file;
}

/* Declares the image of a texture or a volume, unless an earlier input is alike. */
static fault *read_texture(const json_t *input, bool volume, json_t *images, shadertoy_channel *channel) {
    const json_t *sampler = json_object_get(input, "sampler");
    AUTO_FREE char *file = file_name(text_at(input, "src", "filepath"), volume);
    if (!*file) return refuse("a texture needs a \"src\" or a \"filepath\"");
    bool srgb = flag_at(sampler, "srgb");
    json_auto_t *image = json_pack("{sssssisbsb}", "precision", "byte", "file", file, "channels",
                                   has_id(input, grey_ids) && !srgb ? 1 : 4, "flip",
                                   !volume && !flag_at(sampler, "vflip"), "srgb", srgb);
    if (volume) json_object_set_new(image, "size", json_pack("[iii]", 32, 32, 32));
    for (int number = 1;; number++) {
        snprintf(channel->image, sizeof channel->image, "%s%d", volume ? "volume" : "texture", number);
        if (!json_object_get(images, channel->image)) json_object_set(images, channel->image, image);
        if (json_equal(json_object_get(images, channel->image), image)) return NULL;
    }
}

static fault *read_input(const json_t *input, json_t *images, shadertoy_pass *pass) {
    const char *title = shadertoy_slots[pass->slot].title, *kind = text_at(input, "ctype", "type");
    const json_t *number = json_object_get(input, "channel"), *sampler = json_object_get(input, "sampler");
    json_int_t index = json_is_integer(number) ? json_integer_value(number) : -1;
    if (index < 0 || index >= SHADERTOY_CHANNELS)
        return refuse("each input of %s needs a \"channel\" from 0 to 3", title);
    for (size_t i = 0; i < COUNT_OF(refused_inputs); i++)
        if (strcmp(kind, refused_inputs[i][0]) == 0)
            return refuse("iChannel%d of %s is %s, which Shoal doesn't support", (int)index, title,
                          refused_inputs[i][1]);

    const char *filter = text_at(sampler, "filter", NULL);
    shadertoy_channel *channel = &pass->channels[index];
    *channel = (shadertoy_channel){.filter = strcmp(filter, "mipmap") == 0   ? FILTER_MIPMAP
                                             : strcmp(filter, "linear") == 0 ? FILTER_LINEAR
                                                                             : FILTER_NEAREST,
                                   .repeat = strcmp(text_at(sampler, "wrap", NULL), "clamp") != 0};
    if (strcmp(kind, "texture") == 0 || strcmp(kind, "volume") == 0)
        return read_texture(input, strcmp(kind, "volume") == 0, images, channel);
    if (strcmp(kind, "keyboard") == 0) {
        /* The site ignores the keyboard's sampler. */
        *channel = (shadertoy_channel){"keyboard", FILTER_NEAREST, false};
        json_object_set_new(images, channel->image, json_pack("{sb}", "keyboard", true));
    } else if (strcmp(kind, "buffer") == 0 && buffer_of(input) >= 0) {
        snprintf(channel->image, sizeof channel->image, "%s", shadertoy_slots[buffer_of(input)].name);
    } else {
        return refuse("iChannel%d of %s is no input that Shadertoy has: see its type and id", (int)index, title);
    }
    return NULL;
}

static fault *read_pass(const json_t *entry, int slot, shadertoy_shader *shader) {
    const char *title = shadertoy_slots[slot].title;
    for (int i = 0; i < shader->pass_count; i++)
        if (shader->passes[i].slot == slot) return refuse("the shader has %s twice", title);
    shadertoy_pass *pass = &shader->passes[shader->pass_count++];
    *pass = (shadertoy_pass){.slot = slot, .code = text_at(entry, "code", NULL)};
    const json_t *inputs = json_object_get(entry, "inputs");
    if (json_array_size(inputs) > 4 * SHADERTOY_CHANNELS) return refuse("%s has too many inputs", title);
    for (size_t i = 0; i < json_array_size(inputs); i++)
        TRY(read_input(json_array_get(inputs, i), shader->images, pass));
    return NULL;
}

/* As on the site, the buffers run in the order of the list, and then Image. */
static fault *read_passes(const json_t *list, shadertoy_shader *shader) {
    const json_t *image = NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *kind = text_at(entry, "type", NULL);
        int slot = buffer_of(json_array_get(json_object_get(entry, "outputs"), 0));
        if (strcmp(kind, "sound") == 0 || strcmp(kind, "cubemap") == 0)
            return refuse("the shader has a %s pass, which Shoal doesn't run", kind);
        if (!json_string_at(entry, "code")) return refuse("renderpass[%zu] has no \"code\"", i);
        if (strcmp(kind, "image") == 0 && !image) image = entry;
        else if (strcmp(kind, "common") == 0 && !shader->common) shader->common = json_string_at(entry, "code");
        else if (strcmp(kind, "buffer") == 0 && slot >= 0) TRY(read_pass(entry, slot, shader));
        else
            return refuse("renderpass[%zu] must be the one \"image\", the one \"common\", or a \"buffer\" whose output "
                          "is one of A to D",
                          i);
    }
    return image ? read_pass(image, SHADERTOY_IMAGE, shader) : refuse("the shader has no Image pass");
}

static fault *find_shader(const json_t **shader) {
    if (json_is_array(*shader) && json_array_size(*shader) != 1)
        return refuse("the list holds %zu shaders; upload one at a time", json_array_size(*shader));
    if (json_is_array(*shader)) *shader = json_array_get(*shader, 0);
    if (json_object_get(*shader, "Shader")) *shader = json_object_get(*shader, "Shader");
    if (json_is_array(json_object_get(*shader, "renderpass"))) return NULL;
    if (json_string_at(*shader, "Error"))
        return refuse("this is no shader, but Shadertoy's error \"%.80s\"", json_string_at(*shader, "Error"));
    return refuse(
        "JSON must be a Shadertoy shader, with a \"renderpass\" list; a model's own header goes in a comment: "
        "/*{ ... }*/");
}

fault *shadertoy_json_read(model *m) {
    json_auto_t *root = NULL, *mistake = json_parse(m->file, m->file_size, &root), *images = json_object();
    if (mistake) return model_diagnostic(NULL, (int)json_whole_at(mistake, "line"), fault_message(mistake));
    const json_t *found = root;
    TRY(find_shader(&found));
    const json_t *info = json_object_get(found, "info");
    const char *name = text_at(info, "name", NULL), *author = text_at(info, "username", NULL);
    AUTO_FREE char *description =
        memory_format("%s%s%s", *name ? name : "A Shadertoy shader", *author ? ", by " : "", author);
    shadertoy_shader shader = {.description = description, .titled = true, .images = images};
    TRY(read_passes(json_object_get(found, "renderpass"), &shader));
    return shadertoy_build(m, &shader);
}
