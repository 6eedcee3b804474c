#include "base/log.h"

#include <stdarg.h>
#include <time.h>

void log_line(const char *format, ...) {
    char stamp[32], text[1200];
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &parts));
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "%s %s\n", stamp, text);
}
