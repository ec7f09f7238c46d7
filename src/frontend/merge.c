/* The translation of a merged kernel. Each member's text goes in a namespace of its own, unchanged, so it computes what
 * it did alone. Members that share a view read it from one place, which lets the compiler keep elements in
 * registers. */
#include "frontend/merge.h"

#include "frontend/program.h"

/* The first member that is the same kernel, whose namespace serves both. */
static int namespace_of(const ek_merge *merge, int member) {
  int first = 0;
  while (merge->members[first].site != merge->members[member].site) first++;
  return first;
}

static void put_part(ek_text *code, const ek_merge *merge, int member, const char *part) {
  ek_text_printf(code, "m%d::", namespace_of(merge, member));
  ek_spell(code, merge->members[member].site->name);
  ek_text_printf(code, "_ek_%s", part);
}

static void put_own_part(ek_text *code, const ek_kernel_site *site, const char *before, const char *after) {
  ek_text_printf(code, "%s", before);
  ek_spell(code, site->kernel->name);
  ek_text_printf(code, "_ek_%s", after);
}

static void put_member_call(ek_text *code, const ek_merge *merge, int k, bool guards) {
  const ek_merge_member *const member = &merge->members[k];
  const ek_kernel_site *const site = member->site;
  const int rank = site->kernel->rank;
  if (merge->side_by_side)
    ek_text_printf(code, "  if (long outer[%d], inner; ek_take_item_<%d>(bytes + %d, index, outer, inner))", rank, rank,
                   member->range);
  else if (member->guarded && guards)
    ek_text_printf(code, "  if (ek_covers_<%d>(bytes + %d, outer, inner))", rank, member->range);
  ek_text_printf(code, "  {\n    ");
  put_part(code, merge, k, "args args;\n");
  for (int f = 0; f < site->field_count; f++)
    ek_text_printf(code, "    memcpy((char *)&args + %zu, bytes + %d, %zu);\n", site->fields[f].offset,
                   merge->places[member->first_place + f], site->fields[f].size);
  ek_text_printf(code, "    ");
  put_part(code, merge, k, "item");
  ek_text_printf(code, "(&args, %s, outer, inner, %s, nullptr);\n%s  }\n", k == merge->reducer ? "acc" : "nullptr",
                 member->left ? "true" : "false", merge->side_by_side ? "    return;\n" : "");
}

/* Most items are in the range of every member. They get a path with no test between the members, on which those share
 * their loads. */
static void put_interior(ek_text *code, const ek_merge *merge) {
  int guards = 0;
  for (const ek_merge_member *member = merge->members; member < merge->members + merge->count; member++)
    if (member->guarded)
      ek_text_printf(code, "%sek_covers_<%d>(bytes + %d, outer, inner)", guards++ ? " & " : "  if (",
                     member->site->kernel->rank, member->range);
  if (!guards) return;
  ek_text_printf(code, ") {\n");
  for (int k = 0; k < merge->count; k++) put_member_call(code, merge, k, false);
  ek_text_printf(code, "  return;\n  }\n");
}

/* The reducer's parts serve as they are. With no reducer, any member's do nothing. */
static void put_kernel(ek_text *code, const ek_kernel_site *site) {
  static const char *const borrowed[] = {"init", "join", "finish"};
  const ek_merge *const merge = site->merge;
  const int lender = merge->reducer < 0 ? 0 : merge->reducer;
  put_own_part(code, site, "struct alignas(16) ", "args");
  ek_text_printf(code, " { char bytes[%zu]; };\ntypedef ", site->kernel->args_size);
  put_part(code, merge, lender, "acc");
  put_own_part(code, site, " ", "acc;\n");
  for (size_t k = 0; k < sizeof borrowed / sizeof *borrowed; k++) {
    put_own_part(code, site, "template <class... T> EK_INLINE_ void ", borrowed[k]);
    ek_text_printf(code, "(T... values) { ");
    put_part(code, merge, lender, borrowed[k]);
    ek_text_printf(code, "(values...); }\n");
  }
  put_own_part(code, site, "EK_INLINE_ void ", "item");
  ek_text_printf(code, "(const void *all, const void *acc, const long *%s, bool, const void *) {\n",
                 merge->side_by_side ? ", long index" : "outer, long inner");
  ek_text_printf(code, "  const char *const bytes = (const char *)all;\n");
  if (!merge->side_by_side) put_interior(code, merge);
  for (int k = 0; k < merge->count; k++) put_member_call(code, merge, k, true);
  ek_text_printf(code, "}\n");
}

static void put_code(ek_program *program, const ek_translation *const *members) {
  const ek_merge *const merge = program->site->merge;
  ek_text *const code = &program->texts[0];
  for (int k = 0; k < merge->count; k++)
    if (namespace_of(merge, k) == k)
      ek_text_printf(code, "#define ek_user ek_member%d\n%s#undef ek_user\n", k, members[k]->code);
  ek_text_printf(code, "#line 1 \"einkorn-merge\"\n#include <device/merge.cuh>\nnamespace ek_user {\n");
  for (int k = 0; k < merge->count; k++)
    if (namespace_of(merge, k) == k) ek_text_printf(code, "namespace m%d = ek_member%d;\n", k, k);
  put_kernel(code, program->site);
  ek_text_printf(code, "}\n");
  program->translation->code = ek_arena_printf(program->kept, "%s", ek_text_string(code));
}

