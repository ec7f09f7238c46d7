/* Images, points and meshes. Every field is held against the geometry before the file is touched. */
#include "io/vtk_file.h"

#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"

#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <einkorn/vtk.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* What a call was given. Members that its kind of file lacks are zero. */
typedef struct data_set {
  const char *path;
  const ek_vtk_field *fields;
  int field_count;
  int dimensions;
  const double *origin, *spacing;
  ek_any_view points, cells;
  int shape;
} data_set;

/* The extents that a field's leading dimensions must have: [0] on points, and [1] on cells. */
typedef struct sites {
  int leading;
  ek_index extent[2][3];
} sites;

static void check_view(ek_vtk_file *file, const ek_any_view *view, const char *what) {
  if (!file->status) file->status = ek_check_view_(*view, what);
  ek_vtk_require(file, EK_IS_BUILTIN_TYPE_(view->type), "%s holds structs. Pass a view of each member.", what);
}

static void check_fields(ek_vtk_file *file, const data_set *set, int leading) {
  ek_vtk_require(file, set->field_count == 0 || (set->field_count > 0 && set->fields),
                 "the list of fields is not valid.");
  for (int f = 0; !file->status && f < set->field_count; f++) {
    const ek_vtk_field *const field = &set->fields[f];
    if (!field->name || !*field->name) {
      file->status = ek_error_set(EK_ERROR_ARGUMENT, "field %d of the list has no name.", f + 1);
      return;
    }
    for (int earlier = 0; earlier < f; earlier++)
      ek_vtk_require(
          file, set->fields[earlier].on_cells != field->on_cells || strcmp(set->fields[earlier].name, field->name) != 0,
          "two fields are named \"%s\".", field->name);
    check_view(file, &field->view, field->name);
    ek_vtk_require(file, field->view.rank >= leading, "field \"%s\" has rank %d, and needs at least %d.", field->name,
                   field->view.rank, leading);
  }
}

/* In the file the first index varies fastest, apart from the components. */
static ek_any_view in_file_order(ek_any_view view, int leading) {
  ek_any_view ordered = view;
  for (int d = 0; d < leading; d++) {
    ordered.extent[d] = view.extent[leading - 1 - d];
    ordered.stride[d] = view.stride[leading - 1 - d];
    ordered.begin[d] = view.begin[leading - 1 - d];
  }
  return ordered;
}

/* The first field with that many components is the one that a viewer shows at once. */
static void name_active(ek_vtk_file *file, const data_set *set, const sites *on, bool cells, const char *role,
                        ek_index components) {
  for (int f = 0; f < set->field_count; f++) {
    if (set->fields[f].on_cells != cells || ek_vtk_components(&set->fields[f].view, on->leading) != components)
      continue;
    ek_vtk_attribute(file, role, set->fields[f].name);
    return;
  }
}

static void add_fields(ek_vtk_file *file, const data_set *set, const sites *on) {
  for (int cells = 0; !file->status && cells < 2; cells++) {
    ek_text_printf(&file->markup, "<%sData", cells ? "Cell" : "Point");
    name_active(file, set, on, cells, "Scalars", 1);
    name_active(file, set, on, cells, "Vectors", 3);
    ek_text_printf(&file->markup, ">\n");
    for (int f = 0; f < set->field_count; f++) {
      const ek_vtk_field *const field = &set->fields[f];
      if (field->on_cells != cells) continue;
      const ek_index components = ek_vtk_components(&field->view, on->leading);
      const ek_description extents = ek_describe_tuple(field->view.extent, field->view.rank);
      ek_vtk_require(file, !memcmp(field->view.extent, on->extent[cells], (size_t)on->leading * sizeof(ek_index)),
                     "field \"%s\" has extents %s, but those of the %s are %s.", field->name, extents.text,
                     cells ? "cells" : "points", ek_describe_tuple(on->extent[cells], on->leading).text);
      ek_vtk_require(file, components > 0 && components <= INT_MAX,
                     "field \"%s\" has extents %s, and so %" PRId64 " components.", field->name, extents.text,
                     components);
      ek_vtk_array(file, field->name, in_file_order(field->view, on->leading), components);
    }
    ek_text_printf(&file->markup, "</%sData>\n", cells ? "Cell" : "Point");
  }
}

