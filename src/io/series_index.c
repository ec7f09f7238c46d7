/* Reading and writing the index. The parser reads only the bytes that it is given. Times survive the text exactly,
 * whatever the program's locale. */
#include "io/series_index.h"

#include "base/error.h"
#include "io/plain_locale.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TITLE "einkorn-series"
#define BLANKS " \t"
enum { FORMAT = 1, LONGEST_LINE = 255, MOST_WORDS = EK_MAX_RANK + 2 };

bool ek_interval_is_valid(ek_interval time) {
  return isfinite(time.begin) && isfinite(time.end) && time.begin <= time.end;
}

int ek_interval_order(ek_interval a, ek_interval b) { return (b.end <= a.begin) - (a.end <= b.begin); }

static ek_status out_of_memory(void) {
  return ek_error_set(EK_ERROR_MEMORY, "there is no host memory left for the index.");
}

/* Adds to the array alone. */
static ek_status push(ek_series_index *index, ek_interval time) {
  if (index->count == EK_MOST_SNAPSHOTS)
    return ek_error_set(EK_ERROR_FORMAT, "a series holds at most %d snapshots. Start another.", EK_MOST_SNAPSHOTS);
  if (index->count == index->capacity) {
    const ek_index capacity = 2 * index->capacity + 16;
    ek_snapshot *const grown = realloc(index->snapshots, (size_t)capacity * sizeof *grown);
    if (!grown) return out_of_memory();
    index->snapshots = grown;
    index->capacity = capacity;
  }
  index->snapshots[index->count] = (ek_snapshot){time, index->count};
  index->count++;
  return EK_OK;
}

/* A total order among intervals that are apart. */
static int by_time(const void *a, const void *b) {
  return ek_interval_order(((const ek_snapshot *)a)->time, ((const ek_snapshot *)b)->time);
}

const ek_snapshot *ek_series_overlap(const ek_series_index *index, ek_interval time) {
  ek_snapshot *const *const found = tfind(&(ek_snapshot){time, 0}, &index->by_time, by_time);
  return found ? *found : NULL;
}

static void note_latest(ek_series_index *index, ek_index number) {
  if (!number || by_time(&index->snapshots[number], &index->snapshots[index->latest]) > 0) index->latest = number;
}

/* Enters a snapshot of the array in the tree, unless it overlaps one that is there. */
static ek_status enter(ek_series_index *index, ek_index number) {
  ek_snapshot *const copy = malloc(sizeof *copy);
  if (!copy) return out_of_memory();
  *copy = index->snapshots[number];
  ek_snapshot *const *const found = tsearch(copy, &index->by_time, by_time);
  if (found && *found == copy) {
    note_latest(index, number);
    return EK_OK; /* NOLINT(clang-analyzer-unix.Malloc): the tree owns the copy */
  }
  free(copy);
  if (!found) return out_of_memory();
  return ek_error_set(EK_ERROR_FORMAT, "snapshots %" PRId64 " and %" PRId64 " overlap in time.", (*found)->number,
                      number);
}

ek_status ek_series_add(ek_series_index *index, ek_interval time) {
  ek_status status = push(index, time);
  if (!status && (status = enter(index, index->count - 1))) index->count--;
  return status;
}

void ek_series_truncate(ek_series_index *index, ek_index count) {
  if (index->count == count) return;
  for (; index->count > count; index->count--) {
    const ek_snapshot *const copy = ek_series_overlap(index, index->snapshots[index->count - 1].time);
    if (!copy || copy->number != index->count - 1) continue; /* a row of a refused file, which was never entered */
    tdelete(copy, &index->by_time, by_time);
    free((void *)copy);
  }
  if (index->latest < count) return;
  for (ek_index number = 0; number < count; number++) note_latest(index, number);
}

void ek_series_index_free(ek_series_index *index) {
  tdestroy(index->by_time, free);
  free(index->snapshots);
  *index = (ek_series_index){0};
}

ek_status ek_series_sorted(ek_snapshot **sorted, const ek_series_index *index) {
  *sorted = calloc((size_t)index->count + 1, sizeof **sorted);
  if (!*sorted) return out_of_memory();
  for (ek_index k = 0; k < index->count; k++) (*sorted)[k] = index->snapshots[k];
  qsort(*sorted, (size_t)index->count, sizeof **sorted, by_time);
  return EK_OK;
}

