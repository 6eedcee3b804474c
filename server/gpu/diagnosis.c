#include "gpu/diagnosis.h"

#include "base/json.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AUTO_GLOB __attribute__((cleanup(globfree)))
#define NVIDIA_VERSION "/proc/driver/nvidia/version"
#define NVIDIA_NODES "/dev/nvidia[0-9]*"
#define VENDOR_FOLDERS "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"

enum { MAX_LINE = 256 };

typedef struct {
    const char *name, *pci_vendor;
    const char *nodes;       /* One of them must open. */
    const char *library;     /* The driver's EGL library. */
    const char *packages;    /* That hold it. */
    const char *vendor_file; /* The usual name of the file that names the library. */
} make;

static const make makes[] = {
    {"NVIDIA", "0x10de", NVIDIA_NODES, "libEGL_nvidia.so.0",
     "libegl-nvidia0 on Debian, or libnvidia-gl-VERSION on Ubuntu", "10_nvidia.json"},
    {"AMD", "0x1002", "/dev/dri/renderD*", "libEGL_mesa.so.0", "libegl-mesa0 and libgl1-mesa-dri", "50_mesa.json"},
    {"Intel", "0x8086", "/dev/dri/renderD*", "libEGL_mesa.so.0", "libegl-mesa0 and libgl1-mesa-dri", "50_mesa.json"},
};

static const make *const nvidia = &makes[0];

typedef struct {
    const diagnosis_machine *machine;
    const make *make;
    json_t *findings;
} inquiry;

static const char *load_error(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL) ? NULL : dlerror(); /* Drivers aren't safe to unload. */
}

static int open_error(const char *path) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    return fd < 0 ? errno : close(fd);
}

const diagnosis_machine diagnosis_this_machine = {"", load_error, open_error};

static PRINTF_LIKE(2) void find(const inquiry *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    json_auto_t *text = json_vsprintf(format, args);
    va_end(args);
    if (!text) text = json_string("a path or a variable that it needs is not UTF-8");
    json_array_append_new(in->findings,
                          json_sprintf("the %s GPU can't be used: %s", in->make->name, json_string_value(text)));
}

static size_t list_paths(const inquiry *in, const char *pattern, glob_t *paths) {
    AUTO_FREE char *rooted = memory_format("%s%s", in->machine->root, pattern);
    return glob(rooted, 0, NULL, paths) == 0 ? paths->gl_pathc : 0;
}

static bool exists(const inquiry *in, const char *pattern) {
    AUTO_GLOB glob_t paths = {0};
    return list_paths(in, pattern, &paths);
}

