/* NVRTC on translated regions: C keeps its meaning, errors are retold, and the disk cache is keyed by all that counts.
 */
#include "accepted.h"
#include "compiling.h"
#include "sample.h"

#include <einkorn/einkorn.h>
#include <float.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>

static ek_status compile(const char *text) {
  sample s;
  return compile_site(sample_of(&s, text));
}

/* The host's compiler and headers judge this region too. */
EK_KERNELS_BEGIN

typedef struct float3 {
  float x, y, z;
} float3;
typedef struct {
  char class;
  _Alignas(16) double this[2];
} odd;
static const double edges[] = {-INFINITY, M_PI, HUGE_VAL, NAN};

static inline double rsqrt(double x) { return 1 / sqrt(x); }
static inline float3 scaled(const float3 *restrict v, float by) { return (float3){.x = v->x * by, .z = v->z * by}; }

static double f(int i) {
  // NOLINTNEXTLINE(performance-type-promotion-in-math-fn)
  _Static_assert(sizeof sqrt(1.0F) == sizeof(double) && sizeof pow(1.0F, 2) == sizeof(double), "C has no overloads");
  _Static_assert(sizeof sqrtf(1) == sizeof(float) && sizeof abs((short)1) == sizeof(int), "C has no overloads");
  _Static_assert(offsetof(odd, this) == 16 && _Alignof(odd) == 16 && sizeof('a') == sizeof(int), "layout");
  const float3 v = {1, 2, 3};
  const _Bool new = i > 0;
  __typeof__(v.x) min = scaled(&v, 2).z, y1 = 0;
  uint64_t bits;
  memcpy(&bits, &edges[i & 3], sizeof bits);
  const long *same_type = (const int64_t *)NULL;
  if (i == 7) printf("%d\n", __builtin_popcountll(bits));
  return sqrt(2) + rsqrt(4) + min + y1 + new + !same_type + (fpclassify(edges[i & 3]) == FP_NAN) + fmax(i, 1.0F);
}

EK_FOR(k, (i), ek_out(double, 1, v)) { ek_at(v, i) = f((int)i); }

EK_KERNELS_END

static void portable_c_compiles_for_both(void **state) {
  (void)state;
  assert_true(fabs(f(1) - (sqrt(2) + 9.5)) < 1e-12);
  assert_ok(compile_site(&(ek_kernel_site){.unit = ek_unit_, .name = "k", .file = __FILE__}));
}

