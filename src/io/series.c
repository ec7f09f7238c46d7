/* The public calls on a series. An append is a merge of one snapshot: both check everything against the index on disk,
 * write the new files under numbers that it does not have yet, and only then replace it. */
#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"
#include "io/npy_header.h"
#include "io/series_folder.h"

#include <einkorn/dual.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <einkorn/npy.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ek_series {
  pthread_mutex_t mutex; /* guards the index */
  ek_series_index index;
  bool writable;
  char folder[PATH_MAX]; /* absolute, so that the program may change its own */
};

static ek_snapshot_form form_of(const ek_any_view *view) {
  ek_snapshot_form form = {.rank = view->rank};
  snprintf(form.dtype, sizeof form.dtype, "%c%zu", ek_npy_kind(view->type), view->element_size);
  for (int d = 0; d < view->rank; d++) form.extent[d] = view->extent[d];
  return form;
}

static ek_status match_form(const ek_snapshot_form *stored, const ek_snapshot_form *other, const char *what,
                            ek_status failure) {
  if (!memcmp(stored, other, sizeof *stored)) return EK_OK;
  return ek_error_set(failure, "the index has the shape %s of %s, but %s has %s of %s. A series holds one shape.",
                      ek_describe_tuple(stored->extent, (int)stored->rank).text, stored->dtype, what,
                      ek_describe_tuple(other->extent, (int)other->rank).text, other->dtype);
}

/* The caller releases *view, even after a failure. */
static ek_status load(ek_any_view *view, const char *folder, const ek_snapshot_form *form, ek_index number,
                      ek_exec *exec, ek_any_view expected) {
  const ek_series_path path = ek_snapshot_path(folder, number);
  const ek_status status = ek_load_npy_any(view, path.text, exec, expected);
  if (status) return status;
  const ek_snapshot_form found = form_of(view);
  return match_form(form, &found, path.text, EK_ERROR_FORMAT);
}

/* Snapshots on their way in: the files of another folder, or else one view. */
typedef struct arrivals {
  ek_snapshot_form form;
  const ek_snapshot *snapshots; /* in order of time */
  ek_index count;
  const char *folder;
  ek_any_view view;
} arrivals;

/* The caller releases *view. An empty view that was never allocated has nothing to retain. */
static ek_status fetch(ek_any_view *view, const arrivals *from, ek_index k) {
  if (from->folder)
    return load(view, from->folder, &from->form, from->snapshots[k].number, ek_host_exec(), (ek_any_view){.rank = -1});
  if (from->view.handle) return ek_retain(view, from->view);
  *view = from->view;
  return EK_OK;
}

/* Compares bits, so NaN matches itself, in any two layouts. */
static ek_status match_data(const char *folder, const ek_snapshot *present, const arrivals *from, ek_index k) {
  ek_any_view arrival = {0}, stored = {0}, alike = {0};
  ek_status status = fetch(&arrival, from, k);
  if (!status) status = load(&stored, folder, &from->form, present->number, ek_host_exec(), arrival);
  if (!status) status = ek_mirror_new_any(&alike, stored);
  if (!status) status = ek_copy_any(alike, arrival);
  const size_t bytes = status ? 0 : (size_t)ek_count_of(&stored) * stored.element_size;
  if (bytes && alike.data && stored.data && memcmp(alike.data, stored.data, bytes) != 0)
    status = ek_error_set(EK_ERROR_CONFLICT,
                          "snapshot %" PRId64 " has other data for the time from %.17g to %.17g. Keep runs that differ "
                          "in separate series.",
                          present->number, present->time.begin, present->time.end);
  ek_release(arrival, stored, alike);
  return status;
}

static int by_overlap(const void *a, const void *b) {
  return ek_interval_order(((const ek_snapshot *)a)->time, ((const ek_snapshot *)b)->time);
}

