/* Reading and writing the header, a Python dictionary with three keys. The parser reads only the bytes that it is
 * given, allocates nothing and does not recurse. */
#include "io/npy_header.h"

#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = 6, VERSION_SIZE = 2, WORD_SIZE = 32 };

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
enum { HOST_ORDER = '<', OTHER_ORDER = '>' };
#else
enum { HOST_ORDER = '>', OTHER_ORDER = '<' };
#endif

/* Whatever is not here is NumPy's void type, 'V'. */
static const struct {
  ek_type type;
  char kind;
  size_t size;
} types[] = {
    {EK_TYPE_BOOL, 'b', 1},          {EK_TYPE_INT8, 'i', 1},
    {EK_TYPE_UINT8, 'u', 1},         {EK_TYPE_INT16, 'i', 2},
    {EK_TYPE_UINT16, 'u', 2},        {EK_TYPE_INT32, 'i', 4},
    {EK_TYPE_UINT32, 'u', 4},        {EK_TYPE_INT64, 'i', 8},
    {EK_TYPE_UINT64, 'u', 8},        {EK_TYPE_HALF, 'f', 2},
    {EK_TYPE_FLOAT, 'f', 4},         {EK_TYPE_DOUBLE, 'f', 8},
    {EK_TYPE_COMPLEX_FLOAT, 'c', 8}, {EK_TYPE_COMPLEX_DOUBLE, 'c', 16},
};
enum { TYPE_COUNT = sizeof types / sizeof *types };

typedef struct cursor {
  const unsigned char *start, *at, *end;
} cursor;

static bool one_of(const cursor *c, const char *letters) { return c->at < c->end && *c->at && strchr(letters, *c->at); }

static void skip_space(cursor *c) {
  while (one_of(c, " \t\r\n")) c->at++;
}

static bool take(cursor *c, const char *word) {
  skip_space(c);
  const size_t length = strlen(word);
  if ((size_t)(c->end - c->at) < length || memcmp(c->at, word, length) != 0) return false;
  c->at += length;
  return true;
}

static ek_status expected(const cursor *c, const char *what) {
  return ek_error_set(EK_ERROR_FORMAT, "its header is damaged: %s should be at byte %td.", what, c->at - c->start);
}

/* A short quoted string of printable ASCII. */
static bool take_string(char word[WORD_SIZE], cursor *c) {
  skip_space(c);
  if (!one_of(c, "'\"")) return false;
  const unsigned char *const open = c->at;
  for (int n = 0; n < WORD_SIZE && open + 1 + n < c->end && open[1 + n] >= ' ' && open[1 + n] <= '~'; n++) {
    word[n] = (char)open[1 + n];
    if (open[1 + n] != *open) continue;
    word[n] = '\0';
    c->at += n + 2;
    return true;
  }
  return false;
}

static bool take_number(ek_index *number, cursor *c) {
  skip_space(c);
  cursor after = *c;
  for (*number = 0; one_of(&after, "0123456789"); after.at++)
    if (__builtin_mul_overflow(*number, 10, number) || __builtin_add_overflow(*number, *after.at - '0', number))
      return false;
  if (after.at == c->at) return false;
  *c = after;
  return true;
}

static ek_status parse_type(ek_npy_header *header, cursor *c) {
  char word[WORD_SIZE];
  if (take(c, "["))
    return ek_error_set(EK_ERROR_FORMAT, "it holds records with named fields. Save each field as an array of its own, "
                                         "or the records as a.view('V' + str(a.itemsize)).");
  if (!take_string(word, c)) return expected(c, "a type such as '<f8'");

  const unsigned char *const letters = (const unsigned char *)word;
  cursor inside = {letters, letters, letters + strlen(word)};
  if (one_of(&inside, "<>|=")) inside.at++;
  const char kind = (char)(inside.at < inside.end ? *inside.at++ : 0);
  ek_index size = 0;
  const bool sized = take_number(&size, &inside) && inside.at == inside.end && size > 0;
  header->shape.element_size = (size_t)size;
  if (sized && kind == 'V') return EK_OK;
  for (int k = 0; sized && k < TYPE_COUNT; k++) {
    if (types[k].kind != kind || types[k].size != (size_t)size) continue;
    header->shape.type = types[k].type;
    header->swapped = word[0] == OTHER_ORDER;
    return EK_OK;
  }
  return ek_error_set(EK_ERROR_FORMAT, "no view has its element type, '%s'. Convert it with NumPy's astype.", word);
}

static ek_status parse_order(ek_npy_header *header, cursor *c) {
  header->layout = take(c, "True") ? EK_LEFT : EK_RIGHT;
  return header->layout == EK_LEFT || take(c, "False") ? EK_OK : expected(c, "True or False");
}

static ek_status parse_shape(ek_npy_header *header, cursor *c) {
  ek_any_view *const shape = &header->shape;
  if (!take(c, "(")) return expected(c, "a shape in parentheses");
  for (bool more = true; !take(c, ")"); more = take(c, ",")) {
    if (!more) return expected(c, "',' or ')'");
    if (shape->rank == EK_MAX_RANK)
      return ek_error_set(EK_ERROR_FORMAT, "its rank is over %d, the most that a view can have.", EK_MAX_RANK);
    if (!take_number(&shape->extent[shape->rank++], c)) return expected(c, "an extent from 0 to 2^63 - 1");
    take(c, "L"); /* Python 2 */
  }
  return EK_OK;
}

