/* The members of a checkpoint that are not fields. docs/saving.md describes the format. Each is a list of bytes. */
#pragma once

#include "formats/npz.h"
#include "model/model.h"

enum { CHECKPOINT_FORMAT = 1 };

#define CHECKPOINT_META "shoal/meta"
#define CHECKPOINT_SOURCE "shoal/source"
#define CHECKPOINT_BUNDLE "shoal/source_with_includes"
/* These are followed by the name of an uploaded file, and by that of a field that was uploaded at step 0. */
#define CHECKPOINT_FILES "shoal/files/"
#define CHECKPOINT_START "shoal/start/"

/* Opens a mapped file, and reads its metadata, of which "model", "settings", "run" and "made_by" are then known to be
 * there. Release all three either way. */
fault *checkpoint_open(const blob *file, npz **z, json_t **meta, model **m);
/* Unpacks the member FOLDER NAME. *bytes stays NULL if there is none. */
fault *checkpoint_member(npz *z, const char *folder, const char *name, blob **bytes);
/* Turns the fault that a checkpoint's content has caused, if any, into bad_checkpoint. */
fault *checkpoint_blame(fault *f);
