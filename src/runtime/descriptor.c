/* Each version of a descriptor is a prefix of the next, and nothing past the end of an older one is read. */
#include "runtime/descriptor.h"

#include "base/error.h"

#include <string.h>

#define UPGRADE "It was built with headers newer than this library. Upgrade the library."

bool ek_descriptor_param(ek_param_ *copy, const ek_kernel_ *kernel, const ek_param_ *table, size_t index) {
  const size_t size = kernel->version == 1 ? offsetof(ek_param_, alignment) : sizeof *copy;
  *copy = (ek_param_){0};
  memcpy(copy, (const char *)table + index * size, size);
  if (kernel->version == 1) {
    /* An alignment divides its type's size, so the largest power of two that does is always enough. */
    const size_t bits = copy->element_size | EK_MAX_ALIGNMENT_;
    copy->alignment = bits & -bits;
  }
  return copy->name != NULL;
}

static bool is_zero(const void *member, size_t size) {
  for (const char *byte = member; size; size--)
    if (*byte++) return false;
  return true;
}

static ek_status check_params(const ek_kernel_ *kernel, const ek_param_ *table) {
  ek_status status = EK_OK;
  ek_param_ param;
  for (size_t k = 0; !status && ek_descriptor_param(&param, kernel, table, k); k++) {
    const bool known_type = param.type == EK_TYPE_OTHER || EK_IS_BUILTIN_TYPE_(param.type);
    if ((unsigned)param.kind > EK_PARAM_SCATTER_ || !known_type || !is_zero(param.reserved, sizeof param.reserved))
      return ek_error_set(EK_ERROR_STATE,
                          "parameter %s of kernel '%s' has an unknown kind (%d), type (%d) or option. " UPGRADE,
                          param.name, kernel->name, (int)param.kind, (int)param.type);
    if (param.kind == EK_PARAM_BUNDLE_) status = check_params(kernel, param.members);
  }
  return status;
}

/* To skip an unknown mark could change what a kernel means, on any processor. */
static ek_status check_marks(const ek_kernel_ *kernel) {
  for (const ek_mark_ *mark = *kernel->unit; mark; mark = mark->next) {
    if (mark->kind < EK_MARK_BEGIN_ || mark->kind > EK_MARK_GLOBAL_)
      return ek_error_set(EK_ERROR_STATE, "kernel '%s' has a marker of unknown kind %d at %s:%d. " UPGRADE,
                          kernel->name, mark->kind, mark->file, mark->line);
    if ((unsigned)mark->host_flags >= 16 * EK_HOST_PACKING_ || !is_zero(mark->reserved, sizeof mark->reserved))
      return ek_error_set(EK_ERROR_STATE, "kernel '%s' has a marker with unknown options at %s:%d. " UPGRADE,
                          kernel->name, mark->file, mark->line);
  }
  return EK_OK;
}

ek_status ek_descriptor_read(ek_kernel_ *copy, const ek_kernel_ *descriptor) {
  if (descriptor->version < 1 || descriptor->version > EK_KERNEL_VERSION_)
    return ek_error_set(EK_ERROR_STATE, "a kernel has descriptor version %d, and this library reads 1 to %d. " UPGRADE,
                        descriptor->version, EK_KERNEL_VERSION_);
  *copy = (ek_kernel_){0};
  memcpy(copy, descriptor, offsetof(ek_kernel_, plan)); /* another thread may be setting `plan` */
  const size_t added = offsetof(ek_kernel_, plan) + sizeof copy->plan;
  if (copy->version > 1) memcpy((char *)copy + added, (const char *)descriptor + added, sizeof *copy - added);

  if ((unsigned)copy->pattern > EK_TEAM_ || !is_zero(copy->reserved, sizeof copy->reserved))
    return ek_error_set(EK_ERROR_STATE, "kernel '%s' has an unknown pattern (%d) or option. " UPGRADE, copy->name,
                        (int)copy->pattern);
  const ek_status status = check_params(copy, copy->params);
  return status ? status : check_marks(copy);
}
