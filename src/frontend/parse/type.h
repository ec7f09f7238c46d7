/* C's types, laid out as the host's compiler lays them out: LP64, by the System V rules. A type never changes once it
 * is made, except that a struct or union is completed. */
#ifndef EK_FRONTEND_TYPE_H
#define EK_FRONTEND_TYPE_H

#include "frontend/unit.h"

__extension__ typedef __int128 ek_wide;
__extension__ typedef unsigned __int128 ek_unsigned_wide;

/* The integers are in order of rank, with each unsigned kind after its signed one. An enum has its integer's kind. */
// clang-format off
typedef enum ek_ctype_kind {
  EK_T_BOOL, EK_T_SCHAR, EK_T_UCHAR, EK_T_SHORT, EK_T_USHORT, EK_T_INT, EK_T_UINT, EK_T_LONG, EK_T_ULONG, EK_T_LLONG,
  EK_T_ULLONG, EK_T_INT128, EK_T_UINT128,
  EK_T_FLOAT, EK_T_DOUBLE, EK_T_LONG_DOUBLE, EK_T_COMPLEX,
  EK_T_POINTER, EK_T_VOID, EK_T_ARRAY, EK_T_FUNCTION, EK_T_RECORD,
  EK_T_FOREIGN /* known only to the device compiler, as that of "::name" is; or, with a refusal, known to nobody */
} ek_ctype_kind;
// clang-format on

enum { EK_CONST = 1, EK_VOLATILE = 2, EK_RESTRICT = 4, EK_ATOMIC = 8 };

typedef struct ek_ctype ek_ctype;
typedef struct ek_cobject ek_cobject;
typedef struct ek_node ek_node;

/* What one translation notes on a thing that it reaches. The rest is stale unless `visit` is that translation's. */
typedef struct ek_stamp {
  unsigned visit;
  const char *name; /* in the emitted text */
  bool defined;
} ek_stamp;

typedef struct ek_member {
  const ek_symbol *name; /* NULL for an anonymous struct or union, and for a bit-field that only pads */
  const ek_ctype *type;
  size_t offset;
  size_t alignment; /* as it was placed */
  size_t requested_alignment;
  bool packed;
  bool is_bit_field;
  int width, bit; /* a bit-field starts `bit` bits after `offset` */
} ek_member;

/* A struct, a union or an enum. */
typedef struct ek_record {
  const ek_symbol *tag;
  bool is_union, complete, transparent;
  bool is_packed; /* some member lies elsewhere than it would without packing */
  EK_LIST(ek_member) members;
  size_t size, alignment;
  int depth;
  const ek_refusal *refusal; /* why it cannot be completed, or trusted */
  ek_stamp stamp;
} ek_record;

struct ek_ctype {
  ek_ctype_kind kind;
  unsigned qualifiers;
  const ek_ctype *base; /* what it points to, holds or returns; a complex number's parts */
  size_t alignment;     /* set by an attribute, or 0 */
  int depth;            /* of types within types */

  bool plain_char;
  int bits; /* of an integer that is narrower than its kind: a _BitInt, or the value of one of GCC's wide bit-fields */

  int64_t length;            /* of an array, or -1 */
  ek_cobject *length_holder; /* of a variable-length array */

  EK_LIST(ek_cobject *) parameters;
  bool prototyped, variadic;
  const ek_ctype *matched; /* the last function type that was found compatible */
  ek_node *bounds;         /* computes the lengths of the parameters' arrays, on entry */

  ek_record *record;
  const ek_refusal *refusal;
  ek_stamp stamp;
};

const ek_ctype *ek_basic(ek_ctype_kind kind); /* a real type, void or foreign */
const ek_ctype *ek_plain_char(const ek_host *host);

/* A copy to be changed. */
ek_ctype *ek_variant_of(ek_arena *arena, const ek_ctype *type);

const ek_ctype *ek_derived(ek_arena *arena, ek_ctype_kind kind, const ek_ctype *base); /* a pointer or a complex type */
const ek_ctype *ek_array_of(ek_arena *arena, const ek_ctype *element, int64_t length);
const ek_ctype *ek_refused_type(ek_arena *arena, const ek_refusal *refusal);

/* An array's qualifiers are its element's. */
const ek_ctype *ek_qualified(ek_arena *arena, const ek_ctype *type, unsigned more);
const ek_ctype *ek_unqualified(ek_arena *arena, const ek_ctype *type);
unsigned ek_qualifiers_of(const ek_ctype *type);

static inline bool ek_is_integer(const ek_ctype *type) { return type->kind <= EK_T_UINT128; }
static inline bool ek_is_real(const ek_ctype *type) { return type->kind <= EK_T_LONG_DOUBLE; }
static inline bool ek_is_floating(const ek_ctype *type) { return ek_is_real(type) && !ek_is_integer(type); }
static inline bool ek_is_arithmetic(const ek_ctype *type) { return type->kind <= EK_T_COMPLEX; }
static inline bool ek_is_scalar(const ek_ctype *type) { return type->kind <= EK_T_POINTER; }
static inline bool ek_is_foreign(const ek_ctype *type) { return type->kind == EK_T_FOREIGN; }
static inline bool ek_is_signed(const ek_ctype *type) { return ek_is_integer(type) && type->kind % 2; }

/* Whether it is an array whose size is known only at run time. */
bool ek_has_variable_size(const ek_ctype *type);

/* Whether it has a size, perhaps a variable one. */
bool ek_is_complete(const ek_ctype *type);

/* Why the front end cannot know this type's layout, or NULL. */
const ek_refusal *ek_type_refusal(const ek_ctype *type);

/* For a type of fixed size. One that is incomplete has a size of 0. */
size_t ek_size_of(const ek_ctype *type);
size_t ek_alignment_of(const ek_ctype *type);
size_t ek_natural_alignment(const ek_ctype *type); /* whatever a typedef's attribute says */
int ek_precision_of(const ek_ctype *integer);

bool ek_compatible(const ek_ctype *a, const ek_ctype *b);

/* C's integer promotions, and its usual arithmetic conversions between real types. */
const ek_ctype *ek_promoted(const ek_ctype *type);
const ek_ctype *ek_common_type(const ek_ctype *a, const ek_ctype *b);

/* Places the members, and completes the record. `packing` is that of #pragma pack, or 0. */
void ek_place_members(ek_record *record, size_t packing, size_t least_alignment);

/* The member that has this name, or the anonymous one that holds it; or NULL. */
const ek_member *ek_find_member(const ek_record *record, const ek_symbol *name);

#endif
