/* What to write in place of a name that the device lacks. */
#include "frontend/unit.h"

#define NO_SERVICE "The device has only a part of the C library. "

/* A name that ends in '*' stands for all that begin so. */
static const struct {
  const char *names, *remedy;
} substitutes[] = {
    {"rand srand random drand48 lrand48 rand_r erand48 RAND_MAX",
     NO_SERVICE "Draw from the counter-based generator, ek_random."},
    {"fprintf fputs fputc fflush fopen fwrite stderr stdout sprintf snprintf perror",
     NO_SERVICE "A kernel prints with printf, puts or putchar."},
    {"exit abort _Exit errno", NO_SERVICE "Report a failure with ek_report_error, or stop with assert."},
    {"malloc calloc realloc free aligned_alloc alloca __builtin_alloca",
     "A kernel cannot allocate. Use a local array, an ek_scratch view, or a row of a view with ek_token_acquire."},
    {"I complex CMPLX creal cimag conj cabs carg cexp csqrt",
     "Include <complex.h> before the region, in C. In C++, use ek_complex_double with ek_real and ek_imag."},
    {"qsort", NO_SERVICE "Sort with ek_sort, or in a team with ek_team_sort."},
    {"omp_*", "The device has no OpenMP. Choose a worker's own memory with ek_token_acquire."},
    {"__atomic_* __ATOMIC_* __sync_* atomic_*", "Use the ek_atomic_ functions, on a plain type."},
    {"__float128 _Float128 __float80 _Float64x", "The device has nothing wider than a double. Use double."},
    {"_Float16 __fp16 __bf16", "Store an ek_half or an ek_bfloat16, and compute in float."},
    {"ek_range* ek_teams", "A kernel cannot launch another on a GPU. Launch both from the host, or nest the loops with "
                           "EK_TEAM_FOR and EK_THREAD_FOR."},
};

static bool matches(const char *name, const char *names) {
  for (size_t length; *names; names += length + (names[length] == ' ')) {
    length = strcspn(names, " ");
    if (names[length - 1] == '*' ? strncmp(name, names, length - 1) == 0
                                 : !strncmp(name, names, length) && !name[length])
      return true;
  }
  return false;
}

static bool is_kernel(ek_unit *unit, const char *name) {
  return ek_find_name(unit, ek_arena_printf(&unit->arena, "%s_ek_item", name)) != NULL;
}

/* As sinl is to sin. */
static bool is_for_long_double(ek_unit *unit, const char *name) {
  const int stem = (int)strlen(name) - 1;
  if (stem < 2 || name[stem] != 'l') return false;
  const ek_symbol *const twin = ek_find_name(unit, ek_arena_printf(&unit->arena, "%.*sf", stem, name));
  return twin && twin->library_binding;
}

const char *ek_remedy_for(const char *name) {
  for (size_t i = 0; i < sizeof substitutes / sizeof *substitutes; i++)
    if (matches(name, substitutes[i].names)) return substitutes[i].remedy;
  return NULL;
}

const char *ek_explain_missing(ek_unit *unit, const char *name) {
  if (is_kernel(unit, name))
    return ek_arena_printf(&unit->arena, "'%.200s' is a kernel. %s", name, ek_remedy_for("ek_range"));
  const char *remedy =
      is_for_long_double(unit, name) ? "The device has no long double. Use double." : ek_remedy_for(name);
  if (!remedy)
    remedy = ek_arena_printf(&unit->arena,
                             "The device sees only the regions. Move its definition into one, carry a macro with "
                             "EK_IMPORT(%.200s), declare a variable with EK_GLOBAL, or admit its header with "
                             "EK_KERNELS_INCLUDE.",
                             name);
  return ek_arena_printf(&unit->arena, "'%.200s' is not defined in any region. %s", name, remedy);
}
