/* Copies and fills between views of random shape, strides, element size and space, held against a plain model.
 * Runs on every back end. */
#include "model.h"

enum { ARENA_BYTES = 1 << 18, MOST_ARENAS = 7 };

/* Bytes in some space to lay views over, and what they should be. */
typedef struct arena {
  ek_view(uint8_t, 1) bytes;
  uint8_t *model;
} arena;

static arena open_arena(ek_options options, ek_index size, ek_test_rng *rng) {
  arena a = {.model = malloc((size_t)size + 8)};
  for (ek_index k = 0; k < size; k += 8) memcpy(a.model + k, &(uint64_t){ek_test_bits(rng)}, 8);
  ek_view(uint8_t, 1) model;
  assert_ok(ek_alloc_with(&a.bytes, "arena", options, size));
  assert_ok(ek_wrap(&model, a.model, EK_HOST, EK_RIGHT, size));
  assert_ok(ek_copy(a.bytes, model));
  return a;
}

static bool agrees(const arena *a) {
  ek_view(uint8_t, 1) host;
  assert_ok(ek_mirror_copy(&host, a->bytes));
  const bool same = memcmp(host.data, a->model, (size_t)host.extent[0]) == 0;
  assert_ok(ek_release(host));
  return same;
}

static void close_arena(arena a) {
  assert_true(agrees(&a));
  assert_ok(ek_release(a.bytes));
  free(a.model);
}

static ek_any_view in_arena(ek_any_view view, const arena *a, ek_index offset) {
  view.data = a->bytes.data + offset;
  view.handle = a->bytes.handle;
  return view;
}

static ek_any_view in_model(ek_any_view view, const arena *a) {
  view.data = a->model + ((uint8_t *)view.data - a->bytes.data);
  return view;
}

/* Random strides, with gaps and reversals, at a random place. False if that does not fit. */
static bool scatter(ek_any_view *view, const arena *a, bool broadcasts, ek_test_rng *rng) {
  ek_index axes[EK_MAX_RANK], span = 1, first = 0;
  shuffle(axes, view->rank, rng);
  const bool tidy = one_in(rng, 3);
  for (int k = 0; k < view->rank; k++) {
    const ek_index d = axes[k];
    if (!tidy && one_in(rng, 3)) span += ek_test_between(rng, 1, 4);
    view->stride[d] = !tidy && one_in(rng, 6) ? -span : broadcasts && one_in(rng, 12) ? 0 : span;
    if (view->stride[d] < 0) first += (view->extent[d] - 1) * span;
    span *= view->extent[d];
  }
  const ek_index size = (ek_index)view->element_size, room = ARENA_BYTES - span * size;
  if (room < 256) return false;
  static const ek_index alignments[] = {1, 2, 4, 8, 16, 64, 64, 64};
  *view = in_arena(*view, a, (ek_test_between(rng, 0, 256) & -PICK(rng, alignments)) + first * size);
  return true;
}

static ek_any_view random_shape(ek_test_rng *rng) {
  static const size_t sizes[] = {1, 2, 3, 4, 4, 8, 8, 8, 12, 16, 16, 24, 300};
  static const ek_index longest[] = {1, 900, 90, 20, 7, 5, 4, 4, 4};
  const int rank = (int)ek_test_between(rng, 0, one_in(rng, 3) ? EK_MAX_RANK + 1 : 4);
  ek_any_view shape = ek_any_shape(EK_TYPE_OTHER, PICK(rng, sizes), rank, NULL);
  for (int d = 0; d < rank; d++) shape.extent[d] = ek_test_between(rng, 1, longest[rank]);
  return shape;
}

/* The default queue first. Then a second on the same processor, the host's, and one on another device if there is one.
 */
static int open_queues(ek_exec *queues[4]) {
  queues[0] = ek_default_exec();
  queues[2] = ek_host_exec();
  assert_ok(ek_exec_create(&queues[1], ek_exec_name(queues[0])));
  if (!ek_exec_is_device(queues[0])) return 3;
  const char *const other = ek_test_backend_is("sim")     ? "sim:1"
                            : ek_test_backend_is("hip")   ? "hip:1"
                            : ek_device_count("cuda") > 1 ? "cuda:1"
                                                          : "sim";
  const ek_status status = ek_exec_create(&queues[3], other);
  if (ek_test_backend_is("sim")) assert_ok(status); /* which always has two */
  return status ? 3 : 4;
}

