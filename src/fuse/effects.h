/* A command's effects: the bytes that it reads and writes, as its kernel's footprint gives them for this launch. They
 * are addresses, so slices that overlap need no special case. They may cover more than is touched, but never less. */
#ifndef EK_FUSE_EFFECTS_H
#define EK_FUSE_EFFECTS_H

#include "runtime/backend.h"

enum { EK_TOUCH_AXES = EK_AXIS_LIMIT + EK_MAX_RANK };

/* A lattice of elements. Its first axes are the command's own loops, outermost first and counted from the start of its
 * range. The others are loops within an item, and dimensions whose subscript is unknown. */
typedef struct ek_touch {
  int64_t first; /* the address where every coordinate is 0 */
  int64_t size;  /* of the element at each point */
  int axes;
  int64_t step[EK_TOUCH_AXES], count[EK_TOUCH_AXES];
  int64_t low, high; /* no byte below `low`, or from `high` on, is touched */
  int access;        /* EK_READ, EK_WRITE or both */
  bool indirect;     /* some subscript is unknown */
  bool result;       /* it is a reducer's view, which is written after the last item */
  int field;         /* among the plan's; -1 in a copy or a set */
  const char *file;
  int line;
} ek_touch;

/* Why a command's items cannot run among another's. With the first three, its touches are unknown too. */
typedef enum ek_obstacle {
  EK_NO_OBSTACLE,
  EK_OBSTACLE_UNREAD,       /* the front end could not read the code that will run */
  EK_OBSTACLE_POINTER,      /* it may reach memory through a raw pointer */
  EK_OBSTACLE_SYNCHRONISES, /* its items may see each other's work, or print */
  EK_OBSTACLE_ATOMICS,      /* the order of its items may show in the result */
  EK_OBSTACLE_TEAMS,
  EK_OBSTACLE_SCAN,
  EK_OBSTACLE_CHECKED,
} ek_obstacle;

typedef struct ek_effects {
  const ek_plan *plan;               /* NULL for a copy or a set, which has one loop, over its bytes */
  const ek_translation *translation; /* likewise */
  int rank;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES], count; /* as in the job */
  bool left;

  ek_obstacle obstacle;
  const char *file; /* of the obstacle, or else of the kernel */
  int line;

  int touch_count;
  ek_touch touches[];
} ek_effects;

static inline bool ek_effects_are_known(const ek_effects *effects) {
  return !effects->obstacle || effects->obstacle > EK_OBSTACLE_SYNCHRONISES;
}

/* The translation that a kernel's effects come from, whichever processor runs it. */
const ek_translation *ek_effects_translation(const ek_plan *plan);

/* From malloc, or NULL. */
ek_effects *ek_effects_of(const ek_command *command);

#endif
