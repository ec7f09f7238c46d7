/* Solves A x = b for a matrix in a Matrix Market file. Unless a method is named, it tries those that may suit the
 * matrix, the cheapest first. */
#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: solve A.mtx [option]...\n"
    "Solves A x = b. The exit status is 0 if that converged, 1 if not, and 2 for a wrong command line.\n\n"
    "  --rhs b.npy         the right-hand side (default: A times a vector of ones)\n"
    "  --output x.npy      where to save the solution, if it converged\n"
    "  --tolerance T       for the relative residual (default: 1e-10)\n"
    "  --iterations N      the most for each method (default: 10000, or for cg twice the unknowns if that is more)\n"
    "  --method M          gmres, cg or bicgstab (default: each that may suit, until one converges)\n"
    "  --preconditioner P  none, jacobi or chebyshev (default: jacobi, unless the diagonal has a zero)\n";

/* In the order of their enums. */
static const char *const methods[] = {"gmres", "cg", "bicgstab"}, *const preconditioners[] = {"none", "jacobi",
                                                                                              "chebyshev"};

enum { AUTOMATIC = -1, BASIS_ELEMENTS = 1 << 27, MANY_ROWS = 1 << 20 };

typedef struct request {
  const char *matrix, *rhs, *output;
  double tolerance;
  int iterations, method, preconditioner;
} request;

static _Noreturn void refuse(const char *option, const char *wanted) {
  fprintf(stderr, "solve: %s takes %s, not \"%s\".\n", option, wanted, optarg);
  exit(2);
}

static int choice(const char *option, const char *const names[3], const char *wanted) {
  for (int k = 0; k < 3; k++)
    if (strcmp(optarg, names[k]) == 0) return k;
  refuse(option, wanted);
}

static double number(const char *option, double most, bool whole, const char *wanted) {
  char *end = NULL;
  const double value = strtod(optarg, &end);
  if (*end || !(value > 0 && value <= most) || (whole && value != floor(value))) refuse(option, wanted);
  return value;
}

