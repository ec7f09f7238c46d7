/* What a VTK save refuses, and how a collection grows. Runs on every back end.
 * test_vtk_reader.py has VTK itself open the files that the child here writes. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static ek_any_view load(const char *name) {
  char path[64];
  ek_any_view view;
  snprintf(path, sizeof path, "%s.npy", name);
  ek_load_npy_any(&view, path, ek_default_exec(), ek_any_shape(EK_TYPE_OTHER, 0, -1, NULL));
  return view;
}

#define LOAD(T, R, name) \
  ek_view(T, R) name;    \
  ek_load_npy_as(&name, #name ".npy", ek_default_exec())

/* Turns the .npy files of the working folder into VTK files. */
EK_TEST_CHILD(write_samples) {
  ek_test_require(ek_init(NULL, NULL));
  ek_scope_begin();
  LOAD(double, 3, pressure);
  LOAD(float, 4, velocity);
  LOAD(int, 3, material);
  ek_save_vtk_image("box.vti", 3, ((double[]){0.1, -2, 3}), ((double[]){0.5, 1.0 / 3, 2}),
                    ek_point_data("velocity", velocity), ek_point_data("p <&\"'> \xCF\x81", pressure),
                    ek_cell_data("material", material));

  ek_view(double, 2) plane;
  ek_slice(&plane, pressure, EK_STEP(0, 5, 2), EK_INDEX(1), EK_ALL);
  ek_vtk_field shifted = ek_cell_data("plane", plane);
  shifted.view.begin[0] = -4, shifted.view.begin[1] = 7;
  ek_save_vtk_image_any("plane.vti", 2, NULL, NULL, &shifted, 1);

  static const char *const types[] = {"b1", "i1", "u1", "i2", "u2", "i4", "u4",
                                      "i8", "u8", "f2", "f4", "f8", "c8", "c16"};
  enum { TYPES = sizeof types / sizeof *types };
  ek_vtk_field fields[TYPES];
  for (int t = 0; t < TYPES; t++) fields[t] = (ek_vtk_field){types[t], false, load(types[t])};
  ek_save_vtk_points_any("types.vtp", load("line"), fields, TYPES);

  LOAD(float, 2, nodes);
  LOAD(int, 2, triangles);
  LOAD(double, 3, stress);
  ek_save_vtk_mesh("mesh.vtu", nodes, EK_VTK_TRIANGLE, triangles, ek_cell_data("stress", stress),
                   ek_point_data("x", nodes));
  ek_any_view from_one = ek_any(nodes);
  from_one.begin[0] = 1;
  ek_save_vtk_mesh_any("fortran.vtu", from_one, EK_VTK_TRIANGLE, load("triangles_from_one"), NULL, 0);
  ek_slice(&nodes, nodes, EK_SPAN(0, 0), EK_ALL);
  ek_slice(&triangles, triangles, EK_SPAN(0, 0), EK_ALL);
  ek_save_vtk_points("no points.vtp", nodes, ek_point_data("x", nodes));
  ek_save_vtk_mesh("no cells.vtu", nodes, EK_VTK_TRIANGLE, triangles);

  ek_append_vtk_collection("run.pvd", 0.1, "box.vti");
  ek_append_vtk_collection("run.pvd", 1.0 / 3, "mesh.vtu");
  ek_append_vtk_collection("run.pvd", 1.0 / 3, "no points.vtp");
  ek_scope_end();
  return ek_finalize() != EK_OK;
}

/* Valid until the next call. */
static const char *text_of(const char *path) {
  static char text[4096];
  FILE *const file = fopen(path, "r");
  assert_non_null(file);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return text;
}

static void what_does_not_match_is_refused_and_the_old_file_stays(void **state) {
  const char *const image = ek_test_path("a.vti"), *const mesh = ek_test_path("a.vtu");
  ek_view(double, 2) u, wide;
  ek_view(int, 2) cells;
  (void)state;
  assert_ok(ek_alloc(&u, "u", NULL, 4, 3));
  assert_ok(ek_alloc(&wide, "wide", NULL, 3, 4));
  assert_ok(ek_alloc(&cells, "cells", NULL, 2, 3));
  ek_test_write(image, "older");
  ek_test_write(mesh, "older");
  const ek_vtk_field field = ek_point_data("u", u);
  ek_vtk_field structs = field;
  structs.view.type = EK_TYPE_OTHER;
#define assert_refused(call, words) assert_fails(call, EK_ERROR_ARGUMENT, words)
  assert_refused(ek_save_vtk_image(ek_test_path("a.vtk"), 2, NULL, NULL, field), "ending .vti");
  assert_refused(ek_save_vtk_image(NULL, 2, NULL, NULL, field), "path is NULL");
  assert_refused(ek_save_vtk_image(image, 4, NULL, NULL, field), "not 4");
  assert_refused(ek_save_vtk_image(image, 3, NULL, NULL, field), "has rank 2, and needs at least 3");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL), "has none");
  assert_refused(ek_save_vtk_image(image, 2, NULL, ((double[]){1, 0}), field), "spacing 0");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, field, field), "two fields are named \"u\"");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, field, ek_cell_data("u", u)), "those of the cells are (3, 2)");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, structs), "structs");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, ek_point_data("", u)), "no name");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, ek_point_data("a\nb", u)), "byte 0x0A");
  assert_refused(ek_save_vtk_image(image, 2, NULL, NULL, ek_point_data("caf\xE9", u)),
                 "\"caf\" goes on with byte 0xE9");
  assert_refused(ek_save_vtk_mesh(mesh, wide, EK_VTK_TRIANGLE, cells), "1 to 3 coordinates");
  assert_refused(ek_save_vtk_mesh(mesh, u, EK_VTK_QUAD, cells), "has 4 points, but the rows of cells have 3");
  assert_refused(ek_save_vtk_mesh(mesh, u, 42, cells), "42 is not");
  assert_refused(ek_save_vtk_mesh(mesh, u, EK_VTK_TRIANGLE, u), "integers");
  assert_ok(ek_fill(cells, 4));
  assert_fails(ek_save_vtk_mesh(mesh, u, EK_VTK_TRIANGLE, cells), EK_ERROR_BOUNDS, "cell 0 has point 4");
  assert_ok(ek_release(u, wide, cells));
  assert_fails(ek_save_vtk_image(image, 2, NULL, NULL, field), EK_ERROR_STALE, "a.vti");
  assert_string_equal(text_of(image), "older");
  assert_string_equal(text_of(mesh), "older");
}