static void constants_and_types_are_the_hosts(void **state) {
  (void)state;
#define TYPE(x)                              \
  _Generic((x), signed char                  \
           : "signed char", unsigned char    \
           : "unsigned char", short          \
           : "short", unsigned short         \
           : "unsigned short", int           \
           : "int", unsigned                 \
           : "unsigned", long                \
           : "long", unsigned long           \
           : "unsigned long", long long      \
           : "long long", unsigned long long \
           : "unsigned long long", float     \
           : "float", double                 \
           : "double")
#define WHOLE(x) \
  { #x, TYPE(x), (unsigned long long)(x), 0 }
#define REAL(x) \
  { #x, TYPE(x), 0, x }
  static const struct {
    const char *name, *type;
    unsigned long long whole;
    double real;
  } rows[] = {
      WHOLE(INT8_MIN),    WHOLE(INT8_MAX),     WHOLE(UINT8_MAX),    WHOLE(INT16_MIN),      WHOLE(INT16_MAX),
      WHOLE(UINT16_MAX),  WHOLE(INT32_MIN),    WHOLE(INT32_MAX),    WHOLE(UINT32_MAX),     WHOLE(INT64_MIN),
      WHOLE(INT64_MAX),   WHOLE(UINT64_MAX),   WHOLE(SIZE_MAX),     WHOLE(PTRDIFF_MIN),    WHOLE(UINTPTR_MAX),
      WHOLE(CHAR_MIN),    WHOLE(CHAR_MAX),     WHOLE(USHRT_MAX),    WHOLE(INT_MIN),        WHOLE(UINT_MAX),
      WHOLE(LONG_MIN),    WHOLE(ULONG_MAX),    WHOLE(LLONG_MIN),    WHOLE(ULLONG_MAX),     WHOLE(INT64_C(1)),
      WHOLE(UINT32_C(1)), WHOLE(UINT64_C(1)),  WHOLE(FLT_MANT_DIG), WHOLE(FLT_MIN_EXP),    WHOLE(FLT_MIN_10_EXP),
      WHOLE(DBL_DIG),     WHOLE(DBL_MIN_EXP),  WHOLE(DBL_MAX_EXP),  WHOLE(DBL_MIN_10_EXP), WHOLE(FP_SUBNORMAL),
      WHOLE((int8_t)1),   WHOLE((uint8_t)1),   WHOLE((int16_t)1),   WHOLE((uint16_t)1),    WHOLE((int32_t)1),
      WHOLE((uint32_t)1), WHOLE((int64_t)1),   WHOLE((uint64_t)1),  WHOLE((size_t)1),      WHOLE((ptrdiff_t)1),
      WHOLE((intptr_t)1), WHOLE((uintmax_t)1), REAL(FLT_EPSILON),   REAL(FLT_TRUE_MIN),    REAL(FLT_MIN),
      REAL(FLT_MAX),      REAL(DBL_EPSILON),   REAL(DBL_TRUE_MIN),  REAL(DBL_MIN),         REAL(DBL_MAX),
      REAL(M_E),          REAL(M_LOG2E),       REAL(M_LOG10E),      REAL(M_LN2),           REAL(M_LN10),
      REAL(M_PI),         REAL(M_PI_2),        REAL(M_PI_4),        REAL(M_1_PI),          REAL(M_2_PI),
      REAL(M_2_SQRTPI),   REAL(M_SQRT2),       REAL(M_SQRT1_2)};
  ek_text text = {0};
  ek_text_printf(&text, "EK_KERNELS_BEGIN\n");
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    ek_text_printf(&text, "_Static_assert(_Generic(%s, %s: 1, default: 0) && %s == ", rows[i].name, rows[i].type,
                   rows[i].name);
    if (rows[i].real > 0)
      ek_text_printf(&text, "%a, \"\");\n", rows[i].real);
    else
      ek_text_printf(&text, "(%s)%lluULL, \"\");\n", rows[i].type, rows[i].whole);
  }
  ek_text_printf(&text,
                 "_Static_assert(sizeof abs(1.5) == sizeof(int), \"\");\n" FUNCTION("return i;") "\nEK_KERNELS_END");
  assert_ok(compile(text.data));
  ek_text_free(&text);
}

/* Only C++, and the device compiler's own names, get as far as NVRTC with an error in them. */
static void nvrtcs_errors_name_the_line_and_a_remedy(void **state) {
  (void)state;
#define AS_CPLUSPLUS(body) REGION("#if EK_ON_DEVICE\ntemplate <class T> void n(T) {}\n#endif\n" FUNCTION("n(1); " body))
  static const char *const rows[][3] = {
      {AS_CPLUSPLUS("return SCALE * i;"), "user.c:5: 'SCALE' is not defined in any region", "EK_IMPORT(SCALE)"},
      {AS_CPLUSPLUS("return rand();"), "user.c:5: 'rand' is not defined", "ek_random"},
      {AS_CPLUSPLUS("exit(1); return 0;"), "user.c:5: 'exit' is not defined", "stop with assert"},
      {AS_CPLUSPLUS("return creal(i);"), "user.c:5: 'creal' is not defined", "ek_real"},
      {AS_CPLUSPLUS("return min(i, 1);"), "user.c:5: 'min' is not defined", "Move its definition"},
      {AS_CPLUSPLUS("float3 new; return 0;"), "user.c:5: 'float3' is not defined", "float3 new;"},
      {AS_CPLUSPLUS("void *p = &i;\nint *q = p; return *q;"), "user.c:6:", "as a cast"},
      {AS_CPLUSPLUS("double a[i]; return a[0];"), "user.c:5:", "variable-length array"},
      {AS_CPLUSPLUS("struct s { int a, b; } x = {.b = 1, .a = 2}; return 0;"), "user.c:5:", "order of the members"},
      {AS_CPLUSPLUS("enum e { A } x = i; return x;"), "user.c:5:", "as a cast"},
      {AS_CPLUSPLUS("double g(int); return g(i);"), "user.c:5", "'g' is declared in a region but defined in none"},
      {AS_CPLUSPLUS("a;\nb;\nc;\nd;\ne;"), "user.c:7: 'c'", "And 2 more"},
      {REGION(FUNCTION("\n#if EK_ON_DEVICE\nreturn (int)::__no_such(i);\n#endif\n")), "user.c:4:", "__no_such"},
      {REGION(FUNCTION("return rand();")), "kernel 'k' cannot be compiled for a GPU", "user.c:2: 'rand'"},
  };
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
    assert_fails(compile(rows[i][0]), EK_ERROR_COMPILE, rows[i][1]);
    assert_contains(ek_last_error(), rows[i][2]);
    assert_null(strstr(ek_last_error(), "ek_c::"));
    assert_null(strstr(ek_last_error(), "ek_c_"));
  }
}

