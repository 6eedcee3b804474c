#include "model/view.h"

#include "model/handles.h"
#include "model/items.h"
#include "model/paint.h"
#include "model/settings.h"

#include <string.h>

/* The last 2D image that a pass writes, or else the last 2D image. */
static const model_item *likely_picture(const model *m) {
    const model_item *found = NULL;
    ITEMS_EACH(image, m->images) found = image->image.dimensions == 2 ? image : found;
    for (const model_pass *pass = m->passes; pass < m->passes + m->pass_count; pass++) {
        int index = pass->target_count ? pass->targets[0] : pass->scatter;
        if (index >= 0 && m->images.at[index].image.dimensions == 2) found = &m->images.at[index];
    }
    return found;
}

static fault *find_picture(model *m, json_t *view) {
    const char *name = json_string_at(view, "image");
    if (name) TRY(items_named(&m->images, name, "view.image", "image", &m->picture));
    else m->picture = likely_picture(m);
    if (!m->picture) return NULL;
    if (!name) json_object_set_new(view, "image", json_string(m->picture->name));
    return m->picture->image.dimensions == 2 ? NULL : check_fault("view.image", "must name a 2D image");
}

static fault *find_position(model *m, json_t *view) {
    bool texels = json_is_true(json_object_get(view, "texels"));
    m->position = model_find(texels ? &m->images : &m->fields, "position");
    if (!texels || (m->position && m->position->type.components >= 3)) return NULL;
    return check_fault("view.texels", "needs an image named position, with three or four channels");
}

static fault *check_drawing(const model *m, json_t *draw) {
    if (json_string_is(draw, "none")) return NULL;
    if (json_string_is(draw, "image")) return m->picture ? NULL : check_fault("view.draw", "needs a 2D image to show");
    if (!m->position) return check_fault("view.draw", "needs particles: give the model fields, or set view.texels");
    if (json_string_is(draw, "strands") && (!m->strand_length || m->position->kind != ITEM_FIELD))
        return check_fault("view.draw", "needs \"strands\" in the header");
    return NULL;
}

static fault *check_color(const model *m, json_t *view) {
    const char *color = json_string_at(view, "color");
    if (!color) return NULL;
    const model_item *field;
    json_auto_t *missing = model_point_field(m, color, &field);
    if (missing) {
        TRY(items_named(m->fields.count ? &m->fields : &m->images, color, "view.color", "field", &field));
        return check_fault("view.color", "must name a field of the particles that are drawn");
    }
    return paint_read(m, NULL, "view", &(paint){0});
}

/* No built-in mesh or image has a dot in its name. */
static bool names_file(const char *name) { return name && strchr(name, '.'); }

static fault *check_known(const model *m, const char *key, const char *name, const char *path) {
    json_auto_t *value = json_string(name);
    if (strcmp(key, "mesh") == 0)
        return check_value(value, path, &(check_rule){.kind = CHECK_STRING, .choices = "fish cube sphere cone"});
    const model_item *image;
    TRY(items_named(&m->images, name, path, "image", &image));
    return image->image.dimensions == 2 ? NULL : check_fault(path, "must name a 2D image");
}

static fault *check_mesh_or_texture(const model *m, const char *key, const char *name, const char *path) {
    if (!name) return NULL;
    if (names_file(name)) return check_file_name(name, path);
    fault *f = check_known(m, key, name, path);
    if (!f || json_object_get(f, "suggestion")) return f;
    return fault_with(f, "message",
                      json_sprintf("%s; to name an uploaded file, include its extension", fault_message(f)));
}

static bool draws(json_t *view, const char *what) { return json_string_is(json_object_get(view, "draw"), what); }

static fault *check_draws_particles(json_t *view, const char *path) {
    if (!draws(view, "image") && !draws(view, "none")) return NULL;
    return check_fault(path, "needs a model whose view draws particles");
}

static fault *check_mesh(const model *m, json_t *view) {
    if (draws(view, "mesh")) json_object_update_missing_new(view, json_pack("{ss}", "mesh", "cube"));
    else if (json_object_get(view, "texture"))
        return check_fault("view.texture", "needs particles that are drawn as meshes, such as \"mesh\": \"sphere\"");
    TRY(check_mesh_or_texture(m, "mesh", json_string_at(view, "mesh"), "view.mesh"));
    return check_mesh_or_texture(m, "texture", json_string_at(view, "texture"), "view.texture");
}

fault *view_read(model *m) {
    static const check_rule rules[] = {
        {"draw", CHECK_STRING, .choices = "points spheres mesh strands image none"},
        {"mesh", .kind = CHECK_STRING},
        {"texture", .kind = CHECK_STRING},
        {"image", .kind = CHECK_STRING},
        {"texels", .kind = CHECK_BOOL},
        PAINT_RULES,
        {"blend", CHECK_STRING, .choices = "solid additive"},
        {"size", CHECK_NUMBER, .min = 1e-30, .max = 1e30},
        {"floor", CHECK_NUMBER, .min = -1e30, .max = 1e30},
        {"camera", .kind = CHECK_OBJECT},
        {"orbit", CHECK_NUMBER, .min = -360, .max = 360},
        {"handles", .kind = CHECK_OBJECT},
        {0},
    };
    json_t *view = json_object_get(m->header, "view"), *camera = json_object_get(view, "camera");
    TRY(check_object(view, "view", rules));
    TRY(find_picture(m, view));
    TRY(find_position(m, view));
    bool meshes = json_object_get(view, "mesh") || json_object_get(view, "texture");
    const char *draw = !m->position       ? (m->picture ? "image" : "none")
                       : meshes           ? "mesh"
                       : m->strand_length ? "strands"
                                          : "points";
    json_object_update_missing_new(
        view, json_pack("{sssssssi}", "draw", draw, "colormap", "viridis", "blend", "solid", "orbit", 0));
    TRY(check_mesh(m, view));
    if (camera) TRY(settings_complete_camera(camera, "view.camera", NULL));
    TRY(check_drawing(m, json_object_get(view, "draw")));
    if (!draws(view, "image")) m->picture = NULL;
    json_t *handles = json_object_get(view, "handles");
    if (handles) TRY(check_draws_particles(view, "view.handles"));
    TRY(handles_check(m, handles));
    return check_color(m, view);
}

bool view_is_choice(const model *m, const char *key) {
    return (strcmp(key, "mesh") == 0 || strcmp(key, "texture") == 0) && !model_find(&m->images, key);
}

fault *view_check_choice(const model *m, const char *key, const char *name, const char *path) {
    TRY(check_draws_particles(json_object_get(m->header, "view"), path));
    return check_mesh_or_texture(m, key, name, path);
}

json_t *view_with(const model *m, json_t *files) {
    json_t *view = json_copy(json_object_get(m->header, "view")), *name;
    const char *key;
    json_object_foreach(files, key, name) {
        if (!view_is_choice(m, key)) continue;
        json_object_set(view, key, name);
        json_object_set_new(view, "draw", json_string("mesh"));
        json_object_update_missing_new(view, json_pack("{ss}", "mesh", "sphere"));
    }
    return view;
}

const char *view_file(json_t *view, const char *key) {
    const char *name = json_string_at(view, key);
    return draws(view, "mesh") && names_file(name) ? name : NULL;
}
