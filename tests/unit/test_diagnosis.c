/* Machines that are folders, each with one thing wrong. */
#include "base/file.h"
#include "gpu/diagnosis.h"
#include "unit.h"

#include <errno.h>
#include <stdlib.h>

#define CARD "/sys/bus/pci/devices/0000:01:00.0"
#define VENDOR_FILE "/usr/share/glvnd/egl_vendor.d/10_nvidia.json"

static char *root;
static const char *lacking; /* A library. */
static int node_error;

static const char *load_error(const char *name) { return strcmp(name, lacking) == 0 ? "no such file" : NULL; }

static int open_error(const char *path) { return strstr(path, "nvidiactl") ? 0 : node_error; }

static void put(const char *path, const char *text) {
    AUTO_FREE char *folder = memory_format("%s%.*s", root, (int)(strrchr(path, '/') - path), path);
    AUTO_FREE char *rooted = memory_format("%s%s", root, path);
    assert_no_fault(file_make_folder(folder, FILE_PRIVATE));
    assert_no_fault(file_write(rooted, FILE_PRIVATE, text, strlen(text)));
}

static void take(const char *path) {
    AUTO_FREE char *rooted = memory_format("%s%s", root, path);
    file_remove(rooted);
}

static int make_machine(void **state) {
    root = memory_format("%s/shoal-test-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(root));
    clearenv();
    lacking = "";
    node_error = 0;
    put(CARD "/class", "0x030200\n");
    put(CARD "/vendor", "0x10de\n");
    put("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.65.06  Sun Jul 27\n");
    put("/dev/nvidiactl", "");
    put("/dev/nvidia3", "");
    put(VENDOR_FILE, "{\"ICD\": {\"library_path\": \"/usr/lib/libEGL_nvidia.so.0\"}}");
    return 0;
}

static int remove_machine(void **state) {
    file_remove(root);
    free(root);
    return 0;
}

static json_t *diagnose(const char *kind, const char *driver) {
    json_auto_t *devices = json_pack("[{ssss}]", "kind", kind, "driver", driver);
    return diagnosis_make(devices, &(diagnosis_machine){root, load_error, open_error});
}

static void assert_only_finding(const char *words) {
    json_auto_t *findings = diagnose("cpu", "4.5 Mesa 22.3.6");
    AUTO_FREE char *text = json_text(findings, false);
    if (json_array_size(findings) != 1 || !strstr(text, words)) fail_msg("%s is not just \"%s\"", text, words);
}

static void a_usable_or_absent_gpu_needs_no_word(void **state) {
    json_auto_t *usable = diagnose("gpu", "4.5.0 NVIDIA 580.65.06"), *beside = diagnose("gpu", "4.6 Mesa 22.3.6");
    assert_int_equal(json_array_size(usable), 0);
    assert_int_equal(json_array_size(beside), 1);
    take("/dev");
    take("/proc");
    put(CARD "/class", "0x020000\n");
    json_auto_t *absent = diagnose("cpu", "4.5 Mesa 22.3.6");
    assert_int_equal(json_array_size(absent), 0);
}

static void device_nodes(void **state) {
    node_error = EACCES;
    assert_only_finding("may not open /dev/nvidia3, which has mode 600");
    node_error = EPERM;
    assert_only_finding("has not allotted it");
    take("/dev/nvidia3");
    assert_only_finding("run nvidia-smi as root");
    put("/.dockerenv", "");
    assert_only_finding("--gpus all");
    take("/.dockerenv");
    take("/proc");
    assert_only_finding("kernel module is not loaded");
}

static void libraries(void **state) {
    assert_only_finding("its driver is whole");
    lacking = "libEGL.so.1";
    assert_only_finding("install libegl1");
    lacking = "libnvidia-eglcore.so.580.65.06";
    assert_only_finding("reboot");
    lacking = "libEGL_nvidia.so.0";
    assert_only_finding("libegl-nvidia0");
    setenv("NVIDIA_VISIBLE_DEVICES", "all", true);
    setenv("NVIDIA_DRIVER_CAPABILITIES", "compute,utility", true);
    assert_only_finding("NVIDIA_DRIVER_CAPABILITIES=graphics");
    setenv("NVIDIA_DRIVER_CAPABILITIES", "all", true);
    assert_only_finding("libEGL_nvidia.so.0 doesn't load (no such file)");
}

static void the_vendor_file(void **state) {
    setenv("__EGL_VENDOR_LIBRARY_DIRS", "/opt:/etc", true);
    assert_only_finding("no EGL vendor file in __EGL_VENDOR_LIBRARY_DIRS=/opt:/etc");
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/none.json:" VENDOR_FILE, true);
    assert_only_finding("its driver is whole");
    clearenv();
    put(VENDOR_FILE, "{\"ICD\": {\"library_path\": \"libEGL_mesa.so.0\"}}");
    assert_only_finding("add 10_nvidia.json");
}

static void the_allotment(void **state) {
    setenv("CUDA_VISIBLE_DEVICES", "", true);
    assert_only_finding("hides it");
    setenv("CUDA_VISIBLE_DEVICES", "7", true);
    assert_only_finding("CUDA_VISIBLE_DEVICES=7 names it");
}

static void a_gpu_that_mesa_drives(void **state) {
    take("/dev");
    take("/proc");
    put(CARD "/vendor", "0x1002\n");
    put("/etc/glvnd/egl_vendor.d/50_mesa.json", "{\"ICD\": {\"library_path\": \"libEGL_mesa.so.0\"}}");
    assert_only_finding("the AMD GPU can't be used: there is no /dev/dri/renderD*");
}

#define MACHINE_TEST(test) cmocka_unit_test_setup_teardown(test, make_machine, remove_machine)

int main(void) {
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(a_usable_or_absent_gpu_needs_no_word),
        MACHINE_TEST(device_nodes),
        MACHINE_TEST(libraries),
        MACHINE_TEST(the_vendor_file),
        MACHINE_TEST(the_allotment),
        MACHINE_TEST(a_gpu_that_mesa_drives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
