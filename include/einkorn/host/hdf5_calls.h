/* How the calls of hdf5.h work. Included by that. HDF5 would clip a value that does not fit another type, so a dataset
 * is always read as its own type, and only Einkorn converts. */
#ifndef EK_HOST_HDF5_CALLS_H
#define EK_HOST_HDF5_CALLS_H

/* One call, and all that it has opened. While it runs, neither library reports an error: it raises one at its end. */
typedef struct ek_hdf5_call_ {
  const char *verb, *name;
  ek_status status;
  H5E_auto2_t printer;
  void *printer_context;
  int id_count;
  hid_t ids[8];
  ek_any_view on_host;
} ek_hdf5_call_;

static inline bool ek_hdf5_begin_(ek_hdf5_call_ *call, const char *verb, const char *name) {
  const ek_hdf5_call_ fresh = {verb, name, EK_OK, NULL, NULL, 0, {0}, ek_any_shape(EK_TYPE_OTHER, 0, 0, NULL)};
  *call = fresh;
  call->status = name ? ek_push_error_handler(ek_errors_return, NULL)
                      : ek_fail(EK_ERROR_ARGUMENT, "ek_%s_hdf5: the name is NULL.", verb);
  if (call->status) return false;
  H5Eget_auto2(H5E_DEFAULT, &call->printer, &call->printer_context);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return true;
}

static inline herr_t ek_hdf5_tell_cause_(unsigned depth, const H5E_error2_t *error, void *context) {
  (void)context;
  if (!depth) ek_fail(EK_ERROR_IO, "HDF5 says: %s.", error->desc);
  return 0;
}

/* Takes what a call of HDF5 returned, and gives whether all is still well. */
static inline bool ek_hdf5_check_(ek_hdf5_call_ *call, hid_t result) {
  if (call->status || result >= 0) return !call->status;
  call->status = ek_fail(EK_ERROR_IO, "HDF5 has failed.");
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, ek_hdf5_tell_cause_, NULL);
  return false;
}

/* The same for an identifier, which the end of the call closes. */
static inline hid_t ek_hdf5_own_(ek_hdf5_call_ *call, hid_t id) {
  ek_hdf5_check_(call, id);
  if (id >= 0) call->ids[call->id_count++] = id;
  return id;
}

static inline ek_status ek_hdf5_end_(ek_hdf5_call_ *call) {
  while (call->id_count) ek_hdf5_check_(call, H5Idec_ref(call->ids[--call->id_count]));
  H5Eset_auto2(H5E_DEFAULT, call->printer, call->printer_context);
  if (call->on_host.handle) ek_release(call->on_host);
  ek_pop_error_handler();
  if (!call->status) return EK_OK;
  return ek_fail(call->status, "cannot %s the dataset \"%s\": %s", call->verb, call->name, ek_last_error());
}

/* The built-in types, each with NumPy's name and its size. The list ends with the one for structs. */
typedef struct ek_hdf5_element_ {
  ek_type type;
  const char *name;
  size_t size;
} ek_hdf5_element_;

static inline const ek_hdf5_element_ *ek_hdf5_elements_(void) {
  static const ek_hdf5_element_ elements[] = {{EK_TYPE_DOUBLE, "float64", 8},
                                              {EK_TYPE_FLOAT, "float32", 4},
                                              {EK_TYPE_INT64, "int64", 8},
                                              {EK_TYPE_UINT64, "uint64", 8},
                                              {EK_TYPE_INT32, "int32", 4},
                                              {EK_TYPE_UINT32, "uint32", 4},
                                              {EK_TYPE_INT16, "int16", 2},
                                              {EK_TYPE_UINT16, "uint16", 2},
                                              {EK_TYPE_INT8, "int8", 1},
                                              {EK_TYPE_UINT8, "uint8", 1},
                                              {EK_TYPE_BOOL, "bool", 1},
                                              {EK_TYPE_HALF, "float16", 2},
                                              {EK_TYPE_BFLOAT16, "bfloat16", 2},
                                              {EK_TYPE_COMPLEX_FLOAT, "complex64", 8},
                                              {EK_TYPE_COMPLEX_DOUBLE, "complex128", 16},
                                              {EK_TYPE_OTHER, "struct", 0}};
  return elements;
}

static inline const char *ek_hdf5_type_name_(ek_type type) {
  const ek_hdf5_element_ *element = ek_hdf5_elements_();
  while (element->size && element->type != type) element++;
  return element->name;
}

