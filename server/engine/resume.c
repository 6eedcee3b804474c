/* What a run consists of besides its settings and the values of its fields, images and arrays. */
#include "engine/state.h"
#include "model/items.h"

json_t *engine_save(const engine *e) {
    json_t *given = json_array();
    ITEMS_EACH(image, e->model->images) {
        if (e->textures[image - e->model->images.at].given) json_array_append_new(given, json_string(image->name));
    }
    /* The sample of the present step is left out, because it exists only if someone has asked for it. */
    return json_pack("{sIsIsfsIsIsososo}", "step", (json_int_t)e->step, "origin_step",
                     (json_int_t)e->run.own.origin_step, "origin_time", e->run.own.origin_time, "living",
                     (json_int_t)e->population.living, "next_id", (json_int_t)e->population.next_id, "uploaded_images",
                     given, "input", input_save(e), "history", engine_history(e, 0, e->step));
}

fault *engine_resume(engine *e, json_t *saved) {
    const check_rule rules[] = {
        {"step", CHECK_WHOLE, .required = true, .max = JSON_MAX_WHOLE},
        {"origin_step", CHECK_WHOLE, .required = true, .max = json_number_at(saved, "step")},
        {"origin_time", CHECK_NUMBER, .required = true, .max = 1e100},
        {"living", CHECK_WHOLE, .required = true, .min = e->model->population ? 0 : e->run.count, .max = e->run.count},
        {"next_id", CHECK_WHOLE, .required = true, .max = UINT32_MAX},
        {"uploaded_images", CHECK_ANY, .required = true},
        {"input", CHECK_OBJECT, .required = true},
        {"history", CHECK_OBJECT, .required = true},
        {0},
    };
    TRY(check_object(saved, "run", rules));
    storage_set_population(
        e, (population){(uint32_t)json_whole_at(saved, "living"), (uint32_t)json_whole_at(saved, "next_id")});
    /* This gives the particles their rows. The values that it may fail on are about to be replaced. */
    if (e->run.count) json_decref(engine_init_particles(e, false));
    e->step = json_whole_at(saved, "step");
    e->run.own.origin_step = json_number_at(saved, "origin_step");
    e->run.own.origin_time = json_number_at(saved, "origin_time");
    input_load(e, json_object_get(saved, "input"));
    measures_load(e, json_object_get(saved, "history"));
    engine_upload_run(e);
    return device_check();
}

void engine_finish_resume(engine *e, json_t *saved) {
    ITEMS_EACH(image, e->model->images) {
        e->textures[image - e->model->images.at].given =
            json_lists(json_object_get(saved, "uploaded_images"), image->name);
    }
}
