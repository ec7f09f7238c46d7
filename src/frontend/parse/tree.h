/* The typed syntax tree. The parser leaves nothing implicit in it:
 *
 * - Every conversion is a CAST, and every read of an lvalue is a LOAD. Constants are folded as the nodes are made.
 * - A local's initialiser is a series of assignments, so declarations leave no nodes. So is a compound literal's.
 * - Complex arithmetic, variable-length arrays, case ranges and variadic calls are spelled out in simpler terms.
 * - break and continue are jumps to labels.
 *
 * What remains means the same in C and in C++, except for a statement expression, which emit/lower.c removes. */
#ifndef EK_FRONTEND_TREE_H
#define EK_FRONTEND_TREE_H

#include "frontend/parse/type.h"

/* Each is followed by its children, where it has any. */
typedef enum ek_node_kind {
  /* Lvalues. */
  EK_N_OBJECT,
  EK_N_DEREF,     /* pointer */
  EK_N_SUBSCRIPT, /* array of fixed size, index */
  EK_N_MEMBER,    /* struct or union */
  EK_N_PART,      /* complex number; `op` is 0 for the real part, and 1 for the imaginary */

  /* Values. */
  EK_N_NUMBER,
  EK_N_COMPLEX,    /* real part, imaginary part */
  EK_N_LOAD,       /* lvalue */
  EK_N_ADDRESS,    /* lvalue */
  EK_N_CAST,       /* value */
  EK_N_UNARY,      /* value; `op` is - ~ or ! */
  EK_N_BINARY,     /* left, right; both have one type, but for a shift, && and ||, and a pointer plus an integer */
  EK_N_CHOICE,     /* condition, value, value */
  EK_N_COMMA,      /* any number, in order */
  EK_N_ASSIGN,     /* lvalue, value */
  EK_N_UPDATE,     /* lvalue, value; as in +=, where `op` is + */
  EK_N_POSTFIX,    /* lvalue; `op` is + or - */
  EK_N_CLEAR,      /* lvalue, all of whose bytes become 0 */
  EK_N_CALL,       /* pointer to a function, arguments; an `op` of > or < evaluates those from the left or the right */
  EK_N_FOREIGN,    /* "::text"; or with a child, its member `text` */
  EK_N_FUNCTOR,    /* a function's address, as the kind of object that the device's templates call */
  EK_N_STATEMENTS, /* statements; the last gives the value, unless the type is void */

  /* Statements. An expression is one too. Those that say "or none" have NULL there. */
  EK_N_BLOCK,  /* statements */
  EK_N_IF,     /* condition, statement, statement or none */
  EK_N_LOOP,   /* condition or none, step or none, body */
  EK_N_SWITCH, /* value, body */
  EK_N_CASE,   /* a number, or no child for the default */
  EK_N_LABEL,
  EK_N_JUMP,
  EK_N_RETURN,   /* a value, or no child */
  EK_N_ALLOCATE, /* a pointer variable, and the bytes of stack that it is given until the end of the block */
  EK_N_ASM       /* operands */
} ek_node_kind;

typedef struct ek_label {
  struct ek_label *hidden; /* by this one, which has the same name */
  const ek_token *first_use;
  bool placed;
  ek_stamp stamp;
  bool repeats; /* a goto leads back to it */
} ek_label;

typedef struct ek_loop {
  ek_label *exit, *next; /* where break and continue go; a switch has only the first */
  bool tests_last;       /* a do-while */
  bool uniform;          /* the analysis found its counter's range to be the same for all items */
  int unroll;            /* the count of a #pragma unroll, -1 if it has none, or 0 with no pragma */
} ek_loop;

typedef struct ek_assembly {
  const char *text;         /* as a string literal, like the next two */
  const char **constraints; /* for each operand */
  const char *clobbers;
  int output_count;
  bool is_volatile, has_operands;
} ek_assembly;

struct ek_node {
  ek_node_kind kind;
  int op;
  const ek_ctype *type; /* void for a statement */
  const ek_token *at;
  ek_node **child;
  int count;
  int depth;
  bool has_effects, has_statements, has_labels; /* it or any node below it */
  bool initializes;                             /* an ASSIGN that stands for an initialiser */
  union {
    ek_wide integer; /* of an integer or a pointer, extended as its type is signed or not */
    long double real;
    ek_cobject *object;
    const ek_member *member;
    const char *text;
    ek_label *label;
    ek_loop *loop;
    const ek_assembly *assembly;
  };
};

/* What an initialiser gives an object: a value for the whole, or for some of its parts, or first one and then the
 * other. A part with none is zero. */
typedef struct ek_initializer {
  ek_node *value;
  EK_LIST(struct ek_initializer *) parts; /* by the number of the element or member; NULL where there is none */
} ek_initializer;

