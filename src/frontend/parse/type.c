/* Making types, and what follows from them: sizes, compatibility and conversions. */
#include "frontend/parse/tree.h"

#define BASIC(name) [name] = {.kind = name}
static const ek_ctype basic_types[] = {
    BASIC(EK_T_BOOL),   BASIC(EK_T_SCHAR),       BASIC(EK_T_UCHAR),   BASIC(EK_T_SHORT), BASIC(EK_T_USHORT),
    BASIC(EK_T_INT),    BASIC(EK_T_UINT),        BASIC(EK_T_LONG),    BASIC(EK_T_ULONG), BASIC(EK_T_LLONG),
    BASIC(EK_T_ULLONG), BASIC(EK_T_INT128),      BASIC(EK_T_UINT128), BASIC(EK_T_FLOAT), BASIC(EK_T_DOUBLE),
    BASIC(EK_T_VOID),   BASIC(EK_T_LONG_DOUBLE), BASIC(EK_T_FOREIGN)};

const ek_ctype *ek_basic(ek_ctype_kind kind) { return &basic_types[kind]; }

const ek_ctype *ek_plain_char(const ek_host *host) {
  static const ek_ctype chars[] = {{.kind = EK_T_SCHAR, .plain_char = true}, {.kind = EK_T_UCHAR, .plain_char = true}};
  return &chars[host->unsigned_char];
}

ek_ctype *ek_variant_of(ek_arena *arena, const ek_ctype *type) {
  ek_ctype *const copy = ek_new(arena, ek_ctype);
  *copy = *type;
  copy->matched = NULL;
  return copy;
}

static ek_ctype *new_type(ek_arena *arena, ek_ctype_kind kind, const ek_ctype *base) {
  ek_ctype *const type = ek_new(arena, ek_ctype);
  type->kind = kind;
  type->base = base;
  type->depth = base->depth + 1;
  return type;
}

const ek_ctype *ek_derived(ek_arena *arena, ek_ctype_kind kind, const ek_ctype *base) {
  return new_type(arena, kind, base);
}

const ek_ctype *ek_array_of(ek_arena *arena, const ek_ctype *element, int64_t length) {
  ek_ctype *const type = new_type(arena, EK_T_ARRAY, element);
  type->length = length;
  return type;
}

const ek_ctype *ek_refused_type(ek_arena *arena, const ek_refusal *refusal) {
  ek_ctype *const type = ek_variant_of(arena, ek_basic(EK_T_FOREIGN));
  type->refusal = refusal;
  return type;
}

unsigned ek_qualifiers_of(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY) type = type->base;
  return type->qualifiers;
}

static const ek_ctype *with_qualifiers(ek_arena *arena, const ek_ctype *type, unsigned qualifiers) {
  if (ek_qualifiers_of(type) == qualifiers) return type;
  ek_ctype *const copy = ek_variant_of(arena, type);
  if (type->kind == EK_T_ARRAY)
    copy->base = with_qualifiers(arena, type->base, qualifiers);
  else
    copy->qualifiers = qualifiers;
  return copy;
}

const ek_ctype *ek_qualified(ek_arena *arena, const ek_ctype *type, unsigned more) {
  return with_qualifiers(arena, type, ek_qualifiers_of(type) | more);
}

const ek_ctype *ek_unqualified(ek_arena *arena, const ek_ctype *type) { return with_qualifiers(arena, type, 0); }

bool ek_has_variable_size(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY && !type->length_holder) type = type->base;
  return type->kind == EK_T_ARRAY;
}

bool ek_is_complete(const ek_ctype *type) {
  if (type->kind == EK_T_ARRAY) return (type->length >= 0 || type->length_holder) && ek_is_complete(type->base);
  return type->kind == EK_T_RECORD ? type->record->complete : ek_is_scalar(type);
}

const ek_refusal *ek_type_refusal(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY) type = type->base;
  return type->kind == EK_T_RECORD ? type->record->refusal : type->refusal;
}

size_t ek_size_of(const ek_ctype *type) {
  static const unsigned char sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 16, 16, 4, 8, 16};
  switch (type->kind) {
  case EK_T_COMPLEX: return 2 * ek_size_of(type->base);
  case EK_T_POINTER: return 8;
  case EK_T_VOID:
  case EK_T_FUNCTION: return 1; /* as in GNU C */
  case EK_T_ARRAY: return type->length > 0 ? (size_t)type->length * ek_size_of(type->base) : 0;
  case EK_T_RECORD: return type->record->size;
  case EK_T_FOREIGN: return 0;
  default: return sizes[type->kind];
  }
}

size_t ek_natural_alignment(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY || type->kind == EK_T_COMPLEX) type = type->base;
  const size_t alignment = type->kind == EK_T_RECORD ? type->record->alignment : ek_size_of(type);
  return alignment ? alignment : 1;
}

size_t ek_alignment_of(const ek_ctype *type) {
  while (type->kind == EK_T_ARRAY && !type->alignment) type = type->base;
  return type->alignment ? type->alignment : ek_natural_alignment(type);
}

