/* The symbolic values that accesses.c computes with: integers as polynomials, and pointers as what they point into. */
#ifndef EK_FRONTEND_SYMBOLIC_H
#define EK_FRONTEND_SYMBOLIC_H

#include "frontend/analyse/polynomial.h"
#include "frontend/program.h"

/* Where an lvalue is. */
typedef struct ek_location {
  enum {
    EK_IS_ELSEWHERE,
    EK_IS_VARIABLE,
    EK_IS_ARGUMENTS,
    EK_IS_SOMEWHERE_IN_ARGUMENTS,
    EK_IS_ELEMENT,
    EK_IS_WITHIN_ELEMENT
  } kind;
  ek_cobject *variable;
  size_t offset;              /* in the arguments, or in a copy of them that is never changed */
  int field;                  /* the view that holds the element */
  const ek_polynomial *index; /* counted from its `data` */
} ek_location;

typedef struct ek_symbolic {
  enum { EK_SYMBOLIC_OTHER, EK_SYMBOLIC_INTEGER, EK_SYMBOLIC_POINTER, EK_SYMBOLIC_COPY, EK_SYMBOLIC_TEAM } kind;
  const ek_polynomial *polynomial;
  uint64_t sources;   /* a bit for each argument that it comes from, by its factor's number */
  ek_location target; /* of a pointer; for the copy of a struct, where it is in the arguments */
  size_t size;        /* of a copy */
  bool is_start;      /* it is only the first value of a variable that changes once, which may be a counter */
} ek_symbolic;

/* A path is a list of the decisions that are known to have led to a point, the latest first. */
typedef struct ek_decision {
  const struct ek_decision *earlier;
  ek_guard guard;
} ek_decision;

/* A value that an integer may have, but only at the end of this path. */
typedef struct ek_alternative {
  const struct ek_alternative *next;
  const ek_polynomial *value;
  const ek_decision *path;
} ek_alternative;

/* The present value of a variable that changes. */
typedef struct ek_local {
  const ek_cobject *variable;
  const ek_polynomial *polynomial;
  uint64_t sources;
} ek_local;

/* What is known at one point of a function. */
typedef struct ek_state {
  const ek_local *locals;
  int count;
  const ek_decision *path;
  bool unreached;  /* it follows a jump or a return */
  bool has_labels; /* it is in a switch, or in a function with a label */
} ek_state;

typedef struct ek_analysis {
  ek_program *program;
  ek_arena *arena;
  ek_facts *facts;
  const ek_cobject *body; /* the kernel's own */
  int factors, steps, depth, counters, work;
  ek_symbolic returned;
  const ek_alternative *results; /* of all the function's returns so far */
  int returns;
  ek_state state;
  bool may_repeat; /* a goto may lead back here, and then a variable may hold a choice from the time before */

  /* Where the item is: control.c keeps these. */
  ek_loop_nest *loop, *callers_loop; /* the innermost loop, and the innermost outside this function */
  bool conditional, has_left;        /* some items may not get here; some may have jumped or returned */

  const ek_polynomial *league_rank;
  const ek_polynomial *member_ranks[EK_EVERYONE_ + 1]; /* unknown values, by level, that teams.c knows again */
} ek_analysis;

ek_symbolic ek_evaluate(ek_analysis *a, const ek_node *node);

/* symbolic.c */

ek_factor *ek_new_factor(ek_analysis *a, unsigned kind, ek_arena *arena);
ek_symbolic ek_integer_value(ek_analysis *a, const ek_polynomial *polynomial, uint64_t sources);
ek_symbolic ek_unknown_value(ek_analysis *a, const ek_ctype *type, uint64_t sources);

/* Notes that code is better for knowing these arguments. */
void ek_steer(ek_analysis *a, uint64_t sources);

/* The value as one of `type`, which it is if it fits. */
ek_symbolic ek_narrowed(ek_analysis *a, ek_symbolic v, const ek_ctype *type);

