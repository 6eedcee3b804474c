#include "formats/outputs.h"

#include "base/shell.h"
#include "formats/picture.h"
#include "formats/table.h"
#include "model/settings.h"

#include <string.h>

// clang-format off
#define COMMON_RULES                                                                                \
    {"format", CHECK_STRING, .required = true, .choices = TABLE_FORMATS " npy png jpg mp4 webm"}, \
    {"name", .kind = CHECK_STRING},                                                                 \
    {"every", CHECK_WHOLE, .min = 1, .max = JSON_MAX_WHOLE},                                        \
    {"fps", CHECK_NUMBER, .min = 0.001, .max = 1e6}
// clang-format on

enum { MAX_VIDEO_FPS = 240 };

static bool has_format(json_t *output, const char *format) {
    return json_string_is(json_object_get(output, "format"), format);
}

output_kind outputs_kind(json_t *output) {
    if (has_format(output, "mp4") || has_format(output, "webm")) return OUTPUT_VIDEO;
    if (has_format(output, "png") || has_format(output, "jpg")) return OUTPUT_STILL;
    return has_format(output, "npy") ? OUTPUT_FIELDS : OUTPUT_TABLE;
}

const char *outputs_name(json_t *output) {
    if (json_object_get(output, "name")) return json_string_at(output, "name");
    return outputs_kind(output) == OUTPUT_VIDEO ? "video" : json_object_get(output, "fps") ? "frame" : "step";
}

static fault *check_picture(const model *m, json_t *output, const char *path) {
    static const check_rule rules[] = {COMMON_RULES, PICTURE_RULES, PICTURE_QUALITY_RULE, {0}};
    TRY(check_object(output, path, rules));
    TRY(picture_check(m, output, path));
    AUTO_FREE char *camera_path = check_path(path, "camera");
    json_auto_t *camera = json_deep_copy(json_object_get(output, "camera"));
    if (camera) TRY(settings_complete_camera(camera, camera_path, NULL));
    if (outputs_kind(output) != OUTPUT_VIDEO) return NULL;
    AUTO_FREE char *fps_path = check_path(path, "fps");
    if (json_object_get(output, "fps"))
        TRY(check_value(json_object_get(output, "fps"), fps_path,
                        &(check_rule){.kind = CHECK_NUMBER, .min = 1, .max = MAX_VIDEO_FPS}));
    AUTO_FREE char *ffmpeg = shell_find("ffmpeg");
    if (ffmpeg) return NULL;
    return fault_new(FAULT_no_ffmpeg,
                     "%s is %s, which needs the ffmpeg program, and that is not on the PATH; install it, or write png",
                     path, json_string_at(output, "format"));
}

static fault *check_output(const model *m, json_t *output, const char *path) {
    static const check_rule rules[] = {COMMON_RULES, TABLE_WRITE_RULES, {0}};
    output_kind kind = outputs_kind(output);
    if (kind == OUTPUT_STILL || kind == OUTPUT_VIDEO) {
        TRY(check_picture(m, output, path));
    } else {
        TRY(check_object(output, path, rules));
        TRY(table_check_options(m, output, path));
    }
    if (kind != OUTPUT_VIDEO && json_object_get(output, "every") && json_object_get(output, "fps"))
        return check_fault(path, "takes \"every\" or \"fps\", not both");
    return check_name(outputs_name(output), "output");
}

fault *outputs_check(const model *m, json_t *outputs) {
    if (!json_is_array(outputs) || json_array_size(outputs) > OUTPUTS_MAX)
        return check_fault("outputs",
                           "must be a list of at most %d objects, such as [{\"format\": \"ply\", \"every\": 10}]",
                           OUTPUTS_MAX);
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        json_t *output = json_array_get(outputs, i);
        AUTO_FREE char *path = memory_format("outputs[%zu]", i);
        TRY(check_output(m, output, path));
        for (size_t j = 0; j < i; j++) {
            json_t *other = json_array_get(outputs, j);
            if (has_format(other, json_string_at(output, "format")) &&
                strcmp(outputs_name(other), outputs_name(output)) == 0)
                return check_fault(path, "would write the same files as outputs[%zu]; give it another \"name\"", j);
        }
    }
    return NULL;
}
