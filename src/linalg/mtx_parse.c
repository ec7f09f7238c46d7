/* A file is read a line at a time, into a buffer of fixed size. Lines may end in LF, CRLF or CR. Blank lines, and
 * comments of any length, may stand anywhere after the banner. */
#include "mtx_parse.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1024, MOST_WORDS = 5 }; /* the format's limit, and the banner's length */

/* The choices of the banner, each in the order of its words below. */
enum { COORDINATE, ARRAY };
enum { REAL, DOUBLE, PATTERN, INTEGER, UNSIGNED_INTEGER };
enum { GENERAL, SYMMETRIC, HERMITIAN, SKEW_SYMMETRIC };
static const char *const formats[] = {"coordinate", "array", NULL};
static const char *const fields[] = {"real", "double", "pattern", "integer", "unsigned-integer", NULL};
static const char *const symmetries[] = {"general", "symmetric", "hermitian", "skew-symmetric", NULL};

typedef struct parser {
  ek_mtx *matrix;
  FILE *file;
  ek_type type;
  ek_status status;
  int format, field, symmetry;
  ek_index capacity;
  int triangle; /* of a symmetric file's entries so far: 1 for the lower, -1 for the upper */

  bool after_return; /* the last line ended in CR, which an LF may follow */
  char line[LONGEST_LINE + 1];
  const char *words[MOST_WORDS + 1];
  int word_count; /* one more than the most stands for any more */
} parser;

/* Keeps the first failure, and returns false. Quoted text may hold any bytes, so only ASCII is kept. */
__attribute__((format(printf, 3, 4))) static bool fail(parser *p, ek_status status, const char *format, ...) {
  if (p->status) return false;
  p->status = status;
  va_list values;
  va_start(values, format);
  (void)vsnprintf(p->matrix->problem, sizeof p->matrix->problem, format, values);
  va_end(values);
  for (char *c = p->matrix->problem; *c; c++)
    if (*c < ' ' || *c > '~') *c = '?';
  return false;
}

#define REFUSE(p, ...) fail(p, EK_ERROR_FORMAT, __VA_ARGS__)

static void split_words(parser *p) {
  char *rest = p->line;
  for (p->word_count = 0; p->word_count <= MOST_WORDS; p->word_count++) {
    while (*rest == ' ' || *rest == '\t') rest++;
    if (!*rest) break;
    p->words[p->word_count] = rest;
    while (*rest && *rest != ' ' && *rest != '\t') rest++;
    if (*rest) *rest++ = '\0';
  }
}

static bool refuse_binary(parser *p, size_t length) {
  const bool first = p->matrix->line == 1;
  if (first && length >= 2 && !memcmp(p->line, "\x1F\x8B", 2))
    return REFUSE(p, "the file is compressed. Unpack it with gunzip or tar.");
  return REFUSE(p, "it holds a zero byte, so the file is binary or UTF-16. Save it as ASCII or UTF-8 text.");
}

/* Reads a line into words, less any comment. False at the end of the file, or on a failure. */
static bool read_line(parser *p, bool has_comments) {
  int c = getc_unlocked(p->file);
  if (c == '\n' && p->after_return) c = getc_unlocked(p->file);
  const bool exists = c != EOF;
  p->matrix->line += exists;
  size_t length = 0;
  for (bool in_comment = false; c != '\n' && c != '\r' && c != EOF; c = getc_unlocked(p->file)) {
    if (!c) return refuse_binary(p, length);
    in_comment |= has_comments && c == '%';
    if (in_comment) continue;
    if (length == LONGEST_LINE)
      return REFUSE(p, "it has over %d characters, which is the format's limit.", LONGEST_LINE);
    p->line[length++] = (char)c;
  }
  if (c == EOF && ferror(p->file)) return fail(p, EK_ERROR_IO, "%s.", strerror(errno));
  p->after_return = c == '\r';
  p->line[length] = '\0';
  if (p->matrix->line == 1 && !strncmp(p->line, "\xEF\xBB\xBF", 3)) memset(p->line, ' ', 3); /* a byte-order mark */
  split_words(p);
  return exists;
}

