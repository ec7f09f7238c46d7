/* Listing and finding kernels. A description is made when it is first asked for, and needs no running library. */
#include "launch/described.h"

#include "base/error.h"
#include "runtime/descriptor.h"
#include "runtime/listing.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parameters are walked twice. The first walk has no `parameters`, and only counts. */
typedef struct walk {
  ek_parameter *parameters;
  ek_slot_in_args *slots;
  char *names;
  size_t count, name_bytes;
} walk;

/* A container's table has its memory, but not its other members. */
static bool is_container(const ek_param_ *bundle) {
  return bundle->members[0].name && !strcmp(bundle->members[0].name, "words") && !bundle->members[1].name &&
         bundle->members[0].size < bundle->size;
}

static ek_parameter_kind kind_of(const ek_param_ *param) {
  switch (param->kind) {
  case EK_PARAM_VIEW_:
  case EK_PARAM_SCATTER_: return EK_VIEW_PARAMETER;
  case EK_PARAM_POINTER_: return EK_POINTER_PARAMETER;
  case EK_PARAM_SCRATCH_: return EK_SCRATCH_PARAMETER;
  case EK_PARAM_ARRAY_RESULT_: return EK_ARRAY_PARAMETER;
  case EK_PARAM_RESULT_:
    if (param->inner & EK_INNER_LOC_) return EK_LOC_PARAMETER;
    return param->inner & EK_INNER_BOUNDS_ ? EK_BOUNDS_PARAMETER : EK_RESULT_PARAMETER;
  default: return EK_VALUE_PARAMETER;
  }
}

static ek_parameter parameter_for(const ek_param_ *param, int access) {
  ek_parameter shown = {.kind = kind_of(param),
                        .type = param->type,
                        .element_size = param->element_size,
                        .alignment = param->alignment,
                        .rank = param->rank};
  if (shown.kind == EK_VIEW_PARAMETER) shown.read_only = !(access & param->access & EK_WRITE);
  if (shown.kind == EK_VALUE_PARAMETER) shown.element_size = param->size;
  if (param->inner && shown.kind != EK_ARRAY_PARAMETER) shown.type = (ek_type)(param->inner & EK_INNER_TYPE_);
  if (shown.kind == EK_POINTER_PARAMETER) {
    shown.element_size = param->inner / EK_INNER_SIZE_;
    shown.alignment = shown.type ? shown.element_size / (EK_IS_COMPLEX_TYPE_(shown.type) ? 2 : 1) : 1;
    shown.read_only = param->inner & EK_INNER_CONST_;
  }
  return shown;
}

/* Appends a parameter table. `prefix`, `offset` and `access` are those of the bundle that holds it. */
static void add_parameters(walk *out, const ek_param_ *param, const char *prefix, size_t offset, int access) {
  for (; param->name; param++) {
    char path[512];
    (void)snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", param->name);
    if (param->kind == EK_PARAM_BUNDLE_ && !is_container(param)) {
      add_parameters(out, param->members, path, offset + param->offset, access & param->access);
      continue;
    }
    if (out->parameters) {
      out->parameters[out->count] = parameter_for(param, access);
      out->parameters[out->count].name = memcpy(out->names + out->name_bytes, path, strlen(path) + 1);
      out->slots[out->count] = (ek_slot_in_args){offset + param->offset, param->size};
    }
    out->count++;
    out->name_bytes += strlen(path) + 1;
  }
}