static void make_image(ek_vtk_file *file, const data_set *set) {
  ek_vtk_require(file, set->dimensions >= 1 && set->dimensions <= 3, "an image has 1 to 3 dimensions, not %d.",
                 set->dimensions);
  ek_vtk_require(file, set->field_count > 0, "an image takes its bounds from its first field, and has none.");
  check_fields(file, set, set->dimensions);
  if (file->status) return;

  const ek_vtk_field *const first = set->fields;
  sites on = {.leading = set->dimensions};
  double bounds[3][2] = {{0}}, origin[3] = {0, 0, 0}, spacing[3] = {1, 1, 1};
  for (int d = 0; d < set->dimensions; d++) {
    const ek_index begin = first->view.begin[d], end = begin + first->view.extent[d];
    ek_vtk_require(file, begin < end && begin >= INT_MIN && end < INT_MAX,
                   "dimension %d of field \"%s\" runs from %" PRId64 " up to %" PRId64
                   ", but an image's indices are ints, and it cannot be empty.",
                   d, first->name, begin, end);
    if (file->status) return;
    on.extent[1][d] = end - begin - !first->on_cells, on.extent[0][d] = on.extent[1][d] + 1;
    bounds[d][0] = (double)begin, bounds[d][1] = (double)(begin + on.extent[1][d]);
    if (on.extent[1][d] == 0) on.extent[1][d] = 1; /* a plane of points has one layer of flat cells */
    if (set->origin) origin[d] = set->origin[d];
    if (set->spacing) spacing[d] = set->spacing[d];
    ek_vtk_require(file, isfinite(origin[d]) && isfinite(spacing[d]) && spacing[d] > 0,
                   "dimension %d has origin %g and spacing %g. Both must be finite, and the spacing above 0.", d,
                   origin[d], spacing[d]);
  }
  const double extent[] = {bounds[0][0], bounds[0][1], bounds[1][0], bounds[1][1], bounds[2][0], bounds[2][1]};
  ek_vtk_numbers(file, "WholeExtent", extent, 6);
  ek_vtk_numbers(file, "Origin", origin, 3);
  ek_vtk_numbers(file, "Spacing", spacing, 3);
  ek_text_printf(&file->markup, ">\n<Piece");
  ek_vtk_numbers(file, "Extent", extent, 6);
  ek_text_printf(&file->markup, ">\n");
  add_fields(file, set, &on);
}

/* Zeroed host memory, which the save's scope releases. */
static ek_any_view new_table(ek_vtk_file *file, ek_type type, size_t size, ek_index rows, ek_index columns) {
  ek_any_view table = {0};
  if (!file->status)
    file->status = ek_alloc_any(&table, "VTK geometry", EK_OPTIONS(.exec = ek_host_exec()),
                                ek_any_shape(type, size, 2, (const ek_index[]){rows, columns}));
  return table;
}

/* `count` multiples of `step`, from `first` times it on. */
static void add_multiples(ek_vtk_file *file, const char *name, ek_index count, ek_index first, ek_index step) {
  const ek_any_view table = new_table(file, EK_TYPE_INT64, sizeof(ek_index), count, 1);
  for (ek_index k = 0; !file->status && k < count; k++) ((ek_index *)table.data)[k] = (first + k) * step;
  ek_vtk_array(file, name, table, 1);
}

static void check_points(ek_vtk_file *file, const ek_any_view *points) {
  check_view(file, points, "points");
  if (file->status) return;
  ek_vtk_require(file, points->rank == 1 || (points->rank == 2 && points->extent[1] >= 1 && points->extent[1] <= 3),
                 "points has extents %s, but needs a row of 1 to 3 coordinates for each point. ek_permute transposes.",
                 ek_describe_tuple(points->extent, points->rank).text);
}

/* VTK's points always have three coordinates. */
static void add_points(ek_vtk_file *file, ek_any_view points) {
  const bool single = points.type == EK_TYPE_FLOAT;
  const ek_any_view table = new_table(file, single ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE,
                                      single ? sizeof(float) : sizeof(double), points.extent[0], 3);
  ek_any_view given = table;
  given.rank = points.rank, given.extent[1] = points.extent[1], given.stride[1] = points.rank - 1;
  if (!file->status) file->status = ek_convert_any(given, points);
  ek_text_printf(&file->markup, "<Points>\n");
  ek_vtk_array(file, "Points", table, 3);
  ek_text_printf(&file->markup, "</Points>\n");
}

/* Each point is a cell too, or a viewer would draw nothing. */
static void make_points(ek_vtk_file *file, const data_set *set) {
  check_points(file, &set->points);
  check_fields(file, set, 1);
  if (file->status) return;
  const ek_index count = set->points.extent[0];
  ek_text_printf(&file->markup, ">\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfVerts=\"%" PRId64 "\">\n", count,
                 count);
  add_fields(file, set, &(sites){1, {{count}, {count}}});
  add_points(file, set->points);
  ek_text_printf(&file->markup, "<Verts>\n");
  add_multiples(file, "connectivity", count, 0, 1);
  add_multiples(file, "offsets", count, 1, 1);
  ek_text_printf(&file->markup, "</Verts>\n");
}