int ek_precision_of(const ek_ctype *integer) {
  return integer->bits ? integer->bits : integer->kind == EK_T_BOOL ? 1 : 8 * (int)ek_size_of(integer);
}

static bool compatible_apart_from_qualifiers(const ek_ctype *a, const ek_ctype *b) {
  if (a == b || a->matched == b) return true;
  if (a->kind != b->kind || a->plain_char != b->plain_char || a->bits != b->bits) return false;
  if (a->record && b->record) return a->record == b->record;
  if (a->kind == EK_T_ARRAY && a->length >= 0 && b->length >= 0 && a->length != b->length) return false;
  if (a->kind == EK_T_FUNCTION && a->prototyped && b->prototyped) {
    if (a->parameters.count != b->parameters.count || a->variadic != b->variadic) return false;
    for (size_t i = 0; i < a->parameters.count; i++)
      if (!compatible_apart_from_qualifiers(a->parameters.at[i]->type, b->parameters.at[i]->type)) return false;
  }
  if (a->base && !ek_compatible(a->base, b->base)) return false;
  /* Through typedefs, a type may hold another exponentially often. */
  if (a->kind == EK_T_FUNCTION) ((ek_ctype *)a)->matched = b;
  return true;
}

bool ek_compatible(const ek_ctype *a, const ek_ctype *b) {
  return a->qualifiers == b->qualifiers && compatible_apart_from_qualifiers(a, b);
}

const ek_ctype *ek_promoted(const ek_ctype *type) {
  if (!ek_is_real(type) || type->bits) return type;
  return ek_basic(type->kind < EK_T_INT ? EK_T_INT : type->kind);
}

const ek_ctype *ek_common_type(const ek_ctype *a, const ek_ctype *b) {
  a = ek_promoted(a);
  b = ek_promoted(b);
  if (!ek_is_integer(a) || !ek_is_integer(b)) return a->kind > b->kind ? a : b;
  if (ek_precision_of(a) != ek_precision_of(b)) return ek_precision_of(a) > ek_precision_of(b) ? a : b;
  const ek_ctype *const higher = a->kind > b->kind ? a : b;
  /* As of long long beside unsigned long: the higher rank cannot hold the other's values. */
  if (ek_is_signed(higher) && ek_is_signed(a) != ek_is_signed(b)) return ek_basic(higher->kind + 1);
  return higher;
}

/* Layout. */

static size_t round_up(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

static size_t placed_alignment(const ek_member *member, size_t packing) {
  size_t alignment = member->packed ? 1 : ek_alignment_of(member->type);
  if (member->requested_alignment > alignment) alignment = member->requested_alignment;
  return packing && packing < alignment ? packing : alignment;
}

/* The first bit of a bit-field. Unless it is packed, it may not cross a boundary of its own type. */
static size_t place_bit_field(const ek_member *member, size_t bits, size_t packing) {
  const size_t storage = 8 * ek_natural_alignment(member->type); /* which for an integer is its size */
  if (!member->width) return round_up(bits, storage);
  if (member->requested_alignment) bits = round_up(bits, 8 * member->alignment);
  const bool crosses = bits % storage + (size_t)member->width > storage;
  return crosses && !member->packed && !packing ? round_up(bits, storage) : bits;
}

/* An unnamed bit-field aligns its struct on AArch64, and not on x86-64. */
static size_t alignment_given_by(const ek_member *member) {
  if (member->name || !member->is_bit_field) return member->alignment;
#ifdef __aarch64__
  return member->width ? member->alignment : ek_alignment_of(member->type);
#else
  return 1;
#endif
}

void ek_place_members(ek_record *record, size_t packing, size_t least_alignment) {
  size_t end = 0; /* in bits */
  record->alignment = least_alignment ? least_alignment : 1;
  for (size_t i = 0; i < record->members.count; i++) {
    ek_member *const member = &record->members.at[i];
    size_t bits = record->is_union ? 0 : end;
    member->alignment = placed_alignment(member, packing);
    bits = member->is_bit_field ? place_bit_field(member, bits, packing) : round_up(bits, 8 * member->alignment);
    member->offset = bits / 8;
    member->bit = (int)(bits % 8);
    bits += member->is_bit_field ? (size_t)member->width : 8 * ek_size_of(member->type);
    if (bits > end) end = bits;
    if (alignment_given_by(member) > record->alignment) record->alignment = alignment_given_by(member);
    record->is_packed |= member->alignment < ek_natural_alignment(member->type) ||
                         (member->is_bit_field && (member->packed || packing || member->requested_alignment));
  }
  record->size = round_up(end, 8 * record->alignment) / 8;
  record->complete = true;
}

const ek_member *ek_find_member(const ek_record *record, const ek_symbol *name) {
  for (size_t i = 0; i < record->members.count; i++) {
    const ek_member *const member = &record->members.at[i];
    const bool is_anonymous = !member->name && member->type->kind == EK_T_RECORD;
    if (is_anonymous ? ek_find_member(member->type->record, name) != NULL : member->name == name) return member;
  }
  return NULL;
}
