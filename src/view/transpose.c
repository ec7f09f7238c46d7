/* Copies that change which dimension is contiguous. Both processors go tile by tile, so that they read and write whole
 * cache lines. In every box here dimension 3 is contiguous in the destination, and dimension 2 in the source. */
#include "view/transpose.h"

#include "view/words.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* On a CPU, each thread transposes a strip of rows, one tile at a time through a padded buffer. Memory then sees only
 * whole cache lines, so a power-of-two pitch, which puts every row in one cache set, costs nothing. While a tile is
 * written out the next is prefetched, which keeps reads and writes in flight together. */
enum { STRIP_ROWS = 64, LINE = 64, TILE_BYTES = 512, BUFFER_PITCH = TILE_BYTES + LINE };

#define INLINE static inline __attribute__((always_inline))

INLINE void gather(char *to, const char *column, size_t count, size_t word_size) {
  for (size_t k = 0; k < count; k++) memcpy(to + k * word_size, column + k * BUFFER_PITCH, word_size);
}

/* A line that is written whole in this way is not read from memory first. */
INLINE void stream_line(char *to, const char *column, size_t word_size) {
#ifdef __SSE2__
  for (size_t at = 0; at < LINE; at += sizeof(__m128i)) {
    const char *const first = column + at / word_size * BUFFER_PITCH;
    uint64_t halves[2];
    gather((char *)halves, first, sizeof halves / word_size, word_size);
    _mm_stream_si128((__m128i *)(void *)(to + at), _mm_set_epi64x((long long)halves[1], (long long)halves[0]));
  }
#else
  gather(to, column, LINE / word_size, word_size);
#endif
}

INLINE void write_row(char *to, const char *column, size_t count, size_t word_size, bool stream) {
  const size_t per_line = LINE / word_size, head = -(uintptr_t)to % LINE / word_size;
  size_t k = 0;
  if (stream && head + per_line <= count) {
    gather(to, column, head, word_size);
    for (k = head; k + per_line <= count; k += per_line)
      stream_line(to + k * word_size, column + k * BUFFER_PITCH, word_size);
  }
  gather(to + k * word_size, column + k * BUFFER_PITCH, count - k, word_size);
}

INLINE void transpose_tiles(char *to, ek_index to_pitch, const char *from, ek_index from_pitch, int rows, int length,
                            int word_size, bool stream) {
  _Alignas(LINE) char buffer[STRIP_ROWS][BUFFER_PITCH];
  const int edge = TILE_BYTES / word_size;
  for (; length > 0; length -= edge, from += TILE_BYTES) {
    const int columns = length < edge ? length : edge;
    for (int k = 0; k < rows; k++)
      if (columns == edge)
        for (int at = 0; at < TILE_BYTES; at += LINE) memcpy(buffer[k] + at, from + k * from_pitch + at, LINE);
      else
        memcpy(buffer[k], from + k * from_pitch, (size_t)columns * (size_t)word_size);

    for (int j = 0; j < columns; j++, to += to_pitch) {
      /* A tile has `word` lines for each of its columns. */
      for (int line = j * word_size; stream && line < (j + 1) * word_size && line < rows * (TILE_BYTES / LINE); line++)
        __builtin_prefetch(from + TILE_BYTES + line / (TILE_BYTES / LINE) * from_pitch + line * LINE % TILE_BYTES, 0,
                           2);
      write_row(to, (const char *)buffer + (ptrdiff_t)j * word_size, (size_t)rows, (size_t)word_size, stream);
    }
  }
}

/* Word j of row k of `from` becomes word k of row j of `to`, for k < rows and j < length. A pitch is the bytes from one
 * row to the next. With `stream` the writes bypass the caches where they can. */
static void transpose_strip(void *to, ek_index to_pitch, const void *from, ek_index from_pitch, int rows, int length,
                            int word_size, bool stream) {
  switch (word_size) {
  case 1: transpose_tiles(to, to_pitch, from, from_pitch, rows, length, 1, stream); break;
  case 2: transpose_tiles(to, to_pitch, from, from_pitch, rows, length, 2, stream); break;
  case 4: transpose_tiles(to, to_pitch, from, from_pitch, rows, length, 4, stream); break;
  case 8: transpose_tiles(to, to_pitch, from, from_pitch, rows, length, 8, stream); break;
  default: transpose_tiles(to, to_pitch, from, from_pitch, rows, length, 16, stream); break;
  }
#ifdef __SSE2__
  if (stream) _mm_sfence();
#endif
}

EK_KERNELS_BEGIN

/* A GPU thread starts this many loads before it needs the first, to keep the memory busy. */
enum { BATCH = 8 };

/* The edge of a GPU's tile. */
#define TILE_EDGE(U) (sizeof(U) < 8 ? 64 : 32)

/* A tile's place in a box, and its extents along dimensions 2 and 3. */
typedef struct tile {
  ek_index h, i, j, k;
  int height, width;
} tile;

static inline ek_index divide_up(ek_index count, ek_index size) { return (count + size - 1) / size; }
static inline int at_most(int most, ek_index count) { return count < most ? (int)count : most; }

static inline tile tile_numbered(ek_index number, ek_index count_i, ek_index count_j, ek_index count_k, int edge) {
  const ek_index along_j = divide_up(count_j, edge), along_k = divide_up(count_k, edge);
  const ek_index band = number / along_k, plane = band / along_j;
  tile t;
  t.h = plane / count_i;
  t.i = plane % count_i;
  t.j = band % along_j * edge;
  t.k = number % along_k * edge;
  t.height = at_most(edge, count_j - t.j);
  t.width = at_most(edge, count_k - t.k);
  return t;
}