static void check_cells(ek_vtk_file *file, const ek_any_view *cells, int shape) {
  /* By VTK's number, up to the last quadratic shape. The others have any number of points. */
  static const int sizes[] = {0, 1, 0, 2, 0, 3, 0,  0,  4,  4,  4, 8,  8, 6,  5,  10, 12, 0,
                              0, 0, 0, 3, 6, 8, 10, 20, 15, 13, 9, 27, 6, 12, 18, 24, 7};
  enum { POLYHEDRON = 42, LAST_SHAPE = 81 };
  check_view(file, cells, "cells");
  ek_vtk_require(file, shape > 0 && shape <= LAST_SHAPE && shape != POLYHEDRON,
                 "%d is not the number of a shape that a row of points describes.", shape);
  ek_vtk_require(file, cells->rank == 2 && cells->extent[1] > 0 && EK_IS_INTEGER_TYPE_(cells->type),
                 "cells must have rank 2, with a row of integers for each cell.");
  if (file->status || shape >= (int)(sizeof sizes / sizeof *sizes)) return;
  ek_vtk_require(file, !sizes[shape] || sizes[shape] == cells->extent[1],
                 "a cell of shape %d has %d points, but the rows of cells have %" PRId64 ".", shape, sizes[shape],
                 cells->extent[1]);
}

/* The file counts points from 0. */
static void add_connectivity(ek_vtk_file *file, const ek_any_view *cells, const ek_any_view *points) {
  const ek_index width = cells->extent[1], begin = points->begin[0], end = begin + points->extent[0];
  const ek_any_view table = new_table(file, EK_TYPE_INT64, sizeof(ek_index), cells->extent[0], width);
  if (!file->status) file->status = ek_convert_any(table, *cells);
  ek_index *const corners = table.data;
  for (ek_index k = 0, count = ek_count_of(cells); !file->status && k < count; k++) {
    if (corners[k] >= begin && corners[k] < end)
      corners[k] -= begin;
    else
      file->status =
          ek_error_set(EK_ERROR_BOUNDS,
                       "cell %" PRId64 " has point %" PRId64 ", but the points run from %" PRId64 " up to %" PRId64 ".",
                       cells->begin[0] + k / width, corners[k], begin, end);
  }
  ek_vtk_array(file, "connectivity", table, 1);
}

static void make_mesh(ek_vtk_file *file, const data_set *set) {
  check_points(file, &set->points);
  check_cells(file, &set->cells, set->shape);
  check_fields(file, set, 1);
  if (file->status) return;
  const ek_index points = set->points.extent[0], cells = set->cells.extent[0];
  ek_text_printf(&file->markup, ">\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n", points,
                 cells);
  add_fields(file, set, &(sites){1, {{points}, {cells}}});
  add_points(file, set->points);
  ek_text_printf(&file->markup, "<Cells>\n");
  add_connectivity(file, &set->cells, &set->points);
  add_multiples(file, "offsets", cells, 1, set->cells.extent[1]);
  const ek_any_view shapes = new_table(file, EK_TYPE_UINT8, 1, cells, 1);
  if (!file->status && cells) memset(shapes.data, set->shape, (size_t)cells);
  ek_vtk_array(file, "types", shapes, 1);
  ek_text_printf(&file->markup, "</Cells>\n");
}

typedef struct file_kind {
  const char *call, *type, *ending;
  void (*make)(ek_vtk_file *file, const data_set *set);
} file_kind;

static ek_status write_file(const file_kind *kind, const data_set *set) {
  ek_vtk_file file = {.status = ek_scope_begin()};
  if (file.status) return file.status;
  ek_vtk_require_ending(&file, set->path, kind->ending);
  ek_vtk_begin(&file, kind->type);
  kind->make(&file, set);
  ek_vtk_write(&file, kind->type, set->path);
  ek_scope_end();
  return ek_vtk_free(&file);
}

static ek_status save(file_kind kind, const data_set *set) {
  if (!set->path) return ek_fail(EK_ERROR_ARGUMENT, "%s: the path is NULL.", kind.call);
  ek_status status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = write_file(&kind, set);
  ek_pop_error_handler();
  return status ? ek_fail(status, "%s cannot save \"%s\": %s", kind.call, set->path, ek_last_error()) : EK_OK;
}

ek_status ek_save_vtk_image_any(const char *path, int dimensions, const double *origin, const double *spacing,
                                const ek_vtk_field *fields, int field_count) {
  const data_set set = {path, fields, field_count, .dimensions = dimensions, .origin = origin, .spacing = spacing};
  return save((file_kind){"ek_save_vtk_image", "ImageData", ".vti", make_image}, &set);
}

ek_status ek_save_vtk_points_any(const char *path, ek_any_view points, const ek_vtk_field *fields, int field_count) {
  const data_set set = {path, fields, field_count, .points = points};
  return save((file_kind){"ek_save_vtk_points", "PolyData", ".vtp", make_points}, &set);
}

ek_status ek_save_vtk_mesh_any(const char *path, ek_any_view points, int shape, ek_any_view cells,
                               const ek_vtk_field *fields, int field_count) {
  const data_set set = {path, fields, field_count, .points = points, .cells = cells, .shape = shape};
  return save((file_kind){"ek_save_vtk_mesh", "UnstructuredGrid", ".vtu", make_mesh}, &set);
}
