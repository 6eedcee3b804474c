/* What a worker does for each request. docs/architecture.md lists them. */
#pragma once

#include "worker/pictures.h"

typedef struct {
    pictures *pictures; /* The worker's. */
    json_t *request;
    json_int_t id;
    blob *attached; /* The command may take it. */
    json_t *result;
    blob *reply;
    enum { ANSWER_NOW, ANSWER_AFTER_STEPS, ANSWER_AFTER_ENCODING } answer;
} command;

fault *commands_run(runner *r, command *c);
/* Forgets the last run, if there was one. */
void commands_vacate(runner *r);
