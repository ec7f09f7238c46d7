/* The list of every kernel that is loaded, in the program or in any library. Kernels built with the headers of 1.0 are
 * not in it. */
#ifndef EK_RUNTIME_LISTING_H
#define EK_RUNTIME_LISTING_H

#include <einkorn/host/descriptor.h>

/* An array of them that ends with NULL, for the caller to free, or NULL if memory runs out. Each stays valid until its
 * library is closed, which a plan prevents. */
ek_listing_ **ek_listed_kernels(void);

#endif
