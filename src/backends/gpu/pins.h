/* Pins: facts about a kernel's arguments that are no traits, but that have held at every launch so far. Tuned code has
 * them compiled in, so each launch must check them before it runs that code. */
#ifndef EK_BACKENDS_GPU_PINS_H
#define EK_BACKENDS_GPU_PINS_H

#include "backends/gpu/traits.h"

enum { EK_MOST_PINS = 64, EK_PINNED_ALIGNMENT = 16 };

typedef enum ek_pin_kind {
  EK_PIN_INTEGER,   /* the value of one that steers the code, or that is part of a subscript */
  EK_PIN_REAL,      /* the bits of a float or a double, in a kernel that may then compute much of its maths once */
  EK_PIN_ALIGNMENT, /* 1 if a view's data is aligned for the widest loads, and otherwise 0 */
  EK_PIN_COUNTERS   /* the elements that a view spans, if items only add to it and a block can hold a copy; or 0 */
} ek_pin_kind;

typedef struct ek_pin {
  ek_pin_kind kind;
  int field;           /* of a view */
  size_t offset, size; /* of an integer or a real, among the arguments */
  uint64_t value;
  bool varies; /* so it no longer counts */
} ek_pin;

typedef struct ek_pins {
  int count;
  ek_pin at[EK_MOST_PINS];
} ek_pins;

/* Lists what is worth knowing of the job's kernel and changes no bit of its results, with the values of this job. */
void ek_pins_find(ek_pins *pins, const ek_job *job, const ek_traits *traits, const ek_target *target);

bool ek_pins_hold(const ek_pins *pins, const ek_job *job);

/* Marks those that do not hold for this job as varying. */
void ek_pins_watch(ek_pins *pins, const ek_job *job);

/* Marks those that were seen to vary in an earlier list for the same kernel. */
void ek_pins_inherit(ek_pins *pins, const ek_pins *earlier);

/* Whether the pin is of this kind, and tells a compiler something. */
static inline bool ek_pin_is(const ek_pin *pin, ek_pin_kind kind) {
  return pin->kind == kind && !pin->varies && (kind == EK_PIN_INTEGER || pin->value);
}

#endif
