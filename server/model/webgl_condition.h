#pragma once

#include "model/webgl_tokens.h"

/* Works out the expression of an #if, whose macros have been expanded. A name counts as 0. */
fault *webgl_condition_holds(webgl_token directive, const webgl_tokens *tokens, bool *holds);
