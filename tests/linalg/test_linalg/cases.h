/* What the files of test_linalg share. Each test runs in a scope of its own, on `exec`. */
#ifndef EK_TESTS_LINALG_CASES_H
#define EK_TESTS_LINALG_CASES_H

#include "support.h"

#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>
#include <math.h>

typedef ek_view(double, 1) vector;

extern ek_exec *exec;

/* Dual views. The second holds small whole numbers, whose sums are exact in any order. */
vector vector_of(const double *values, ek_index n);
vector some_vector(ek_index n, uint64_t seed);
#define VECTOR(...) vector_of((const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

/* The elements of a contiguous dual view, up to date. */
const double *elements(vector v);

/* The entries of a row-major array that are not 0. */
ek_csr sparse_of(const double *dense, int rows, int columns);

void solves_through_the_users_functions(void **state);
void counts_iterations_whatever_the_batch(void **state);
void says_why_it_did_not_converge(void **state);
void solves_at_any_scale(void **state);
void refuses_bad_solver_options(void **state);

void hands_products_to_cublas(void **state);

void reads_files_as_people_save_them(void **state);
void names_the_line_of_a_bad_file(void **state);

#endif
