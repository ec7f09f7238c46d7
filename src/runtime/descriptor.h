/* Reading the descriptors and marks that a program was compiled with. This is the only code that knows their versions:
 * the rest of the library sees today's structs, with zero or a default in each member that an older version lacks. */
#ifndef EK_RUNTIME_DESCRIPTOR_H
#define EK_RUNTIME_DESCRIPTOR_H

#include <einkorn/host/descriptor.h>

/* Copies a kernel's descriptor, all but its `plan`. It refuses a version, a member, a parameter or a mark that this
 * library does not know. The error is set, not raised. */
ek_status ek_descriptor_read(ek_kernel_ *copy, const ek_kernel_ *descriptor);

/* Copies entry `index` of one of that kernel's parameter tables. Returns false at the table's end. */
bool ek_descriptor_param(ek_param_ *copy, const ek_kernel_ *kernel, const ek_param_ *table, size_t index);

#endif