/* Empty if the file can't be read. */
static const char *first_line(const char *folder, const char *name, char line[MAX_LINE]) {
    AUTO_FREE char *path = memory_format("%s%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, MAX_LINE, file)) *line = '\0';
    if (file) fclose(file);
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static bool is_present(const inquiry *in) {
    /* A container may show no PCI bus. */
    if (in->make == nvidia && (exists(in, NVIDIA_VERSION) || exists(in, NVIDIA_NODES))) return true;
    AUTO_GLOB glob_t cards = {0};
    char line[MAX_LINE];
    for (size_t i = 0, count = list_paths(in, "/sys/bus/pci/devices/*", &cards); i < count; i++)
        if (strncmp(first_line(cards.gl_pathv[i], "/class", line), "0x03", 4) == 0 &&
            strcmp(first_line(cards.gl_pathv[i], "/vendor", line), in->make->pci_vendor) == 0)
            return true;
    return false;
}

static bool in_container(const inquiry *in) {
    return exists(in, "/.dockerenv") || exists(in, "/run/.containerenv") || getenv("KUBERNETES_SERVICE_HOST") ||
           getenv("NVIDIA_VISIBLE_DEVICES");
}

static void check_nodes(const inquiry *in, const char *pattern) {
    AUTO_GLOB glob_t nodes = {0};
    size_t count = list_paths(in, pattern, &nodes);
    if (!count) {
        const char *outside = in->make == nvidia ? "run nvidia-smi as root once, which makes the device nodes"
                                                 : "the kernel's driver for it is not loaded";
        const char *inside =
            in->make == nvidia ? "start the container with --gpus all" : "start the container with --device /dev/dri";
        find(in, "there is no %s; %s", pattern, in_container(in) ? inside : outside);
        return;
    }
    int error = 0;
    for (size_t i = count; i--;)
        if (!(error = in->machine->open_error(nodes.gl_pathv[i]))) return;
    const char *path = nodes.gl_pathv[0], *shown = path + strlen(in->machine->root);
    struct stat status;
    if (error != EACCES || stat(path, &status) != 0) {
        find(in, "can't open %s: %s%s", shown, strerror(error),
             error == EPERM ? "; a container, Slurm or systemd has not allotted it to this process" : "");
        return;
    }
    const struct group *group = getgrgid(status.st_gid);
    AUTO_FREE char *name = group ? memory_format("%s", group->gr_name) : memory_format("%u", status.st_gid);
    find(in, "this user may not open %s, which has mode %03o and group %s; %s", shown, status.st_mode & 0777, name,
         status.st_gid && (status.st_mode & 060) == 060 ? "join that group, and log in again"
                                                        : "an administrator must give it a wider mode");
}

/* Whether one of the files that match names the library. */
static bool names_library(const inquiry *in, const char *pattern) {
    AUTO_GLOB glob_t files = {0};
    for (size_t i = 0, count = list_paths(in, pattern, &files); i < count; i++) {
        json_auto_t *file = json_load_file(files.gl_pathv[i], 0, NULL);
        const char *library = json_string_at(json_object_get(file, "ICD"), "library_path");
        if (library && strncmp(basename(library), in->make->library, strcspn(in->make->library, ".")) == 0) return true;
    }
    return false;
}

/* Looks where libglvnd does. */
static void check_vendor_file(const inquiry *in) {
    const char *files = getenv("__EGL_VENDOR_LIBRARY_FILENAMES"), *folders = getenv("__EGL_VENDOR_LIBRARY_DIRS");
    const char *places = files ? files : folders ? folders : VENDOR_FOLDERS;
    for (const char *at = places; *(at += strspn(at, ":")); at += strcspn(at, ":")) {
        AUTO_FREE char *pattern = memory_format("%.*s%s", (int)strcspn(at, ":"), at, files ? "" : "/*.json");
        if (names_library(in, pattern)) return;
    }
    find(in,
         "no EGL vendor file in %s%s names its driver; add %s there, with "
         "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"%s\"}}",
         files     ? "__EGL_VENDOR_LIBRARY_FILENAMES="
         : folders ? "__EGL_VENDOR_LIBRARY_DIRS="
                   : "",
         places, in->make->vendor_file, in->make->library);
}

static bool check_library(const inquiry *in, const char *name, const char *packages) {
    const char *error = in->machine->load_error(name);
    if (error) find(in, "%s doesn't load (%s); install %s", name, error, packages);
    return !error;
}

/* The libraries must have the version of the kernel's module, which is the first number with a dot in its line. */
static void check_nvidia_version(const inquiry *in) {
    char line[MAX_LINE], *rest = line;
    first_line(in->machine->root, NVIDIA_VERSION, line);
    for (const char *word; (word = strsep(&rest, " "));) {
        if (!strchr(word, '.') || word[strspn(word, "0123456789.")]) continue;
        AUTO_FREE char *core = memory_format("libnvidia-eglcore.so.%s", word);
        check_library(in, core, "the libraries of the kernel module's version, or reboot if the driver was upgraded");
        return;
    }
}

static void check_driver_libraries(const inquiry *in) {
    const char *capabilities = getenv("NVIDIA_DRIVER_CAPABILITIES");
    bool graphics = capabilities && (strstr(capabilities, "graphics") || strcmp(capabilities, "all") == 0);
    if (in->make == nvidia && in_container(in) && !graphics && in->machine->load_error(in->make->library))
        find(in, "the container was given no %s; start it with NVIDIA_DRIVER_CAPABILITIES=graphics,compute,utility",
             in->make->library);
    else if (check_library(in, in->make->library, in->make->packages) && in->make == nvidia) check_nvidia_version(in);
}

static void examine(const inquiry *in) {
    const char *allotment = getenv("CUDA_VISIBLE_DEVICES");
    size_t before = json_array_size(in->findings);
    if (in->make != nvidia) {
        check_nodes(in, in->make->nodes);
    } else if (allotment && (!*allotment || *allotment == '-')) {
        find(in, "CUDA_VISIBLE_DEVICES=%.80s hides it", allotment);
        return;
    } else if (!in_container(in) && !exists(in, NVIDIA_VERSION) && !exists(in, NVIDIA_NODES)) {
        find(in, "NVIDIA's kernel module is not loaded; install the driver, and see that nvidia-smi lists the GPU");
        return;
    } else {
        check_nodes(in, "/dev/nvidiactl");
        check_nodes(in, in->make->nodes);
    }
    check_library(in, "libEGL.so.1", "libegl1");
    check_library(in, "libOpenGL.so.0", "libopengl0");
    check_driver_libraries(in);
    check_vendor_file(in);
    if (json_array_size(in->findings) > before) return;
    if (in->make == nvidia && allotment) find(in, "see that CUDA_VISIBLE_DEVICES=%.80s names it", allotment);
    else find(in, "its driver is whole, but gave no OpenGL 4.5 context; it may be too old, full, or split by MIG");
}

static bool is_usable(json_t *devices, const make *m) {
    size_t i;
    json_t *device;
    json_array_foreach(devices, i, device) {
        const char *driver = json_string_at(device, "driver");
        /* Beside any usable GPU, only NVIDIA's is missed: the others are often a processor's own. */
        if (json_string_is(json_object_get(device, "kind"), "gpu") &&
            (m != nvidia || (driver && strstr(driver, m->name))))
            return true;
    }
    return false;
}

json_t *diagnosis_make(json_t *devices, const diagnosis_machine *machine) {
    json_t *findings = json_array();
    for (const make *m = makes; m < makes + COUNT_OF(makes); m++) {
        const inquiry in = {machine, m, findings};
        if (!is_usable(devices, m) && is_present(&in)) examine(&in);
    }
    return findings;
}
