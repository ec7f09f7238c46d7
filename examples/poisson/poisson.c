/* Poisson's equation by linear finite elements. Each triangle writes nine triplets, the library sums them into a sparse
 * matrix, and conjugate gradients solve it. The source and the boundary values come from a known solution. */
#include "mesh.h"

#include <einkorn/linalg.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

EK_KERNELS_BEGIN

static inline double exact(double x, double y) { return sin(4 * x) * cos(3 * y); }
static inline double source(double x, double y) { return 25 * exact(x, y); } /* minus its Laplacian */

/* A boundary point's value is known. Its row keeps only the diagonal, and its column moves to the right-hand side, so
 * the matrix stays symmetric. */
EK_FOR(integrate, (t), ek_out(int, 1, rows), ek_out(int, 1, columns), ek_out(double, 1, values),
       ek_inout(double, 1, load), ek_in(double, 2, points), ek_in(int, 2, triangles), ek_value(int, interior)) {
  int p[3];
  double x[3], y[3], edge[3][2];
  for (int a = 0; a < 3; a++)
    p[a] = ek_at(triangles, t, a), x[a] = ek_at(points, p[a], 0), y[a] = ek_at(points, p[a], 1);
  for (int a = 0; a < 3; a++)
    edge[a][0] = x[(a + 2) % 3] - x[(a + 1) % 3], edge[a][1] = y[(a + 2) % 3] - y[(a + 1) % 3];
  const double area = (edge[0][0] * edge[1][1] - edge[0][1] * edge[1][0]) / 2;
  const double mean_source = (source(x[0], y[0]) + source(x[1], y[1]) + source(x[2], y[2])) / 3;

  for (int a = 0; a < 3; a++) {
    double right = p[a] < interior ? area * (source(x[a], y[a]) + 3 * mean_source) / 12 : 0;
    for (int b = 0; b < 3; b++) {
      const double stiffness = (edge[a][0] * edge[b][0] + edge[a][1] * edge[b][1]) / (4 * area);
      const ek_index k = (3 * a + b) * triangles.extent[0] + t; /* neighbouring items write side by side */
      ek_at(rows, k) = p[a];
      ek_at(columns, k) = p[b];
      ek_at(values, k) = a == b || (p[a] < interior && p[b] < interior) ? stiffness : 0;
      if (p[b] >= interior && p[a] < interior) right -= stiffness * exact(x[b], y[b]);
      if (p[b] >= interior && a == b) right += stiffness * exact(x[b], y[b]);
    }
    ek_atomic_add(&ek_at(load, p[a]), right);
  }
}

EK_REDUCE(compare, (p), (ek_max(double, error)), ek_in(double, 1, u), ek_in(double, 2, points)) {
  *error = fmax(*error, fabs(ek_at(u, p) - exact(ek_at(points, p, 0), ek_at(points, p, 1))));
}

EK_KERNELS_END

static const char usage[] = "usage: poisson [--rings N] [--output FILE.vtu]\n"
                            "Solves Poisson's equation on an unstructured mesh, and checks the answer.\n\n"
                            "  --rings N          of triangles, from 4 to 4000 (default: 200)\n"
                            "  --output FILE.vtu  save the mesh and the solution, for ParaView\n";

static void parse(int *rings, const char **output, int argc, char **argv) {
  static const struct option options[] = {{"rings", required_argument, NULL, 'r'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1 || optind < argc;) {
    char *end = NULL;
    const long number = option == 'r' ? strtol(optarg, &end, 10) : 0;
    if (option == 'o') {
      *output = optarg;
    } else if (number >= 4 && number <= 4000 && !*end) {
      *rings = (int)number;
    } else {
      if (option == 'r') fprintf(stderr, "poisson: --rings cannot be \"%s\".\n", optarg);
      fputs(usage, option == 'h' ? stdout : stderr);
      exit(option == 'h' ? 0 : 2);
    }
  }
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  int rings = 200;
  const char *output = NULL;
  parse(&rings, &output, argc, argv);
  ek_exec *exec = ek_default_exec();
  ek_scope_begin();

  const mesh m = make_mesh(exec, rings);
  const ek_index n = m.points.extent[0], triangles = m.triangles.extent[0];
  ek_view(int, 1) rows, columns;
  ek_view(double, 1) values, load, u;
  ek_alloc(&rows, "rows", exec, 9 * triangles);
  ek_alloc(&columns, "columns", exec, 9 * triangles);
  ek_alloc(&values, "values", exec, 9 * triangles);
  ek_alloc(&load, "load", exec, n);
  ek_alloc(&u, "u", exec, n);
  integrate(ek_range(exec, 0, triangles), rows, columns, values, load, m.points, m.triangles, m.interior);

  ek_csr A;
  ek_solver_report report;
  ek_csr_assemble(&A, exec, n, n, rows, columns, values);
  ek_solve(exec, &report, u, &A, load,
           (ek_solver_options){.method = EK_CG, .preconditioner = EK_CHEBYSHEV, .max_iterations = 100 * rings});

  /* Linear elements are accurate to the square of their size. */
  double error = 0;
  const double bound = 8.0 / rings / rings;
  compare(ek_range(exec, 0, n), &error, u, m.points);
  printf("%ld points, %ld triangles and %ld entries on %s\n", n, triangles, A.entries, ek_exec_name(exec));
  printf("CG %s after %d iterations, at a residual of %.1e\n", report.reason, report.iterations, report.residual);
  printf("largest error %.3e, and %.3e is allowed\n", error, bound);
  if (output) ek_save_vtk_mesh(output, m.points, EK_VTK_TRIANGLE, m.triangles, ek_point_data("u", u));

  ek_scope_end();
  return ek_finalize() != EK_OK || report.outcome != EK_CONVERGED || !(error <= bound);
}
