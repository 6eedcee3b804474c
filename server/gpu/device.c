#include "gpu/device.h"

#include "base/build.h"
#include "base/log.h"
#include "gpu/allotment.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64, COMPILER_THREADS = 8 };

static int find_devices(EGLDeviceEXT devices[MAX_DEVICES]) {
    EGLint count = 0;
    /* With the variable set, NVIDIA's driver may number devices within the allotment. */
    unsetenv("CUDA_VISIBLE_DEVICES");
    if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(MAX_DEVICES, devices, &count);
    return count;
}

static bool device_has(EGLDeviceEXT device, const char *extension) {
    return epoxy_extension_in_string(eglQueryDeviceStringEXT(device, EGL_EXTENSIONS), extension);
}

static EGLDisplay make_current(EGLDeviceEXT device) {
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_CONTEXT_OPENGL_ROBUST_ACCESS,
        EGL_TRUE,
        EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
        EGL_LOSE_CONTEXT_ON_RESET,
        EGL_NONE,
    };
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!display || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return NULL;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) ? display : NULL;
}

static size_t integer(GLenum name) {
    GLint64 value = 0;
    glGetInteger64v(name, &value);
    return (size_t)value;
}

static bool runs_on_cpu(void) { return strstr((const char *)glGetString(GL_RENDERER), "llvmpipe") != NULL; }

/* A size from GL_NVX_gpu_memory_info, or the host's memory in software, or SIZE_MAX. */
static size_t memory_bytes(GLenum name) {
    if (runs_on_cpu()) return memory_host_bytes();
    return epoxy_has_gl_extension("GL_NVX_gpu_memory_info") ? 1024 * integer(name) : SIZE_MAX;
}

static json_t *uuid(void) {
    if (runs_on_cpu() || !epoxy_has_gl_extension("GL_EXT_memory_object")) return json_null();
    GLubyte bytes[GL_UUID_SIZE_EXT] = {0};
    glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, bytes);
    char text[48] = "GPU", *end = text + 3;
    for (int i = 0; i < GL_UUID_SIZE_EXT; i++)
        end += sprintf(end, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", bytes[i]);
    return json_string(text);
}

static json_t *describe_current(int egl_index) {
    size_t memory = memory_bytes(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX);
    return json_pack("{sisssssosssosi}", "index", 0, "name", glGetString(GL_RENDERER), "kind",
                     runs_on_cpu() ? "cpu" : "gpu", "uuid", uuid(), "driver", glGetString(GL_VERSION), "memory_bytes",
                     memory == SIZE_MAX ? json_null() : json_integer((json_int_t)memory), "egl_index", egl_index);
}

json_t *device_list(void) {
    const char *variable = getenv("CUDA_VISIBLE_DEVICES");
    AUTO_FREE char *allotment = variable ? memory_format("%s", variable) : NULL;
    EGLDeviceEXT devices[MAX_DEVICES];
    json_t *list = json_array();
    json_auto_t *software = NULL;
    for (int i = 0, count = find_devices(devices); i < count; i++) {
        EGLAttrib ordinal = -1;
        bool cuda = device_has(devices[i], "EGL_NV_device_cuda");
        if (cuda) eglQueryDeviceAttribEXT(devices[i], EGL_CUDA_DEVICE_NV, &ordinal);
        /* Leave other people's GPUs untouched, unless it takes a context to learn the UUID. */
        if (cuda && !allotment_allows(allotment, (int)ordinal, NULL)) continue;
        EGLDisplay display = make_current(devices[i]);
        if (!display) continue;
        json_auto_t *device = describe_current(i);
        const char *id = json_string_value(json_object_get(device, "uuid"));
        if (runs_on_cpu()) {
            json_decref(software);
            software = json_incref(device);
        } else if (!cuda || allotment_allows(allotment, (int)ordinal, id ? id : "")) {
            json_array_append(list, device);
        }
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglTerminate(display);
    }
    if (software) json_array_append(list, software);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_object_set_new(json_array_get(list, i), "index", json_integer((json_int_t)i));
    }
    return list;
}

static void GLAPIENTRY on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                                        const GLchar *message, const void *context) {
    if (type == GL_DEBUG_TYPE_ERROR && source == GL_DEBUG_SOURCE_API) log_line("OpenGL: %s", message);
}

static bool has_subgroups(void) {
    const size_t needed = GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR;
    return epoxy_has_gl_extension("GL_KHR_shader_subgroup") && integer(GL_SUBGROUP_SIZE_KHR) >= 32 &&
           (integer(GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) == needed;
}

fault *device_open(int egl_index, device_limits *limits) {
    EGLDeviceEXT devices[MAX_DEVICES];
    if (egl_index >= find_devices(devices) || !make_current(devices[egl_index]))
        return fault_new(FAULT_worker_failed, "the device gave no OpenGL 4.5 context; it may be out of memory");
    glDebugMessageCallback(on_debug_message, NULL);
    glEnable(GL_DEBUG_OUTPUT);
    if (epoxy_has_gl_extension("GL_ARB_parallel_shader_compile")) glMaxShaderCompilerThreadsARB(COMPILER_THREADS);
    *limits = (device_limits){
        .software = runs_on_cpu(),
        .compute_derivatives = epoxy_has_gl_extension("GL_NV_compute_shader_derivatives"),
        .subgroups = has_subgroups(),
        .addresses = epoxy_has_gl_extension("GL_NV_shader_buffer_load") && epoxy_has_gl_extension("GL_NV_gpu_shader5"),
        .max_block = integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE),
        .max_uniform_block = integer(GL_MAX_UNIFORM_BLOCK_SIZE),
        .free_bytes = memory_bytes(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX),
    };
    return NULL;
}

fault *device_check(void) {
    /* A driver may keep several errors, in any order. One that is left would be blamed on the next call. */
    GLenum error = GL_NO_ERROR;
    for (GLenum next; error != GL_CONTEXT_LOST && (next = glGetError()) != GL_NO_ERROR;)
        if (error != GL_OUT_OF_MEMORY || next == GL_CONTEXT_LOST) error = next;
    if (error == GL_OUT_OF_MEMORY) return fault_new(FAULT_does_not_fit, "the device is out of memory");
    if (error == GL_CONTEXT_LOST || glGetGraphicsResetStatus() != GL_NO_ERROR)
        return fault_new(FAULT_worker_failed, "the device was reset");
    return error == GL_NO_ERROR ? NULL : fault_new(FAULT_worker_failed, "the driver reported OpenGL error 0x%x", error);
}

json_t *device_identity(void) {
    return build_identity((const char *)glGetString(GL_RENDERER), (const char *)glGetString(GL_VERSION));
}
