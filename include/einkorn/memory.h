/* Who keeps memory alive, and where it goes afterwards.
 *
 * An allocation lives while it has an owner, or is held by something that an owner reaches. Allocating, mirroring and
 * ek_retain each make an owner; a slice, or a copy of the struct, makes none. The macros here take anything with a
 * `handle`: a view, a container or an ek_object. */
#ifndef EK_MEMORY_H
#define EK_MEMORY_H

#include <einkorn/view.h>

EK_C_BEGIN_

/* ek_release(v...) gives up each owner, or none if one of them borrows or was released before. It is safe while queued
 * work uses them. Wrapped memory and a view that is all zeros are ignored. */
#define ek_release(...) ek_release_(EK_COUNT_(~, __VA_ARGS__) EK_EACH_(EK_NEXT_HANDLE_, ~, ~, __VA_ARGS__))

/* Sets *owner to a copy of `v`, which may be a slice, that keeps the whole allocation alive until it is released. */
#define ek_retain(owner, v) EK_WITH_NAME_(EK_RETAIN_, owner, v)

/* The allocation's label and space, and whether it is dual and whether it still lives. Once the memory is gone these
 * give "", EK_DEFAULT_SPACE and false, and no error. */
#define ek_label(v) ek_label_((v).handle)
#define ek_space_of(v) ek_space_of_((v).handle)
#define ek_is_dual(v) ek_is_dual_((v).handle)
#define ek_is_live(v) (ek_space_of(v) != EK_DEFAULT_SPACE)

/* Raw memory, aligned to 64 bytes and not zeroed. NULL only on failure. ek_free ignores NULL, and is safe while queued
 * work uses the memory. */
EK_API void *ek_malloc(ek_exec *exec, ek_space space, size_t bytes, const char *label);
EK_API ek_status ek_free(void *pointer);

/* ek_workspace(&v, &revived, key, exec, n...) is ek_alloc with the label `key`, except that the view last released
 * under the same key, type, extents and device comes back with its contents, if it is still cached. `revived` is a bool
 * that says whether it did, or NULL. Handles from before stay stale. */
#define ek_workspace(pointer, revived, key, ...)                                                               \
  EK_OUTPUT_(pointer, EK_EXTENTS_("ek_workspace", *ek_target_, __VA_ARGS__), EK_ALLOCATING_(ek_workspace_any), \
             revived, key, EK_FIRST_(__VA_ARGS__), EK_SHAPE_FOR_(*ek_target_, ek_numbers_ + 1))
EK_API ek_status ek_workspace_any(ek_any_view *view, bool *revived, const char *key, ek_exec *exec, ek_any_view shape);

/* ek_scope_end releases every owner that this thread has made since the matching begin and not yet released, except
 * those given to ek_scope_keep, which no scope releases. Scopes nest. */
EK_API ek_status ek_scope_begin(void);
EK_API ek_status ek_scope_end(void);
#define ek_scope_keep(v) ek_scope_keep_((v).handle)

/* Called once, with no lock held and after queued work has passed the memory, inside whichever call ended its life. */
typedef void (*ek_finalizer)(void *context);

/* Turns a view from ek_wrap into the first owner of its memory. On failure the finalizer is not called. */
#define ek_adopt(pointer, label, finalizer, context) ek_adopt_(EK_REF_(pointer), label, finalizer, context)

/* An owner with no elements, to stand for a structure of your own. The finalizer may be NULL. */
typedef struct ek_object {
  uint64_t handle;
} ek_object;
EK_API ek_status ek_object_create(ek_object *object, const char *label, ek_finalizer finalizer, void *context);

/* `held` lives at least as long as `holder`, until ek_unhold. Holds are counted, and may form cycles. */
#define ek_hold(holder, held) ek_hold_((holder).handle, (held).handle)
#define ek_unhold(holder, held) ek_unhold_((holder).handle, (held).handle)

/* Frees all that no owner reaches, waits for the queues, and empties the cache. */
EK_API ek_status ek_collect(void);

/* Part of that: it visits at most `work` blocks and holds, and waits only to run a finalizer. *finished, if not NULL,
 * says that nothing is left to do. */
EK_API ek_status ek_collect_step(bool *finished, size_t work);

/* The most bytes of released memory that each space keeps for reuse. */
EK_API ek_status ek_set_block_cache(size_t bytes);

/* In bytes. Wrapped and adopted memory is not counted. */
typedef struct ek_memory_usage {
  size_t live, peak; /* as asked for */
  size_t waiting;    /* released, and perhaps still used by queued work */
  size_t cached, cache_limit;
  size_t ek_reserved_[3];
} ek_memory_usage;

/* The usage of what `space` means for the default queue, summed over devices. */
EK_API ek_status ek_memory_query(ek_memory_usage *usage, ek_space space);

/* What the macros call. */
EK_API ek_status ek_release_(int count, ...);
EK_API ek_status ek_retain_(void *owner, const void *original, size_t size, const uint64_t *handle);
EK_API const char *ek_label_(uint64_t handle);
EK_API ek_space ek_space_of_(uint64_t handle);
EK_API bool ek_is_dual_(uint64_t handle);
EK_API ek_status ek_scope_keep_(uint64_t handle);
EK_API ek_status ek_adopt_(ek_view_ref_ variable, const char *label, ek_finalizer finalizer, void *context);
EK_API ek_status ek_hold_(uint64_t holder, uint64_t held);
EK_API ek_status ek_unhold_(uint64_t holder, uint64_t held);

EK_C_END_

#define EK_NEXT_HANDLE_(c, k, v) , (uint64_t)(v).handle
#define EK_RETAIN_(name, owner, v)                                                         \
  EK_BLOCK_(const EK_AUTO_TYPE_ name = (v);                                                \
            EK_STATIC_ASSERT_(EK_SAME_TYPE_(EK_TYPEOF_(*(owner)), EK_TYPEOF_(name)),       \
                              "ek_retain takes a pointer to a variable of the same type"); \
            EK_YIELD_ ek_retain_(owner, &name, sizeof name, &name.handle);)

#endif