/* One line, as its words before any '#', or after the '#' that it starts with. */
typedef struct line {
  char text[LONGEST_LINE + 1];
  bool is_comment;
  int count;
  const char *word[MOST_WORDS];
} line;

static ek_status split_line(line *words, const char *start, size_t length) {
  if (length > LONGEST_LINE || memchr(start, 0, length))
    return ek_error_set(EK_ERROR_FORMAT, "it is not UTF-8 text of at most %d bytes.", LONGEST_LINE);
  memcpy(words->text, start, length);
  words->text[length] = '\0';
  char *rest = words->text + strspn(words->text, BLANKS);
  words->is_comment = *rest == '#';
  rest += words->is_comment;
  rest[strcspn(rest, "#")] = '\0';
  words->count = 0;
  while (rest && words->count < MOST_WORDS) {
    const char *const word = strsep(&rest, BLANKS);
    if (*word) words->word[words->count++] = word;
  }
  return EK_OK;
}

static bool parse_whole(ek_index *number, const char *word) {
  char *end = NULL;
  errno = 0;
  *number = strtoll(word, &end, 10);
  return *word >= '0' && *word <= '9' && !*end && !errno;
}

static bool parse_time(double *time, const char *word) {
  char *end = NULL;
  *time = strtod(word, &end);
  return !*end;
}

static bool has_key(const line *words, const char *key) {
  return words->is_comment && words->count && !strcmp(words->word[0], key);
}

typedef struct parser {
  ek_series_index *index;
  bool has_title, has_shape;
  ek_index promised; /* by the count line; -1 before it */
} parser;

static ek_status parse_title(parser *state, const line *words) {
  ek_index format = 0;
  if (!has_key(words, TITLE) || words->count != 2 || !parse_whole(&format, words->word[1]))
    return ek_error_set(EK_ERROR_FORMAT, "an index starts with \"# " TITLE " %d\".", FORMAT);
  if (format != FORMAT)
    return ek_error_set(EK_ERROR_FORMAT, "its format is %" PRId64 ", and this version of Einkorn reads only format %d.",
                        format, FORMAT);
  state->has_title = true;
  return EK_OK;
}

static ek_status parse_comment(parser *state, const line *words) {
  ek_snapshot_form *const form = &state->index->form;
  bool valid = true;
  if (has_key(words, "count")) {
    valid = state->promised < 0 && words->count == 2 && parse_whole(&state->promised, words->word[1]);
  } else if (has_key(words, "dtype")) {
    ek_index size = 0;
    valid = !*form->dtype && words->count == 2 && strlen(words->word[1]) < sizeof form->dtype &&
            strchr("biufcV", *words->word[1]) && parse_whole(&size, words->word[1] + 1);
    if (valid) memcpy(form->dtype, words->word[1], strlen(words->word[1]));
  } else if (has_key(words, "shape")) {
    form->rank = words->count - 1;
    valid = !state->has_shape && form->rank <= EK_MAX_RANK;
    for (int d = 0; valid && d < form->rank; d++) valid = parse_whole(&form->extent[d], words->word[d + 1]);
    state->has_shape = true;
  }
  if (valid) return EK_OK;
  return ek_error_set(EK_ERROR_FORMAT,
                      "the %s is malformed, or given twice. Write it as in \"# count 3\", "
                      "\"# dtype f8\" and \"# shape 4 5\".",
                      words->word[0]);
}

static ek_status parse_row(ek_series_index *index, const line *words) {
  ek_index number = 0;
  ek_interval time;
  if (words->count != 3 || !parse_whole(&number, words->word[0]) || !parse_time(&time.begin, words->word[1]) ||
      !parse_time(&time.end, words->word[2]))
    return ek_error_set(EK_ERROR_FORMAT, "a row is a number, a begin and an end between blanks, as in \"0 0.5 1.5\".");
  if (number != index->count)
    return ek_error_set(EK_ERROR_FORMAT, "snapshot %" PRId64 " stands where %" PRId64 " should.", number, index->count);
  if (!ek_interval_is_valid(time))
    return ek_error_set(EK_ERROR_FORMAT, "the times %g and %g are not finite and in order.", time.begin, time.end);
  return push(index, time);
}

