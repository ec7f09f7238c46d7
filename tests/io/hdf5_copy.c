/* hdf5_copy FROM TO copies datasets between two files through views, for test_hdf5.py. Each line of its input is a verb
 * and a name, and each gets a line of status in reply.
 *
 *   any        whatever the dataset holds
 *   turned     a matrix of doubles, saved transposed and compressed
 *   int        a vector, converted
 *   bfloat16   a vector, converted */
#include <einkorn/einkorn.h>
#include <einkorn/hdf5.h>
#include <stdio.h>
#include <string.h>

static ek_status copy_turned(hid_t to, hid_t from, const char *name) {
  ek_view(double, 2) matrix, turned;
  ek_status status = ek_load_hdf5(&matrix, from, name, ek_default_exec());
  if (!status) status = ek_permute(&turned, matrix, 1, 0);
  if (status) return status;
  const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(properties, 2, (hsize_t[]){2, 2});
  H5Pset_deflate(properties, 1);
  status = ek_save_hdf5(to, name, properties, turned);
  H5Pclose(properties);
  return status;
}

static ek_status copy(const char *verb, hid_t to, hid_t from, const char *name) {
  ek_exec *const exec = ek_default_exec();
  ek_any_view view;
  ek_view(int, 1) integers;
  ek_status status;
  if (!strcmp(verb, "turned")) return copy_turned(to, from, name);
  if (!strcmp(verb, "int"))
    return (status = ek_load_hdf5_as(&integers, from, name, exec)) ? status
                                                                   : ek_save_hdf5(to, name, H5P_DEFAULT, integers);
  if (!strcmp(verb, "bfloat16"))
    status = ek_load_hdf5_as_any(&view, from, name, exec, ek_any_shape(EK_TYPE_BFLOAT16, 2, 1, NULL));
  else
    status = ek_load_hdf5_any(&view, from, name, exec, ek_any_shape(EK_TYPE_OTHER, 0, -1, NULL));
  return status ? status : ek_save_hdf5_any(to, name, H5P_DEFAULT, view);
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  if (argc != 3) return 2;
  ek_set_error_handler(ek_errors_return, NULL);
  const hid_t from = H5Fopen(argv[1], H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t to = H5Fcreate(argv[2], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  char verb[16], name[256];
  while (scanf("%15s %255[^\n]", verb, name) == 2) {
    ek_scope_begin();
    const ek_status status = copy(verb, to, from, name);
    printf("%s %s\n", ek_status_name(status), status ? ek_last_error() : "");
    ek_scope_end();
  }
  const bool leaked = H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_DATASET) != 0;
  return H5Fclose(from) < 0 || H5Fclose(to) < 0 || leaked || ek_finalize();
}
