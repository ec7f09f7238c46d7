/* What a compiled program tells the library about a kernel, and what the library asks of it in return. Nothing here is
 * for users, but all of it is ABI.
 *
 * Version 2 added the members at the end of each struct, and the library still reads version 1. A new member takes the
 * place of a reserved one, and zero means that it is not used. The library refuses a kernel that sets a member which it
 * does not know, so such a member needs no new version. */
#ifndef EK_HOST_DESCRIPTOR_H
#define EK_HOST_DESCRIPTOR_H

#include <einkorn/kernel/params.h>
#include <einkorn/kernel/team.h>
#include <einkorn/range.h>
#include <einkorn/regions.h>

EK_C_BEGIN_

#define EK_KERNEL_VERSION_ 2

typedef enum ek_pattern_ { EK_FLAT_, EK_SCAN_, EK_TEAM_, EK_PATTERN_WIDTH_ = EK_AS_WIDE_AS_INT_ } ek_pattern_;

typedef enum ek_param_kind_ {
  EK_PARAM_VIEW_,
  EK_PARAM_VALUE_,
  EK_PARAM_CONSTANT_,
  EK_PARAM_POINTER_,
  EK_PARAM_BUNDLE_,
  EK_PARAM_SCRATCH_,
  EK_PARAM_RESULT_,       /* an ek_result_ */
  EK_PARAM_ARRAY_RESULT_, /* the same, for an array reducer */
  EK_PARAM_SCATTER_,
  EK_PARAM_KIND_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_param_kind_;

/* A table of these ends with a NULL name. */
typedef struct ek_param_ {
  const char *name;
  size_t offset, size; /* within the argument struct or the enclosing bundle */
  int access;
  ek_param_kind_ kind;
  int rank;
  ek_type type;
  size_t element_size;
  const struct ek_param_ *members; /* of a bundle */

  /* Since version 2. */
  size_t alignment; /* of an element, a value or a bundle */
  uint64_t reserved[2];
  uint64_t inner; /* for a reducer of a pair, or a pointer: the built-in type within it, as below; or 0 */
} ek_param_;

/* `inner` is an ek_type, one of these flags, and for a pointer a multiple of EK_INNER_SIZE_: its element's size. */
enum {
  EK_INNER_TYPE_ = 0xff,
  EK_INNER_LOC_ = 0x100,
  EK_INNER_BOUNDS_ = 0x200,
  EK_INNER_CONST_ = 0x400,
  EK_INNER_SIZE_ = 0x10000
};

/* Which dimension has unit stride in every view, and so which copy of the loop to run. To an EK_FOR, any value but
 * EK_NO_UNIT_ also says that no other thread updates its scatter views. */
typedef enum ek_unit_stride_ {
  EK_NO_UNIT_,
  EK_LAST_UNIT_,
  EK_FIRST_UNIT_,
  EK_UNIT_STRIDE_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_unit_stride_;

/* A box of items for one thread. */
typedef struct ek_task_ {
  const void *args;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES]; /* not empty, and outermost loop first */
  bool left;                                       /* the outermost loop is over the last index */
  bool final;                                      /* for a scan */
  ek_unit_stride_ unit;                            /* with several indices, EK_FIRST_UNIT_ implies `left` */

  /* The innermost range is cut into chunks of `grain` items. `records` is an array with one partial for each chunk: a
   * reduction joins the chunk's items to it, and a scan continues from it. */
  ek_index grain;
  void *records;
  size_t record_size;

  ek_team team; /* for a team kernel, all but league_rank; with a group, `unit` is EK_NO_UNIT_ */

  /* Since version 2. A kernel may read one of these only if its descriptor asks for it, so they need not be set. */
  uint64_t reserved[4];
} ek_task_;

/* What the library asks a kernel to do with partials. */
typedef enum ek_record_action_ {
  EK_RECORDS_INIT_,  /* set `count` partials at `to` to the identity */
  EK_RECORDS_JOIN_,  /* join `count` partials at `from`, in order, to the one at `to` */
  EK_RECORDS_FINISH_ /* deliver the partial at `from` to the results named in the arguments */
} ek_record_action_;

typedef struct ek_kernel_ {
  int version;
  ek_pattern_ pattern;
  int rank;
  bool checked; /* built with -DEK_CHECK */
  const char *name, *file;
  int line;
  ek_mark_ *const *unit;   /* the marks of its translation unit */
  const ek_param_ *params; /* results first */
  size_t args_size, acc_size, acc_alignment;
  void (*run)(const ek_task_ *task);
  void (*records)(ek_record_action_ action, const void *args, void *to, const void *from, ek_index count, size_t size);
  void *plan; /* the library's, NULL at first */

  /* Since version 2. */
  struct ek_listing_ *listing; /* the same kernel in the list of all, or NULL */
  void (*run_avx2)(const ek_task_ *task), (*run_avx512)(const ek_task_ *task); /* with the results of `run`, or NULL */
  uint64_t int_indices;                                                        /* bit d: index d is declared int */
  uint64_t reserved[4];
} ek_kernel_;

/* A kernel in the library's list of all that are loaded, launched or not. */
typedef struct ek_listing_ {
  struct ek_listing_ *next, **previous; /* the library's */
  bool own;                             /* it is one of Einkorn's */
  ek_kernel_ kernel;                    /* without `listing`, and with host code only for a launch by name */
  void *described;                      /* the library's, NULL at first */
} ek_listing_;

/* Constructors and destructors call these, so they need no ek_init. */
EK_API void ek_list_kernel_(ek_listing_ *listing);
EK_API void ek_unlist_kernel_(ek_listing_ *listing);

/* `args` is the launcher's own copy, and the library may change it. */
EK_API ek_status ek_launch_range_(ek_kernel_ *kernel, ek_exec *exec, const ek_index *lo, const ek_index *hi,
                                  const ek_hints *hints, void *args);
EK_API ek_status ek_launch_teams_(ek_kernel_ *kernel, const ek_team_policy *teams, void *args);

EK_C_END_

#endif
