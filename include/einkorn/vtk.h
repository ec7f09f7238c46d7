/* Views as VTK's XML files, which ParaView and VisIt open. Each call that saves waits for every queue, takes views of
 * any layout in any memory, and replaces its file whole or not at all. docs/files.md is the manual. */
#ifndef EK_VTK_H
#define EK_VTK_H

#include <einkorn/view.h>

/* A named view with a value for each point, or each cell. Its first dimension numbers those, or in an image its first
 * `dimensions`. Any further ones hold the components of a vector or a tensor. */
#define ek_point_data(name, v) ek_vtk_field_(name, false, ek_any(v))
#define ek_cell_data(name, v) ek_vtk_field_(name, true, ek_any(v))
typedef struct ek_vtk_field {
  const char *name;
  bool on_cells;
  ek_any_view view;
} ek_vtk_field;

/* ek_save_vtk_image(path, dimensions, origin, spacing, fields...) writes a .vti file: a uniform grid of 1 to 3
 * dimensions, with the bounds of the first field. Point (i, j, k) lies at origin + (i, j, k) * spacing. Each of those
 * is an array of `dimensions` doubles, or NULL for zeros and for ones. */
#define ek_save_vtk_image(path, dimensions, origin, ...)                                                               \
  EK_WITH_FIELDS_(                                                                                                     \
      ek_save_vtk_image_any(path, dimensions, origin, EK_FIRST_(__VA_ARGS__), ek_fields_ + 1, EK_COUNT_(__VA_ARGS__)), \
      __VA_ARGS__)

/* ek_save_vtk_points(path, points, fields...) writes a .vtp file. `points` has a row of 1 to 3 coordinates for each
 * point, or has rank 1. */
#define ek_save_vtk_points(path, ...)                                                                       \
  EK_WITH_FIELDS_(                                                                                          \
      ek_save_vtk_points_any(path, ek_any(EK_FIRST_(__VA_ARGS__)), ek_fields_ + 1, EK_COUNT_(__VA_ARGS__)), \
      __VA_ARGS__)

/* ek_save_vtk_mesh(path, points, shape, cells, fields...) writes a .vtu file. `cells` has a row for each cell, of
 * integers that are row indices of `points`, in VTK's order for the shape. */
#define ek_save_vtk_mesh(path, points, shape, ...)                                                                  \
  EK_WITH_FIELDS_(ek_save_vtk_mesh_any(path, ek_any(points), shape, ek_any(EK_FIRST_(__VA_ARGS__)), ek_fields_ + 1, \
                                       EK_COUNT_(__VA_ARGS__)),                                                     \
                  __VA_ARGS__)

/* The commonest shapes of cell. Any other of VTK's numbers will do too, except a polyhedron's. */
enum {
  EK_VTK_LINE = 3,
  EK_VTK_TRIANGLE = 5,
  EK_VTK_QUAD = 9,
  EK_VTK_TETRA = 10,
  EK_VTK_HEXAHEDRON = 12,
  EK_VTK_WEDGE = 13,
  EK_VTK_PYRAMID = 14
};

EK_C_BEGIN_

/* Lists a saved file at `time` in the .pvd file at `path`, which it starts if there is none. Several files at one time
 * are the parts of one scene. Entries for later times, such as an earlier run has left, are dropped from the list. */
EK_API ek_status ek_append_vtk_collection(const char *path, double time, const char *file);

EK_API ek_status ek_save_vtk_image_any(const char *path, int dimensions, const double *origin, const double *spacing,
                                       const ek_vtk_field *fields, int field_count);
EK_API ek_status ek_save_vtk_points_any(const char *path, ek_any_view points, const ek_vtk_field *fields,
                                        int field_count);
EK_API ek_status ek_save_vtk_mesh_any(const char *path, ek_any_view points, int shape, ek_any_view cells,
                                      const ek_vtk_field *fields, int field_count);

EK_INLINE_ ek_vtk_field ek_vtk_field_(const char *name, bool on_cells, ek_any_view view) {
  const ek_vtk_field field = {name, on_cells, view};
  return field;
}

EK_C_END_

/* Makes the call with ek_fields_ declared: an unused field, and then those that follow the list's head. */
#define EK_WITH_FIELDS_(call, ...)                                                                                 \
  EK_BLOCK_(const ek_vtk_field ek_fields_[] = {ek_vtk_field_(NULL, false, ek_any_shape(EK_TYPE_OTHER, 0, 0, NULL)) \
                                                   EK_EACH_(EK_NEXT_ARGUMENT_, ~, __VA_ARGS__)};                   \
            EK_YIELD_ call;)

#endif