#define ENTRY(time, part, file) "<DataSet timestep=\"" #time "\" part=\"" #part "\" file=\"" file "\"/>\n"
#define LIST(entries) "<Collection>\n" entries "</Collection>\n</VTKFile>\n"

static void a_collection_takes_parts_and_restarts(void **state) {
  const char *const path = ek_test_path("out/run.pvd"), *const a = ek_test_path("out/steps/a.vti"),
                    *const b = ek_test_path("outer/b&.vti");
  (void)state;
  ek_test_write(a, "");
  ek_test_write(b, "");
  assert_ok(ek_append_vtk_collection(path, 0.1, a));
  assert_ok(ek_append_vtk_collection(path, 0.1, b));
  assert_ok(ek_append_vtk_collection(path, 0.1, a));
  assert_ok(ek_append_vtk_collection(path, 2, a));
  assert_ok(ek_append_vtk_collection(path, 1e30, a));
#define FIRST ENTRY(0.1, 0, "steps/a.vti") ENTRY(0.1, 1, "../outer/b&#38;.vti")
  assert_contains(text_of(path), LIST(FIRST ENTRY(2, 0, "steps/a.vti") ENTRY(1e+30, 0, "steps/a.vti")));
  assert_ok(ek_append_vtk_collection(path, 1.5, a));
  assert_contains(text_of(path), LIST(FIRST ENTRY(1.5, 0, "steps/a.vti")));
  assert_ok(ek_append_vtk_collection(path, 0.1, a));
  assert_contains(text_of(path), LIST(FIRST));

  struct rlimit usual;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(text_of(path)) + 5, usual.rlim_max}), 0);
  const ek_status status = ek_append_vtk_collection(path, 3, a);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
  assert_fails(status, EK_ERROR_IO, "run.pvd");
  assert_fails(ek_append_vtk_collection(path, NAN, a), EK_ERROR_ARGUMENT, "time is nan");
  assert_fails(ek_append_vtk_collection(path, 3, ek_test_path("absent.vti")), EK_ERROR_IO, "Save it first");
  assert_fails(ek_append_vtk_collection(path, 3, ek_test_folder()), EK_ERROR_IO, "not a regular file");
  assert_fails(ek_append_vtk_collection(a, 3, b), EK_ERROR_ARGUMENT, ".pvd");
  assert_string_equal(strstr(text_of(path), "<Collection>"), LIST(FIRST));
}

static void an_edited_collection_is_kept_and_another_file_is_left_alone(void **state) {
  const char *const path = ek_test_path("edited.pvd"), *const file = ek_test_path("c.vti");
  (void)state;
  ek_test_write(file, "");
#define EDITED "\xEF\xBB\xBF<VTKFile type='Collection'>\r\n <Collection>\r\n  <DataSet file='b.vti' timestep='1'/>\r\n "
  ek_test_write(path, EDITED "</Collection>\r\n</VTKFile>");
  assert_ok(ek_append_vtk_collection(path, 1, file));
  assert_string_equal(text_of(path), EDITED ENTRY(1, 1, "c.vti") "</Collection>\r\n</VTKFile>");
  ek_test_write(path, "notes");
  assert_fails(ek_append_vtk_collection(path, 1, file), EK_ERROR_FORMAT, "not a VTK collection");
  assert_string_equal(text_of(path), "notes");
  ek_test_write(path, "<DataSet timestep=</Collection>");
  assert_fails(ek_append_vtk_collection(path, 1, file), EK_ERROR_FORMAT, "no timestep");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(what_does_not_match_is_refused_and_the_old_file_stays),
    cmocka_unit_test(a_collection_takes_parts_and_restarts),
    cmocka_unit_test(an_edited_collection_is_kept_and_another_file_is_left_alone),
};
EK_TEST_MAIN(tests)