/* Adds the new intervals to the index, and refuses a conflict. */
static ek_status admit(ek_series_index *index, const char *folder, const arrivals *from) {
  const size_t old_count = (size_t)index->count;
  if (!old_count) index->form = from->form;
  ek_snapshot *sorted = NULL;
  ek_status status = match_form(&index->form, &from->form, from->folder ? from->folder : "the view", EK_ERROR_CONFLICT);
  if (!status) status = ek_series_sorted(&sorted, index);
  for (ek_index k = 0; sorted && k < from->count && !status; k++) {
    const ek_interval time = from->snapshots[k].time;
    const ek_snapshot *const present = bsearch(&from->snapshots[k], sorted, old_count, sizeof *sorted, by_overlap);
    if (!present)
      status = ek_series_add(index, time);
    else if (ek_interval_equals(present->time, time))
      status = match_data(folder, present, from, k);
    else
      status = ek_error_set(EK_ERROR_CONFLICT,
                            "the time from %.17g to %.17g overlaps snapshot %" PRId64
                            ", from %.17g to %.17g. Intervals must be the same or apart.",
                            time.begin, time.end, present->number, present->time.begin, present->time.end);
  }
  free(sorted);
  return status;
}

/* Writes the files of the snapshots from `first` on, and the index; or leaves none of them. */
static ek_status store(const ek_series_index *index, ek_index first, const char *folder, int lock,
                       const arrivals *from) {
  ek_status status = EK_OK;
  ek_index next = first;
  for (ek_index k = 0; next < index->count && !status; k++) {
    if (!ek_interval_equals(from->snapshots[k].time, index->snapshots[next].time)) continue;
    ek_any_view view = {0};
    status = fetch(&view, from, k);
    if (!status) status = ek_save_npy_any(ek_snapshot_path(folder, next).text, view);
    next += !status;
    ek_release(view);
  }
  if (!status) status = ek_series_commit(index, folder, lock);
  while (status && next > first) unlink(ek_snapshot_path(folder, --next).text);
  return status;
}

static ek_status take_in(ek_series *series, const arrivals *from) {
  if (!series->writable) return ek_error_set(EK_ERROR_STATE, "it is open for reading. Open it with EK_WRITE.");
  ek_status status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  ek_series_index index = {0};
  int lock = -1;
  pthread_mutex_lock(&series->mutex);
  status = ek_series_lock(&lock, series->folder);
  if (!status) status = ek_series_read(&index, series->folder);
  const ek_index old_count = index.count;
  if (!status && from->count) status = admit(&index, series->folder, from);
  if (!status && index.count > old_count) status = store(&index, old_count, series->folder, lock, from);
  free(status ? index.snapshots : series->index.snapshots);
  if (!status) series->index = index;
  if (lock >= 0) ek_series_unlock(lock);
  pthread_mutex_unlock(&series->mutex);
  ek_pop_error_handler();
  return status;
}

static ek_status refuse_null(const char *call) {
  ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL. A series comes from ek_series_open.", call);
  return EK_ERROR_ARGUMENT;
}

ek_status ek_series_append_any(ek_series *series, double begin, double end, ek_any_view view) {
  static const char call[] = "ek_series_append";
  if (!series) return refuse_null(call);
  ek_status status = ek_check_view_(view, call);
  if (status) return status;
  const ek_snapshot snapshot = {{begin, end}, 0};
  if (ek_interval_is_valid(snapshot.time))
    status = take_in(series, &(arrivals){form_of(&view), &snapshot, 1, NULL, view});
  else
    status = ek_error_set(EK_ERROR_ARGUMENT, "the times %g and %g are not finite and in order.", begin, end);
  if (!status) return EK_OK;
  return ek_fail(status, "cannot append view \"%s\" to series \"%s\": %s", ek_label(view), series->folder,
                 ek_last_error());
}

ek_status ek_series_merge(ek_series *into, ek_series *from) {
  if (!into || !from) return refuse_null("ek_series_merge");
  ek_snapshot *sorted = NULL;
  pthread_mutex_lock(&from->mutex);
  ek_status status = ek_series_sorted(&sorted, &from->index);
  const arrivals all = {from->index.form, sorted, from->index.count, from->folder, {0}};
  pthread_mutex_unlock(&from->mutex);
  if (!status) status = take_in(into, &all);
  free(sorted);
  if (!status) return EK_OK;
  return ek_fail(status, "cannot merge series \"%s\" into \"%s\": %s", from->folder, into->folder, ek_last_error());
}