static bool read_words(parser *p, bool has_comments) {
  while (read_line(p, has_comments))
    if (p->word_count) return true;
  return false;
}

static bool choose(parser *p, int *choice, const char *word, const char *const *names, const char *what,
                   const char *known) {
  for (*choice = 0; names[*choice]; ++*choice)
    if (!strcasecmp(word, names[*choice])) return true;
  return REFUSE(p, "the %s is \"%.40s\", and must be %s.", what, word, known);
}

static bool read_banner(parser *p) {
  if (!read_words(p, false)) return REFUSE(p, "the file is empty.");
  const char *const *const word = p->words;
  if (p->word_count != MOST_WORDS || *word[0] != '%' ||
      strcasecmp(word[0] + strspn(word[0], "%"), "MatrixMarket") != 0 || strcasecmp(word[1], "matrix") != 0)
    return REFUSE(
        p, "a Matrix Market file starts with a line such as \"%%%%MatrixMarket matrix coordinate real general\".");
  if (!choose(p, &p->format, word[2], formats, "format", "coordinate or array") ||
      !choose(p, &p->field, word[3], fields, "field", "real, integer or pattern") ||
      !choose(p, &p->symmetry, word[4], symmetries, "symmetry", "general, symmetric or skew-symmetric"))
    return false;
  return p->format != ARRAY || p->field != PATTERN || REFUSE(p, "an array has values, so it cannot be a pattern.");
}

static bool parse_integer(parser *p, ek_index *number, const char *word, const char *what, ek_index least,
                          ek_index most) {
  char *end = NULL;
  errno = 0;
  *number = strtoll(word, &end, 10);
  if (!*end && !errno && *number >= least && *number <= most) return true;
  return REFUSE(p, "%s is \"%.40s\", and must be a whole number from %" PRId64 " to %" PRId64 ".", what, word, least,
                most);
}

/* Gives the number of lines of entries that must follow. */
static bool read_size(parser *p, ek_index *lines) {
  ek_mtx *const m = p->matrix;
  if (!read_words(p, true)) return REFUSE(p, "the file ends before the line with its size.");
  if (p->word_count != (p->format == ARRAY ? 2 : 3))
    return REFUSE(p, "this line must hold the numbers of %s.",
                  p->format == ARRAY ? "rows and columns" : "rows, columns and entries");
  if (!parse_integer(p, &m->rows, p->words[0], "the number of rows", 0, INT32_MAX) ||
      !parse_integer(p, &m->columns, p->words[1], "the number of columns", 0, INT32_MAX))
    return false;
  if (p->symmetry != GENERAL && m->rows != m->columns)
    return REFUSE(p, "a %s matrix is square, but this is %" PRId64 " by %" PRId64 ".", symmetries[p->symmetry], m->rows,
                  m->columns);
  if (p->format == COORDINATE) return parse_integer(p, lines, p->words[2], "the number of entries", 0, INT64_MAX);
  *lines = p->symmetry == GENERAL ? m->rows * m->columns
                                  : m->rows * (m->rows + (p->symmetry == SKEW_SYMMETRIC ? -1 : 1)) / 2;
  return true;
}

/* strtod, which also takes Fortran's D before an exponent. False unless the whole word is a number. */
static bool to_double(double *value, const char *word) {
  char copy[LONGEST_LINE + 1], *end = NULL;
  errno = 0;
  *value = strtod(word, &end);
  if (*end != 'D' && *end != 'd') return !*end;
  (void)snprintf(copy, sizeof copy, "%.*se%s", (int)(end - word), word, end + 1);
  errno = 0;
  *value = strtod(copy, &end);
  return !*end;
}

static bool parse_value(parser *p, double *value, const char *word) {
  if (!to_double(value, word)) return REFUSE(p, "the value \"%.40s\" is not a number.", word);
  if (p->field >= INTEGER && *value != floor(*value))
    return REFUSE(p, "the value \"%.40s\" is not an integer, which the first line says it is.", word);
  const bool is_float = p->type == EK_TYPE_FLOAT;
  const bool overflows = isinf(*value) ? errno == ERANGE : is_float && fabs(*value) >= 0x1.ffffffp127;
  return !overflows || REFUSE(p, "the value \"%.40s\" is too large for a %s.", word, is_float ? "float" : "double");
}

