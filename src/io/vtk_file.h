/* A VTK XML file in the making: its markup, and the views whose bytes will follow that. Errors are set, not raised, and
 * the caller has pushed ek_errors_return. After a failure each function here does nothing. */
#ifndef EK_IO_VTK_FILE_H
#define EK_IO_VTK_FILE_H

#include "base/text.h"

#include <einkorn/any_view.h>

/* It starts from all zeros. */
typedef struct ek_vtk_file {
  ek_status status;
  ek_text markup;
  ek_text views; /* an array of ek_any_view */
  size_t data_size;
} ek_vtk_file;

/* Fails the file unless `holds`. */
void ek_vtk_require(ek_vtk_file *file, bool holds, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* ParaView chooses its reader by the ending of a file's name. */
void ek_vtk_require_ending(ek_vtk_file *file, const char *path, const char *ending);

/* Appends ` name="value"`. Refuses a value that XML cannot hold. */
void ek_vtk_attribute(ek_vtk_file *file, const char *name, const char *value);

/* Appends the same for a list of numbers, each with the fewest digits that read back as it. */
void ek_vtk_numbers(ek_vtk_file *file, const char *name, const double *numbers, int count);

/* Opens the markup for a type of data set, such as "ImageData", and leaves that element's tag open for attributes. */
void ek_vtk_begin(ek_vtk_file *file, const char *type);

/* How many numbers a view has for each index of its first `leading` dimensions. */
ek_index ek_vtk_components(const ek_any_view *view, int leading);

/* Adds an array of a built-in type, with the view's elements in C's order. The view must outlive the file. */
void ek_vtk_array(ek_vtk_file *file, const char *name, ek_any_view view, ek_index components);

/* Closes the markup, and replaces the file at `path`. */
void ek_vtk_write(ek_vtk_file *file, const char *type, const char *path);

/* Returns the status. */
ek_status ek_vtk_free(ek_vtk_file *file);

#endif
