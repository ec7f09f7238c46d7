/* What a tuner may change about a kernel with no effect on its results, and whether that could gain. */
#include "frontend/program.h"

enum { MOST_INTERLEAVED_BYTES = 4096 }; /* of one item's arrays and structs */

/* The functions of <math.h> that round once or not at all, without the f of their float forms. */
static const char exact_functions[] =
    "sqrt fma fabs copysign fmin fmax fdim ceil floor trunc round rint nearbyint fmod remainder remquo ldexp scalbn "
    "scalbln frexp modf logb nextafter nan";

static const char costly_functions[] = "sqrt sqrtf fma fmaf __fma_rn __fmaf_rn";

static bool is_exact_function(ek_program *program, const char *name) {
  return ek_among(name, exact_functions) ||
         ek_among(ek_arena_printf(&program->arena, "%.*s", (int)strlen(name) - 1, name), exact_functions);
}

/* The device's own ek_ functions are atomics, fences and collectives, but for a few. */
static bool synchronises(const char *name) {
  return ek_starts_with(name, "ek_") && !ek_only_adds(name) &&
         !ek_among(name, "ek_assertion_failed_ ek_byte_of_ ek_report_error_");
}

/* Whether a pointer may be read or written as another type: in a union, or through a cast of its address. The footprint
 * notices one that is cast from an integer, but not in a function that recurses or is called through a pointer. */
static bool puns_pointer(const ek_node *node) {
  const ek_record *const record = node->kind == EK_N_MEMBER ? node->child[0]->type->record : NULL;
  for (size_t i = 0; record && record->is_union && i < record->members.count; i++)
    if (!ek_holds_pointer(record->members.at[i].type)) return ek_holds_pointer(node->type);
  if (node->kind != EK_N_CAST || node->type->kind != EK_T_POINTER) return false;
  const ek_node *const from = node->child[0];
  if (ek_is_integer(from->type)) return !node->at->library && (from->kind != EK_N_NUMBER || from->integer);
  return from->type->kind == EK_T_POINTER && ek_holds_pointer(node->type->base) != ek_holds_pointer(from->type->base);
}

static bool differs_on_host(const ek_cobject *object) {
  if (object->library) return false;
  /* The linker may have preferred a definition that is in no region. */
  if (object->differs || object->is_weak || object->unit->differences) return true;
  const ek_mark_ *mark = object->unit->marks;
  while (mark && !__atomic_load_n(&mark->read_at_link, __ATOMIC_RELAXED)) mark = mark->next;
  return mark != NULL;
}

static void judge(ek_program *program, const ek_node *node) {
  if (!node) return;
  ek_facts *const facts = &program->translation->facts;
  facts->puns_pointers |= puns_pointer(node);
  if (node->kind == EK_N_FOREIGN || node->kind == EK_N_ASM) facts->transparent &= node->at->library;
  if (node->kind == EK_N_FOREIGN) facts->independent &= !synchronises(node->text);
  if (node->kind == EK_N_ASM) facts->independent &= !node->assembly->is_volatile;
  if (ek_is_lvalue(node) && node->type->qualifiers & EK_VOLATILE) facts->independent = false;
  if (node->kind == EK_N_FOREIGN && ek_among(node->text, "jn jnf yn ynf")) facts->exact = false;
  if (node->kind == EK_N_FOREIGN) facts->costly_maths |= ek_among(node->text, costly_functions);
  if ((node->kind == EK_N_BINARY || node->kind == EK_N_UPDATE) && node->op == '/')
    facts->costly_maths |= ek_is_floating(node->type);
  for (int i = 0; i < node->count; i++) judge(program, node->child[i]);
}

static void judge_intrinsic(ek_program *program, const ek_cobject *function) {
  ek_facts *const facts = &program->translation->facts;
  const char *const name = function->name->text;
  facts->independent &= !synchronises(name);
  facts->costly_maths |= ek_among(name, costly_functions);
  if (ek_is_floating(function->type->base) || ek_among(name, "sincos sincosf"))
    facts->exact &= is_exact_function(program, name);
}

/* Interleaving. */

bool ek_jumps_to(const ek_node *statement, const ek_label *label) {
  if (!statement || !ek_is_statement(statement)) return false;
  if (statement->kind == EK_N_JUMP) return statement->label == label;
  for (int i = 0; i < statement->count; i++)
    if (ek_jumps_to(statement->child[i], label)) return true;
  return false;
}

bool ek_is_common_loop(const ek_node *statement) {
  return statement->kind == EK_N_LOOP && statement->loop->uniform && !ek_jumps_to(statement, statement->loop->exit);
}

/* A jump might lead from one item's statements into another's. An array could not align each item's variable. */
static bool prevents_interleaving(const ek_node *node) {
  if (!node) return false;
  for (int i = 0; i < node->count; i++)
    if (prevents_interleaving(node->child[i])) return true;
  if (node->kind != EK_N_OBJECT) return node->kind == EK_N_RETURN || node->kind == EK_N_LABEL;
  return node->object->storage == EK_STORAGE_AUTO &&
         (node->object->alignment || ek_alignment_of(node->type) > ek_natural_alignment(node->type));
}

/* One that is under no condition. */
static bool has_common_loop(const ek_node *block) {
  for (int i = 0; i < block->count; i++)
    if (block->child[i]->kind == EK_N_BLOCK ? has_common_loop(block->child[i]) : ek_is_common_loop(block->child[i]))
      return true;
  return false;
}

/* A reducer would see the items' contributions in another order. An interleaved loop is unrolled differently, which
 * decides whether the compiler or the device computes an inexact function of its counter. */
static bool is_interleavable(const ek_program *program) {
  const ek_kernel_ *const kernel = program->site->kernel;
  const ek_facts *const facts = &program->translation->facts;
  const ek_cobject *const body = program->body;
  return body && kernel->pattern == EK_FLAT_ && !kernel->acc_size && facts->independent && facts->exact &&
         facts->footprint.known && !facts->deep_stack && facts->stack_bytes <= MOST_INTERLEAVED_BYTES &&
         !prevents_interleaving(body->lowered) && has_common_loop(body->lowered);
}

void ek_analyse_freedom(ek_program *program) {
  ek_facts *const facts = &program->translation->facts;
  facts->transparent = facts->exact = true;
  facts->independent = !facts->prints;
  for (size_t i = 0; i < program->definitions.count; i++) {
    const ek_cobject *const object = program->definitions.at[i];
    if (ek_is_intrinsic(object)) judge_intrinsic(program, object);
    judge(program, object->lowered);
    facts->differs_on_host |= differs_on_host(object);
  }
  facts->exact &= facts->transparent;
  facts->independent &= facts->transparent;
  facts->interleavable = is_interleavable(program);
}
