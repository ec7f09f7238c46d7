/* Saving a view, for the calls that are built on that. */
#ifndef EK_IO_NPY_SAVE_H
#define EK_IO_NPY_SAVE_H

#include "base/file.h"

#include <einkorn/any_view.h>

/* ek_create_file or ek_replace_file. */
typedef ek_status (*ek_file_writer)(const char *path, ek_file_contents contents);

/* Writes a view that has passed ek_check_view_. The caller has pushed ek_errors_return, and raises the error. */
ek_status ek_npy_write(const char *path, ek_any_view view, ek_file_writer writer);

#endif
