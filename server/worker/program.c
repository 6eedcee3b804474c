#include "worker/program.h"

#include "formats/bitmap.h"
#include "formats/npy.h"
#include "formats/picture.h"
#include "model/items.h"
#include "model/settings.h"

#include <string.h>
#include <sys/param.h>

static const char *file_name(const program *p, int slot) { return settings_file(p->settings, p->model, slot); }

static bool holds(const program *p, int slot, const char *name) {
    return p->files[slot] && strcmp(file_name(p, slot), name) == 0;
}

static const blob *held_file(const program *p, const char *name) {
    for (int i = 0; i < MODEL_FILES; i++)
        if (holds(p, i, name)) return p->files[i];
    return NULL;
}

/* Shadertoy exports often bind a texture that their code never reads. */
static bool needs_file(const program *p, int slot) {
    if (slot >= MODEL_MESH_FILE) return true;
    const model_item *image = &p->model->images.at[slot];
    return engine_samples(p->engine, image) || json_object_get(json_object_get(p->settings, "files"), image->name) ||
           json_string_is(json_object_get(p->view, "texture"), image->name);
}

static fault *add_missing(fault *f, const model *m, int slot, const char *name) {
    AUTO_FREE char *user = slot < MODEL_MESH_FILE ? memory_format("image %s", m->images.at[slot].name)
                                                  : memory_format("%s", slot == MODEL_MESH_FILE ? "mesh" : "texture");
    json_t *message =
        json_sprintf("%s%sthe %s needs the file \"%s\"", f ? fault_message(f) : "", f ? ", and " : "", user, name);
    if (!f) f = fault_with(fault_new(FAULT_no_file, "a file is missing"), "files", json_array());
    json_array_append_new(json_object_get(f, "files"), json_string(name));
    return fault_with(f, "message", message);
}

static fault *take_files(program *p, const program *old, const program_offer *offers) {
    json_auto_t *missing = NULL;
    for (int i = 0; i < MODEL_FILES; i++) {
        const char *name = file_name(p, i);
        if (!name) continue;
        const blob *file = held_file(old, name);
        for (int k = 0; !file && offers && k < MODEL_FILES; k++)
            if (offers[k].name && strcmp(offers[k].name, name) == 0) file = offers[k].file;
        if (file) {
            TRY(blob_share(file, &p->files[i]));
            TRY(blob_map(p->files[i]));
        } else if (needs_file(p, i) && !json_lists(json_object_get(missing, "files"), name)) {
            missing = add_missing(missing, p->model, i, name);
        }
    }
    return json_incref(missing);
}

/* Names the file in a fault that it has caused, if there is one. */
static fault *blame_file(const program *p, int slot, fault *f) {
    if (!f) return NULL;
    fault_with(f, "message", json_sprintf("the file \"%s\": %s", file_name(p, slot), fault_message(f)));
    return fault_with(f, "files", json_pack("[s]", file_name(p, slot)));
}

static fault *load_mesh(program *p, const program *old) {
    const blob *file = p->files[MODEL_MESH_FILE];
    if (!file) return NULL;
    bool known = holds(old, MODEL_MESH_FILE, file_name(p, MODEL_MESH_FILE));
    TRY(known ? blob_share(old->mesh, &p->mesh) : blob_create(&p->mesh));
    if (!known) TRY(mesh_read(file->data, file->size, p->mesh));
    return blob_map(p->mesh);
}

static fault *load_texture(program *p) {
    static const model_item colors = {"texture", {"vec3", SCALAR_FLOAT, 3, 0}, .kind = ITEM_IMAGE};
    const blob *file = p->files[MODEL_TEXTURE_FILE];
    if (!file) return NULL;
    if (!bitmap_recognises(file->data, file->size))
        return fault_new(FAULT_bad_image, "a texture must be a PNG or a JPEG");
    layout l = {&colors, .rank = 2, .any_size = true};
    AUTO_FREE void *values = NULL;
    TRY(picture_read(file->data, file->size, &l, &values));
    return render_load_texture(p->renderer, l.sizes, values);
}