static inline hid_t ek_hdf5_short_float_(size_t fraction_bits, size_t bias) {
  const hid_t type = H5Tcopy(H5T_NATIVE_FLOAT);
  H5Tset_fields(type, 15, fraction_bits, 15 - fraction_bits, 0, fraction_bits);
  H5Tset_size(type, 2);
  H5Tset_ebias(type, bias);
  return type;
}

static inline hid_t ek_hdf5_complex_(hid_t part, size_t size) {
  const hid_t type = H5Tcreate(H5T_COMPOUND, size);
  H5Tinsert(type, "r", 0, part);
  H5Tinsert(type, "i", size / 2, part);
  return type;
}

static inline hid_t ek_hdf5_bool_(void) {
  const signed char no = 0, yes = 1;
  const hid_t type = H5Tenum_create(H5T_NATIVE_SCHAR);
  H5Tenum_insert(type, "FALSE", &no);
  H5Tenum_insert(type, "TRUE", &yes);
  return type;
}

/* A new identifier for elements as they lie in memory. */
static inline hid_t ek_hdf5_type_(ek_type type, size_t size) {
  switch (type) {
  case EK_TYPE_BOOL: return ek_hdf5_bool_();
  case EK_TYPE_INT8: return H5Tcopy(H5T_NATIVE_INT8);
  case EK_TYPE_UINT8: return H5Tcopy(H5T_NATIVE_UINT8);
  case EK_TYPE_INT16: return H5Tcopy(H5T_NATIVE_INT16);
  case EK_TYPE_UINT16: return H5Tcopy(H5T_NATIVE_UINT16);
  case EK_TYPE_INT32: return H5Tcopy(H5T_NATIVE_INT32);
  case EK_TYPE_UINT32: return H5Tcopy(H5T_NATIVE_UINT32);
  case EK_TYPE_INT64: return H5Tcopy(H5T_NATIVE_INT64);
  case EK_TYPE_UINT64: return H5Tcopy(H5T_NATIVE_UINT64);
  case EK_TYPE_HALF: return ek_hdf5_short_float_(10, 15);
  case EK_TYPE_BFLOAT16: return ek_hdf5_short_float_(7, 127);
  case EK_TYPE_FLOAT: return H5Tcopy(H5T_NATIVE_FLOAT);
  case EK_TYPE_DOUBLE: return H5Tcopy(H5T_NATIVE_DOUBLE);
  case EK_TYPE_COMPLEX_FLOAT: return ek_hdf5_complex_(H5T_NATIVE_FLOAT, size);
  case EK_TYPE_COMPLEX_DOUBLE: return ek_hdf5_complex_(H5T_NATIVE_DOUBLE, size);
  default: return H5Tcreate(H5T_OPAQUE, size);
  }
}

/* Whether a dataset's type is that one, in either byte order. */
static inline bool ek_hdf5_holds_(hid_t stored, ek_type type, size_t size) {
  if (H5Tget_size(stored) != size) return false;
  const hid_t own = ek_hdf5_type_(type, size);
  bool same = H5Tequal(stored, own) > 0;
  for (int big = 0; !same && big < 2; big++)
    same = H5Tset_order(own, big ? H5T_ORDER_BE : H5T_ORDER_LE) >= 0 && H5Tequal(stored, own) > 0;
  H5Tclose(own);
  return same;
}

static inline ek_status ek_hdf5_alloc_(ek_any_view *view, const char *label, ek_any_view shape) {
  return ek_alloc_any(view, label, ek_options_for_(ek_host_exec(), false), shape);
}

/* The dataset gets its name only when it is whole. */
static inline void ek_hdf5_write_(ek_hdf5_call_ *call, hid_t location, hid_t properties, ek_any_view view) {
  if (H5Lexists(location, call->name, H5P_DEFAULT) > 0)
    call->status = ek_fail(EK_ERROR_CONFLICT, "that name is taken. Remove what has it with H5Ldelete.");
  if (!call->status) call->status = ek_hdf5_alloc_(&call->on_host, call->name, view);
  if (!call->status) call->status = ek_copy_any(call->on_host, view);
  if (call->status) return;
  hsize_t extent[EK_MAX_RANK] = {0};
  for (int d = 0; d < view.rank; d++) extent[d] = (hsize_t)view.extent[d];
  const hid_t space = ek_hdf5_own_(call, H5Screate_simple(view.rank, extent, NULL));
  const hid_t type = ek_hdf5_own_(call, ek_hdf5_type_(view.type, view.element_size));
  const hid_t links = ek_hdf5_own_(call, H5Pcreate(H5P_LINK_CREATE));
  if (!ek_hdf5_check_(call, H5Pset_create_intermediate_group(links, 1)) ||
      !ek_hdf5_check_(call, H5Pset_char_encoding(links, H5T_CSET_UTF8)))
    return;
  const hid_t dataset = ek_hdf5_own_(call, H5Dcreate_anon(location, type, space, properties, H5P_DEFAULT));
  if (!call->status && ek_hdf5_check_(call, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, call->on_host.data)))
    ek_hdf5_check_(call, H5Olink(dataset, location, call->name, links, H5P_DEFAULT));
}

