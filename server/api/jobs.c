/* The routes under /v1/jobs. */
#include "api/downloads.h"
#include "api/handlers.h"
#include "api/replies.h"
#include "base/file.h"
#include "base/pool.h"
#include "batch/folder.h"
#include "batch/queue.h"
#include "batch/sheet.h"

#include <stdlib.h>
#include <string.h>

/* An answer that grows with the job, so another thread puts it together. */
typedef struct {
    pool_job base;
    request *request;
    char *folder, *text;
    json_t *body;
} listing;

static void print_body(listing *l) {
    l->text = json_text(l->body, true);
    json_decref(l->body);
}

static void add_result(void *results, json_t *row) { json_array_append(results, row); }

static void list_results(pool_job *base) {
    listing *l = (listing *)base;
    AUTO_FREE char *path = memory_format("%s/" FOLDER_RESULTS, l->folder);
    json_t *results = json_array();
    json_decref(sheet_read(path, add_result, results)); /* There is none until a run has ended. */
    json_object_set_new(l->body, "results", results);
    print_body(l);
}

static void list_files(pool_job *base) {
    listing *l = (listing *)base;
    json_object_set_new(l->body, "files", downloads_list(l->folder));
    print_body(l);
}

static void send_listing(pool_job *base) {
    AUTO_FREE listing *l = (listing *)base;
    request_send_bytes(l->request, "application/json", l->text, strlen(l->text));
    free(l->text);
    free(l->folder);
}

/* Takes over the body, to which `fill` adds. */
static fault *start_listing(request *r, const queue_job *j, json_t *body, void (*fill)(pool_job *base)) {
    listing *l = memory_new(sizeof *l);
    *l = (listing){{.run = fill, .done = send_listing}, r, queue_output(j), NULL, body};
    pool_submit(&l->base);
    return NULL;
}

fault *jobs_list(request *r) { return request_send_json(r, MHD_HTTP_OK, queue_list_json()); }

static void send_submitted(void *r, link_reply *reply) {
    if (replies_refused(r, reply)) return;
    request_send_json(r, MHD_HTTP_CREATED, json_incref(reply->result));
    AUTO_FREE char *location = memory_format("jobs/%s", json_string_at(reply->result, "id"));
    request_add_header(r, "Location", location);
}

fault *jobs_submit(request *r) { return queue_submit(r->body, send_submitted, r); }

fault *jobs_get(request *r) {
    queue_job *j;
    TRY(queue_find(r->names[0], &j));
    return start_listing(r, j, queue_json(j), list_results);
}

fault *jobs_delete(request *r) {
    queue_job *j;
    TRY(queue_find(r->names[0], &j));
    if (queue_has_ended(j)) {
        TRY(queue_remove(j));
        return request_send_nothing(r);
    }
    TRY(queue_cancel(j));
    return request_send_json(r, MHD_HTTP_OK, queue_json(j));
}

fault *jobs_list_files(request *r) {
    queue_job *j;
    TRY(queue_find(r->names[0], &j));
    return start_listing(r, j, json_object(), list_files);
}

fault *jobs_get_file(request *r) {
    queue_job *j;
    TRY(queue_find(r->names[0], &j));
    AUTO_FREE char *out = queue_output(j);
    return downloads_send(r, out, r->names[1]);
}

static void send_opened(void *r, link_reply *reply) {
    if (!replies_refused(r, reply)) request_send_json(r, MHD_HTTP_CREATED, json_incref(reply->result));
}

fault *jobs_open(request *r) {
    queue_job *j;
    TRY(queue_find(r->names[0], &j));
    json_auto_t *shown = queue_json(j), *body = NULL;
    const check_rule rules[] = {
        {"run", CHECK_WHOLE, .required = true, .max = json_number_at(json_object_get(shown, "runs"), "total") - 1},
        {"name", CHECK_STRING, .required = true},
        {"device", .kind = CHECK_ANY},
        {0},
    };
    TRY(request_json(r, &body));
    TRY(check_object(body, "", rules));
    size_t run = json_whole_at(body, "run");
    AUTO_FREE char *out = queue_output(j);
    AUTO_FREE char *path = folder_run_path(&(folder){.path = out}, run, FOLDER_CHECKPOINT);
    AUTO_BLOB blob *file = NULL;
    if (!file_exists(path))
        return fault_new(FAULT_no_file, "run %zu has left no checkpoint; it writes one at its end", run);
    TRY(blob_open(path, &file));
    return session_restore(json_string_at(body, "name"), json_object_get(body, "device"), false, file, send_opened, r);
}
