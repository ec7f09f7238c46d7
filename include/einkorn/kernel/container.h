/* What the containers share. Each is a struct that begins with `words`, a view of its one block of memory. A launch
 * sees a bundle with that view in it, and ek_release sees the view's handle. */
#ifndef EK_KERNEL_CONTAINER_H
#define EK_KERNEL_CONTAINER_H

#include <einkorn/kernel/atomic.h>
#include <einkorn/kernel/params.h>

/* The view, and `handle` as another name for its own. Any further members are pointers that are never read, whose types
 * carry the container's. */
#if EK_ON_DEVICE
#define EK_CONTAINER_HEAD_(...)     \
  union {                           \
    EK_VIEW_OF_(uint64_t, 1) words; \
    __VA_ARGS__                     \
  };
#else
#define EK_CONTAINER_HEAD_(...)     \
  __extension__ union {             \
    EK_VIEW_OF_(uint64_t, 1) words; \
    __extension__ struct {          \
      void *ek_data_;               \
      uint64_t handle;              \
    };                              \
    __VA_ARGS__                     \
  };

#include <einkorn/host/descriptor.h>

/* The members of such a bundle. */
EK_UNUSED_ static const ek_param_ ek_words_members_[] = {{"words",
                                                          0,
                                                          sizeof(EK_VIEW_OF_(uint64_t, 1)),
                                                          EK_READ | EK_WRITE,
                                                          EK_PARAM_VIEW_,
                                                          1,
                                                          EK_TYPE_UINT64,
                                                          8,
                                                          NULL,
                                                          8,
                                                          {0},
                                                          0},
                                                         EK_ZERO_};
#define EK_CONTAINER_ABOUT_(A, B) EK_PARAM_BUNDLE_, 0, EK_TYPE_OTHER, 0, ek_words_members_, 8
#endif

/* Declares struct `name` and `twin`, the read-only type to which it converts. The members are FIELDS(constness, traits,
 * ...), where `constness` is `const` or nothing, and `traits` goes among the pointers of the head. */
#ifdef __cplusplus
#define EK_TWIN_ struct
#define EK_CONTAINER_TYPES_(name, twin, FIELDS, ...)                          \
  struct twin {                                                               \
    FIELDS(const, EK_TWIN_TRAITS_(twin, 1), __VA_ARGS__)                      \
  };                                                                          \
  struct name {                                                               \
    FIELDS(, EK_TWIN_TRAITS_(twin, 2), __VA_ARGS__)                           \
    operator twin() const {                                                   \
      twin ek_twin_;                                                          \
      EK_COPY_BYTES_((void *)&ek_twin_, (const void *)this, sizeof ek_twin_); \
      return ek_twin_;                                                        \
    }                                                                         \
  };
#else
#define EK_TWIN_ union
#define EK_CONTAINER_TYPES_(name, twin, FIELDS, ...)       \
  union twin;                                              \
  struct name {                                            \
    FIELDS(, EK_TWIN_TRAITS_(twin, 2), __VA_ARGS__)        \
  };                                                       \
  union __attribute__((transparent_union)) twin {          \
    struct {                                               \
      FIELDS(const, EK_TWIN_TRAITS_(twin, 1), __VA_ARGS__) \
    };                                                     \
    struct name ek_mutable_;                               \
  };
#endif

#define EK_TWIN_TRAITS_(twin, access) \
  EK_TWIN_ twin *ek_const_;           \
  char(*ek_writable_)[access];
#define EK_CAN_CHANGE_(container) (sizeof *(container).ek_writable_ == 2)

#define EK_READ_ONLY_(name, container)                                                       \
  EK_BLOCK_(const EK_AUTO_TYPE_ name = (container); EK_TYPEOF_(*name.ek_const_) name##_twin; \
            EK_COPY_BYTES_((void *)&name##_twin, (const void *)&name, sizeof name); EK_YIELD_ name##_twin;)

/* EK_BACK_OFF_ goes between two tries at something that another item holds. */
#if EK_ON_DEVICE
#define EK_COPY_BYTES_ memcpy
#define EK_BACK_OFF_() (void)::__nanosleep(100)
#else
#define EK_COPY_BYTES_ __builtin_memcpy
#define EK_BACK_OFF_() ek_back_off_()
EK_C_BEGIN_
EK_API void ek_back_off_(void);
EK_C_END_
#endif

/* 1 on a GPU whose lanes run in lockstep, as a wave. A lane that leaves a loop then waits for the rest of its wave. */
#ifndef EK_LOCKSTEP_
#define EK_LOCKSTEP_ 0
#endif

/* A loop whose body may take a lock, and drops it again. A wave leaves it together, since a compiler could otherwise
 * move the lock's release after the loop, where the holder would wait for the lanes that wait for it. */
#if EK_LOCKSTEP_
#define EK_RETRY_WHILE_(condition)                                                       \
  for (bool ek_trying_ = true; (bool)::ek_any_(ek_trying_ = ek_trying_ && (condition));) \
    if (ek_trying_)
#else
#define EK_RETRY_WHILE_(condition) while (condition)
#endif

/* `index` as an ek_index. A checked build first makes sure that it is at least 0 and below `extent`. */
#ifdef EK_CHECK
#define EK_INDEX_BELOW_(view, index, extent) \
  ek_checked_index_((view).handle, EK_INDEX_OF_(index), extent, __FILE__, __LINE__)
EK_INLINE_ ek_index ek_checked_index_(uint64_t handle, ek_index index, ek_index extent, const char *file, int line) {
  const ek_index begin = 0, stride = 1;
  return ek_checked_offset_(handle, 1, &index, &begin, &extent, &stride, file, line);
}
#else
#define EK_INDEX_BELOW_(view, index, extent) EK_INDEX_OF_(index)
#endif

/* A container's memory. A checked build first makes sure that it is allocated, live and within reach. */
#define EK_WORDS_OF_(container) \
  ((container).words.data + EK_INDEX_BELOW_((container).words, 0, (container).words.extent[0]))

#endif
