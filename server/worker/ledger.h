/* A recording's table of measures. A ledger is {"names", "bytes"}: its columns, and how much has been written. */
#pragma once

#include "base/blob.h"

#include <stdint.h>

#define LEDGER_NAME "measures.csv"

/* JSON's null, unless `names` is a list. */
json_t *ledger_create(json_t *names);
/* Opens the file, and cuts it to what the ledger counts. Free *file either way. */
fault *ledger_open(json_t *ledger, const char *folder, blob **file);
/* Adds the samples of an engine_history, with their steps and times moved by these offsets. */
fault *ledger_append(json_t *ledger, blob *file, json_t *history, uint64_t step_offset, double time_offset);
