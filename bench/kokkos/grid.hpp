// What the applications on a square grid share: Views in the default layout, and policies with their default tiles.
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <vector>

// How the examples' headers declare the functions that kernels call.
#define HELPER KOKKOS_INLINE_FUNCTION

// The quicker type on each processor: GCC does not vectorise MDRangePolicy's loops if the lambda narrows their indices.
using Index =
    std::conditional_t<std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>, int64_t, int>;

using Field = Kokkos::View<double **>;
using Line = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;
using Box = Kokkos::MDRangePolicy<Kokkos::Rank<2>, Kokkos::IndexType<Index>>;

// A square field on the host, row by row, without its outer layers.
inline std::vector<double> download(const Field &field, int layers) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  const int size = field.extent_int(0) - 2 * layers;
  std::vector<double> inside(size * size);
  for (int j = 0; j < size; j++)
    for (int i = 0; i < size; i++) inside[j * size + i] = host(j + layers, i + layers);
  return inside;
}
