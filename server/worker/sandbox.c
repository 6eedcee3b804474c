#include "worker/sandbox.h"

#include "base/channel.h"
#include "base/file.h"
#include "base/json.h"
#include "base/shell.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Landlock's second and third versions added these. */
enum { ACCESS_REFER = 1 << 13, ACCESS_TRUNCATE = 1 << 14 };
enum {
    ACCESS_OF_FILES =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
    ACCESS_READ = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    ACCESS_DEVICE = ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
    ACCESS_WRITE = (ACCESS_DEVICE & ~LANDLOCK_ACCESS_FS_EXECUTE) | LANDLOCK_ACCESS_FS_MAKE_REG |
                   LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                   ACCESS_REFER,
};

typedef struct {
    int fd;
    uint64_t known; /* The kinds of access that this kernel can refuse. */
    char *hidden[5];
} ruleset;

static long landlock_version(void) {
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool sandbox_hides_files(void) { return landlock_version() > 0; }

static void add_rule(const ruleset *r, const char *path, uint64_t access) {
    struct stat status;
    AUTO_BLOB blob *place = blob_adopt(open(path, O_PATH | O_CLOEXEC | O_NOFOLLOW));
    if (!place || fstat(place->fd, &status) != 0 || S_ISLNK(status.st_mode)) return;
    struct landlock_path_beneath_attr rule = {access & r->known & (S_ISDIR(status.st_mode) ? ~0U : ACCESS_OF_FILES),
                                              place->fd};
    syscall(SYS_landlock_add_rule, r->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/* A rule covers a whole tree, so the way down to a hidden folder is allowed entry by entry. The root is "". */
static void allow_around_hidden(const ruleset *r, const char *path) {
    size_t length = strlen(path);
    bool holds_hidden = false;
    for (size_t i = 0; i < COUNT_OF(r->hidden); i++) {
        if (!r->hidden[i] || strncmp(r->hidden[i], path, length) != 0) continue;
        if (!r->hidden[i][length]) return;
        holds_hidden |= r->hidden[i][length] == '/';
    }
    if (!holds_hidden) add_rule(r, path, ACCESS_READ);
    DIR *entries = holds_hidden ? opendir(length ? path : "/") : NULL;
    if (!entries) return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        AUTO_FREE char *inside = memory_format("%s/%s", path, entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) allow_around_hidden(r, inside);
    }
    closedir(entries);
}

static void allow_reading(const ruleset *r, const char *path) {
    AUTO_FREE char *real = realpath(path, NULL);
    if (real) allow_around_hidden(r, strcmp(real, "/") == 0 ? "" : real);
}

static void allow_writing(const ruleset *r, const char *folder) {
    AUTO_FREE char *real = folder ? realpath(folder, NULL) : NULL;
    if (real) add_rule(r, real, ACCESS_WRITE);
}

/* The program, and the libraries that may have been installed with it. */
static void allow_program(const ruleset *r, const char *path) {
    AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
    if (!real) return;
    add_rule(r, real, ACCESS_READ);
    AUTO_FREE char *libraries = memory_format("%s/../lib", dirname(real));
    allow_reading(r, libraries);
}

static void allow_software(const ruleset *r) {
    static const char *const lists[] = {"LD_LIBRARY_PATH", "LIBGL_DRIVERS_PATH", "__EGL_VENDOR_LIBRARY_DIRS",
                                        "__EGL_VENDOR_LIBRARY_FILENAMES"};
    AUTO_FREE char *ffmpeg = shell_find("ffmpeg");
    allow_around_hidden(r, "");
    allow_program(r, "/proc/self/exe");
    allow_program(r, ffmpeg);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *list = getenv(lists[i]);
        AUTO_FREE char *copy = memory_format("%s", list ? list : "");
        for (char *rest = copy, *path; (path = strsep(&rest, ":"));) allow_reading(r, path);
    }
}

static void allow_devices(const ruleset *r) {
    glob_t found = {0};
    glob("/dev/{nvidia*,dri,dxg,kfd,udmabuf,null,zero,urandom,random}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) add_rule(r, found.gl_pathv[i], ACCESS_DEVICE);
    globfree(&found);
}

/* The folder that a variable names may hold more than compiled shaders, so the driver gets one of Shoal's inside it. */
static void narrow_cache(const ruleset *r, const char *variable, const char *fallback) {
    const char *given = getenv(variable), *folder = given && *given == '/' ? given : fallback;
    AUTO_FREE char *own = folder ? memory_format("%s/shoal", folder) : NULL;
    unsetenv(variable);
    if (!own) return;
    setenv(variable, own, true);
    json_decref(file_make_folder(own, FILE_PRIVATE));
    allow_writing(r, own);
}

static void allow_caches(const ruleset *r) {
    const char *home = getenv("HOME");
    AUTO_FREE char *usual = home ? memory_format("%s/.cache", home) : NULL;
    narrow_cache(r, "XDG_CACHE_HOME", usual);
    narrow_cache(r, "MESA_SHADER_CACHE_DIR", NULL);
    narrow_cache(r, "__GL_SHADER_DISK_CACHE_PATH", NULL);
}

static fault *refused(const char *what) {
    return fault_new(FAULT_worker_failed, "the worker could not give up %s: %s", what, strerror(errno));
}

static fault *restrict_files(const char *folder) {
    long version = landlock_version();
    if (version <= 0) return NULL;
    ruleset r = {.known = (version == 1 ? ACCESS_REFER : version == 2 ? ACCESS_TRUNCATE : 2 * ACCESS_TRUNCATE) - 1};
    r.fd = (int)syscall(SYS_landlock_create_ruleset, &(struct landlock_ruleset_attr){.handled_access_fs = r.known},
                        sizeof(struct landlock_ruleset_attr), 0);
    const char *hidden[COUNT_OF(r.hidden)] = {getenv(CHANNEL_STATE_VARIABLE), getenv("HOME"), "/dev", "/tmp",
                                              "/run/user"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) r.hidden[i] = hidden[i] ? realpath(hidden[i], NULL) : NULL;
    allow_software(&r);
    allow_devices(&r);
    allow_caches(&r);
    allow_writing(&r, folder);
    fault *f = syscall(SYS_landlock_restrict_self, r.fd, 0) == 0 ? NULL : refused("its files");
    close(r.fd);
    for (size_t i = 0; i < COUNT_OF(hidden); i++) free(r.hidden[i]);
    return f;
}

static fault *restrict_calls(void) {
    static const char *const names[] = {
        /* The network, and the services on local sockets. */
        "socket", "socketpair", "connect", "io_uring_setup",
        /* Other processes. */
        "ptrace", "process_vm_readv", "process_vm_writev", "pidfd_open", "pidfd_getfd", "pidfd_send_signal", "kill",
        "tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "keyctl",
        /* What Landlock leaves open. */
        "truncate", "chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "open_by_handle_at",
        /* An access list is an attribute, and changes a file's mode. */
        "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"};
    /* fchmodat2, setxattrat and removexattrat, which libseccomp may be too old to name. */
    static const int numbers[] = {452, 463, 466};
    /* Those that type into a terminal, or choose a process to signal when a descriptor is ready. */
    static const int commands[][2] = {{SCMP_SYS(ioctl), TIOCSTI},
                                      {SCMP_SYS(ioctl), FIOSETOWN},
                                      {SCMP_SYS(ioctl), SIOCSPGRP},
                                      {SCMP_SYS(fcntl), F_SETOWN},
                                      {SCMP_SYS(fcntl), F_SETOWN_EX}};
    const uint32_t refuse = SCMP_ACT_ERRNO(EACCES);
    scmp_filter_ctx filter = memory_checked(seccomp_init(SCMP_ACT_ALLOW));
    /* With this, the kernel doesn't slow the process down against speculation. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        seccomp_rule_add(filter, refuse, seccomp_syscall_resolve_name(names[i]), 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) seccomp_rule_add(filter, refuse, numbers[i], 0);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        seccomp_rule_add(filter, refuse, commands[i][0], 1,
                         SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, (scmp_datum_t)commands[i][1]));
    seccomp_rule_add(filter, refuse, SCMP_SYS(tgkill), 1, SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid(), 0));
    seccomp_rule_add(filter, refuse, SCMP_SYS(prlimit64), 2, SCMP_A0(SCMP_CMP_NE, 0, 0), SCMP_A2(SCMP_CMP_NE, 0, 0));
    int error = seccomp_load(filter);
    seccomp_release(filter);
    errno = -error;
    return error ? refused("its system calls") : NULL;
}

/* Root keeps only its way past file modes, because a container's output folder often belongs to the host's user. */
static fault *restrict_privileges(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct had[_LINUX_CAPABILITY_U32S_3] = {0}, kept[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, had);
    kept[0].effective = kept[0].permitted = had[0].effective & CAP_TO_MASK(CAP_DAC_OVERRIDE);
    bool lacks_all = !had[0].permitted && !had[1].permitted; /* A service manager may forbid capset. */
    bool done = (lacks_all || syscall(SYS_capset, &header, kept) == 0) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
    return done ? NULL : refused("its privileges");
}

fault *sandbox_enter(const char *folder) {
    /* When the host runs out of memory, a worker goes before the daemon does. */
    AUTO_BLOB blob *score = blob_adopt(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
    if (score) dprintf(score->fd, "1000");
    TRY(restrict_privileges());
    TRY(restrict_files(folder));
    return restrict_calls();
}