ek_status ek_series_open(ek_series **series, const char *folder, int access) {
  if (!series || !folder) return ek_fail(EK_ERROR_ARGUMENT, "ek_series_open was given NULL for its output or folder.");
  if (!access || access & ~(EK_READ | EK_WRITE))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_series_open: the access is %d. Give EK_READ, EK_WRITE or both.", access);
  ek_series *const opened = calloc(1, sizeof *opened);
  if (!opened) return ek_fail(EK_ERROR_MEMORY, "ek_series_open: there is no host memory left.");
  pthread_mutex_init(&opened->mutex, NULL);
  opened->writable = access & EK_WRITE;
  ek_status status = opened->writable ? ek_series_start(folder) : EK_OK;
  if (!status && !realpath(folder, opened->folder)) status = ek_error_set(EK_ERROR_IO, "%m.");
  if (!status && strlen(opened->folder) > EK_LONGEST_SERIES_FOLDER)
    status = ek_error_set(EK_ERROR_IO, "its path is too long.");
  if (!status) status = ek_series_read(&opened->index, opened->folder);
  if (status)
    ek_series_close(opened);
  else
    *series = opened;
  return status ? ek_fail(status, "cannot open series \"%s\": %s", folder, ek_last_error()) : EK_OK;
}

void ek_series_close(ek_series *series) {
  if (!series) return;
  pthread_mutex_destroy(&series->mutex);
  free(series->index.snapshots);
  free(series);
}

ek_index ek_series_count(ek_series *series) {
  if (!series) return refuse_null("ek_series_count"), 0;
  pthread_mutex_lock(&series->mutex);
  const ek_index count = series->index.count;
  pthread_mutex_unlock(&series->mutex);
  return count;
}

static ek_status look_up(ek_interval *time, ek_snapshot_form *form, ek_series *series, ek_index number,
                         const char *call) {
  if (!series || !time) return refuse_null(call);
  pthread_mutex_lock(&series->mutex);
  const ek_index count = series->index.count;
  const bool exists = number >= 0 && number < count;
  if (exists) *time = series->index.snapshots[number].time;
  if (form) *form = series->index.form;
  pthread_mutex_unlock(&series->mutex);
  if (exists) return EK_OK;
  return ek_fail(EK_ERROR_BOUNDS, "%s: series \"%s\" has no snapshot %" PRId64 ". It has %" PRId64 ", numbered from 0.",
                 call, series->folder, number, count);
}

ek_status ek_series_interval(ek_interval *interval, ek_series *series, ek_index number) {
  return look_up(interval, NULL, series, number, "ek_series_interval");
}

ek_index ek_series_find(ek_series *series, double time) {
  if (!series) return refuse_null("ek_series_find"), -1;
  ek_index found = -1;
  pthread_mutex_lock(&series->mutex);
  for (ek_index k = 0; k < series->index.count; k++) {
    const ek_interval own = series->index.snapshots[k].time;
    if (own.begin <= time && (time < own.end ? found < 0 : time == own.begin)) found = k;
  }
  pthread_mutex_unlock(&series->mutex);
  return found;
}

ek_index ek_series_latest(ek_series *series) {
  if (!series) return refuse_null("ek_series_latest"), -1;
  ek_index latest = -1;
  pthread_mutex_lock(&series->mutex);
  const ek_snapshot *const snapshots = series->index.snapshots;
  for (ek_index k = 0; k < series->index.count; k++)
    if (latest < 0 || ek_interval_order(snapshots[k].time, snapshots[latest].time) > 0) latest = k;
  pthread_mutex_unlock(&series->mutex);
  return latest;
}

ek_status ek_series_load_any(ek_any_view *view, ek_series *series, ek_index number, ek_exec *exec,
                             ek_any_view expected) {
  if (!view) return ek_fail(EK_ERROR_ARGUMENT, "ek_series_load: the pointer to the view is NULL.");
  ek_interval time;
  ek_snapshot_form form;
  ek_any_view loaded = {0};
  ek_status status = look_up(&time, &form, series, number, "ek_series_load");
  if (!status) status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = load(&loaded, series->folder, &form, number, exec, expected);
  if (status)
    ek_release(loaded);
  else
    *view = loaded;
  ek_pop_error_handler();
  return ek_error_raise(status);
}
