/* Either every function that the back end calls is found, or the back end does not start. */
#include "backends/opencl/libopencl.h"

#include "backends/gpu/installation.h"
#include "base/error.h"

#include <dlfcn.h>

#define SLOT(result, name, parameters) {#name, offsetof(ek_cl_runtime, name)},

ek_cl_runtime ek_cl;

ek_status ek_cl_load(void) {
  static const ek_symbol_slot slots[] = {EK_CL_FUNCTIONS(SLOT){NULL, 0}};
  void *const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return ek_error_set(EK_ERROR_UNAVAILABLE, "no OpenCL loader is installed (%s).", dlerror());
  const char *const missing = ek_find_symbols(&ek_cl, slots, dlsym, library);
  if (!missing) return EK_OK;
  return ek_error_set(EK_ERROR_UNAVAILABLE, "libOpenCL.so.1 has no %s, so it is older than OpenCL 2.1.", missing);
}

static void *find_extension(void *platform, const char *name) {
  return ek_cl.clGetExtensionFunctionAddressForPlatform(platform, name);
}

ek_status ek_cl_load_extensions(ek_cl_platform platform) {
  static const ek_symbol_slot slots[] = {EK_CL_EXTENSION_FUNCTIONS(SLOT){NULL, 0}};
  const char *const missing = ek_find_symbols(&ek_cl, slots, find_extension, platform);
  return missing ? ek_error_set(EK_ERROR_UNAVAILABLE, "the OpenCL driver does not supply %s.", missing) : EK_OK;
}
