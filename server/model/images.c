#include "model/images.h"

#include "model/items.h"
#include "model/source.h"

#include <string.h>
#include <sys/param.h>

#define PRECISIONS "float half byte"
#define FILTERS "nearest linear mipmap"

enum { MAX_ARRAY = 1 << 24 };

/* Fields, images and arrays share the route fields/NAME.npy, and a pass's "into". */
static fault *check_unique(const model *m, const model_item *item, const char *path) {
    if (source_find_word("id particles arrays", item->name))
        return check_fault(path, "needs another name: \"%s\" is reserved", item->name);
    if (model_find(&m->fields, item->name) || (item->kind == ITEM_ARRAY && model_find(&m->images, item->name)))
        return check_fault(path, "needs a name that no other field, image or array has");
    return NULL;
}

static fault *read_size(json_t *size, const char *path, model_image *image) {
    image->dimensions = json_array_size(size) == 3 ? 3 : 2;
    if (!size) return NULL;
    double most = image->dimensions == 3 ? MODEL_MAX_SIDE_3D : MODEL_MAX_SIDE;
    TRY(check_value(size, path,
                    &(check_rule){.kind = CHECK_WHOLE, .min = 1, .max = most, .components = image->dimensions}));
    for (size_t axis = 0; axis < 3; axis++)
        image->size[axis] = MAX((uint32_t)json_number_value(json_array_get(size, axis)), 1);
    return NULL;
}

static fault *read_precision(model *m, const char *word, const char *path, model_image *image) {
    if (source_find_word(PRECISIONS, word)) {
        image->precision = (image_precision)items_choice(word, PRECISIONS);
        return NULL;
    }
    const model_item *param = model_find(&m->params, word);
    image->half_if = word;
    if (param && param->type.scalar == SCALAR_BOOL && !param->type.length) return NULL;
    return check_fault(path, "must be float, half, byte or the name of a bool parameter, not \"%.80s\"", word);
}

static fault *read_keyboard(model *m, json_t *declaration, const char *path, model_item *item) {
    if (json_object_size(declaration) > 1) return check_fault(path, "holds the keyboard, and takes no other key");
    item->type = type_of_floats(1);
    item->image = (model_image){.dimensions = 2,
                                .size = {MODEL_KEYS, 3, 1},
                                .precision = PRECISION_BYTE,
                                .sampler = {m->images.count - 1, FILTER_NEAREST, false},
                                .keyboard = true};
    m->inputs |= INPUT_KEYS;
    return NULL;
}

static fault *read_image(model *m, json_t *declaration, const char *path, model_item *item) {
    static const check_rule rules[] = {
        {"size", .kind = CHECK_ANY},
        {"channels", CHECK_WHOLE, .min = 1, .max = 4},
        {"precision", .kind = CHECK_STRING},
        {"filter", CHECK_STRING, .choices = FILTERS},
        {"wrap", CHECK_STRING, .choices = "clamp repeat"},
        {"init", .kind = CHECK_STRING},
        {"file", .kind = CHECK_STRING},
        {"flip", .kind = CHECK_BOOL},
        {"srgb", .kind = CHECK_BOOL},
        {"keyboard", .kind = CHECK_BOOL},
        {0},
    };
    item->kind = ITEM_IMAGE;
    TRY(check_unique(m, item, path));
    TRY(check_object(declaration, path, rules));
    if (json_is_true(json_object_get(declaration, "keyboard"))) return read_keyboard(m, declaration, path, item);
    json_object_update_missing_new(
        declaration, json_pack("{sissssss}", "channels", 4, "precision", "float", "filter", "linear", "wrap", "clamp"));
    item->type = type_of_floats((int)json_whole_at(declaration, "channels"));
    model_image *image = &item->image;
    *image = (model_image){
        .sampler = {m->images.count - 1, (image_filter)items_choice(json_string_at(declaration, "filter"), FILTERS),
                    json_string_is(json_object_get(declaration, "wrap"), "repeat")},
        .file = json_string_at(declaration, "file"),
        .flip = json_is_true(json_object_get(declaration, "flip")),
        .srgb = json_is_true(json_object_get(declaration, "srgb")),
    };
    AUTO_FREE char *size_path = check_path(path, "size");
    AUTO_FREE char *precision_path = check_path(path, "precision");
    AUTO_FREE char *file_path = check_path(path, "file");
    if (image->file) TRY(check_file_name(image->file, file_path));
    TRY(read_size(json_object_get(declaration, "size"), size_path, image));
    TRY(read_precision(m, json_string_at(declaration, "precision"), precision_path, image));
    if (image->srgb && (image->precision != PRECISION_BYTE || item->type.components < 3))
        return check_fault(path, "can be srgb only with the precision byte and three or four channels");
    return NULL;
}

static fault *read_array(model *m, json_t *declaration, const char *path, model_item *item) {
    item->kind = ITEM_ARRAY;
    TRY(check_unique(m, item, path));
    TRY(type_parse(declaration, path, (type_choice){.longest = MAX_ARRAY}, &item->type));
    if (!item->type.length || item->type.components == 3)
        return check_fault(path, "must be an array such as uint[256], with elements of one, two or four components");
    size_t bytes = roundup(4 * (size_t)item->type.components * (size_t)item->type.length, 16UL);
    if (m->arrays_bytes + bytes > INT32_MAX) return check_fault("arrays", "must take less than 2 GiB in all");
    item->offset = (int)m->arrays_bytes;
    m->arrays_bytes += bytes;
    return NULL;
}

fault *images_read(model *m) {
    TRY(items_read(m, json_object_get(m->header, "images"), "images", MODEL_MAX_IMAGES, read_image, &m->images));
    return items_read(m, json_object_get(m->header, "arrays"), "arrays", MODEL_MAX_ARRAYS, read_array, &m->arrays);
}

bool images_same_size(const model_item *a, const model_item *b) {
    return a->image.dimensions == b->image.dimensions &&
           memcmp(a->image.size, b->image.size, sizeof a->image.size) == 0;
}
