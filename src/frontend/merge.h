/* A merged kernel: several flat kernels as one, whose item calls theirs. fuse/ decides that this is safe, and lays out
 * the arguments. The front end writes the device code from the members' own translations. */
#ifndef EK_FRONTEND_MERGE_H
#define EK_FRONTEND_MERGE_H

#include "frontend/frontend.h"

enum { EK_MERGE_MEMBERS = 32, EK_MERGE_FIELDS = 512 };

/* Where a member runs, among the merged arguments. Its box is outermost loop first. */
typedef struct ek_merge_range {
  int start, count; /* side by side: its run of the merged kernel's items */
  struct {
    int lo, extent;
  } box[EK_MAX_INDICES]; /* only as many as it has indices take up room */
} ek_merge_range;

typedef struct ek_merge_member {
  const ek_kernel_site *site;
  bool left;            /* as in its job */
  bool guarded;         /* it has a range; if not, it runs every item */
  uint16_t range;       /* the offset of that */
  uint16_t first_place; /* of its fields, in `places` */
} ek_merge_member;

/* Two that are equal, byte for byte, are one kernel. */
typedef struct ek_merge {
  /* Each member has its own run of one merged index. Otherwise they share their indices, and an item runs them in
   * turn. */
  bool side_by_side;
  int count;
  int reducer; /* the member that reduces, whose arguments are at offset 0 as they were; or -1 */
  ek_merge_member members[EK_MERGE_MEMBERS];
  uint16_t places[EK_MERGE_FIELDS]; /* each field's offset among the merged arguments; equal views share one */
} ek_merge;

#endif