static ek_status parse_dictionary(ek_npy_header *header, cursor *c) {
  static const struct {
    const char *name;
    ek_status (*parse)(ek_npy_header *header, cursor *c);
  } keys[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
  enum { KEY_COUNT = sizeof keys / sizeof *keys };
  bool seen[KEY_COUNT] = {false};

  if (!take(c, "{")) return expected(c, "'{'");
  for (bool more = true; !take(c, "}"); more = take(c, ",")) {
    char name[WORD_SIZE];
    if (!more) return expected(c, "',' or '}'");
    if (!take_string(name, c) || !take(c, ":")) return expected(c, "a key and a colon");
    int k = 0;
    while (k < KEY_COUNT && strcmp(name, keys[k].name) != 0) k++;
    if (k == KEY_COUNT || seen[k])
      return ek_error_set(EK_ERROR_FORMAT, "its header has an unknown or repeated key, '%s'.", name);
    seen[k] = true;
    const ek_status status = keys[k].parse(header, c);
    if (status) return status;
  }
  for (int k = 0; k < KEY_COUNT; k++)
    if (!seen[k]) return ek_error_set(EK_ERROR_FORMAT, "its header lacks the key '%s'.", keys[k].name);
  skip_space(c);
  /* A transfer in text mode moves that newline, and every element after it. */
  return c->at == c->end && c->end[-1] == '\n' ? EK_OK : expected(c, "the newline that ends it");
}

static ek_status find_dictionary(cursor *c, const unsigned char *bytes, size_t count) {
  if (count >= 2 && memcmp(bytes, "PK", 2) == 0)
    return ek_error_set(EK_ERROR_FORMAT, "it is a zip archive, such as a .npz. Unzip it to get its .npy files.");
  if (count < MAGIC_SIZE || memcmp(bytes, magic, MAGIC_SIZE) != 0)
    return ek_error_set(EK_ERROR_FORMAT, "it is %s. Write it with numpy.save.", count ? "not a .npy file" : "empty");

  const size_t length_at = MAGIC_SIZE + VERSION_SIZE;
  size_t start = length_at + 2, length = 0;
  if (count >= length_at) {
    const int major = bytes[MAGIC_SIZE], minor = bytes[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor)
      return ek_error_set(EK_ERROR_FORMAT, "its format version is %d.%d. Versions 1.0 to 3.0 can be read.", major,
                          minor);
    if (major > 1) start += 2;
  }
  for (size_t k = start; count >= start && k > length_at; k--) length = length << 8 | bytes[k - 1];
  if (start + length > EK_NPY_LONGEST_HEADER)
    return ek_error_set(EK_ERROR_FORMAT, "its header claims %zu bytes, and the limit is %d.", start + length,
                        EK_NPY_LONGEST_HEADER);
  if (start + length > count)
    return ek_error_set(EK_ERROR_FORMAT, "it is truncated: it ends at byte %zu, inside its header.", count);
  *c = (cursor){bytes, bytes + start, bytes + start + length};
  return EK_OK;
}

ek_status ek_npy_parse(ek_npy_header *header, const unsigned char *bytes, size_t count) {
  ek_npy_header found = {0};
  cursor c = {bytes, bytes, bytes};
  ek_status status = find_dictionary(&c, bytes, count);
  if (!status) status = parse_dictionary(&found, &c);
  if (status) return status;
  if (ek_lay_out(&found.shape, &found.data_size, ek_order_for(found.layout, found.shape.rank), false, ""))
    return ek_error_set(EK_ERROR_FORMAT, "its header claims the shape %s of %zu-byte elements, which no file can hold.",
                        ek_describe_tuple(found.shape.extent, found.shape.rank).text, found.shape.element_size);
  found.size = (size_t)(c.end - bytes);
  *header = found;
  return EK_OK;
}

char ek_npy_kind(ek_type type) {
  for (int k = 0; k < TYPE_COUNT; k++)
    if (types[k].type == type) return types[k].kind;
  return 'V';
}

size_t ek_npy_format(char text[EK_NPY_WRITTEN_HEADER], const ek_any_view *shape, ek_layout layout) {
  enum { START = MAGIC_SIZE + VERSION_SIZE + 2, ALIGNMENT = 64 };
  const char kind = ek_npy_kind(shape->type);
  ek_description extents = ek_describe_tuple(shape->extent, shape->rank);
  if (shape->rank == 1) snprintf(extents.text, sizeof extents.text, "(%" PRId64 ",)", shape->extent[0]);

  const size_t used = START + (size_t)snprintf(text + START, EK_NPY_WRITTEN_HEADER - START,
                                               "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': %s, }",
                                               kind == 'V' || shape->element_size == 1 ? '|' : HOST_ORDER, kind,
                                               shape->element_size, layout == EK_LEFT ? "True" : "False", extents.text);
  const size_t size = (used / ALIGNMENT + 1) * ALIGNMENT;
  const unsigned char version_and_length[] = {1, 0, (unsigned char)(size - START),
                                              (unsigned char)((size - START) >> 8)};
  memcpy(text, magic, MAGIC_SIZE);
  memcpy(text + MAGIC_SIZE, version_and_length, sizeof version_and_length);
  memset(text + used, ' ', size - used);
  text[size - 1] = '\n';
  return size;
}
