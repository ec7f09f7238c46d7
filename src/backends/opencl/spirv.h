/* The little that the back end reads and changes in a SPIR-V module. No length or number in one is trusted. */
#ifndef EK_BACKENDS_OPENCL_SPIRV_H
#define EK_BACKENDS_OPENCL_SPIRV_H

#include "backends/gpu/target.h"

/* Has every entry point ask for sub-groups of this many lanes, which Clang cannot say in its HIP mode, and drops the
 * hints on loops, which the translator misplaces. False if the module is malformed or there is no memory. */
bool ek_spirv_finish(ek_image *image, unsigned lanes);

/* Makes a copy whose functions ask not to be optimised. It fails in the same cases. */
bool ek_spirv_unoptimised(ek_image *copy, const ek_image *image);

typedef struct ek_spirv_parameter {
  enum { EK_SPIRV_VALUE, EK_SPIRV_GLOBAL_POINTER, EK_SPIRV_LOCAL_POINTER } kind;
  size_t size; /* of a value */
} ek_spirv_parameter;

/* The parameters of the entry point `name`, from malloc. NULL if there is no such entry point, or no memory. */
ek_spirv_parameter *ek_spirv_parameters(size_t *count, const ek_image *image, const char *name);

/* The name of a function that the module calls, and that neither it nor OpenCL defines; or NULL. It is in the image. */
const char *ek_spirv_missing_function(const ek_image *image);

/* Whether the module has the instruction of ek_any_. */
bool ek_spirv_votes(const ek_image *image);

#endif