/* Finds a dataset's type and extents. */
static inline ek_status ek_hdf5_describe_(ek_any_view *shape, hid_t stored, hid_t space) {
  const int rank = H5Sget_simple_extent_ndims(space);
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return ek_fail(EK_ERROR_FORMAT, "it has no shape.");
  if (rank > EK_MAX_RANK)
    return ek_fail(EK_ERROR_FORMAT, "its rank is over %d, the most that a view can have.", EK_MAX_RANK);
  const ek_hdf5_element_ *element = ek_hdf5_elements_();
  while (element->size && !ek_hdf5_holds_(stored, element->type, element->size)) element++;
  if (!element->size && H5Tget_class(stored) != H5T_OPAQUE)
    return ek_fail(EK_ERROR_FORMAT, "no view has its type, which is not one of NumPy's numbers. Read it with H5Dread.");
  hsize_t extent[EK_MAX_RANK] = {0};
  H5Sget_simple_extent_dims(space, extent, NULL);
  *shape = ek_any_shape(element->type, H5Tget_size(stored), rank, NULL);
  for (int d = 0; d < rank; d++) shape->extent[d] = (ek_index)extent[d];
  return EK_OK;
}

static inline ek_status ek_hdf5_match_(ek_any_view found, ek_any_view expected, bool converts) {
  const bool convertible = EK_IS_BUILTIN_TYPE_(found.type) && EK_IS_BUILTIN_TYPE_(expected.type);
  const bool differs = found.type != expected.type || found.element_size != expected.element_size;
  if (expected.element_size && differs && !(converts && convertible))
    return ek_fail(EK_ERROR_FORMAT, "it holds %s elements of %zu bytes, but the view has %s ones of %zu. %s",
                   ek_hdf5_type_name_(found.type), found.element_size, ek_hdf5_type_name_(expected.type),
                   expected.element_size,
                   convertible ? "Convert it with ek_load_hdf5_as." : "Only numbers can be converted.");
  if (expected.rank >= 0 && found.rank != expected.rank)
    return ek_fail(EK_ERROR_FORMAT, "it has rank %d, but the view has rank %d.", found.rank, expected.rank);
  return EK_OK;
}

/* Leaves the elements in call->on_host. */
static inline void ek_hdf5_read_(ek_hdf5_call_ *call, hid_t location, ek_any_view expected, bool converts) {
  const hid_t dataset = ek_hdf5_own_(call, H5Dopen2(location, call->name, H5P_DEFAULT));
  if (call->status) return;
  const hid_t stored = ek_hdf5_own_(call, H5Dget_type(dataset)), space = ek_hdf5_own_(call, H5Dget_space(dataset));
  ek_any_view shape = expected;
  if (!call->status) call->status = ek_hdf5_describe_(&shape, stored, space);
  if (!call->status) call->status = ek_hdf5_match_(shape, expected, converts);
  if (!call->status) call->status = ek_hdf5_alloc_(&call->on_host, call->name, shape);
  if (call->status) return;
  const hid_t type = shape.type ? ek_hdf5_own_(call, ek_hdf5_type_(shape.type, shape.element_size)) : stored;
  if (!ek_hdf5_check_(call, H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, call->on_host.data))) return;
  if (!expected.element_size || expected.type == shape.type) return;

  const ek_any_view original = call->on_host;
  call->status = ek_hdf5_alloc_(&call->on_host, call->name, ek_retype_(shape, expected));
  if (call->status) return;
  call->status = ek_convert_on_any(ek_host_exec(), call->on_host, original);
  if (call->status == EK_ERROR_ARGUMENT) call->status = EK_ERROR_FORMAT; /* a value does not fit */
  ek_release(original);
}

static inline ek_status ek_hdf5_load_(ek_any_view *view, hid_t location, const char *name, ek_exec *exec,
                                      ek_any_view expected, bool converts) {
  ek_hdf5_call_ call;
  if (!view) return ek_fail(EK_ERROR_ARGUMENT, "ek_load_hdf5: the pointer to the view is NULL.");
  if (!ek_hdf5_begin_(&call, "load", name)) return call.status;
  ek_hdf5_read_(&call, location, expected, converts);
  if (!call.status) call.status = ek_mirror_to_any(view, exec, call.on_host);
  return ek_hdf5_end_(&call);
}

#endif