static request parse(int argc, char **argv) {
  static const struct option options[] = {{"rhs", required_argument, NULL, 'b'},
                                          {"output", required_argument, NULL, 'x'},
                                          {"tolerance", required_argument, NULL, 't'},
                                          {"iterations", required_argument, NULL, 'i'},
                                          {"method", required_argument, NULL, 'm'},
                                          {"preconditioner", required_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  request r = {.tolerance = 1e-10, .method = AUTOMATIC, .preconditioner = AUTOMATIC};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (option) {
    case 'b': r.rhs = optarg; break;
    case 'x': r.output = optarg; break;
    case 't': r.tolerance = number("--tolerance", 1, false, "a number above 0 and up to 1"); break;
    case 'i': r.iterations = (int)number("--iterations", INT_MAX, true, "a whole number from 1"); break;
    case 'm': r.method = choice("--method", methods, "gmres, cg or bicgstab"); break;
    case 'p': r.preconditioner = choice("--preconditioner", preconditioners, "none, jacobi or chebyshev"); break;
    case 'h': fputs(usage, stdout), exit(0);
    default: fputs(usage, stderr), exit(2);
    }
  }
  if (optind != argc - 1) fputs(usage, stderr), exit(2);
  r.matrix = argv[optind];
  return r;
}

static bool is_same_file(const char *a, const char *b) {
  struct stat of_a, of_b;
  return b && !stat(a, &of_a) && !stat(b, &of_b) && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

/* A long solve should not end on a mistake in the output's name. */
static void check_output(const request *r) {
  if (is_same_file(r->output, r->matrix) || is_same_file(r->output, r->rhs))
    ek_fail(EK_ERROR_CONFLICT, "\"%s\" is an input, and --output would replace it.", r->output);
  struct stat older;
  if (!stat(r->output, &older) && !S_ISREG(older.st_mode))
    ek_fail(EK_ERROR_IO, "cannot save \"%s\": it is not a regular file.", r->output);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", r->output);
  if (access(dirname(path), W_OK | X_OK) != 0)
    ek_fail(EK_ERROR_IO, "cannot save \"%s\": %s.", r->output, strerror(errno));
}

/* A tiny file can describe a vast matrix of empty rows, whose vectors would fill the memory before a solver found it
 * singular. Any other fault is left to ek_load_mtx. */
static void check_size(const char *path) {
  struct stat about;
  FILE *const file = !stat(path, &about) && S_ISREG(about.st_mode) ? fopen(path, "r") : NULL;
  if (!file) return;
  char *line = NULL;
  long rows = 0, number = 0;
  for (size_t room = 0; !rows && number < 1000 && getline(&line, &room, file) > 0; number++)
    rows = strtol(line, NULL, 10);
  free(line);
  fclose(file);
  if (rows > MANY_ROWS && rows > about.st_size)
    ek_fail(EK_ERROR_FORMAT, "\"%s\", line %ld: %ld rows cannot each have an entry in a file of %ld bytes.", path,
            number, rows, (long)about.st_size);
}

/* The file holds a vector, or a matrix of one column or row, in any type whose values a double can hold. */
static void load_vector(ek_view(double, 1) b, const char *path) {
  const ek_index n = b.extent[0];
  ek_any_view file;
  ek_load_npy_as_any(&file, path, ek_host_exec(), ek_any_shape(EK_TYPE_DOUBLE, sizeof(double), -1, NULL));
  ek_index count = 1;
  int long_dimensions = 0;
  for (int d = 0; d < file.rank; d++) count *= file.extent[d], long_dimensions += file.extent[d] > 1;
  if (count != n || long_dimensions > 1)
    ek_fail(EK_ERROR_FORMAT, "\"%s\" has %ld elements and rank %d, and must be a vector of %ld.", path, count,
            file.rank, n);
  ek_view(double, 1) given;
  ek_wrap(&given, (double *)file.data, EK_HOST, EK_RIGHT, n);
  for (ek_index k = 0; k < n; k++)
    if (!isfinite(ek_at(given, k))) ek_fail(EK_ERROR_FORMAT, "element %ld of \"%s\" is %g.", k, path, ek_at(given, k));
  ek_copy(b, given);
}

static bool is_symmetric(ek_exec *exec, const ek_csr *A) {
  ek_csr T;
  ek_csr_transpose(&T, exec, A);
  bool same[3];
  ek_equal_any(exec, &same[0], A->offsets, T.offsets);
  ek_equal_any(exec, &same[1], A->indices, T.indices);
  ek_equal_any(exec, &same[2], A->values, T.values);
  ek_release(T);
  return same[0] && same[1] && same[2];
}

static bool solve(ek_exec *exec, ek_view(double, 1) x, const ek_csr *A, ek_view(double, 1) b, const request *r) {
  ek_index zeros = 0;
  ek_csr_diagonal(exec, x, A);
  ek_count(exec, &zeros, x, 0.0);
  const int preconditioner = r->preconditioner != AUTOMATIC ? r->preconditioner
                             : zeros                        ? EK_NO_PRECONDITIONER
                                                            : EK_JACOBI;

  /* GMRES comes last, when the others have failed, so it gets as long a cycle as 1 GiB allows. */
  ek_solver_options options = {.preconditioner = (ek_preconditioner)preconditioner,
                               .tolerance = r->tolerance,
                               .restart = (int)fmin(fmax(BASIS_ELEMENTS / (1.0 + (double)A->rows), 30), 1000)};
  const ek_solver_method order[] = {EK_CG, EK_BICGSTAB, EK_GMRES};
  for (int k = 0; k < 3; k++) {
    options.method = order[k];
    const double usual = order[k] == EK_CG ? fmin(fmax(2.0 * (double)A->rows, 10000), INT_MAX) : 10000;
    options.max_iterations = r->iterations ? r->iterations : (int)usual;
    if (r->method == AUTOMATIC ? order[k] == EK_CG && !is_symmetric(exec, A) : r->method != (int)order[k]) continue;
    ek_solver_report report;
    ek_fill(x, 0.0);
    ek_solve(exec, &report, x, A, b, options);
    printf("%s, preconditioner %s: %d iterations, relative residual %.3e, %s\n", methods[order[k]],
           preconditioners[preconditioner], report.iterations, report.residual, report.reason);
    if (report.outcome == EK_CONVERGED) return true;
  }
  fprintf(stderr, "solve: the system was not solved to %g.%s\n", r->tolerance, r->output ? " Nothing was saved." : "");
  return false;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  const request r = parse(argc, argv);
  if (r.output) check_output(&r);
  check_size(r.matrix);
  ek_exec *exec = ek_default_exec();
  ek_scope_begin();

  ek_csr A;
  ek_load_mtx(&A, r.matrix, exec, EK_TYPE_DOUBLE);
  if (A.rows != A.columns)
    ek_fail(EK_ERROR_ARGUMENT, "\"%s\" is %ld by %ld, and must be square.", r.matrix, A.rows, A.columns);
  double size = 0;
  ek_norm2_any(exec, &size, A.values);
  if (!isfinite(size)) ek_fail(EK_ERROR_FORMAT, "\"%s\" holds a NaN or an infinity, or its norm overflows.", r.matrix);
  printf("%ld unknowns and %ld entries on %s\n", A.rows, A.entries, ek_exec_name(exec));

  ek_view(double, 1) x, b;
  ek_alloc(&x, "x", exec, A.rows);
  ek_alloc(&b, "b", exec, A.rows);
  ek_fill(x, 1.0);
  if (r.rhs)
    load_vector(b, r.rhs);
  else
    ek_spmv(exec, b, 1, &A, x, 0);

  const bool solved = solve(exec, x, &A, b, &r);
  if (solved && r.output) ek_save_npy(r.output, x);
  if (solved && !r.rhs && A.rows) {
    double least = 0, greatest = 0;
    ek_min_element(exec, &least, NULL, x);
    ek_max_element(exec, &greatest, NULL, x);
    printf("x differs from a vector of ones by at most %.3e\n", fmax(1 - least, greatest - 1));
  }
  ek_scope_end();
  return ek_finalize() != EK_OK || !solved;
}