/* A team transposes one tile in its scratch, with its lanes along the contiguous dimension both ways. The scratch has
 * one spare column, which puts the elements of each column in different banks. */
#define TEAM_KERNEL(bits, U)                                                                                           \
  EK_TEAM_FOR(ek_transpose_##bits, team, ek_out(U, 4, to), ek_in(U, 4, from), ek_scratch(U, 1, transposed)) {          \
    const int pitch = TILE_EDGE(U) + 1;                                                                                \
    const tile t = tile_numbered(team.league_rank, to.extent[1], to.extent[2], to.extent[3], TILE_EDGE(U));            \
    const U *const source = &ek_at(from, t.h, t.i, t.j, t.k);                                                          \
    U *const target = &ek_at(to, t.h, t.i, t.j, t.k);                                                                  \
    for (int j = team.vector_rank; j < t.height; j += team.vector_size)                                                \
      for (int first = team.team_rank * BATCH; first < t.width; first += team.team_size * BATCH) {                     \
        U held[BATCH];                                                                                                 \
        for (int n = 0; n < BATCH; n++)                                                                                \
          held[n] = source[(first + n < t.width ? first + n : first) * from.stride[3] + j];                            \
        for (int n = 0; n < BATCH; n++) transposed.data[j * pitch + first + n] = held[n];                              \
      }                                                                                                                \
    ek_barrier(team);                                                                                                  \
    for (int k = team.vector_rank; k < t.width; k += team.vector_size)                                                 \
      for (int first = team.team_rank * BATCH; first < t.height; first += team.team_size * BATCH)                      \
        for (int n = 0; n < BATCH; n++)                                                                                \
          if (first + n < t.height) target[(first + n) * to.stride[2] + k] = transposed.data[(first + n) * pitch + k]; \
  }
FOR_EACH_WORD(TEAM_KERNEL)

/* A CPU thread transposes one strip of `rows` by `length` words. The views are of each word's first byte. */
EK_FOR(ek_transpose_strips, (h, i, across, along), ek_out(uint8_t, 4, to), ek_in(uint8_t, 4, from), ek_value(int, rows),
       ek_value(int, length), ek_value(bool, stream)) {
#if !EK_ON_DEVICE
  const ek_index j = along * length, k = across * rows;
  transpose_strip(&ek_at(to, h, i, j, k), to.stride[2], &ek_at(from, h, i, j, k), from.stride[3],
                  at_most(rows, to.extent[3] - k), at_most(length, to.extent[2] - j), (int)to.stride[3], stream);
#endif
}

EK_KERNELS_END

static ek_index tile_count(const ek_any_view *box, ek_index edge) {
  return box->extent[0] * box->extent[1] * divide_up(box->extent[2], edge) * divide_up(box->extent[3], edge);
}

#define TEAM_LAUNCHER(bits, U)                                                                                         \
  static ek_status teams_##bits(ek_exec *exec, const ek_any_view *to, const ek_any_view *from, const void *unused) {   \
    (void)unused;                                                                                                      \
    BOX(U, target, to);                                                                                                \
    BOX(U, source, from);                                                                                              \
    return ek_transpose_##bits(ek_teams(exec, tile_count(to, TILE_EDGE(U)), TILE_EDGE(U) / BATCH, 32), target, source, \
                               ek_shape(TILE_EDGE(U) * (TILE_EDGE(U) + 1)));                                           \
  }
FOR_EACH_WORD(TEAM_LAUNCHER)

static const ek_box_launcher on_teams[] = {teams_8, teams_16, teams_32, teams_64, teams_128};

/* A destination this large would leave the caches before anyone read it. */
enum { STREAMING_BYTES = 8 << 20 };

/* Of each row of the source, in a strip. */
enum { STRIP_BYTES = 8192 };

static ek_status on_host(ek_exec *exec, const ek_any_view *to, const ek_any_view *from, const void *unused) {
  (void)unused;
  const int word_size = (int)to->element_size, threads = ek_exec_concurrency(exec);
  const bool stream = ek_count_of(to) * word_size >= STREAMING_BYTES;
  /* In one small plane, neighbouring strips would fight over the destination's cache lines. There each thread takes
   * whole rows of it instead. */
  const bool by_rows = !stream && to->extent[0] * to->extent[1] < threads;
  const int length =
      at_most(STRIP_BYTES / word_size, by_rows ? 8 * divide_up(to->extent[2], 8 * (ek_index)threads) : STRIP_BYTES);
  BOX(uint8_t, target, to);
  BOX(uint8_t, source, from);
  for (int d = 0; d < EK_BOX_RANK; d++) target.stride[d] *= word_size, source.stride[d] *= word_size;
  const ek_index strips[] = {to->extent[0], to->extent[1], divide_up(to->extent[3], STRIP_ROWS),
                             divide_up(to->extent[2], length)};
  return ek_transpose_strips(ek_with(box_range(exec, strips), .order = by_rows ? EK_LEFT : EK_RIGHT), target, source,
                             STRIP_ROWS, length, stream);
}

ek_status ek_transpose(ek_exec *exec, ek_transfer transfer) {
  return ek_transfer_launch(exec, transfer, ek_exec_is_device(exec) ? on_teams[word_size_index(transfer.run)] : on_host,
                            NULL);
}
