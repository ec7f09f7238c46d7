/* Sorting a device's commands into groups, each of which can be one kernel. Running the groups in order gives the bits
 * of running the commands in order. */
#ifndef EK_FUSE_DEVICE_GROUPING_H
#define EK_FUSE_DEVICE_GROUPING_H

#include "frontend/merge.h"
#include "fuse/effects.h"

/* Up to this many items, a kernel's time is mostly that of launching it. */
enum { EK_FEW_ITEMS = 1 << 18 };

typedef struct ek_group {
  int count;
  int members[EK_MERGE_MEMBERS]; /* the commands' numbers, ascending */

  /* The forms that it can take: see ek_merge. Both are false for a command that must stay alone. */
  bool side_by_side, one_loop;
  int reducer;                                     /* among the members, or -1 */
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES]; /* of the one loop */
  ek_index items, largest;                         /* of all members, and of one */
  int fields, touches;

  struct ek_row *apart; /* the profile's line for why it is not part of the group before, or NULL */
} ek_group;

/* `groups` has room for `count`. Returns how many there are. */
int ek_group_commands(ek_group *groups, const ek_exec *exec, const ek_command *commands,
                      const ek_effects *const *effects, int count);

#endif