static void what_the_front_end_accepts_nvrtc_compiles(void **state) {
  (void)state;
  for (size_t i = 0; i < sizeof accepted / sizeof *accepted; i++)
    if (compile(accepted[i])) fail_msg("%s\n%s", accepted[i], ek_last_error());
}

static void a_c_file_may_have_device_code_in_cplusplus(void **state) {
  (void)state;
  sample s;
  const ek_kernel_site *site = sample_of(
      &s,
      REGION("typedef struct { int class, b; } pair;\n"
             "#if EK_ON_DEVICE\ntemplate <int N> int times(int x) { return N * x + threadIdx.x; }\n#endif\n" FUNCTION(
                 "int new = (pair){1, 2}.class;\n#if EK_ON_DEVICE\nnew = times<2>(i);\n#endif\nreturn new;")));
  assert_true(translation_of(site)->as_cplusplus);
  assert_ok(compile_site(site));
}

static void a_cplusplus_host_has_scoped_enums_and_std_maths(void **state) {
  (void)state;
  sample s;
  sample_of(&s, REGION("enum class side : char { left, right };\nenum struct other { left };\n" FUNCTION(
                    "const side s = i ? side::left : side::right; return s == side::left ? std::sqrt(2.0 * i) : "
                    "std::fabs(std::pow(i, 2)) + std::max(i, 1) + int(other::left);")));
  assert_ok(compile_site(sample_as_cplusplus(&s)));
}

static void a_cplusplus_host_keeps_its_overloads_and_keywords(void **state) {
  (void)state;
  sample s;
  sample_of(&s, REGION("static_assert(sizeof sqrt(1.0F) == 4 && sizeof sqrt(1) == 8 && sizeof abs(1.5) == 8);\n"
                       "template <class T> T twice(T x) { return 2 * x; }\n"
                       "extern \"C\" {\n#ifdef __cplusplus\n" FUNCTION("return twice(pow(i, 2));") "\n#endif\n}"));
  assert_ok(compile_site(sample_as_cplusplus(&s)));
}

static void a_users_macro_does_not_reach_the_entry(void **state) {
  (void)state;
  assert_ok(compile(REGION("#define out 1\n#define entry 2\n" FUNCTION("return out + entry + i;"))));
}

static bool was_cached(const char *text, const char *defines, const char *arch) {
  sample s;
  ek_image image;
  assert_ok(compile_for(&image, sample_of(&s, text), defines, arch));
  assert_memory_equal(image.data, "\177ELF", 4);
  free(image.data);
  return image.cached;
}