static void random_copies_and_fills_match_the_model(void **state) {
  (void)state;
  ek_test_rng rng = {2};
  ek_exec *queues[4] = {NULL};
  const int queue_count = open_queues(queues);
  arena arenas[MOST_ARENAS];
  int count = 0;
  arenas[count++] = open_arena(EK_OPTIONS(.dual = true), ARENA_BYTES, &rng);
  for (ek_space space = EK_DEFAULT_SPACE; space <= EK_SHARED; space++)
    arenas[count++] = open_arena(EK_OPTIONS(.space = space), ARENA_BYTES, &rng);
  if (queue_count == 4) arenas[count++] = open_arena(EK_OPTIONS(.exec = queues[3]), ARENA_BYTES, &rng);

  for (int round = 0; round < 2500; round++) {
    const arena *const a = &arenas[ek_test_between(&rng, 0, count)];
    const arena *const b = one_in(&rng, 4) ? a : &arenas[ek_test_between(&rng, 0, count)];
    ek_any_view to = random_shape(&rng), from = to;
    if (!scatter(&to, a, false, &rng) || !scatter(&from, b, true, &rng)) continue;
    const bool dual = a == arenas || b == arenas;
    ek_exec *const exec = one_in(&rng, 2) ? NULL : queues[ek_test_between(&rng, 0, dual ? 3 : queue_count)];

    if (one_in(&rng, 4)) {
      unsigned char value[300];
      const int period = 1 << ek_test_between(&rng, 0, 10);
      for (int k = 0; k < 300; k++) value[k] = k < period ? (unsigned char)ek_test_bits(&rng) : value[k - period];
      model_fill(in_model(to, a), value);
      assert_ok(exec ? ek_fill_on_any(exec, to, value) : ek_fill_any(to, value));
    } else {
      model_copy(in_model(to, a), in_model(from, b));
      assert_ok(exec ? ek_copy_on_any(exec, to, from) : ek_copy_any(to, from));
    }
    if (exec) assert_ok(ek_fence(exec));
    if (!agrees(a)) fail_msg("round %d: rank %d, %zu-byte elements", round, to.rank, to.element_size);
  }
  while (count) close_arena(arenas[--count]);
  assert_ok(ek_exec_destroy(queues[1]));
  assert_ok(ek_exec_destroy(queues[3]));
}

static void shifted_copies_behave_as_memmove(void **state) {
  (void)state;
  ek_test_rng rng = {3};
  const arena a = open_arena(EK_OPTIONS(0), ARENA_BYTES + 1024, &rng);
  for (int round = 0; round < 400; round++) {
    ek_any_view low = random_shape(&rng);
    if (!scatter(&low, &a, false, &rng)) continue;
    ek_any_view high = low;
    high.data = (char *)low.data + ek_test_between(&rng, 0, 4) * (ek_index)low.element_size;
    const ek_any_view to = round % 2 ? low : high, from = round % 2 ? high : low;
    model_copy(in_model(to, &a), in_model(from, &a));
    assert_ok(ek_copy_any(to, from));
    if (!agrees(&a)) fail_msg("round %d", round);
  }
  close_arena(a);
}

static void transpose(size_t size, ek_index batch, ek_index rows, ek_index columns, ek_index offset, ek_test_rng *rng) {
  const ek_index bytes = batch * rows * columns * (ek_index)size + 128;
  const arena a = open_arena(EK_OPTIONS(0), bytes, rng), b = open_arena(EK_OPTIONS(0), bytes, rng);
  const ek_any_view shape = ek_any_shape(EK_TYPE_OTHER, size, 3, (ek_index[]){rows, batch, columns});
  ek_any_view to = in_arena(shape, &a, offset), from = in_arena(shape, &b, 0);
  memcpy(to.stride, (ek_index[]){1, rows, rows * batch}, 3 * sizeof(ek_index));
  memcpy(from.stride, (ek_index[]){batch * columns, columns, 1}, 3 * sizeof(ek_index));
  model_copy(in_model(to, &a), in_model(from, &b));
  assert_ok(ek_copy_any(to, from));
  close_arena(a);
  close_arena(b);
}

static void transposes_of_every_unit_cover_their_edges(void **state) {
  (void)state;
  ek_test_rng rng = {4};
  for (size_t size = 1; size <= 16; size *= 2) {
    transpose(size, 1, 8, 8, 0, &rng);
    transpose(size, 1, 256, 128, 0, &rng);
    transpose(size, 3, 67, 301, (ek_index)size, &rng);
    transpose(size, 1, 1100, 9, 3 * (ek_index)size, &rng);
    transpose(size, 14, 67, 301, (ek_index)size, &rng); /* a GPU tiles only copies as large as these */
    transpose(size, 1, 30001, 9, 0, &rng);
  }
}

static void transposes_larger_than_the_caches(void **state) {
  (void)state;
  ek_test_rng rng = {5};
  if (ek_test_backend_is("sim")) skip(); /* only a host back end takes another path at this size */
  transpose(8, 1, 1024, 1024, 0, &rng);
  transpose(8, 1, 1031, 1021, 8, &rng);
  transpose(4, 2, 1033, 1027, 4, &rng);
  transpose(16, 1, 739, 727, 16, &rng);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(random_copies_and_fills_match_the_model),
    cmocka_unit_test(shifted_copies_behave_as_memmove),
    cmocka_unit_test(transposes_of_every_unit_cover_their_edges),
    cmocka_unit_test(transposes_larger_than_the_caches),
};
EK_TEST_MAIN(tests)