const ek_polynomial *ek_scaled(ek_analysis *a, const ek_polynomial *polynomial, int64_t by);

/* Notes that a value goes where it cannot be followed, with any view that it holds or points into. */
void ek_escape(ek_analysis *a, ek_symbolic v, const ek_token *at);

/* Notes an access. `atomic` is the name of the device's function that makes it, or NULL for a plain one. */
void ek_touch(ek_analysis *a, ek_location at, int access, const char *atomic, const ek_token *token);

/* NULL for a variable that has not been given a value. */
const ek_symbolic *ek_known_value(const ek_analysis *a, const ek_cobject *variable);
void ek_set_variable(ek_analysis *a, ek_cobject *variable, ek_symbolic v, const ek_token *at);

/* A member that lies `bytes` into the object at `from`. */
ek_location ek_moved(ek_location from, size_t bytes);

/* `count` objects of `size` bytes further on. */
ek_location ek_stepped(ek_analysis *a, ek_location from, ek_symbolic count, size_t size);

ek_symbolic ek_load_from(ek_analysis *a, ek_location from, const ek_ctype *type, const ek_token *at);

/* choices.c. A polynomial that is NULL is unknown. */

const ek_decision *ek_extend_path(ek_analysis *a, const ek_decision *path, const ek_polynomial *value, unsigned signs);
const ek_alternative *ek_or_else(ek_analysis *a, const ek_polynomial *value, const ek_decision *path,
                                 const ek_alternative *others);

/* A choice among alternatives whose paths all pass through `fork`. */
const ek_polynomial *ek_one_of(ek_analysis *a, const ek_alternative *alternatives, const ek_decision *fork);

/* A value that holds a choice is narrowed when that is resolved, so no assumption holds one. */
const ek_polynomial *ek_narrowed_choice(ek_analysis *a, const ek_polynomial *value, const ek_ctype *type);

const ek_polynomial *ek_remainder(ek_analysis *a, const ek_polynomial *x, const ek_polynomial *n);

/* What a polynomial is for one combination of its choices, with the guards that a launch can evaluate. */
typedef struct ek_case {
  const struct ek_case *next;
  const ek_polynomial *value;
  const ek_guard *guards;
  int guard_count;
} ek_case;

/* NULL if it holds no choice, or has too many cases. */
const ek_case *ek_cases_of(ek_analysis *a, const ek_polynomial *polynomial);

/* flow.c */

/* Whether it is an integer that changes, and only by its name. */
bool ek_is_followed(const ek_cobject *variable);
const ek_local *ek_find_local(const ek_state *state, const ek_cobject *variable);
void ek_follow(ek_analysis *a, const ek_cobject *variable, ek_symbolic v);
void ek_forget_changes(ek_analysis *a, const ek_node *node);

/* Whether the node's value is 0 or 1, by a test of its operands. */
bool ek_is_condition(const ek_node *node);

/* Runs an IF, a CHOICE or a condition. No jump may lead into it. */
ek_symbolic ek_run_branch(ek_analysis *a, const ek_node *node);

/* control.c */

/* Call the first before a loop's body, with `counter` NULL if it has none. It returns what the second takes after. */
ek_loop_nest *ek_enter_loop(ek_analysis *a, const ek_node *loop, const ek_factor *counter, int direction);
void ek_leave_loop(ek_analysis *a, ek_loop_nest *outer);

/* Whether only some of the items that reach a node evaluate this child of it. */
bool ek_is_branch(const ek_analysis *a, const ek_node *node, int child);

/* Notes a jump or a return. */
void ek_note_exit(ek_analysis *a);

/* teams.c */

/* Sets *v if the node is the kernel's own team.league_rank, or the library's rank of a member within its team. */
bool ek_team_value(ek_analysis *a, ek_symbolic *v, const ek_node *node);

/* The level at which a team shares this loop, as in EK_THREAD_FOR; or -1. With `first`, gives its least counter. */
int ek_team_loop_level(ek_analysis *a, const ek_node *loop, const ek_polynomial **first);

#endif