fault *program_open(program *p, const device_limits *limits, const program *old, const program_offer *offers) {
    engine_desc desc = {.model = p->model,
                        .limits = *limits,
                        .count = json_whole_at(p->settings, "count"),
                        .seed = (uint32_t)json_whole_at(p->settings, "seed"),
                        .measure_every = json_whole_at(p->settings, "measure_every")};
    settings_size(p->settings, desc.size);
    p->limits = *limits;
    p->start_count = desc.count;
    TRY(engine_create(&desc, &p->engine));
    p->view = settings_view(p->settings, p->model);
    TRY(take_files(p, old, offers));
    TRY(blame_file(p, MODEL_MESH_FILE, load_mesh(p, old)));
    const mesh *uploaded = p->mesh ? (const mesh *)p->mesh->data : NULL;
    if (p->model->position) p->renderer = render_create(p->engine, p->model, p->view, uploaded, limits);
    if (p->model->position) p->packer = pack_create(p->engine, p->model, limits);
    TRY(blame_file(p, MODEL_TEXTURE_FILE, load_texture(p)));
    return engine_configure(p->engine, p->settings);
}

static void drop_uploads(program *p) {
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++)
        for (int i = 0; i < MODEL_MAX_ITEMS; i++) blob_free(&p->uploads[kind][i]);
}

bool program_recycle(program *p, const blob *file, json_t *settings) {
    static const char *const fixed[] = {"count", "size", "measure_every", "files"};
    if (!p->engine || file->size != p->model->file_size || memcmp(file->data, p->model->file, file->size) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        json_t *old = json_object_get(p->settings, fixed[i]), *value = json_object_get(settings, fixed[i]);
        if (old != value && !json_equal(old, value)) return false;
    }
    engine_recycle(p->engine, (uint32_t)json_whole_at(settings, "seed"));
    json_auto_t *refusal = engine_configure(p->engine, settings);
    if (refusal) return false;
    json_decref(p->settings);
    p->settings = json_incref(settings);
    p->start_count = json_whole_at(settings, "count");
    p->start_living = 0;
    drop_uploads(p);
    return true;
}

blob **program_start_of(program *p, const model_item *field) {
    return &p->uploads[field->kind][field - model_items_of(p->model, field->kind)->at];
}

static fault *keep_upload(program *p, const model_item *field, const blob *file) {
    blob **kept = program_start_of(p, field);
    blob_free(kept);
    return blob_share(file, kept);
}

void program_set_start(program *p, uint64_t count, uint64_t living) {
    if (!p->model->fields.count || !count || count % MAX(p->model->strand_length, 1)) return;
    p->start_count = count;
    p->start_living = p->model->population ? living : 0;
}

fault *program_resize(program *p, program *old, uint64_t count) {
    p->model = model_retain(old->model);
    p->settings = json_deep_copy(old->settings);
    json_object_set_new(p->settings, "count", json_integer((json_int_t)count));
    TRY(program_open(p, &old->limits, old, NULL));
    program_set_start(p, old->start_count, old->start_living);
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        ITEMS_EACH(item, *model_items_of(p->model, kind)) {
            if (*program_start_of(old, item)) TRY(keep_upload(p, item, *program_start_of(old, item)));
        }
    }
    return NULL;
}

void program_close(program *p) {
    for (int i = 0; i < MODEL_FILES; i++) blob_free(&p->files[i]);
    drop_uploads(p);
    pack_destroy(&p->packer);
    render_destroy(&p->renderer);
    blob_free(&p->mesh);
    json_decref(p->view);
    engine_destroy(&p->engine);
    model_release(&p->model);
    json_decref(p->settings);
}

layout program_layout(const program *p, const model_item *field) {
    engine_shape shape = engine_shape_of(p->engine, field);
    layout l = {.field = field, .rank = shape.rank};
    memcpy(l.sizes, shape.sizes, sizeof l.sizes);
    if (field->kind != ITEM_IMAGE) return l;
    l.any_size = !field->image.writes && !field->image.rendered;
    l.precision = engine_precision_of(p->engine, field);
    return l;
}

