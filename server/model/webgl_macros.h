/* WebGL's preprocessor. A driver's would come too late: macros hide the declarations and loops that must be changed. */
#pragma once

#include "model/webgl_tokens.h"

/* Obeys the directives and expands the macros. What a macro gives takes the line on which it is used. */
fault *webgl_macros_expand(webgl_lexicon *lexicon, const webgl_tokens *source, webgl_tokens *out);