/* Facts. */

static int field_at(const ek_kernel_site *site, size_t offset) {
  int field = 0;
  while (field < site->field_count && offset - site->fields[field].offset >= site->fields[field].size) field++;
  return field;
}

/* Where a byte of a member's arguments is among the merged ones, or SIZE_MAX if it is in no field. */
static size_t moved(const ek_merge *merge, const ek_merge_member *member, size_t offset) {
  const int field = field_at(member->site, offset);
  if (field == member->site->field_count) return SIZE_MAX;
  return merge->places[member->first_place + field] + offset - member->site->fields[field].offset;
}

static void add_integers(ek_program *program, const ek_merge_member *member, const ek_footprint *own) {
  ek_footprint *const all = &program->translation->facts.footprint;
  for (const ek_factor *integer = own->arguments; integer; integer = integer->next) {
    const size_t offset = moved(program->site->merge, member, integer->offset);
    const ek_factor *known = all->arguments;
    while (known && known->offset != offset) known = known->next;
    if (known || offset == SIZE_MAX) continue;
    ek_factor *const copy = ek_new(program->kept, ek_factor);
    *copy = *integer;
    copy->offset = offset, copy->next = all->arguments;
    all->arguments = copy;
  }
}

/* The merged footprint says only which views are read and written. */
static void add_accesses(ek_program *program, const ek_merge_member *member, const ek_footprint *own) {
  ek_footprint *const all = &program->translation->facts.footprint;
  for (const ek_view_access *access = own->accesses; access; access = access->next) {
    const int field = field_at(program->site, program->site->merge->places[member->first_place + access->field]);
    int unseen = access->access;
    for (const ek_view_access *known = all->accesses; known; known = known->next)
      if (known->field == field) unseen &= ~known->access;
    if (!unseen) continue;
    ek_view_access *const copy = ek_new(program->kept, ek_view_access);
    *copy = (ek_view_access){all->accesses, field, unseen, .escapes = true, .file = access->file, .line = access->line};
    all->accesses = copy;
  }
}

static void add_facts(ek_facts *all, const ek_facts *own) {
  all->user_loops |= own->user_loops;
  all->library_loops |= own->library_loops;
  all->reports |= own->reports;
  all->costly_maths |= own->costly_maths;
  all->exact &= own->exact;
  all->stack_bytes += own->stack_bytes;
}

/* The merged kernel's own marks list each variable once. */
static void list_globals(ek_program *program, const ek_translation *const *members) {
  const ek_merge *const merge = program->site->merge;
  EK_LIST(ek_used_global) all = {0};
  for (int k = 0; k < merge->count; k++)
    for (size_t g = 0; g < members[k]->global_count && namespace_of(merge, k) == k; g++) {
      const ek_used_global *const used = &members[k]->globals[g];
      const ek_mark_ *mark = program->site->unit;
      while (mark && mark->address != used->mark->address) mark = mark->next;
      if (!mark) program->translation->status = EK_ERROR_COMPILE;
      ek_push(program->kept, all, (ek_used_global){mark, ek_arena_printf(program->kept, "m%d::%s", k, used->name)});
    }
  program->translation->globals = all.at, program->translation->global_count = all.count;
}

/* A constant that is a struct has its padding masked, as it had in its own kernel. */
static void merge_value_masks(ek_program *program, const ek_translation *const *members) {
  const ek_merge *const merge = program->site->merge;
  unsigned char *const mask = ek_arena_allocate(program->kept, program->site->kernel->args_size);
  for (int k = 0; k < merge->count; k++) {
    const ek_merge_member *const member = &merge->members[k];
    for (int f = 0; f < member->site->field_count; f++) {
      const ek_param_ *const field = &member->site->fields[f];
      unsigned char *const bits = memset(mask + merge->places[member->first_place + f], 0xFF, field->size);
      if (members[k]->value_mask) memcpy(bits, members[k]->value_mask + field->offset, field->size);
    }
  }
  program->translation->value_mask = mask;
}

void ek_translate_merge(ek_program *program, const ek_translation *const *members) {
  const ek_merge *const merge = program->site->merge;
  ek_translation *const translation = program->translation;
  translation->refusals = "One of the kernels that were merged differs on this processor.";
  for (int k = 0; k < merge->count; k++)
    if (members[k]->status || members[k]->as_cplusplus) translation->status = EK_ERROR_COMPILE;
  if (translation->status) return;
  translation->facts = (ek_facts){.footprint.known = true, .transparent = true, .exact = true, .independent = true};
  for (int k = 0; k < merge->count; k++) {
    add_facts(&translation->facts, &members[k]->facts);
    add_integers(program, &merge->members[k], &members[k]->facts.footprint);
    add_accesses(program, &merge->members[k], &members[k]->facts.footprint);
  }
  list_globals(program, members);
  merge_value_masks(program, members);
  put_code(program, members);
}
