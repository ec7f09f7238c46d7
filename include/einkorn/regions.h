/* Kernel regions: the parts of a source file that a GPU compiles too, at run time. Each marker stands at file scope,
 * with or without a semicolon, and leaves a mark in a list that is private to its translation unit.
 * docs/regions.md has the rules. */
#ifndef EK_REGIONS_H
#define EK_REGIONS_H

#include <einkorn/api.h>
#include <stddef.h>

/* What lies between these two is compiled for both processors. The whole file is embedded in the binary. */
#define EK_KERNELS_BEGIN EK_MARK_TEXT_(EK_MARK_BEGIN_, "", ".incbin " EK_QUOTE_(__FILE__))
#define EK_KERNELS_END EK_MARK_(EK_MARK_END_, "", , NULL, NULL, NULL, 0)

/* Gives later device code the value that each object-like macro has here, or its absence. Up to 16 names. */
#define EK_IMPORT(...)                                              \
  EK_MARK_(EK_MARK_IMPORT_, #__VA_ARGS__, , EK_QUOTE_(__VA_ARGS__), \
           EK_QUOTE_CALLS_(__VA_ARGS__, , , , , , , , , , , , , , , , ), NULL, 0)

/* Gives later device code a header that has no markers; the host still needs its #include. The first form looks in the
 * folder of the file that it stands in. The second takes an absolute path, or searches the -I folders. */
#define EK_KERNELS_INCLUDE(path) EK_MARK_TEXT_(EK_MARK_INCLUDE_, path, EK_INCBIN_BESIDE_(path))
#define EK_KERNELS_INCLUDE_FROM_PATH(path) EK_MARK_TEXT_(EK_MARK_INCLUDE_, path, ".incbin " EK_QUOTE_(path))

/* Inside a region: a variable, initially zero, that the host sets and kernels read. Each launch takes its value with
 * it. T is one identifier. Files that use the same T and name share one variable, and must mean the same type by T.
 * A shared library that is built with -fvisibility=hidden has its own. */
