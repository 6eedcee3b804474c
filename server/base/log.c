#include "base/log.h"

#include <ctype.h>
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
    /* An event is one line, whatever a driver or a worker has put into its message. */
    for (char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c)) *c = ' ';
    fprintf(stderr, "%s %s\n", stamp, text);
}
