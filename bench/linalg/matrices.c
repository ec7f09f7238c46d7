/* Every row, or for a graph every node, makes the same number of triplets. One that is not wanted adds zero to the
 * diagonal. */
#include "matrices.h"

#include <einkorn/einkorn.h>
#include <math.h>

EK_KERNELS_INCLUDE("matrices.h")
EK_KERNELS_BEGIN

typedef struct triplet {
  ek_index row, column;
  double value;
} triplet;

/* The rows stand for the unknowns of a grid, with `block` at each point. */
static inline triplet in_stencil(ek_index row, int k, ek_index side, int dimensions, bool corners, int block) {
  ek_index point = row / block, neighbour = 0;
  const int direction = k / block, count = corners ? 27 : 2 * dimensions + 1;
  for (ek_index d = 0, stride = 1, digit = 1; d < dimensions; d++, stride *= side, digit *= 3, point /= side) {
    const ek_index step = corners ? direction / digit % 3 - 1 : (direction == 2 * d) - (direction == 2 * d + 1);
    const ek_index at = point % side + step;
    if (at < 0 || at >= side) return (triplet){row, row, 0};
    neighbour += at * stride;
  }
  const ek_index column = neighbour * block + k % block;
  return (triplet){row, column, column == row ? count * block - 1 : -1};
}

static inline uint64_t hashed(ek_index a, ek_index b) {
  uint64_t bits = (uint64_t)a * 0x9E3779B97F4A7C15 + (uint64_t)b * 0xD1B54A32D192ED03 + 1;
  for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return bits ^ bits >> 32;
}

static inline triplet in_graph(ek_index edge, ek_index n) {
  triplet t = {0, 0, 1};
  for (ek_index bit = 1; bit < n; bit *= 2) {
    const int percent = (int)(hashed(edge, bit) % 100);
    if (percent >= 76) t.row += bit;
    if (percent >= 95 || (percent >= 57 && percent < 76)) t.column += bit;
  }
  return t;
}

static inline triplet triplet_of(matrix_kind kind, ek_index row, int k, ek_index n, ek_index side) {
  const uint64_t bits = hashed(row, k);
  const double value = 0.5 + (double)(bits >> 54) / 1024;
  const ek_index near = row + (ek_index)(bits % 8001) - 4000, tip = k % 2 * (n - 1);
  switch (kind) {
  case STENCIL_5: return in_stencil(row, k, side, 2, false, 1);
  case STENCIL_7: return in_stencil(row, k, side, 3, false, 1);
  case STENCIL_27: return in_stencil(row, k, side, 3, true, 1);
  case ELASTICITY: return in_stencil(row, k, side, 3, true, 3);
  case MESH:
    return k < 4 + (int)(hashed(row, -1) % 36) && near >= 0 && near < n ? (triplet){row, near, value}
                                                                        : (triplet){row, row, 0};
  case UNIFORM: return (triplet){(ek_index)(hashed(k, row) % (uint64_t)n), (ek_index)(bits % (uint64_t)n), value};
  case POWER_LAW: return in_graph(row * 16 + k, n);
  default:
    return k < 3   ? (triplet){row, (row + n + k - 1) % n, value}
           : k < 5 ? (triplet){tip, row, value}
                   : (triplet){row, tip, value};
  }
}

EK_FOR(generate, (t), ek_out(int, 1, i), ek_out(int, 1, j), ek_out(double, 1, values), ek_value(matrix_kind, kind),
       ek_value(int, each), ek_value(ek_index, n), ek_value(ek_index, side)) {
  const triplet made = triplet_of(kind, t / each, (int)(t % each), n, side);
  ek_at(i, t) = (int)made.row, ek_at(j, t) = (int)made.column, ek_at(values, t) = made.value;
}

EK_KERNELS_END

const char *const matrix_names[MATRIX_KINDS] = {"stencil_5", "stencil_7", "stencil_27", "elasticity",
                                                "mesh",      "uniform",   "power_law",  "arrow"};

ek_csr make_matrix(ek_exec *exec, matrix_kind kind, double entries) {
  static const int triplets[MATRIX_KINDS] = {5, 7, 27, 81, 40, 16, 16, 7},
                   dimensions[MATRIX_KINDS] = {2, 3, 3, 3, 1, 1, 1, 1};
  const int each = triplets[kind], block = kind == ELASTICITY ? 3 : 1;
  const double points = entries / (kind == MESH ? 22 : each) / block;
  const ek_index side = lround(kind == POWER_LAW ? exp2(round(log2(points))) : pow(points, 1.0 / dimensions[kind]));
  const ek_index n = block * lround(pow((double)side, dimensions[kind]));

  ek_view(int, 1) i, j;
  ek_view(double, 1) values;
  ek_alloc(&i, "i", exec, n * each);
  ek_alloc(&j, "j", exec, n * each);
  ek_alloc(&values, "values", exec, n * each);
  generate(ek_range(exec, 0, n * each), i, j, values, kind, each, n, side);
  ek_csr A;
  ek_csr_assemble(&A, exec, n, n, i, j, values);
  ek_release(i, j, values);
  return A;
}