fault *program_write(program *p, const layout *l, const void *values) {
    engine_shape shape = engine_shape_of(p->engine, l->field);
    if (l->any_size && memcmp(shape.sizes, l->sizes, sizeof l->sizes) != 0) {
        memcpy(shape.sizes, l->sizes, sizeof l->sizes);
        TRY(engine_reshape(p->engine, l->field, shape));
    }
    render_note_change(p->renderer, l->field);
    return engine_write(p->engine, l->field, values);
}

static fault *write_file(program *p, layout l, blob *file) {
    TRY(blob_map(file));
    AUTO_FREE void *converted = NULL;
    const void *values;
    if (bitmap_recognises(file->data, file->size)) {
        TRY(picture_read(file->data, file->size, &l, &converted));
        values = converted;
    } else if (l.field->kind == ITEM_IMAGE && !npy_recognises(file->data, file->size)) {
        return fault_new(FAULT_bad_image, "%s takes a PNG, JPEG or NPY file, and this is none of them", l.field->name);
    } else {
        TRY(npy_read(file->data, file->size, &l, &values, &converted));
    }
    return program_write(p, &l, values);
}

fault *program_clear(program *p) {
    render_note_change(p->renderer, NULL);
    TRY(engine_clear(p->engine));
    for (int i = 0; i < MODEL_MAX_IMAGES; i++)
        if (p->files[i]) TRY(blame_file(p, i, write_file(p, program_layout(p, &p->model->images.at[i]), p->files[i])));
    return NULL;
}

fault *program_restore(program *p) {
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        for (int i = 0; i < MODEL_MAX_ITEMS; i++) {
            blob **kept = &p->uploads[kind][i];
            json_auto_t *f =
                *kept ? write_file(p, program_layout(p, &model_items_of(p->model, kind)->at[i]), *kept) : NULL;
            /* New source can give step 0 another shape, such as fewer living particles. */
            if (fault_code_of(f) == FAULT_bad_array || fault_code_of(f) == FAULT_bad_image) blob_free(kept);
            else TRY(json_incref(f));
        }
    }
    return NULL;
}

static fault *check_values(const program *p, const model_item *image, blob *file) {
    if (!image->image.half_if || !file) return NULL;
    TRY(blob_map(file));
    if (!npy_recognises(file->data, file->size)) return NULL;
    layout l = program_layout(p, image);
    l.any_size = true;
    AUTO_FREE void *converted = NULL;
    fault *f = npy_read(file->data, file->size, &l, &(const void *){NULL}, &converted);
    return f ? fault_with(f, "message", json_sprintf("at step 0, %s", fault_message(f))) : NULL;
}

fault *program_check_precision(const program *p) {
    for (int i = 0; i < p->model->images.count; i++) {
        TRY(check_values(p, &p->model->images.at[i], p->files[i]));
        TRY(check_values(p, &p->model->images.at[i], p->uploads[ITEM_IMAGE][i]));
    }
    return NULL;
}

fault *program_upload(program *p, const model_item *field, blob *file) {
    if (field->image.keyboard)
        return fault_new(FAULT_bad_request, "%s holds the keys; PATCH the session's \"keys\" to change it",
                         field->name);
    if (field->kind == ITEM_FIELD && strcmp(field->name, "id") == 0)
        return fault_new(FAULT_bad_request, "id can be read, but not changed");
    TRY(write_file(p, program_layout(p, field), file));
    return engine_step(p->engine) == 0 ? keep_upload(p, field, file) : NULL;
}

fault *program_inherit(program *p, const program *old, json_t *renewed) {
    json_auto_t *fresh = json_array();
    program_set_start(p, old->start_count, old->start_living);
    TRY(engine_inherit(p->engine, old->engine, fresh));
    for (item_kind kind = ITEM_FIELD; kind <= ITEM_ARRAY; kind++) {
        const model_items *items = model_items_of(p->model, kind), *former = model_items_of(old->model, kind);
        for (int i = 0; i < items->count; i++) {
            const model_item *item = &items->at[i], *was = model_find(former, item->name);
            bool kept = !json_lists(fresh, item->name);
            const blob *upload = kept && was ? old->uploads[kind][was - former->at] : NULL;
            if (upload) TRY(keep_upload(p, item, upload));
            if (!kept && !item->image.rendered) json_array_append_new(renewed, json_sprintf("fields.%s", item->name));
        }
    }
    return NULL;
}
