#include "base/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static fault *no_memory(void) {
    return fault_new(FAULT_overloaded, "shared memory is unavailable: %s", strerror(errno));
}

fault *blob_create(blob **b) {
    *b = blob_adopt(memfd_create("shoal", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    return *b && fcntl((*b)->fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0 ? NULL : no_memory();
}

fault *blob_open(const char *path, blob **b) {
    struct stat status;
    *b = blob_adopt(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!*b || fstat((*b)->fd, &status) != 0)
        return fault_new(FAULT_no_file, "can't read %s: %s", path, strerror(errno));
    (*b)->size = (size_t)status.st_size;
    return S_ISREG(status.st_mode) ? NULL : fault_new(FAULT_no_file, "%s is not a regular file", path);
}

blob *blob_adopt(int fd) {
    if (fd < 0) return NULL;
    blob *b = memory_new(sizeof *b);
    b->fd = fd;
    return b;
}

fault *blob_append(blob *b, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(b->fd, (const char *)bytes + done, size - done, (off_t)b->size);
        if (written < 0)
            return errno == ENOMEM ? no_memory() : fault_new(FAULT_storage, "can't write: %s", strerror(errno));
        done += (size_t)written;
        b->size += (size_t)written;
    }
    return NULL;
}

fault *blob_from(const void *bytes, size_t size, blob **b) {
    TRY(blob_create(b));
    return blob_append(*b, bytes, size);
}

fault *blob_share(const blob *b, blob **shared) {
    if (!b) return fault_new(FAULT_overloaded, "a file was lost between two processes");
    *shared = blob_adopt(fcntl(b->fd, F_DUPFD_CLOEXEC, 0));
    if (!*shared) return no_memory();
    (*shared)->size = b->size;
    return NULL;
}

fault *blob_map(blob *b) {
    struct stat status;
    if (fstat(b->fd, &status) != 0) return no_memory();
    b->size = (size_t)status.st_size;
    if (b->data && b->size <= b->mapped) return NULL;
    if (b->data) munmap(b->data, b->mapped);
    b->mapped = b->size ? b->size : 1;
    bool writable = (fcntl(b->fd, F_GETFL) & O_ACCMODE) == O_RDWR;
    b->data = mmap(NULL, b->mapped, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED | MAP_POPULATE, b->fd, 0);
    if (b->data != MAP_FAILED) return NULL;
    b->data = NULL;
    return no_memory();
}

bool blob_is_in_memory(const blob *b) {
    int seals = fcntl(b->fd, F_GET_SEALS);
    return seals > 0 && seals & F_SEAL_SHRINK;
}

void blob_rest(const blob *b) { madvise(b->data, b->mapped, MADV_DONTNEED); }

void blob_free(blob **b) {
    if (!*b) return;
    if ((*b)->data) munmap((*b)->data, (*b)->mapped);
    close((*b)->fd);
    free(*b);
    *b = NULL;
}
