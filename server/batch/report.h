/* report.html: plots and thumbnails in one file, without scripts. report.html in this folder is its template. */
#pragma once

#include "batch/folder.h"

/* `results` are those of results_collect. */
fault *report_write(const job *j, const folder *f, json_t *results);