/* Threads that race to make a description each build it, and one of them wins. */
static ek_status describe(const ek_any_kernel **out, ek_listing_ *listing) {
  void *known = __atomic_load_n(&listing->described, __ATOMIC_ACQUIRE);
  if ((*out = known)) return EK_OK;
  ek_kernel_ kernel;
  const ek_status status = ek_descriptor_read(&kernel, &listing->kernel);
  if (status) return status;

  walk size = {0};
  add_parameters(&size, kernel.params, "", 0, EK_READ | EK_WRITE);
  ek_described *const made =
      calloc(1, sizeof *made + size.count * (sizeof(ek_parameter) + sizeof(ek_slot_in_args)) + size.name_bytes);
  if (!made) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to describe kernel '%s'.", kernel.name);
  walk fill = {.parameters = (ek_parameter *)(made + 1)};
  fill.slots = (ek_slot_in_args *)(fill.parameters + size.count);
  fill.names = (char *)(fill.slots + size.count);
  add_parameters(&fill, kernel.params, "", 0, EK_READ | EK_WRITE);
  const int indices = kernel.pattern == EK_TEAM_ ? 0 : kernel.rank;
  made->shown = (ek_any_kernel){kernel.name, kernel.file, kernel.line, indices, (int)size.count, fill.parameters};
  made->listing = listing;
  made->slots = fill.slots;

  if (__atomic_compare_exchange_n(&listing->described, &known, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    known = made;
  else
    free(made);
  *out = known;
  return EK_OK;
}

static bool lies_in(const ek_listing_ *listing, const void *link_map) {
  Dl_info info;
  void *found = NULL;
  return !link_map || (dladdr1(listing, &info, &found, RTLD_DL_LINKMAP) && found == link_map);
}

/* A kernel in a header is listed by each file that includes it. Macros may give the copies other meanings, so all are
 * kept. The array ends with NULL, and is the caller's to free. */
static ek_status select_listings(ek_listing_ ***out, const char *name, void *library, const char *call) {
  struct link_map *map = NULL;
  if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the library is not a handle from dlopen.", call);
  ek_listing_ **const all = ek_listed_kernels(), **kept = all;
  if (!all) return ek_error_set(EK_ERROR_MEMORY, "%s: there is no host memory to list the kernels.", call);
  for (ek_listing_ **each = all; *each; each++)
    if (!(*each)->own && (!name || !strcmp((*each)->kernel.name, name)) && lies_in(*each, map)) *kept++ = *each;
  *kept = NULL;
  *out = all;
  return EK_OK;
}

ek_status ek_kernel_list(const ek_any_kernel **kernels, int capacity, int *count, void *library) {
  static const char call[] = "ek_kernel_list";
  if (!count) return ek_fail_null(call, "the count");
  if (!kernels && capacity > 0) return ek_fail_null(call, "the kernels");
  ek_listing_ **listings = NULL;
  ek_status status = select_listings(&listings, NULL, library, call);
  int found = 0;
  const ek_any_kernel *unused = NULL;
  for (; !status && listings[found]; found++)
    if (found < capacity) status = describe(&unused, listings[found]);
  for (int k = 0; !status && k < found && k < capacity; k++) status = describe(&kernels[k], listings[k]);
  if (!status) *count = found;
  free((void *)listings);
  return ek_error_raise(status);
}

static ek_status choose(const ek_any_kernel **kernel, ek_listing_ *const *listings, const char *name, bool anywhere) {
  if (!listings[0])
    return ek_error_set(EK_ERROR_ARGUMENT, "there is no kernel '%s' in %s. ek_kernel_list gives those that there are.",
                        name, anywhere ? "the program or its libraries" : "that library");
  if (!listings[1]) return describe(kernel, listings[0]);
  return ek_error_set(
      EK_ERROR_ARGUMENT, "several kernels are named '%s', as at %s:%d and %s:%d. Choose one from ek_kernel_list.", name,
      listings[0]->kernel.file, listings[0]->kernel.line, listings[1]->kernel.file, listings[1]->kernel.line);
}

ek_status ek_kernel_find(const ek_any_kernel **kernel, const char *name, void *library) {
  static const char call[] = "ek_kernel_find";
  if (!kernel || !name) return ek_fail_null(call, kernel ? "the name" : "the kernel");
  ek_listing_ **listings = NULL;
  const ek_any_kernel *found = NULL;
  ek_status status = select_listings(&listings, name, library, call);
  if (!status) status = choose(&found, listings, name, !library);
  if (!status) *kernel = found;
  free((void *)listings);
  return ek_error_raise(status);
}
