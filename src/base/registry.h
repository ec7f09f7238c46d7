/* Opaque handles for objects that the user creates and destroys. A handle has a pointer's type, but holds a slot's
 * number and generation. So one that was destroyed is recognised, even after its object's address has been reused.
 * Nothing here needs ek_init. */
#ifndef EK_BASE_REGISTRY_H
#define EK_BASE_REGISTRY_H

/* A new handle for the object, or NULL when memory has run out. */
void *ek_registry_add(void *object);

/* The object, or NULL unless the handle is live. It takes no lock. */
void *ek_registry_find(const void *handle);

/* The same, and the handle is never live again. The caller frees the object. */
void *ek_registry_remove(const void *handle);

#endif
