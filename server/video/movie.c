#include "video/movie.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_FD = 3, MAX_WORDS = 64, QUOTED_BYTES = 400, PIPE_BYTES = 1 << 20 };

static char *part_path(const movie *m, size_t part) {
    return memory_format("%s/.%s.%zu.%s", m->folder, m->name, part, m->format);
}

/* Starts ffmpeg on a draft of `path`. The options are words with spaces between, and "@" stands for `source`. */
static fault *start(movie *m, const char *path, const char *options, const char *source) {
    int ends[2];
    TRY(file_start_draft(path, FILE_SHARED, &m->draft));
    TRY(blob_create(&m->messages));
    if (pipe2(ends, O_CLOEXEC) != 0) return file_fault("write", path);
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    AUTO_FREE char *line =
        memory_format("ffmpeg -nostdin -v error %s -f %s -y /dev/fd/%d", options, m->format, OUTPUT_FD);
    char *words[MAX_WORDS] = {0}, *rest = line;
    for (char **word = words; (*word = strsep(&rest, " ")); word++)
        if (**word == '@') *word = (char *)source;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, m->messages->fd, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, m->draft.blob->fd, OUTPUT_FD);
    int error = posix_spawnp(&m->encoder, "ffmpeg", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    m->input = ends[1];
    if (!error) return NULL;
    m->encoder = 0;
    close(m->input);
    return fault_new(FAULT_no_ffmpeg, "can't run ffmpeg: %s", strerror(error));
}

static fault *await_encoder(movie *m) {
    int status = -1;
    close(m->input);
    TEMP_FAILURE_RETRY(waitpid(m->encoder, &status, 0));
    TRY(blob_map(m->messages));
    /* It can meet a full disk at the end of the file, say so, and still exit with 0. */
    if (status == 0 && !m->messages->size) return file_finish_draft(&m->draft, true);
    int length = (int)MIN(m->messages->size, QUOTED_BYTES);
    return fault_new(FAULT_storage, "ffmpeg failed to write %s.%s: %.*s", m->name, m->format, MAX(length - 1, 0),
                     m->messages->data);
}

fault *movie_end_part(movie *m) {
    fault *f = m->encoder ? await_encoder(m) : NULL;
    m->encoder = 0;
    file_drop_draft(&m->draft);
    blob_free(&m->messages);
    return f;
}

static fault *start_part(movie *m, size_t part, const raster *frame) {
    AUTO_FREE char *path = part_path(m, part);
    /* With B-frames, a short last part would leave the joined video with too short a duration. */
    AUTO_FREE char *codec =
        strcmp(m->format, "mp4") == 0
            ? memory_format("libx264 -preset veryfast -bf 0 -crf %d", 13 + (100 - m->quality) * 38 / 100)
            : memory_format("libvpx-vp9 -deadline realtime -cpu-used 6 -row-mt 1 -b:v 0 -crf %d",
                            20 + (100 - m->quality) * 43 / 100);
    /* Both codecs want even sides, and the raster repeats its last column and row. */
    unsigned width = roundup(frame->width, 2U), height = roundup(frame->height, 2U);
    AUTO_FREE char *options = memory_format(
        "-f rawvideo -pix_fmt yuv420p -s %zux%u -framerate %.9g -i @ -vf crop=%u:%u:0:0,setparams=range=tv:"
        "colorspace=smpte170m:color_primaries=bt709:color_trc=iec61966-2-1 -c:v %s",
        raster_plane_of(frame, 0).stride, height, m->fps, width, height, codec);
    return start(m, path, options, "pipe:0");
}

fault *movie_add(movie *m, size_t part, const raster *frame) {
    fault *f = m->encoder ? NULL : start_part(m, part, frame);
    for (size_t done = 0; !f && done < raster_bytes(frame);) {
        ssize_t written = TEMP_FAILURE_RETRY(write(m->input, frame->data + done, raster_bytes(frame) - done));
        if (written < 0) f = fault_new(FAULT_storage, "ffmpeg stopped reading frames");
        else done += (size_t)written;
    }
    if (!f) return NULL;
    fault *explained = movie_end_part(m);
    if (explained) json_decref(f);
    return explained ? explained : f;
}

bool movie_has_part(const movie *m, size_t part) {
    AUTO_FREE char *path = part_path(m, part);
    return file_exists(path);
}

fault *movie_join(movie *m, json_t *frames) {
    AUTO_FREE char *list = NULL;
    size_t size;
    FILE *out = memory_stream(&list, &size);
    for (size_t i = 0; i < json_array_size(frames); i++)
        fprintf(out, "file .%s.%zu.%s\nduration %.6f\n", m->name, i, m->format,
                json_number_value(json_array_get(frames, i)) / m->fps);
    fclose(out);
    AUTO_FREE char *list_path = memory_format("%s/.%s.%s.txt", m->folder, m->name, m->format);
    AUTO_FREE char *path = memory_format("%s/%s.%s", m->folder, m->name, m->format);
    TRY(file_write(list_path, FILE_SHARED, list, size));
    json_auto_t *unstarted = start(m, path,
                                   strcmp(m->format, "mp4") == 0 ? "-f concat -safe 0 -i @ -c copy -movflags +faststart"
                                                                 : "-f concat -safe 0 -i @ -c copy",
                                   list_path);
    TRY(movie_end_part(m));
    TRY(json_incref(unstarted));
    unlink(list_path);
    /* A run that was killed may have left more parts than were listed. */
    for (size_t i = 0; movie_has_part(m, i); i++) {
        AUTO_FREE char *part = part_path(m, i);
        if (unlink(part) != 0) break;
    }
    return NULL;
}