typedef enum ek_storage { EK_STORAGE_AUTO, EK_STORAGE_STATIC, EK_STORAGE_EXTERN } ek_storage;

/* A variable, a temporary, a string literal or a function. */
struct ek_cobject {
  const ek_symbol *name; /* or NULL */
  const ek_ctype *type;
  const ek_token *at; /* its definition, or else its first declaration */
  ek_unit *unit;
  ek_storage storage;
  size_t alignment; /* that it asks for, or 0 */
  bool defined;
  bool library;     /* in one of Einkorn's headers, where a function with no body is the device compiler's own */
  bool device_only; /* the host has no such object */
  bool is_global;   /* an EK_GLOBAL */
  bool is_thread_local, is_weak;
  const ek_refusal *refusals; /* of its definition */

  /* Variables. */
  ek_initializer *initializer; /* of one that is static or const */
  const char *bytes;           /* of a string literal */
  int changes;                 /* the assignments to it or its parts, apart from its initialiser */
  bool addressed;
  bool is_copy;      /* a constant that one of the library's macros made, to evaluate an argument once */
  ek_node *stand_in; /* what that is replaced by */

  /* Functions. The body is parsed when a kernel first reaches it. */
  bool is_inline, always_inline, never_inline;
  bool only_inline; /* every declaration is `inline` and none `extern`, so this definition is not the external one */
  bool differs;     /* the host saw other text in its body */
  const ek_token *body_tokens;
  ek_node *body;
  ek_cobject *rest; /* points to a variadic function's further arguments */
  ek_node *lowered; /* the body as it is emitted */
  const ek_refusal *warnings;

  ek_stamp stamp;
  struct ek_reached *reached; /* valid with the stamp */
  struct ek_symbolic *value;  /* for analyse/accesses.c, and valid with the next */
  unsigned value_visit;
};

/* parse/node.c */

/* A node whose children are `child`, which is copied. Any of them may be NULL. */
ek_node *ek_node_of(ek_arena *arena, ek_node_kind kind, const ek_ctype *type, const ek_token *at, int count,
                    ek_node *const *child) __attribute__((returns_nonnull));
#define ek_make(arena, kind, type, at, ...)                                                        \
  ek_node_of(arena, kind, type, at, (int)(sizeof((ek_node *[]){__VA_ARGS__}) / sizeof(ek_node *)), \
             (ek_node *[]){__VA_ARGS__})

/* Like `node`, but with other children. */
ek_node *ek_with_children(ek_arena *arena, const ek_node *node, ek_node *const *child);

typedef EK_LIST(ek_node *) ek_node_list;

ek_node *ek_integer(ek_arena *arena, const ek_ctype *type, ek_wide value, const ek_token *at); /* which it wraps */
ek_node *ek_object_node(ek_arena *arena, ek_cobject *object, const ek_token *at);
ek_node *ek_label_node(ek_arena *arena, ek_node_kind kind, ek_label *label, const ek_token *at);
ek_cobject *ek_temporary(ek_arena *arena, const ek_ctype *type, const ek_token *at);

/* `first`, which may be NULL, and then `second`, whose value it has. */
ek_node *ek_sequence(ek_arena *arena, ek_node *first, ek_node *second);

static inline bool ek_is_lvalue(const ek_node *node) { return node->kind <= EK_N_PART; }
static inline bool ek_is_part(const ek_node *node) { return node->kind >= EK_N_SUBSCRIPT && ek_is_lvalue(node); }
static inline bool ek_is_statement(const ek_node *node) { return node->kind >= EK_N_BLOCK; }
static inline bool ek_is_bit_field(const ek_node *node) {
  return node->kind == EK_N_MEMBER && node->member->is_bit_field;
}

/* What an lvalue is a member or element of, in the end: an OBJECT, a DEREF or a value. */
const ek_node *ek_whole_of(const ek_node *lvalue);

/* The variable that an lvalue is a part of, or NULL. */
ek_cobject *ek_variable_of(const ek_node *lvalue);

/* The function that a CALL names, or NULL if it calls through a pointer. */
ek_cobject *ek_callee_of(const ek_node *call);

/* parse/declaration.c */

/* Declares all that the unit's tokens hold at file scope. */
void ek_parse(ek_unit *unit);

/* Sets the function's body, and adds to its refusals. */
void ek_parse_body(ek_cobject *function);

/* What a name means at file scope, or NULL. With `library`, in Einkorn's own headers. */
ek_cobject *ek_find_object(const ek_unit *unit, const char *name, bool library);
const ek_ctype *ek_find_typedef(const ek_unit *unit, const char *name);

#endif
