/* Growable views on the host. kernel/growable.h has their types and the appends, and ek_release frees them. Except for
 * the _on form, these wait for every queue and are complete on return. A launch that may overflow is written so:
 *
 *   bool again;
 *   do {
 *     find_pairs(range, pairs, x);
 *     ek_growable_commit(&again, &pairs);
 *   } while (again); */
#ifndef EK_GROWABLE_H
#define EK_GROWABLE_H

#include <einkorn/any_view.h>
#include <einkorn/host/container_calls.h>
#include <einkorn/kernel/growable.h>

/* An empty one in the queue's memory, with room for `capacity` elements. */
#define ek_growable_alloc(pointer, label, exec, capacity) \
  EK_WITH_NAME_(EK_GROWABLE_ALLOC_, pointer, label, exec, EK_INDEX_OF_(capacity))

/* If every append since the last commit was stored, keeps them and sets *again to false. Otherwise takes them all back,
 * makes room for at least as many as were tried, and sets *again to true. After an error *again is false. */
#define ek_growable_commit(again, pointer) EK_WITH_NAME_(EK_GROWABLE_CHANGE_, pointer, ek_growable_commit_, again)

/* Makes the capacity at least that. Like a commit that overflows, it may move the elements: views of them and other
 * copies of the struct then go stale. */
#define ek_growable_reserve(pointer, capacity) \
  EK_WITH_NAME_(EK_GROWABLE_CHANGE_, pointer, ek_growable_reserve_, EK_INDEX_OF_(capacity))

/* The number of elements, committed or not, and a rank-1 view that borrows them. These and ek_growable_reserve refuse,
 * with EK_ERROR_BOUNDS, while an overflow awaits its commit. The size is -1 after an error. */
#define ek_growable_size(g) EK_WITH_NAME_(EK_GROWABLE_CALL_, g, ek_growable_size_, ~)
#define ek_growable_view(pointer, g) EK_WITH_NAME_(EK_GROWABLE_VIEW_, pointer, g)

/* Drops every element and any overflow, and keeps the memory. */
#define ek_growable_clear(g) EK_WITH_NAME_(EK_GROWABLE_CALL_, g, ek_growable_clear_, ~)
#define ek_growable_clear_on(exec, g) EK_WITH_NAME_(EK_GROWABLE_CALL_, g, ek_growable_clear_on_, ~, exec)

/* The rest is how those reach the library. */

EK_C_BEGIN_

EK_API ek_status ek_growable_alloc_(void *growable, size_t element_size, const char *label, ek_exec *exec,
                                    ek_index capacity);
EK_API ek_status ek_growable_commit_(void *growable, size_t element_size, bool *again);
EK_API ek_status ek_growable_reserve_(void *growable, size_t element_size, ek_index capacity);
EK_API ek_index ek_growable_size_(const void *growable);
EK_API ek_status ek_growable_view_(ek_view_ref_ view, const void *growable);
EK_API ek_status ek_growable_clear_(const void *growable);
EK_API ek_status ek_growable_clear_on_(const void *growable, ek_exec *exec);

EK_C_END_

/* clang-format off */
/* The elements follow the counts, whose size therefore limits their alignment. */
#define EK_GROWABLE_ALLOC_(name, pointer, ...) EK_BLOCK_(                                                              \
  const EK_AUTO_TYPE_ name = (pointer);                                                                                \
  EK_YIELD_ EK_IF_ALIGNED_WITHIN_(EK_TYPEOF_(*name->ek_element_), EK_GROWABLE_HEAD_ * sizeof(uint64_t))                \
            ek_growable_alloc_(name, sizeof *name->ek_element_, __VA_ARGS__);)

#define EK_GROWABLE_CHANGE_(name, pointer, function, ...) EK_BLOCK_(                                                   \
  const EK_AUTO_TYPE_ name = (pointer);                                                                                \
  EK_YIELD_ function(name, sizeof *name->ek_element_, __VA_ARGS__);)

#define EK_GROWABLE_CALL_(name, g, function, ...) EK_BLOCK_(                                                           \
  const EK_AUTO_TYPE_ name = (g);                                                                                      \
  (void)name.words, (void)name.ek_capacity_;                                                                           \
  EK_YIELD_ function(&name EK_EACH_(EK_NEXT_ARGUMENT_, ~, __VA_ARGS__));)

#define EK_GROWABLE_VIEW_(name, pointer, g) EK_BLOCK_(                                                                 \
  const EK_AUTO_TYPE_ name = (g);                                                                                      \
  EK_STATIC_ASSERT_(EK_SAME_TYPE_(EK_ELEMENT_(*(pointer)), EK_TYPEOF_(*name.ek_element_)) && ek_rank(*(pointer)) == 1, \
                    "ek_growable_view makes a view of rank 1, with the same element type");                            \
  EK_YIELD_ ek_growable_view_(EK_REF_(pointer), &name);)
/* clang-format on */

#endif
