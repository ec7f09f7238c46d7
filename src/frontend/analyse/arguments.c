/* The kernel's arguments, which cross from the host as plain bytes. */
#include "frontend/program.h"

/* The member at a path such as "mesh.x", through any anonymous members; or NULL. Adds its offset to `*offset`. */
static const ek_ctype *member_at(const ek_program *program, const ek_ctype *type, const char *path, size_t *offset) {
  while (*path) {
    char name[256] = "";
    const size_t length = strcspn(path, ".");
    if (length >= sizeof name || type->kind != EK_T_RECORD) return NULL;
    const ek_symbol *const symbol = ek_find_name(program->unit, memcpy(name, path, length));
    const ek_member *const member = symbol ? ek_find_member(type->record, symbol) : NULL;
    if (!member) return NULL;
    *offset += member->offset;
    type = member->type;
    if (member->name) path += length + (path[length] == '.');
  }
  return type;
}

static bool agrees(const ek_program *program, const ek_param_ *field) {
  size_t offset = 0, data_offset = 0;
  const ek_ctype *const type = member_at(program, program->arguments, field->name, &offset);
  if (!type || offset != field->offset || ek_size_of(type) != field->size) return false;
  if (!ek_is_view_field(field)) return true;
  const ek_ctype *const data = member_at(program, type, "data", &data_offset);
  return data && data->base && offset % 8 == 0 &&
         (ek_type_refusal(data->base) || ek_size_of(data->base) == field->element_size);
}

/* Sets the bits that hold a value. */
static void mark_values(unsigned char *mask, const ek_ctype *type) {
  const size_t size = ek_size_of(type);
  if (type->kind == EK_T_ARRAY) {
    for (size_t at = 0; at < size; at += ek_size_of(type->base)) mark_values(mask + at, type->base);
  } else if (type->kind != EK_T_RECORD) {
    memset(mask, 0xFF, size);
  }
  for (size_t i = 0; type->kind == EK_T_RECORD && i < type->record->members.count; i++) {
    const ek_member *const member = &type->record->members.at[i];
    if (!member->is_bit_field) mark_values(mask + member->offset, member->type);
    for (int bit = member->bit; member->is_bit_field && member->name && bit < member->bit + member->width; bit++)
      mask[member->offset + (size_t)bit / 8] |= (unsigned char)(1 << bit % 8);
  }
}

void ek_check_arguments(ek_program *program) {
  const ek_kernel_site *const site = program->site;
  const ek_kernel_ *const kernel = site->kernel;
  if (!kernel) return;
  const char *differing = NULL;
  if (kernel->acc_size && kernel->acc_size != ek_size_of(program->accumulator)) differing = "a reducer";
  if (kernel->args_size != ek_size_of(program->arguments)) differing = "an argument";
  for (int k = site->field_count; k-- > 0;)
    if (!agrees(program, &site->fields[k]))
      differing = ek_arena_printf(&program->arena, "argument %s, or its element,", site->fields[k].name);
  if (differing) {
    ek_refuse(program, program->roots[EK_ROOT_ITEM]->at,
              "%s has a different size or place on the device than on the host. Keep #if EK_ON_DEVICE out of its type, "
              "and kernels out of #pragma pack.",
              differing);
    return;
  }
  unsigned char *const mask = ek_arena_allocate(program->kept, kernel->args_size);
  mark_values(mask, program->arguments);
  program->translation->value_mask = mask;
}

typedef EK_LIST(const ek_record *) record_list;

static bool leads_to(ek_program *program, record_list *seen, const ek_ctype *type, const ek_ctype *function) {
  while (type->kind == EK_T_POINTER || type->kind == EK_T_ARRAY) type = type->base;
  if (type->kind != EK_T_RECORD) return type->kind == EK_T_FUNCTION && ek_compatible(type, function);
  for (size_t i = 0; i < seen->count; i++)
    if (seen->at[i] == type->record) return false;
  if (seen->count > EK_DEPTH_LIMIT) return true;
  ek_push(&program->arena, *seen, type->record);
  for (size_t i = 0; i < type->record->members.count; i++)
    if (leads_to(program, seen, type->record->members.at[i].type, function)) return true;
  return false;
}

bool ek_receives_function(ek_program *program, const ek_ctype *function) {
  record_list seen = {0};
  for (size_t i = 0; i < program->reached_globals.count; i++)
    if (leads_to(program, &seen, program->reached_globals.at[i]->type, function)) return true;
  return leads_to(program, &seen, program->arguments, function);
}

bool ek_holds_pointer(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY) type = type->base;
  for (size_t i = 0; type->kind == EK_T_RECORD && i < type->record->members.count; i++)
    if (ek_holds_pointer(type->record->members.at[i].type)) return true;
  return type->kind == EK_T_POINTER && type->base->kind != EK_T_FUNCTION;
}

/* Whether this part of the arguments holds a pointer other than a view's own or a result's, or a view of pointers. */
static bool passes_pointer(const ek_kernel_site *site, const ek_ctype *type, size_t offset) {
  for (int k = 0; type->kind != EK_T_RECORD && k < site->field_count; k++) {
    const ek_param_ *const field = &site->fields[k];
    if (field->offset != offset) continue;
    if (ek_is_view_field(field))
      return field->type == EK_TYPE_OTHER && type->kind == EK_T_POINTER && ek_holds_pointer(type->base);
  }
  if (type->kind != EK_T_RECORD) return ek_holds_pointer(type);
  const ek_record *const record = type->record;
  /* A kernel without reducers has a result too, which is not among its fields. */
  if (record->tag && strcmp(record->tag->text, "ek_result_") == 0) return false;
  /* The other members of a view's unions only carry types. */
  const bool is_view_head = record->is_union && record->members.count && (record->transparent || !record->tag) &&
                            record->members.at[0].type->kind != EK_T_ARRAY;
  bool is_at_view = false;
  for (int k = 0; k < site->field_count; k++)
    is_at_view |= ek_is_view_field(&site->fields[k]) && site->fields[k].offset == offset;
  for (size_t i = 0; i < (is_view_head && is_at_view ? 1 : record->members.count); i++)
    if (passes_pointer(site, record->members.at[i].type, offset + record->members.at[i].offset)) return true;
  return false;
}

bool ek_receives_pointer(const ek_program *program) {
  for (size_t i = 0; i < program->definitions.count; i++)
    if (program->definitions.at[i]->is_global && ek_holds_pointer(program->definitions.at[i]->type)) return true;
  return passes_pointer(program->site, program->arguments, 0);
}