static void whatever_changes_the_code_changes_the_key(void **state) {
  (void)state;
  ek_config.cache_dir = ek_test_path("keys");
#define WITH_HELPER(n, other) \
  REGION("static int g(void) { return " #n "; }") REGION(FUNCTION("return g();") "\nEK_FOR(other, (i)) {" other "}")
  const char *text = WITH_HELPER(1, "");
  assert_false(was_cached(text, "", "sm_90"));
  assert_true(was_cached(text, "", "sm_90"));
  assert_true(was_cached(WITH_HELPER(1, "int changed;"), "", "sm_90"));
  assert_false(was_cached(WITH_HELPER(2, ""), "", "sm_90"));
  assert_false(was_cached(text, "#define UNIT_STRIDE 1", "sm_90"));
  assert_false(was_cached(text, "", "sm_80"));
  ek_config.fma = false;
  assert_false(was_cached(text, "", "sm_90"));
  ek_config.fma = true;
  assert_true(was_cached(text, "", "sm_90"));
  ek_config.cache_dir = "off";
  assert_false(was_cached(text, "", "sm_90"));
}

static void an_architecture_may_be_virtual_but_not_unknown(void **state) {
  (void)state;
  sample s;
  ek_image image = {0};
  const ek_kernel_site *site = sample_of(&s, REGION(FUNCTION("return i;")));
  assert_fails(compile_for(&image, site, "", "sm_11"), EK_ERROR_UNAVAILABLE, "cannot compile for sm_11");
  assert_null(image.data);
  assert_ok(compile_for(&image, site, "", "compute_90"));
  assert_contains(image.data, ".target sm_90");
  free(image.data);
}

static void the_source_and_the_result_can_be_dumped(void **state) {
  (void)state;
  ek_config.dump_dir = ek_test_path("dump");
  assert_ok(compile(REGION(FUNCTION("return -i;"))));
  ek_config.dump_dir = "";
  glob_t found;
  assert_int_equal(glob(ek_test_path("dump/k-*.cu*"), 0, NULL, &found), 0);
  assert_int_equal(found.gl_pathc, 2);
  globfree(&found);
}

static void *compile_in_thread(void *status) {
  sample s;
  ek_image image = {0};
  *(ek_status *)status = compile_for(&image, sample_of(&s, REGION(FUNCTION("return 3 * i;"))), "", "sm_90");
  free(image.data);
  return NULL;
}

static void threads_may_compile_at_once(void **state) {
  (void)state;
  ek_config.cache_dir = ek_test_path("threads");
  pthread_t threads[3];
  ek_status statuses[3];
  for (int i = 0; i < 3; i++) assert_int_equal(pthread_create(&threads[i], NULL, compile_in_thread, &statuses[i]), 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < 3; i++) assert_int_equal(statuses[i], EK_OK);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(portable_c_compiles_for_both),
    cmocka_unit_test(constants_and_types_are_the_hosts),
    cmocka_unit_test(nvrtcs_errors_name_the_line_and_a_remedy),
    cmocka_unit_test(what_the_front_end_accepts_nvrtc_compiles),
    cmocka_unit_test(a_c_file_may_have_device_code_in_cplusplus),
    cmocka_unit_test(a_cplusplus_host_has_scoped_enums_and_std_maths),
    cmocka_unit_test(a_cplusplus_host_keeps_its_overloads_and_keywords),
    cmocka_unit_test(a_users_macro_does_not_reach_the_entry),
    cmocka_unit_test(whatever_changes_the_code_changes_the_key),
    cmocka_unit_test(an_architecture_may_be_virtual_but_not_unknown),
    cmocka_unit_test(the_source_and_the_result_can_be_dumped),
    cmocka_unit_test(threads_may_compile_at_once),
};

int main(int argc, char **argv) {
  ek_test_begin(argc, argv);
  require_nvrtc();
  ek_config.cache_dir = "off";
  return ek_test_end(cmocka_run_group_tests(tests, NULL, NULL), EK_OK);
}
