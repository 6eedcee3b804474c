/* What each route does. A handler that returns NULL without answering has deferred the answer to a callback. */
#pragma once

#include "api/request.h"
#include "session/session.h"

typedef fault *handler(request *r);

handler site_file, site_health, site_openapi, site_access, site_devices;

handler metrics_get;

handler models_list, models_get, models_put, models_delete;

handler files_list, files_get, files_put, files_delete;

handler sessions_list, sessions_create, sessions_get, sessions_patch, sessions_delete, sessions_get_model,
    sessions_get_source, sessions_put_source, sessions_get_params, sessions_patch_params, sessions_step, sessions_reset,
    sessions_restart, sessions_get_field, sessions_put_field, sessions_png, sessions_jpeg, sessions_mesh,
    sessions_texture, sessions_stats, sessions_stream;

handler states_get, states_put, states_get_checkpoint, states_put_checkpoint, states_fork, states_log;

handler recordings_start, recordings_show, recordings_end, recordings_list, recordings_get, recordings_get_file,
    recordings_delete;

handler jobs_list, jobs_submit, jobs_get, jobs_delete, jobs_list_files, jobs_get_file, jobs_open;

/* The session and the field that a request's path names. */
fault *sessions_find_field(const request *r, session **s, const model_item **field);
/* The route's session, with the request's JSON body or its checked query. */
fault *sessions_with_body(request *r, session **s, json_t **body);
fault *sessions_with_query(request *r, const check_rule *rules, session **s, json_t **query);
/* Calls session_fetch for the route's session. */
fault *sessions_fetch(request *r, const char *part, link_callback *send);
