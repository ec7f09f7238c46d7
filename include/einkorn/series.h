/* Snapshots of a view over time: a folder of .npy files, and a text index that NumPy reads. All have one element type
 * and shape, and no two intervals overlap. A snapshot's number never changes, so numbers need not follow time.
 *
 * An append or a merge happens whole or not at all, even if the process is killed. Threads and processes may write to
 * one folder at once. An open series shows the folder as it was at the open, or at its own latest append or merge.
 * No call replaces or removes a file that a series writer did not make. */
#ifndef EK_SERIES_H
#define EK_SERIES_H

#include <einkorn/view.h>

#include <einkorn/kernel/params.h>

/* Waits for every queue, and stores any view for the time from `begin` up to `end`, or for one instant if they are
 * equal. If that very interval is there with the same bits, nothing happens. Any other overlap, and other data or
 * another shape, is EK_ERROR_CONFLICT. */
#define ek_series_append(series, begin, end, v) ek_series_append_any(series, begin, end, ek_any(v))

/* Allocates the view in the queue's memory, as ek_load_npy does. */
#define ek_series_load(pointer, series, number, exec) \
  EK_OUTPUT_(pointer, , EK_ALLOCATING_(ek_series_load_any), series, number, exec, EK_SHAPE_FOR_(*ek_target_, NULL))

EK_C_BEGIN_

/* An open folder of snapshots. */
typedef struct ek_series ek_series;

/* The time that a snapshot stands for: an instant, if the two are equal. */
typedef struct ek_interval {
  double begin, end;
} ek_interval;

/* `access` is EK_READ, or has EK_WRITE, which also starts an empty series where there is none. The folder's parent must
 * exist. ek_series_close ignores NULL. */
EK_API ek_status ek_series_open(ek_series **series, const char *folder, int access);
EK_API void ek_series_close(ek_series *series);

/* Snapshots are numbered from 0. */
EK_API ek_index ek_series_count(ek_series *series);
EK_API ek_status ek_series_interval(ek_interval *interval, ek_series *series, ek_index number);

/* The number of the snapshot for that time, where an instant beats an interval that begins with it; and of the one
 * that is last in time. -1 if there is none. */
EK_API ek_index ek_series_find(ek_series *series, double time);
EK_API ek_index ek_series_latest(ek_series *series);

/* Appends the snapshots of `from` in order of time, by the rules of ek_series_append: all of them, or none. */
EK_API ek_status ek_series_merge(ek_series *into, ek_series *from);

EK_API ek_status ek_series_append_any(ek_series *series, double begin, double end, ek_any_view view);
EK_API ek_status ek_series_load_any(ek_any_view *view, ek_series *series, ek_index number, ek_exec *exec,
                                    ek_any_view expected);

EK_C_END_

#endif
