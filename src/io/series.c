/* The public calls on a series. An append is a merge of one snapshot. Both check the new snapshots against the index on
 * disk, write their files under new numbers, and only then add them to the index. */
#include "base/describe.h"
#include "base/error.h"
#include "base/registry.h"
#include "base/shape.h"
#include "io/npy_header.h"
#include "io/npy_save.h"
#include "io/series_folder.h"

#include <einkorn/dual.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <einkorn/npy.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What an ek_series handle names. */
typedef struct open_series {
  pthread_mutex_t mutex; /* guards `file` */
  ek_index_file file;
  bool writable;
  char folder[PATH_MAX]; /* absolute, so that the program may change its own */
} open_series;

/* Finds what the handle names, or raises the error. */
static ek_status find(open_series **self, const ek_series *series, const char *call) {
  if ((*self = ek_registry_find(series))) return EK_OK;
  if (!series) return ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL. A series comes from ek_series_open.", call);
  return ek_fail(EK_ERROR_STALE, "%s was given a series that has been closed, or that ek_series_open never made.",
                 call);
}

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

/* Adds the new intervals to the index in memory, and refuses a conflict. */
static ek_status add_intervals(ek_series_index *index, const char *folder, const arrivals *from) {
  if (!index->count) index->form = from->form;
  ek_status status = match_form(&index->form, &from->form, from->folder ? from->folder : "the view", EK_ERROR_CONFLICT);
  for (ek_index k = 0; k < from->count && !status; k++) {
    const ek_interval time = from->snapshots[k].time;
    const ek_snapshot *const present = ek_series_overlap(index, time);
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
  return status;
}

/* Writes arrival `k` as the file of a new snapshot. A file of that name is kept, and serves if it has the same data. */
static ek_status write_snapshot(const char *folder, const ek_snapshot *snapshot, const arrivals *from, ek_index k) {
  const ek_series_path draft = ek_draft_path(folder, snapshot->number);
  unlink(draft.text); /* clean-up misses a draft if the index has been edited, or there are no hard links */
  ek_any_view view = {0};
  ek_status status = fetch(&view, from, k);
  if (!status && (status = ek_npy_write(draft.text, view, ek_create_file)))
    ek_error_set(status, "%s: %s", ek_snapshot_path(folder, snapshot->number).text, ek_last_error());
  ek_release(view);
  if (!status) status = ek_series_publish(folder, snapshot->number);
  if (status != EK_ERROR_CONFLICT) return status;
  status = match_data(folder, snapshot, from, k);
  if (!status || status == EK_ERROR_MEMORY) return status;
  return ek_error_set(EK_ERROR_CONFLICT,
                      "%s has other data, and " EK_INDEX_NAME " does not list it. Restore an index that does, or move "
                      "the file away.",
                      ek_snapshot_path(folder, snapshot->number).text);
}

/* Writes the files of the snapshots from number `first` on, and then their rows. Not every file system can flush a
 * folder, so those results are ignored. */
static ek_status store(open_series *self, ek_index first, int lock, const arrivals *from) {
  const ek_series_index *const index = &self->file.index;
  const ek_series_path path = ek_index_path(self->folder);
  ek_status status = EK_OK;
  for (ek_index k = 0, next = first; next < index->count && !status; k++)
    if (ek_interval_equals(from->snapshots[k].time, index->snapshots[next].time))
      status = write_snapshot(self->folder, &index->snapshots[next++], from, k);
  if (status) {
    ek_series_clean_up(self->folder, first);
    return status;
  }
  (void)fsync(lock);
  status = ek_index_file_write(&self->file, path.text, first);
  (void)fsync(lock);

  /* If the file cannot be read after a failure, it is left to the next writer to clean up. */
  const bool count_is_known = !status || !ek_index_file_read(&self->file, path.text);
  if (count_is_known) ek_series_clean_up(self->folder, index->count);
  return count_is_known && index->count > first ? EK_OK : status;
}

/* With both locks held. */
static ek_status append_locked(open_series *self, int lock, const arrivals *from) {
  ek_series_index *const index = &self->file.index;
  ek_status status = ek_index_file_read(&self->file, ek_index_path(self->folder).text);
  if (status) return status;
  const ek_index first = index->count;
  ek_series_clean_up(self->folder, first);
  if (from->count) status = add_intervals(index, self->folder, from);
  if (!status && index->count > first) status = store(self, first, lock, from);
  if (status) ek_series_truncate(index, first);
  return status;
}

static ek_status append_all(open_series *self, const arrivals *from) {
  if (!self->writable) return ek_error_set(EK_ERROR_STATE, "it is open for reading. Open it with EK_WRITE.");
  ek_status status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  int lock = -1;
  pthread_mutex_lock(&self->mutex);
  status = ek_series_lock(&lock, self->folder);
  if (!status) {
    status = append_locked(self, lock, from);
    ek_series_unlock(lock);
  }
  pthread_mutex_unlock(&self->mutex);
  ek_pop_error_handler();
  return status;
}

ek_status ek_series_append_any(ek_series *series, double begin, double end, ek_any_view view) {
  static const char call[] = "ek_series_append";
  open_series *self;
  ek_status status = find(&self, series, call);
  if (!status) status = ek_check_view_(view, call);
  if (status) return status;
  const ek_snapshot snapshot = {{begin, end}, 0};
  if (ek_interval_is_valid(snapshot.time))
    status = append_all(self, &(arrivals){form_of(&view), &snapshot, 1, NULL, view});
  else
    status = ek_error_set(EK_ERROR_ARGUMENT, "the times %g and %g are not finite and in order.", begin, end);
  if (!status) return EK_OK;
  return ek_fail(status, "cannot append view \"%s\" to series \"%s\": %s", ek_label(view), self->folder,
                 ek_last_error());
}

ek_status ek_series_merge(ek_series *into, ek_series *from) {
  open_series *target, *source;
  ek_status status = find(&target, into, "ek_series_merge");
  if (!status) status = find(&source, from, "ek_series_merge");
  if (status) return status;
  ek_snapshot *sorted = NULL;
  pthread_mutex_lock(&source->mutex);
  status = ek_series_sorted(&sorted, &source->file.index);
  const arrivals all = {source->file.index.form, sorted, source->file.index.count, source->folder, {0}};
  pthread_mutex_unlock(&source->mutex);
  if (!status) status = append_all(target, &all);
  free(sorted);
  if (!status) return EK_OK;
  return ek_fail(status, "cannot merge series \"%s\" into \"%s\": %s", source->folder, target->folder, ek_last_error());
}

static void destroy(open_series *self) {
  pthread_mutex_destroy(&self->mutex);
  ek_series_index_free(&self->file.index);
  free(self);
}

ek_status ek_series_open(ek_series **series, const char *folder, int access) {
  if (!series || !folder) return ek_fail(EK_ERROR_ARGUMENT, "ek_series_open was given NULL for its output or folder.");
  if (!access || access & ~(EK_READ | EK_WRITE))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_series_open: the access is %d. Give EK_READ, EK_WRITE or both.", access);
  open_series *const self = calloc(1, sizeof *self);
  if (!self) return ek_fail(EK_ERROR_MEMORY, "ek_series_open: there is no host memory left.");
  pthread_mutex_init(&self->mutex, NULL);
  self->writable = access & EK_WRITE;
  ek_status status = self->writable ? ek_series_start(folder) : EK_OK;
  if (!status && !realpath(folder, self->folder)) status = ek_system_error();
  if (!status && strlen(self->folder) > EK_LONGEST_SERIES_FOLDER)
    status = ek_error_set(EK_ERROR_IO, "its path is too long.");
  if (!status) status = ek_series_read(&self->file, self->folder);
  ek_series *const handle = status ? NULL : ek_registry_add(self);
  if (handle) {
    *series = handle;
    return EK_OK;
  }
  destroy(self);
  if (!status) status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory left.");
  return ek_fail(status, "cannot open series \"%s\": %s", folder, ek_last_error());
}

void ek_series_close(ek_series *series) {
  open_series *self;
  if (series && !find(&self, series, "ek_series_close") && ek_registry_remove(series)) destroy(self);
}

ek_index ek_series_count(ek_series *series) {
  open_series *self;
  if (find(&self, series, "ek_series_count")) return 0;
  pthread_mutex_lock(&self->mutex);
  const ek_index count = self->file.index.count;
  pthread_mutex_unlock(&self->mutex);
  return count;
}

/* Either output may be NULL. */
static ek_status look_up(ek_interval *time, ek_snapshot_form *form, open_series *self, ek_index number,
                         const char *call) {
  pthread_mutex_lock(&self->mutex);
  const ek_index count = self->file.index.count;
  const bool exists = number >= 0 && number < count;
  if (exists && time) *time = self->file.index.snapshots[number].time;
  if (form) *form = self->file.index.form;
  pthread_mutex_unlock(&self->mutex);
  if (exists) return EK_OK;
  return ek_fail(EK_ERROR_BOUNDS, "%s: series \"%s\" has no snapshot %" PRId64 ". It has %" PRId64 ", numbered from 0.",
                 call, self->folder, number, count);
}

ek_status ek_series_interval(ek_interval *interval, ek_series *series, ek_index number) {
  static const char call[] = "ek_series_interval";
  if (!interval) return ek_fail_null(call, "the interval");
  open_series *self;
  const ek_status status = find(&self, series, call);
  return status ? status : look_up(interval, NULL, self, number, call);
}

/* An instant overlaps itself and an interval that it is strictly inside. One that begins with it needs a second
 * look. */
ek_index ek_series_find(ek_series *series, double time) {
  open_series *self;
  if (find(&self, series, "ek_series_find") || !isfinite(time)) return -1;
  pthread_mutex_lock(&self->mutex);
  const ek_snapshot *found = ek_series_overlap(&self->file.index, (ek_interval){time, time});
  if (!found) found = ek_series_overlap(&self->file.index, (ek_interval){time, nextafter(time, HUGE_VAL)});
  const ek_index number = found ? found->number : -1;
  pthread_mutex_unlock(&self->mutex);
  return number;
}

ek_index ek_series_latest(ek_series *series) {
  open_series *self;
  if (find(&self, series, "ek_series_latest")) return -1;
  pthread_mutex_lock(&self->mutex);
  const ek_index latest = self->file.index.count ? self->file.index.latest : -1;
  pthread_mutex_unlock(&self->mutex);
  return latest;
}

ek_status ek_series_load_any(ek_any_view *view, ek_series *series, ek_index number, ek_exec *exec,
                             ek_any_view expected) {
  static const char call[] = "ek_series_load";
  if (!view) return ek_fail_null(call, "the view");
  open_series *self;
  ek_snapshot_form form;
  ek_any_view loaded = {0};
  ek_status status = find(&self, series, call);
  if (!status) status = look_up(NULL, &form, self, number, call);
  if (!status) status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = load(&loaded, self->folder, &form, number, exec, expected);
  if (status)
    ek_release(loaded);
  else
    *view = loaded;
  ek_pop_error_handler();
  return ek_error_raise(status);
}
