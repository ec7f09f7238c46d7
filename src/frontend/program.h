/* One kernel while it is being translated: all that it reaches, in whichever translation units. The units' trees
 * outlast it, so whatever is particular to this kernel is noted in their stamps, or in this program's arena. */
#ifndef EK_FRONTEND_PROGRAM_H
#define EK_FRONTEND_PROGRAM_H

#include "frontend/parse/tree.h"

typedef EK_LIST(ek_cobject *) ek_object_list;

/* What is known of a function or a static variable that the kernel reaches. */
typedef struct ek_reached {
  ek_cobject *definition; /* what this declaration stands for, which may be itself; or NULL if nothing does */
  ek_object_list uses;    /* the definitions that its body or initialiser names */
  size_t frame_bytes, stack_bytes;
  bool address_taken, calls_pointers, recursive;
  bool writes; /* through a pointer, itself or in what it calls */
  int entered, lowest;
  bool on_path;
} ek_reached;

/* The functions that the device loops call. */
enum { EK_ROOT_ITEM, EK_ROOT_INIT, EK_ROOT_JOIN, EK_ROOT_FINISH, EK_ROOT_COUNT };
#define EK_ROOT_SUFFIXES \
  { "_ek_item", "_ek_init", "_ek_join", "_ek_finish" }

typedef struct ek_program {
  ek_arena arena;   /* freed when the translation is done */
  ek_arena *kept;   /* the translation's own */
  ek_text texts[4]; /* malloc's, and so kept here, where they are freed even if the job is abandoned */
  const ek_kernel_site *site;
  ek_translation *translation;
  ek_unit *unit;
  unsigned visit;

  ek_cobject *roots[EK_ROOT_COUNT];
  ek_cobject *body; /* the function that the user's braces make, or NULL */
  const ek_ctype *arguments, *accumulator;
  ek_object_list definitions;     /* in the order that they were reached */
  ek_object_list reached_globals; /* the EK_GLOBALs among them */
  EK_LIST(ek_used_global) globals;
  const ek_refusal *refusals, *warnings;
} ek_program;

#define ek_refuse(program, token, ...)                     \
  ek_add_refusals(&(program)->arena, &(program)->refusals, \
                  ek_refusal_at(&(program)->arena, (token)->file->name, (token)->line, __VA_ARGS__))

static inline ek_cobject *ek_definition_of(const ek_cobject *object) { return object->reached->definition; }

/* A function that has no body here, because the device compiler or a header of device/ has it. */
static inline bool ek_is_intrinsic(const ek_cobject *object) {
  return object->library && !object->defined && object->type->kind == EK_T_FUNCTION;
}

/* Whether it is laid out as a view. */
static inline bool ek_is_view_field(const ek_param_ *field) {
  return field->kind == EK_PARAM_VIEW_ || field->kind == EK_PARAM_SCATTER_ || field->kind == EK_PARAM_SCRATCH_;
}

/* frontend.c */

/* The unit that these marks make, read as the program's own was. */
ek_unit *ek_unit_like(const ek_unit *model, const ek_mark_ *marks);

/* Says why the kernel is not among what the device sees. */
void ek_refuse_missing_kernel(ek_program *program);

/* Notes what the words of a function that the kernel reaches say about it. */
void ek_note_words(ek_facts *facts, const ek_token *begin, const ek_token *end);

/* The mark of the kernel's own unit for an EK_GLOBAL of this name in `unit`, or NULL. */
const ek_mark_ *ek_global_mark(const ek_program *program, const ek_unit *unit, const char *name);

/* merge.c */

/* Translates a merged kernel, given its members' translations. */
void ek_translate_merge(ek_program *program, const ek_translation *const *members);

/* linker.c */

/* The definition that the host's linker would choose for a name with external linkage, or NULL if no region has it. */
ek_cobject *ek_link_object(ek_program *program, ek_cobject *object);

/* Counts the changes to the set of translation units. */
unsigned ek_units_generation(void);

/* analyse/ */

/* Parses, links and judges all that the roots lead to. */
void ek_reach(ek_program *program);

/* Holds the arguments against the host's layout, and finds their padding. */
void ek_check_arguments(ek_program *program);

/* Whether the host can pass the kernel a pointer to a function of this type. */
bool ek_receives_function(ek_program *program, const ek_ctype *function);

/* Whether the type is a pointer to data, or has one among its members or elements. */
bool ek_holds_pointer(const ek_ctype *type);

/* Whether the host passes the kernel a pointer to data, other than in a view. */
bool ek_receives_pointer(const ek_program *program);

/* Finds recursion, the depth of the stack, and which functions write through pointers. */
void ek_analyse_calls(ek_program *program);

/* Warns of operands whose order C leaves open and that matters, and puts a call's in the host's order. */
void ek_settle_order(ek_cobject *function);

/* Finds the footprint, the loops and the integers that steer them. */
void ek_analyse_accesses(ek_program *program);

/* Finds the team faults, and warns of them. */
void ek_analyse_team_rules(ek_program *program);

/* Whether this function of the device's is an atomic addition or subtraction that gives no value. */
static inline bool ek_only_adds(const char *name) { return ek_among(name, "ek_atomic_add_ ek_atomic_sub_"); }

/* Finds what may be changed with no effect on the results. It needs the footprint. */
void ek_analyse_freedom(ek_program *program);

/* Whether all items run this statement of the body as a loop of one length, and none leaves it early. */
bool ek_is_common_loop(const ek_node *statement);

/* Whether the statement holds a jump to the label. */
bool ek_jumps_to(const ek_node *statement, const ek_label *label);

/* emit/ */

/* Sets the lowered body, which has no statement expressions and no needless copies. */
void ek_lower(ek_cobject *function);

/* Appends the body of namespace ek_user. */
void ek_emit(ek_program *program, ek_text *text);

/* cplusplus/ */

/* The same two steps for a unit that is read as C++, which the front end does not parse. */
void ek_outline(ek_unit *unit);
void ek_pass_on(ek_program *program, ek_text *text);

/* Appends "#line", on a line of its own. */
void ek_write_line_mark(ek_text *text, const char *file, int line);

#endif
