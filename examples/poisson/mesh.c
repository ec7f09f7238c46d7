/* Points lie on rings, a little out of place, and neighbouring rings are stitched together. The rings' lengths have no
 * common pattern, so the points differ in how many neighbours they have. */
#include "mesh.h"

#include <math.h>

static int ring_length(int ring) { return ring ? (int)(7.1 * ring) : 1; }

static void place_ring(ek_view(double, 2) points, int first, int ring, int rings) {
  for (int k = 0; k < ring_length(ring); k++) {
    const int p = first + k;
    const double angle = 2 * M_PI * (k + 0.2 * sin(12.9898 * p)) / ring_length(ring);
    const double out = (ring + (ring && ring < rings ? 0.12 * sin(78.233 * p) : 0)) / rings;
    const double radius = out * (1 + 0.12 * out * cos(5 * angle));
    ek_at(points, p, 0) = radius * cos(angle);
    ek_at(points, p, 1) = radius * sin(angle);
  }
}

/* Walks round two rings at once, each time advancing on the one whose next edge is further behind. Returns the number
 * of the next triangle. */
static int stitch(ek_view(int, 2) triangles, int t, int inner, int inner_length, int outer_length) {
  const int outer = inner + inner_length, inner_edges = inner_length > 1 ? inner_length : 0;
  for (int i = 0, o = 0; i < inner_edges || o < outer_length; t++) {
    ek_at(triangles, t, 0) = inner + i % inner_length;
    ek_at(triangles, t, 1) = outer + o % outer_length;
    const bool outside = i == inner_edges || (o + 0.5) / outer_length < (i + 0.5) / inner_length;
    ek_at(triangles, t, 2) = outside ? outer + ++o % outer_length : inner + ++i % inner_length;
  }
  return t;
}

mesh make_mesh(ek_exec *exec, int rings) {
  mesh m = {.interior = 0};
  for (int ring = 0; ring < rings; ring++) m.interior += ring_length(ring);
  ek_alloc_dual(&m.points, "points", exec, m.interior + ring_length(rings), 2);
  ek_alloc_dual(&m.triangles, "triangles", exec, 2 * m.interior + ring_length(rings) - 2, 3); /* by Euler's formula */

  ek_view(double, 2) points;
  ek_view(int, 2) triangles;
  ek_host_access(&points, m.points, EK_WRITE);
  ek_host_access(&triangles, m.triangles, EK_WRITE);
  for (int ring = 0, first = 0, t = 0; ring <= rings; first += ring_length(ring++)) {
    place_ring(points, first, ring, rings);
    if (ring < rings) t = stitch(triangles, t, first, ring_length(ring), ring_length(ring + 1));
  }
  return m;
}
