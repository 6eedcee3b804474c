/* Sends the reports of every process to one file, REPORTS. Tests expect some workers to die and discard their output,
 * and a worker in its sandbox can no longer open the file. */
#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <stdint.h>
#include <stdlib.h>

static __attribute__((constructor)) void open_reports(void) {
    int fd = open(REPORTS, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) abort();
    __sanitizer_set_report_fd((void *)(intptr_t)fd); // NOLINT(performance-no-int-to-ptr)
}
