/* The layouts and numbers that compiled programs share with the library. Changing one breaks those programs. A new
 * member takes the place of a reserved one, and gets an entry here. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>

EK_MAP_TYPES(int, double)
EK_GROWABLE_TYPES(int)

/* NOLINTBEGIN(bugprone-sizeof-expression,bugprone-macro-parentheses): members may be pointers, and T is a type */

static void check(const char *what, size_t actual, size_t frozen) {
  if (actual != frozen) fail_msg("%s is %zu, and is frozen at %zu", what, actual, frozen);
}

/* STRUCT(type, size, alignment, (member, offset, size)...) */
#define STRUCT(T, size, ...)                                                  \
  {                                                                           \
    typedef T checked;                                                        \
    check("the size of " #T, sizeof(checked), size);                          \
    check("the alignment of " #T, _Alignof(checked), EK_FIRST_(__VA_ARGS__)); \
    EK_EACH_(MEMBER, #T, __VA_ARGS__)                                         \
  }
#define MEMBER(type, k, entry) EK_CALL_(CHECK_MEMBER, type, EK_UNWRAP_ entry)
#define CHECK_MEMBER(type, name, offset, size)                             \
  check("the offset of " type "." #name, offsetof(checked, name), offset); \
  check("the size of " type "." #name, sizeof(((checked *)0)->name), size);

#define VALUE(name, value) check(#name, name, value)

static void public_structs_keep_their_layouts(void **state) {
  (void)state;
  STRUCT(ek_any_view, 232, 8, (data, 0, 8), (handle, 8, 8), (element_size, 16, 8), (type, 24, 4), (rank, 28, 4),
         (read_only, 32, 1), (extent, 40, 64), (stride, 104, 64), (begin, 168, 64));
  STRUCT(ek_options, 120, 8, (exec, 0, 8), (space, 8, 4), (layout, 12, 4), (no_zero, 16, 1), (no_cache, 17, 1),
         (pad, 18, 1), (dual, 19, 1), (begin, 24, 64));
  STRUCT(ek_cut, 32, 8, (kind, 0, 4), (lo, 8, 8), (hi, 16, 8), (step, 24, 8));
  STRUCT(ek_hints, 96, 8, (schedule, 0, 4), (order, 4, 4), (chunk, 8, 8), (tile, 16, 48), (max_threads, 64, 4),
         (min_blocks, 68, 4), (fast_math, 72, 4));
  STRUCT(ek_parameter, 56, 8, (name, 0, 8), (kind, 8, 4), (type, 12, 4), (element_size, 16, 8), (alignment, 24, 8),
         (rank, 32, 4), (read_only, 36, 1), (ek_reserved_, 40, 16));
  STRUCT(ek_any_kernel, 40, 8, (name, 0, 8), (file, 8, 8), (line, 16, 4), (indices, 20, 4), (parameter_count, 24, 4),
         (parameters, 32, 8));
  STRUCT(ek_any_policy, 232, 8, (exec, 0, 8), (lo, 8, 48), (hi, 56, 48), (team_size, 104, 4), (vector_size, 108, 4),
         (hints, 112, 96), (exclusive, 208, 1), (ek_reserved_, 216, 16));
  STRUCT(ek_argument, 48, 8, (view, 0, 8), (data, 8, 8), (size, 16, 8), (per_thread, 24, 1), (ek_reserved_, 32, 16));
  STRUCT(ek_team_policy, 120, 8, (exec, 0, 8), (league_size, 8, 8), (team_size, 16, 4), (vector_size, 20, 4),
         (hints, 24, 96));
  STRUCT(ek_team, 56, 8, (league_rank, 0, 8), (league_size, 8, 8), (team_rank, 16, 4), (team_size, 20, 4),
         (vector_rank, 24, 4), (vector_size, 28, 4), (ek_group_, 32, 8));
  STRUCT(ek_sharing, 32, 8, (local_rank, 0, 4), (sharers, 4, 4));
  STRUCT(ek_object, 8, 8, (handle, 0, 8));
  STRUCT(ek_memory_usage, 64, 8, (live, 0, 8), (peak, 8, 8), (waiting, 16, 8), (cached, 24, 8), (cache_limit, 32, 8));
  STRUCT(ek_transfer_counts, 64, 8, (to_device, 0, 8), (to_host, 8, 8), (bytes_to_device, 16, 8),
         (bytes_to_host, 24, 8));
  STRUCT(ek_insert_result, 16, 8, (status, 0, 4), (index, 8, 8));
  STRUCT(ek_exact, 552, 8, (ek_digits_, 0, 544), (ek_load_, 544, 4), (ek_seen_, 548, 4));
  STRUCT(ek_random, 48, 8, (ek_seed_, 0, 8), (ek_stream_, 8, 8), (ek_block_, 16, 8), (ek_next_, 24, 8),
         (ek_later_, 32, 8), (ek_left_, 40, 8));
  STRUCT(ek_philox_block, 16, 4, (word, 0, 16));
  STRUCT(ek_half, 2, 2, (bits, 0, 2));
  STRUCT(ek_bfloat16, 2, 2, (bits, 0, 2));
  STRUCT(ek_part, 40, 8, (weight, 0, 8), (min, 8, 8), (max, 16, 8));
  STRUCT(ek_interval, 16, 8, (begin, 0, 8), (end, 8, 8));
  STRUCT(ek_policy1, 120, 8, (exec, 0, 8), (lo, 8, 8), (hi, 16, 8), (hints, 24, 96));
  STRUCT(ek_policy2, 136, 8, (exec, 0, 8), (lo, 8, 16), (hi, 24, 16), (hints, 40, 96));
  STRUCT(ek_policy6, 200, 8, (exec, 0, 8), (lo, 8, 48), (hi, 56, 48), (hints, 104, 96));
  STRUCT(ek_loc(float), 16, 8, (value, 0, 4), (index, 8, 8));
  STRUCT(ek_bounds(float), 8, 4, (low, 0, 4), (high, 4, 4));
  STRUCT(ek_view(double, 0), 48, 8, (data, 0, 8), (handle, 8, 8), (ek_offset_, 16, 8), (extent, 24, 8), (stride, 32, 8),
         (ek_begin_, 40, 8));
  STRUCT(ek_view(double, 3), 96, 8, (data, 0, 8), (handle, 8, 8), (ek_offset_, 16, 8), (extent, 24, 24),
         (stride, 48, 24), (ek_begin_, 72, 24));
  STRUCT(ek_const_view(double, 3), 96, 8, (data, 0, 8), (handle, 8, 8), (ek_offset_, 16, 8), (extent, 24, 24),
         (stride, 48, 24), (ek_begin_, 72, 24));
  STRUCT(ek_map(int, double), 88, 8, (words, 0, 48), (handle, 8, 8), (ek_capacity_, 48, 8), (ek_slots_, 56, 8),
         (ek_rules_, 64, 16), (ek_groups_, 80, 4));
  STRUCT(ek_bitset, 56, 8, (words, 0, 48), (ek_size_, 48, 8));
  STRUCT(ek_growable(int), 56, 8, (words, 0, 48), (ek_capacity_, 48, 8));
  STRUCT(ek_tokens, 56, 8, (words, 0, 48), (ek_size_, 48, 4), (ek_spacing_, 52, 4));
}

static void what_the_macros_pass_keeps_its_layout(void **state) {
  (void)state;
  STRUCT(ek_view_ref_, 32, 8, (address, 0, 8), (element_size, 8, 8), (type, 16, 4), (rank, 20, 4), (read_only, 24, 1));
  STRUCT(ek_kernel_, 168, 8, (version, 0, 4), (pattern, 4, 4), (rank, 8, 4), (checked, 12, 1), (name, 16, 8),
         (file, 24, 8), (line, 32, 4), (unit, 40, 8), (params, 48, 8), (args_size, 56, 8), (acc_size, 64, 8),
         (acc_alignment, 72, 8), (run, 80, 8), (records, 88, 8), (plan, 96, 8), (listing, 104, 8), (run_avx2, 112, 8),
         (run_avx512, 120, 8), (int_indices, 128, 8), (reserved, 136, 32));
  STRUCT(ek_listing_, 200, 8, (next, 0, 8), (previous, 8, 8), (own, 16, 1), (kernel, 24, 168), (described, 192, 8));
  STRUCT(ek_param_, 88, 8, (name, 0, 8), (offset, 8, 8), (size, 16, 8), (access, 24, 4), (kind, 28, 4), (rank, 32, 4),
         (type, 36, 4), (element_size, 40, 8), (members, 48, 8), (alignment, 56, 8), (reserved, 64, 16),
         (inner, 80, 8));
  STRUCT(ek_task_, 224, 8, (args, 0, 8), (lo, 8, 48), (hi, 56, 48), (left, 104, 1), (final, 105, 1), (unit, 108, 4),
         (grain, 112, 8), (records, 120, 8), (record_size, 128, 8), (team, 136, 56), (reserved, 192, 32));
  STRUCT(ek_result_, 40, 8, (to, 0, 8), (handle, 8, 8), (length, 16, 8), (stride, 24, 8), (offset, 32, 8));
  STRUCT(ek_mark_, 112, 8, (next, 0, 8), (kind, 8, 4), (order, 12, 4), (line, 16, 4), (host_flags, 20, 4),
         (file, 24, 8), (name, 32, 8), (text, 40, 8), (values, 48, 8), (calls, 56, 8), (address, 64, 8), (size, 72, 8),
         (host_macros, 80, 8), (read_at_link, 104, 8));
  STRUCT(ek_slot_shape_, 48, 8, (size, 0, 8), (key_size, 8, 8), (value_size, 16, 8), (tag_offset, 24, 8),
         (value_offset, 32, 8), (packed, 40, 1), (user_hash, 41, 1));
  STRUCT(ek_key_rules_, 16, 8, (hash, 0, 8), (equal, 8, 8));
  STRUCT(ek_selection_, 720, 8, (kind, 0, 4), (exec, 8, 8), (result, 16, 8), (to, 24, 232), (from, 256, 232),
         (verdicts, 488, 232));
  STRUCT(ek_merging_, 488, 8, (side, 0, 464), (run, 464, 8), (grain, 472, 8), (spare, 480, 8));
  STRUCT(ek_coefficient, 240, 8, (number, 0, 8), (view, 8, 232));
  STRUCT(ek_csr, 736, 8, (rows, 0, 8), (columns, 8, 8), (entries, 16, 8), (offsets, 24, 232), (indices, 256, 232),
         (values, 488, 232), (handle, 720, 8), (ek_state_, 728, 8));
  STRUCT(ek_solver_options, 368, 8, (method, 0, 4), (preconditioner, 4, 4), (tolerance, 8, 8),
         (absolute_tolerance, 16, 8), (max_iterations, 24, 4), (restart, 28, 4), (degree, 32, 4), (apply, 40, 8),
         (diagonal, 48, 232), (precondition, 280, 8), (monitor, 288, 8), (context, 296, 8));
  STRUCT(ek_solver_report, 56, 8, (outcome, 0, 4), (iterations, 4, 4), (residual, 8, 8), (reason, 16, 8));
}

/* NOLINTEND(bugprone-sizeof-expression,bugprone-macro-parentheses) */

static void numbers_keep_their_values(void **state) {
  (void)state;
  VALUE(EK_OK, 0), VALUE(EK_ERROR_ARGUMENT, 1), VALUE(EK_ERROR_STATE, 2), VALUE(EK_ERROR_MEMORY, 3),
      VALUE(EK_ERROR_STALE, 4), VALUE(EK_ERROR_SPACE, 5), VALUE(EK_ERROR_UNAVAILABLE, 6), VALUE(EK_ERROR_COMPILE, 7),
      VALUE(EK_ERROR_DEVICE, 8), VALUE(EK_ERROR_IO, 9), VALUE(EK_ERROR_FORMAT, 10), VALUE(EK_ERROR_BOUNDS, 11),
      VALUE(EK_ERROR_CONFLICT, 12), VALUE(EK_ERROR_KERNEL, 13);
  VALUE(EK_ERROR_CONVERGENCE, 14);
  VALUE(EK_GMRES, 0), VALUE(EK_CG, 1), VALUE(EK_BICGSTAB, 2);
  VALUE(EK_NO_PRECONDITIONER, 0), VALUE(EK_JACOBI, 1), VALUE(EK_CHEBYSHEV, 2);
  VALUE(EK_CONVERGED, 0), VALUE(EK_ITERATION_LIMIT, 1), VALUE(EK_STAGNATED, 2), VALUE(EK_BREAKDOWN, 3),
      VALUE(EK_NOT_FINITE, 4), VALUE(EK_STOPPED, 5);
  VALUE(EK_TYPE_OTHER, 0), VALUE(EK_TYPE_BOOL, 1), VALUE(EK_TYPE_INT8, 2), VALUE(EK_TYPE_UINT8, 3),
      VALUE(EK_TYPE_INT16, 4), VALUE(EK_TYPE_UINT16, 5), VALUE(EK_TYPE_INT32, 6), VALUE(EK_TYPE_UINT32, 7),
      VALUE(EK_TYPE_INT64, 8), VALUE(EK_TYPE_UINT64, 9), VALUE(EK_TYPE_HALF, 10), VALUE(EK_TYPE_BFLOAT16, 11),
      VALUE(EK_TYPE_FLOAT, 12), VALUE(EK_TYPE_DOUBLE, 13), VALUE(EK_TYPE_COMPLEX_FLOAT, 14),
      VALUE(EK_TYPE_COMPLEX_DOUBLE, 15);
  VALUE(EK_DEFAULT_SPACE, 0), VALUE(EK_HOST, 1), VALUE(EK_DEVICE, 2), VALUE(EK_PINNED, 3), VALUE(EK_SHARED, 4);
  VALUE(EK_DEFAULT_LAYOUT, 0), VALUE(EK_RIGHT, 1), VALUE(EK_LEFT, 2), VALUE(EK_NATIVE, 3);
  VALUE(EK_READ, 1), VALUE(EK_WRITE, 2);
  VALUE(EK_BALANCED, 0), VALUE(EK_STATIC, 1), VALUE(EK_DYNAMIC, 2);
  VALUE(EK_CUT_ALL, 0), VALUE(EK_CUT_SPAN, 1), VALUE(EK_CUT_INDEX, 2);
  VALUE(EK_INSERTED, 0), VALUE(EK_EXISTING, 1), VALUE(EK_FULL, 2);
  VALUE(EK_VIEW_PARAMETER, 0), VALUE(EK_VALUE_PARAMETER, 1), VALUE(EK_POINTER_PARAMETER, 2),
      VALUE(EK_SCRATCH_PARAMETER, 3), VALUE(EK_RESULT_PARAMETER, 4), VALUE(EK_ARRAY_PARAMETER, 5),
      VALUE(EK_LOC_PARAMETER, 6), VALUE(EK_BOUNDS_PARAMETER, 7);
  VALUE(EK_INNER_TYPE_, 255), VALUE(EK_INNER_LOC_, 256), VALUE(EK_INNER_BOUNDS_, 512), VALUE(EK_INNER_CONST_, 1024),
      VALUE(EK_INNER_SIZE_, 65536);
  VALUE(EK_FLAT_, 0), VALUE(EK_SCAN_, 1), VALUE(EK_TEAM_, 2);
  VALUE(EK_PARAM_VIEW_, 0), VALUE(EK_PARAM_VALUE_, 1), VALUE(EK_PARAM_CONSTANT_, 2), VALUE(EK_PARAM_POINTER_, 3),
      VALUE(EK_PARAM_BUNDLE_, 4), VALUE(EK_PARAM_SCRATCH_, 5), VALUE(EK_PARAM_RESULT_, 6),
      VALUE(EK_PARAM_ARRAY_RESULT_, 7), VALUE(EK_PARAM_SCATTER_, 8);
  VALUE(EK_NO_UNIT_, 0), VALUE(EK_LAST_UNIT_, 1), VALUE(EK_FIRST_UNIT_, 2);
  VALUE(EK_RECORDS_INIT_, 0), VALUE(EK_RECORDS_JOIN_, 1), VALUE(EK_RECORDS_FINISH_, 2);
  VALUE(EK_THREADS_, 0), VALUE(EK_LANES_, 1), VALUE(EK_EVERYONE_, 2);
  VALUE(EK_MARK_BEGIN_, 1), VALUE(EK_MARK_END_, 2), VALUE(EK_MARK_IMPORT_, 3), VALUE(EK_MARK_INCLUDE_, 4),
      VALUE(EK_MARK_GLOBAL_, 5);
  VALUE(EK_SCATTER_OP_sum_, 16), VALUE(EK_SCATTER_OP_min_, 32), VALUE(EK_SCATTER_OP_max_, 48),
      VALUE(EK_SCATTER_OPS_, 48);
  VALUE(EK_MIRROR_BLANK_, 0), VALUE(EK_MIRROR_COPY_, 1), VALUE(EK_MIRROR_TO_, 2);
  VALUE(EK_COUNT_IF_, 0), VALUE(EK_FIND_IF_, 1), VALUE(EK_COPY_IF_, 2), VALUE(EK_PARTITION_, 3);
  VALUE(EK_GROWABLE_ASKED_, 0), VALUE(EK_GROWABLE_COMMITTED_, 1), VALUE(EK_GROWABLE_HEAD_, 16);
  VALUE(EK_AUTO, 0), VALUE(EK_MAX_RANK, 8), VALUE(EK_MAX_INDICES, 6), VALUE(EK_KERNEL_VERSION_, 2),
      VALUE(EK_SCRATCH_HANDLE_, 65536), VALUE(EK_SCAN_STREAMS_, 4);
}

/* A program's own code inserts and finds, and the library's counts and rehashes, so both must look in the same place.
 */
static void a_key_keeps_its_slots(void **state) {
  (void)state;
  const uint32_t narrow = 0xC0FFEE;
  const ek_probe_ packed =
      ek_probe_hashed_(ek_table_at_(NULL, 1000, ek_slot_shape_for_(4, 4, 4, false), false), &narrow, 0);
  VALUE(packed.table.shape.size, 8), VALUE(packed.table.shape.value_offset, 4), VALUE(packed.sought.tag, narrow);
  VALUE((size_t)ek_probe_at_(&packed, 0), 30022), VALUE((size_t)ek_probe_at_(&packed, 13), 30027),
      VALUE((size_t)ek_probe_at_(&packed, 70), 30086);
  VALUE((size_t)ek_table_group_word_(packed.table, 0), 64002),
      VALUE((size_t)ek_table_failed_word_(packed.table), 65003);

  const uint64_t wide = 0x0123456789ABCDEF;
  const ek_probe_ tagged =
      ek_probe_hashed_(ek_table_at_(NULL, 1000, ek_slot_shape_for_(8, 8, 8, false), false), &wide, 0);
  VALUE(tagged.table.shape.size, 24), VALUE(tagged.table.shape.tag_offset, 8),
      VALUE(tagged.table.shape.value_offset, 16);
  VALUE((size_t)tagged.home, 48893), VALUE(tagged.sought.tag, 3997003);
  VALUE(EK_SLOT_ERASED_, 1), VALUE(EK_SLOT_BUSY_, 2), VALUE(EK_SLOT_TAKEN_, 3), VALUE(EK_TAG_REUSES_, 0x3fc);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(public_structs_keep_their_layouts),
    cmocka_unit_test(what_the_macros_pass_keeps_its_layout),
    cmocka_unit_test(numbers_keep_their_values),
    cmocka_unit_test(a_key_keeps_its_slots),
};
EK_TEST_MAIN_PLAIN(tests)