#define EK_GLOBAL(T, variable)                                                                                      \
  EK_SHARED_VARIABLE_(T, variable, "ek_global." #T "." #variable)                                                   \
  EK_SHARED_VARIABLE_(ek_global_type_, ek_type_of_##variable##_, "ek_type." #T "." #variable)                       \
  EK_MARK_(EK_MARK_GLOBAL_, #variable, EK_CHECK_GLOBAL_(T, ek_type_of_##variable##_, #T " " #variable), NULL, NULL, \
           &variable, sizeof(T))

/* The rest is how the markers work. */

enum { EK_MARK_BEGIN_ = 1, EK_MARK_END_, EK_MARK_IMPORT_, EK_MARK_INCLUDE_, EK_MARK_GLOBAL_ };

/* Part of the ABI. A field that a kind does not use is zero. */
typedef struct ek_mark_ {
  struct ek_mark_ *next;
  int kind;
  int order; /* ascends along the list */
  int line;
  int host_flags; /* BEGIN, INCLUDE: the EK_HOST_ flags below, and a multiple of EK_HOST_PACKING_ */
  const char *file;
  const char *name;        /* IMPORT: the names; INCLUDE: the path; GLOBAL: the variable */
  const char *text;        /* BEGIN, INCLUDE: the whole file, or NULL where it cannot be embedded */
  const char *values;      /* IMPORT: the names, expanded; BEGIN, INCLUDE: what every region imports, expanded */
  const char *calls;       /* IMPORT: the same with "()" after each, which exposes a function-like macro */
  void *address;           /* GLOBAL */
  size_t size;             /* GLOBAL */
  const char *host_macros; /* BEGIN, INCLUDE: a line for each, with its name and its expansion; NULL from 1.0 */
  void *reserved[2];
  size_t read_at_link; /* 1 if link-time optimisation put off reading `text`, which may since have been edited */
} ek_mark_;

/* This translation unit's marks, in source order. Complete before any constructor of the user's runs. */
static ek_mark_ *ek_unit_ __attribute__((unused));

/* Sorts, because link-time optimisation may run constructors in any order. */
__attribute__((unused)) static inline void ek_mark_insert_(ek_mark_ *mark, const char *text, int read_at_link) {
  ek_mark_ **link = &ek_unit_;
  while (*link && (*link)->order < mark->order) link = &(*link)->next;
  mark->text = text;
  mark->read_at_link = read_at_link != 0;
  mark->next = *link;
  *link = mark;
}

/* A mark is a constructor, which runs `statements` and then lists the mark. The last four arguments are the members
 * from `values` to `size`. No member is named, so a user's macro cannot hit one.
 *
 * __COUNTER__ alone would not make the constructor's name unique: clangd restarts it after a file's headers. */
#define EK_MARK_(...) EK_MARK_NUMBERED_(__COUNTER__, __INCLUDE_LEVEL__, __LINE__, __VA_ARGS__)
#define EK_MARK_NUMBERED_(...) EK_MARK_NAMED_(__VA_ARGS__)
#define EK_MARK_NAMED_(number, level, line, ...) \
  EK_MARK_CONSTRUCTOR_(ek_mark_##number##_##level##_##line##_, number, __VA_ARGS__)
#define EK_MARK_CONSTRUCTOR_(id, number, kind, name, statements, ...)                                                 \
  EK_DEFINE_LTO_PROBE_(id##probe_)                                                                                    \
  __attribute__((__constructor__(101))) static void id(void) {                                                        \
    static ek_mark_ ek_this_ = {NULL, kind, number, __LINE__, 0, __FILE__, name, NULL, __VA_ARGS__, NULL, {NULL}, 0}; \
    const char *ek_text_ = NULL;                                                                                      \
    statements ek_mark_insert_(&ek_this_, ek_text_, EK_LTO_PROBE_IS_GONE_(id##probe_));                               \
  }

/* A variable that every file defines under one symbol, of which the linkers keep one. A shared library's follows
 * -fvisibility, as its other variables do. A program's is always visible, so that its libraries can share it. */
#define EK_SHARED_VARIABLE_(T, variable, symbol) \
  extern T variable __asm__(symbol);             \
  __attribute__((__weak__)) EK_GLOBAL_VISIBILITY_ T variable;
#if defined(__PIC__) && !defined(__PIE__)
#define EK_GLOBAL_VISIBILITY_
#else
#define EK_GLOBAL_VISIBILITY_ __attribute__((__visibility__("default")))
#endif

/* A global's symbol has only the name of its type, which a typedef may give another meaning in each file. So each file
 * states a signature: the type's size, and whether it is floating. Two that differ are caught twice over:
 *
 * - In one link. Each signature has a section group that defines one and the same symbol. The linker merges equal
 *   groups, and for unequal ones it reports a duplicate symbol, whose name is the message.
 * - Across shared libraries. The first constructor to run stores its signature, and the others compare theirs. */
#define EK_CHECK_GLOBAL_(T, first, words)                                                                      \
  enum { ek_signature_ = 2 * sizeof(T) + (__builtin_classify_type(*(T *)0) == __builtin_classify_type(0.0)) }; \
  EK_CLASH_AT_LINK_("\"ek_global " words " %c0\"", "\"EK_GLOBAL " words " has different types in two files\"", \
                    ek_signature_)                                                                             \
  ek_check_global_(&first, ek_signature_, words, __FILE__);

// clang-format off
#if defined(__ELF__) && (defined(__x86_64__) || defined(__aarch64__))
#define EK_CLASH_AT_LINK_(group, symbol, signature)                                 \
  __asm__ volatile(                                                                 \
    ".ifndef " group "\n"                                                           \
    "  .pushsection .rodata.einkorn.global, \"aG\", @progbits, " group ", comdat\n" \
    "  .globl " symbol "\n"                                                         \
    "  .hidden " symbol "\n"                                                        \
    group ":\n"                                                                     \
    symbol ": .byte 0\n"                                                            \
    "  .popsection\n"                                                               \
    ".endif" : : "i"(signature));
#else
#define EK_CLASH_AT_LINK_(group, symbol, signature)
#endif
// clang-format on

typedef struct ek_global_type_ {
  size_t signature;
  const char *file;
} ek_global_type_;

/* The C library's dprintf, under a name that needs no <stdio.h>. */
extern int ek_dprintf_(int descriptor, const char *format, ...) __asm__("dprintf");

/* This runs while the program or a library is loaded, before either could write the variable. */
__attribute__((unused)) static inline void ek_check_global_(ek_global_type_ *first, size_t signature, const char *words,
                                                            const char *file) {
  if (!first->signature) first->signature = signature, first->file = file;
  if (first->signature == signature) return;
  ek_dprintf_(2,
              "einkorn: EK_GLOBAL %s has different types in %s (%zu bytes) and %s (%zu bytes).\n"
              "Rename one of them, or build the shared library with -fvisibility=hidden.\n",
              words, first->file, first->signature / 2, file, signature / 2);
  __builtin_abort();
}

/* A mark with a file's text, and with all that decides how the host compiler reads that. */
#define EK_MARK_TEXT_(kind, name, incbin) \
  EK_MARK_(kind, name, EK_NOTE_HOST_ EK_EMBED_(incbin), EK_QUOTE_(__cplusplus, NDEBUG, EK_CHECK), NULL, NULL, 0)

enum {
  EK_HOST_UNSIGNED_CHAR_ = 1,
  EK_HOST_SHORT_ENUMS_ = 2,
  EK_HOST_SHORT_WCHAR_ = 4,
  EK_HOST_SINGLE_CONSTANTS_ = 8,
  EK_HOST_PACKING_ = 16 /* times the #pragma pack in force, from 1 to 8, or 0 for none */
};

/* The macros are the compiler's, and those by which the C library's headers change what a name means. */
// clang-format off
#define EK_NOTE_HOST_                                                                                                  \
  enum ek_smallest_ { ek_only_ };                                                                                      \
  struct ek_packed_ { char ek_first_; long double ek_second_; };                                                       \
  ek_note_host_(&ek_this_,                                                                                             \
                ((char)-1 > 0) * EK_HOST_UNSIGNED_CHAR_ + (sizeof(enum ek_smallest_) == 1) * EK_HOST_SHORT_ENUMS_ +    \
                (sizeof L'x' == 2) * EK_HOST_SHORT_WCHAR_ + (sizeof 1.0 == 4) * EK_HOST_SINGLE_CONSTANTS_ +            \
                (int)(sizeof(struct ek_packed_) % 16) * EK_HOST_PACKING_,                                              \
                EK_LINE_FOR_(__STDC_VERSION__) EK_LINE_FOR_(__STRICT_ANSI__) EK_LINE_FOR_(__GNUC__)                    \
                EK_LINE_FOR_(__GNUC_MINOR__) EK_LINE_FOR_(__clang__) EK_LINE_FOR_(_OPENMP) EK_LINE_FOR_(EK_VECTOR)     \
                EK_LINE_FOR_(M_PI) EK_LINE_FOR_(M_SQRT1_2) EK_LINE_FOR_(I) EK_LINE_FOR_(complex)                       \
                EK_LINE_FOR_(noreturn) EK_LINE_FOR_(and) EK_LINE_FOR_(_TGMATH_H) EK_LINE_FOR_(__CLANG_TGMATH_H));
// clang-format on
#define EK_LINE_FOR_(macro) #macro " " EK_QUOTE_AS_IS_(macro) "\n"

/* Tells the library of this translation unit, so that kernels in others can call its functions. The reference is weak,
 * because a file of helpers need not be linked with the library. */
EK_C_BEGIN_
EK_API void ek_list_unit_(ek_mark_ *const *marks, int loaded) __attribute__((__weak__));
EK_C_END_

__attribute__((unused)) static inline void ek_note_host_(ek_mark_ *mark, int flags, const char *macros) {
  mark->host_flags = flags;
  mark->host_macros = macros;
  if (ek_list_unit_) ek_list_unit_(&ek_unit_, 1);
}

__attribute__((__destructor__(101))) static void ek_unlist_unit_(void) {
  if (ek_unit_ && ek_list_unit_) ek_list_unit_(&ek_unit_, 0);
}

#define EK_QUOTE_(...) EK_QUOTE_AS_IS_(__VA_ARGS__)
#define EK_QUOTE_AS_IS_(...) #__VA_ARGS__
#define EK_QUOTE_CALLS_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  EK_QUOTE_(a(), b(), c(), d(), e(), f(), g(), h(), i(), j(), k(), l(), m(), n(), o(), p())

#if defined(__ELF__) && defined(__x86_64__)
#define EK_LABEL_ADDRESS_(label) "{lea " label "(%%rip), %0|lea %0, [rip + " label "]}"
#elif defined(__ELF__) && defined(__aarch64__)
#define EK_LABEL_ADDRESS_(label) "adrp %0, " label "\nadd %0, %0, :lo12:" label
#endif

/* The text has a numeric label, not a symbol, so files of one name stay apart. Its section holds mergeable strings, so
 * the linker keeps one copy of a file however many regions and translation units embed it. The path stands in an asm
 * without operands, where '%' and '{' mean nothing. */
#if defined(EK_LABEL_ADDRESS_) && !defined(EK_NO_EMBED)
#define EK_EMBED_(incbin)                                                                     \
  __asm__ volatile(".pushsection .rodata.einkorn.text, \"aMS\", @progbits, 1\n6501:\n" incbin \
                   "\n.byte 0\n.popsection");                                                 \
  __asm__ volatile(EK_LABEL_ADDRESS_("6501b") : "=r"(ek_text_));
#else
#define EK_EMBED_(incbin)
#endif

/* Under -flto the assembler runs at link time, and embeds whatever the file holds by then. No macro tells of -flto, so
 * each mark has a probe: an external function that nothing calls, in a section of its own. A compiler must emit it, but
 * a link-time optimiser drops it, and the assembler then finds the section empty. It traps, since libFuzzer's
 * instrumentation moves any function that returns to another section of the same name. */
#if defined(EK_LABEL_ADDRESS_) && !defined(EK_NO_EMBED) && !defined(EK_ALLOW_LTO)
#define EK_DEFINE_LTO_PROBE_(probe)                                                                                  \
  EK_C_BEGIN_                                                                                                        \
  __attribute__((__weak__, __noreturn__, __visibility__("hidden"), __section__(".text." #probe))) EK_DROPPABLE_ void \
  probe(void);                                                                                                       \
  void probe(void) { __builtin_trap(); }                                                                             \
  EK_C_END_
#define EK_LTO_PROBE_IS_GONE_(probe)                                                              \
  __extension__({                                                                                 \
    const int *ek_probe_size_;                                                                    \
    __asm__ volatile(".pushsection .text." #probe ", \"ax\"\n.subsection 1\n6502:\n.popsection\n" \
                     ".pushsection .rodata\n.balign 4\n6503: .long 6502b - .text." #probe         \
                     "\n.popsection\n" EK_LABEL_ADDRESS_("6503b")                                 \
                     : "=r"(ek_probe_size_));                                                     \
    !*ek_probe_size_;                                                                             \
  })
#else
#define EK_DEFINE_LTO_PROBE_(probe)
#define EK_LTO_PROBE_IS_GONE_(probe) 0
#endif

/* GCC keeps every function that it does not optimise. Older versions refuse this attribute. */
#if defined(__clang__) || defined(__OPTIMIZE__) || __GNUC__ < 10
#define EK_DROPPABLE_
#else
#define EK_DROPPABLE_ __attribute__((__optimize__("O1", "toplevel-reorder")))
#endif

/* The preprocessor cannot take the folder of __FILE__, but the assembler can. It has no string variables, so ek_hold
 * keeps two strings, the path so far and its folder, by defining the macros that use them afresh for each character.
 * LLVM before 19 counts a string's quotes among its characters: .Lek_quote is then 1, and they are skipped. */
// clang-format off
#define EK_INCBIN_BESIDE_(path)                                \
  ".macro ek_hold folder, seen\n"                              \
  "  .macro ek_step letter, again\n"                           \
  "    .purgem ek_step\n"                                      \
  "    .purgem ek_read\n"                                      \
  "    .ifeqs \"\\letter\", \"/\"\n"                           \
  "      ek_hold \"\\seen/\", \"\\seen/\"\n"                   \
  "    .else\n"                                                \
  "      ek_hold \"\\folder\", \"\\seen\\letter\"\n"           \
  "    .endif\n"                                               \
  "  .endm\n"                                                  \
  "  .macro ek_read\n"                                         \
  "    .incbin \"\\folder\\()" path "\"\n"                     \
  "  .endm\n"                                                  \
  ".endm\n"                                                    \
  EK_COUNT_LETTERS_(".Lek_quote", "\"x\"")                     \
  ".set .Lek_quote, .Lek_quote / 2\n"                          \
  EK_COUNT_LETTERS_(".Lek_length", EK_QUOTE_(__FILE__))        \
  ".set .Lek_at, 0\n"                                          \
  "ek_hold \"\", \"\"\n"                                       \
  ".irpc each, " EK_QUOTE_(__FILE__) "\n"                      \
  "  .if (.Lek_at >= .Lek_quote) && (.Lek_at < .Lek_length - .Lek_quote)\n" \
  "    ek_step \"\\each\", \"\\each\"\n"                       \
  "  .endif\n"                                                 \
  "  .set .Lek_at, .Lek_at + 1\n"                              \
  ".endr\n"                                                    \
  "ek_read\n"                                                  \
  ".purgem ek_hold\n.purgem ek_step\n.purgem ek_read"
#define EK_COUNT_LETTERS_(count, string)                       \
  ".set " count ", 0\n"                                        \
  ".irpc each, " string "\n"                                   \
  "  .set " count ", " count " + 1\n"                          \
  ".endr\n"
// clang-format on

#endif