static bool append(parser *p, ek_index row, ek_index column, double value) {
  ek_mtx *const m = p->matrix;
  if (m->count == p->capacity) {
    p->capacity += p->capacity / 2 + 256;
    ek_mtx_entry *const entries = realloc(m->entries, (size_t)p->capacity * sizeof *entries);
    if (!entries)
      return fail(p, EK_ERROR_MEMORY, "there is no host memory for more than %" PRId64 " entries.", m->count);
    m->entries = entries;
  }
  ek_mtx_entry *const entry = &m->entries[m->count++];
  entry->row = (int32_t)row, entry->column = (int32_t)column;
  if (p->type == EK_TYPE_FLOAT)
    entry->value.narrow = (float)value;
  else
    entry->value.wide = value;
  return true;
}

/* A file that says it is symmetric, and yet lists both triangles, would have them doubled. */
static bool add_entry(parser *p, ek_index row, ek_index column, double value) {
  const int triangle = (row > column) - (row < column);
  const bool skew = p->symmetry == SKEW_SYMMETRIC;
  if (skew && !triangle && value != 0) return REFUSE(p, "a skew-symmetric matrix has only zeros on its diagonal.");
  if (p->symmetry == GENERAL || !triangle) return append(p, row, column, value);
  if (triangle == -p->triangle)
    return REFUSE(p, "a %s file lists one triangle, but this entry is in the other. If it lists both, call it general.",
                  symmetries[p->symmetry]);
  p->triangle = triangle;
  return append(p, row, column, value) && append(p, column, row, skew ? -value : value);
}

static bool read_coordinates(parser *p) {
  const bool has_value = p->field != PATTERN;
  if (p->word_count != 2 + has_value)
    return REFUSE(p, "an entry must be %s.", has_value ? "a row, a column and a value" : "a row and a column");
  ek_index row = 0, column = 0;
  double value = 1;
  return parse_integer(p, &row, p->words[0], "the row", 1, p->matrix->rows) &&
         parse_integer(p, &column, p->words[1], "the column", 1, p->matrix->columns) &&
         (!has_value || parse_value(p, &value, p->words[2])) && add_entry(p, row - 1, column - 1, value);
}

/* An array runs down each column in turn, from the diagonal if it is symmetric and from below that if it is skew. */
static ek_index first_row(const parser *p, ek_index column) {
  return p->symmetry == GENERAL ? 0 : column + (p->symmetry == SKEW_SYMMETRIC);
}

static bool read_element(parser *p, ek_index *row, ek_index *column) {
  double value = 0;
  if (p->word_count != 1) return REFUSE(p, "an array has one value on each line.");
  if (!parse_value(p, &value, p->words[0]) || (value != 0 && !add_entry(p, *row, *column, value))) return false;
  if (++*row == p->matrix->rows) *row = first_row(p, ++*column);
  return true;
}

static void read_matrix(parser *p) {
  ek_index lines = 0;
  if (!read_banner(p) || !read_size(p, &lines)) return;
  const ek_index size_line = p->matrix->line;
  for (ek_index k = 0, column = 0, row = first_row(p, 0); k < lines && !p->status; k++) {
    if (!read_words(p, true))
      REFUSE(p, "the file ends after %" PRId64 " of the %" PRId64 " entries that line %" PRId64 " promises.", k, lines,
             size_line);
    else if (p->format == ARRAY)
      read_element(p, &row, &column);
    else
      read_coordinates(p);
  }
  if (!p->status && read_words(p, true))
    REFUSE(p, "the file goes on after the %" PRId64 " entries that line %" PRId64 " promises.", lines, size_line);
}

ek_status ek_mtx_parse(ek_mtx *matrix, FILE *file, ek_type type) {
  *matrix = (ek_mtx){0};
  parser p = {.matrix = matrix, .file = file, .type = type};
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
  read_matrix(&p);
  uselocale(own);
  if (plain) freelocale(plain);
  if (!matrix->line) matrix->line = 1;
  return p.status;
}