static ek_status parse_lines(parser *state, const char *at, const char *end) {
  for (long number = 1; at < end; number++) {
    const char *const start = at;
    while (at < end && *at != '\n' && *at != '\r') at++;
    line words;
    ek_status status = split_line(&words, start, (size_t)(at - start));
    if (!status && words.count)
      status = !state->has_title  ? parse_title(state, &words)
               : words.is_comment ? parse_comment(state, &words)
                                  : parse_row(state->index, &words);
    if (status) return ek_error_set(status, "line %ld: %s", number, ek_last_error());
    at += at < end && *at == '\r';
    at += at < end && *at == '\n';
  }
  return EK_OK;
}

static ek_status check_whole(const parser *state) {
  const ek_series_index *const index = state->index;
  if (!state->has_title) return ek_error_set(EK_ERROR_FORMAT, "it is empty.");
  if (state->promised < 0)
    return ek_error_set(EK_ERROR_FORMAT, "it lacks its last line, \"# count\". Is it truncated?");
  if (state->promised != index->count)
    return ek_error_set(EK_ERROR_FORMAT, "its count is %" PRId64 ", but it has %" PRId64 " rows.", state->promised,
                        index->count);
  if (index->count && (!*index->form.dtype || !state->has_shape))
    return ek_error_set(EK_ERROR_FORMAT, "it lacks the line \"# %s\".", state->has_shape ? "dtype" : "shape");
  return EK_OK;
}

/* Adds the text's rows to the index, or on failure none. */
static ek_status parse(parser state, const char *text, size_t size) {
  const ek_index first = state.index->count;
  const locale_t previous = ek_use_plain_locale();
  ek_status status = parse_lines(&state, text, text + size);
  ek_restore_locale(previous);
  if (!status) status = check_whole(&state);
  for (ek_index number = first; !status && number < state.index->count; number++) status = enter(state.index, number);
  if (status) ek_series_truncate(state.index, first);
  return status;
}

ek_status ek_series_parse(ek_series_index *index, const char *text, size_t size) {
  ek_series_index parsed = {0};
  const size_t mark = size >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
  const ek_status status = parse((parser){.index = &parsed, .promised = -1}, text + mark, size - mark);
  if (status)
    ek_series_index_free(&parsed);
  else
    *index = parsed;
  return status;
}

ek_status ek_series_parse_more(ek_series_index *index, const char *text, size_t size) {
  return parse((parser){.index = index, .has_title = true, .has_shape = true, .promised = -1}, text, size);
}

/* A time such as 0.1 keeps its short spelling. */
static void format_time(ek_text *text, double time) {
  char word[32];
  snprintf(word, sizeof word, "%.15g", time);
  if (strtod(word, NULL) != time) snprintf(word, sizeof word, "%.17g", time);
  ek_text_printf(text, " %s", word);
}

void ek_series_format_rows(ek_text *text, const ek_series_index *index, ek_index first) {
  const locale_t previous = ek_use_plain_locale();
  for (ek_index k = first; k < index->count; k++) {
    ek_text_printf(text, "%" PRId64, k);
    format_time(text, index->snapshots[k].time.begin);
    format_time(text, index->snapshots[k].time.end);
    ek_text_printf(text, "\n");
  }
  ek_restore_locale(previous);
}

void ek_series_format_count(ek_text *text, ek_index count) { ek_text_printf(text, "# count %" PRId64 "\n", count); }

void ek_series_format(ek_text *text, const ek_series_index *index) {
  ek_text_printf(text, "# " TITLE " %d\n", FORMAT);
  if (index->count) {
    ek_text_printf(text, "# dtype %s\n# shape", index->form.dtype);
    for (int d = 0; d < index->form.rank; d++) ek_text_printf(text, " %" PRId64, index->form.extent[d]);
    ek_text_printf(text, "\n# number begin end\n");
  }
  ek_series_format_rows(text, index, 0);
  ek_series_format_count(text, index->count);
}
