/* Matrix Market files that SciPy would not write. */
#include "cases.h"

#include <stdio.h>
#include <string.h>

#define BANNER "%%MatrixMarket matrix coordinate real "

static ek_status load(ek_csr *A, const char *text, ek_type type) {
  const char *const path = ek_test_path("A.mtx");
  ek_test_write(path, text);
  return ek_load_mtx(A, path, exec, type);
}

void reads_files_as_people_save_them(void **state) {
  (void)state;
  static char long_comment[6000];
  snprintf(long_comment, sizeof long_comment, "%sgeneral\n%%%5000d\n2 2 3\n1 1 4\n2 1 -0.5\n1 2 -0.5\n", BANNER, 1);
  const char *const texts[] = {
      BANNER "symmetric\r\n% one\r\n\r\n2 2 2\r\n1 1 4\r\n2 1 -0.5\r\n\r\n",
      BANNER "symmetric\r2 2 2\r1 1 4\r1 2 -.5",
      "\xEF\xBB\xBF%%MATRIXMARKET Matrix COORDINATE Real HERMITIAN\n\t2\t2  2 \n% two\n +1 01 4. % three\n2 1 -5E-1\n% "
      "four",
      "\n%MatrixMarket matrix coordinate double general\n2 2 4\n2 1 -0.5\n1 1 1\n1 2 -0.5\n1 1 3\n",
      "%%MatrixMarket matrix array real symmetric\n2 2\n4\n-0.5\n0\n",
      BANNER "symmetric\n2 2 2\n1 1 0.4D+01\n2 1 -5.d-1\n",
      long_comment};
  for (size_t k = 0; k < sizeof texts / sizeof *texts; k++) {
    ek_csr A = {0};
    assert_ok(load(&A, texts[k], EK_TYPE_DOUBLE));
    const vector y = VECTOR(0, 0);
    assert_ok(ek_spmv(exec, y, 1, &A, VECTOR(10, 2), 0));
    assert_true(A.entries == 3 && elements(y)[0] == 39 && elements(y)[1] == -5);
  }
}

void names_the_line_of_a_bad_file(void **state) {
  (void)state;
  static char long_line[2000];
  snprintf(long_line, sizeof long_line, "%sgeneral\n%1500d 1 0\n", BANNER, 1);
  const char *const cases[][2] = {
      {"", "line 1: the file is empty"},
      {"2 2 1\n1 1 1\n", "line 1: a Matrix Market file starts with"},
      {"%%MatrixMarket matrix coordinate complex general\n", "line 1: the field is \"complex\""},
      {"%%MatrixMarket matrix array pattern general\n", "line 1: an array has values"},
      {BANNER "general\n% only this\n", "line 2: the file ends before"},
      {BANNER "general\n2 2\n", "line 2: this line must hold"},
      {BANNER "general\n2 -2 0\n", "line 2: the number of columns is \"-2\""},
      {BANNER "general\n99999999999 1 0\n", "line 2: the number of rows"},
      {BANNER "symmetric\n2 3 0\n", "line 2: a symmetric matrix is square"},
      {BANNER "general\n2000000000 2000000000 9000000000000000000\n1 1 1\n",
       "line 3: the file ends after 1 of the 9000"},
      {"%%MatrixMarket matrix array real general\n2147483647 2147483647\n1\n", "line 3: the file ends after 1 of"},
      {BANNER "general\r\n2 2 1\r\n\r\n0 1 1\r\n", "line 4: the row is \"0\", and must be a whole number from 1 to 2"},
      {BANNER "general\n2 2 1\n1 3 1\n", "line 3: the column is \"3\""},
      {BANNER "general\n2 2 1\n1 1\n", "line 3: an entry must be a row, a column and a value"},
      {BANNER "general\n2 2 1\n1 1 1,5\n", "line 3: the value \"1,5\" is not a number"},
      {BANNER "general\n2 2 1\n1 1 \x1B[2J\n", "line 3: the value \"?[2J\""},
      {BANNER "general\n2 2 1\n1 1 1D\n", "line 3: the value \"1D\" is not a number"},
      {BANNER "general\n2 2 1\n1 1 1D999\n", "line 3: the value \"1D999\" is too large"},
      {BANNER "general\n2 2 1\n1 1 1e39\n", "line 3: the value \"1e39\" is too large for a float"},
      {BANNER "general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: the file goes on after the 1 entries that line 2 promises"},
      {"%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 0.5\n",
       "line 3: the value \"0.5\" is not an integer"},
      {BANNER "symmetric\n2 2 2\n2 1 1\n1 2 1\n", "line 4: a symmetric file lists one triangle"},
      {BANNER "skew-symmetric\n2 2 1\n1 1 1\n", "line 3: a skew-symmetric matrix has only zeros"},
      {long_line, "line 2: it has over 1024 characters"}};
  ek_csr A = {0};
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
    assert_fails(load(&A, cases[k][0], EK_TYPE_FLOAT), EK_ERROR_FORMAT, cases[k][1]);
  assert_fails(ek_load_mtx(&A, "/dev/zero", exec, EK_TYPE_DOUBLE), EK_ERROR_FORMAT, "binary");
  assert_fails(ek_load_mtx(&A, ek_test_folder(), exec, EK_TYPE_DOUBLE), EK_ERROR_IO, "directory");
  assert_fails(ek_load_mtx(&A, ek_test_path("absent"), exec, EK_TYPE_DOUBLE), EK_ERROR_IO, "cannot open");
  assert_fails(load(&A, "", EK_TYPE_INT32), EK_ERROR_ARGUMENT, "float or double");
  assert_int_equal(A.handle, 0);

  A = sparse_of((const double[]){1}, 1, 1);
  assert_fails(ek_save_mtx(ek_test_path("absent/A.mtx"), &A), EK_ERROR_IO, "cannot save");
}
