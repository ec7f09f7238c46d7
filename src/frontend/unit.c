/* The scanned units, under one lock. A unit is known by a digest of its marks, not by their address, which another
 * library may take after a dlclose. A unit that is refused is not remembered, so each attempt gets the message. */
#include "frontend/unit.h"

#include "base/digest.h"
#include "base/error.h"
#include "frontend/model.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct known_unit {
  ek_digest digest;
  struct known_unit *next;
  ek_unit unit;
} known_unit;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static known_unit *known_units;

static ek_digest digest_marks(const ek_mark_ *mark) {
  ek_digest digest = EK_DIGEST_START;
  for (const char *text = NULL; mark; mark = mark->next) {
    digest = ek_digest_bytes(digest, &mark->kind, sizeof mark->kind);
    digest = ek_digest_bytes(digest, &mark->line, sizeof mark->line);
    digest = ek_digest_string(ek_digest_string(digest, mark->file), mark->name);
    digest = ek_digest_string(ek_digest_string(digest, mark->values), mark->calls);
    if (mark->text && mark->text != text) digest = ek_digest_string(digest, text = mark->text);
  }
  return digest;
}

static void forget(known_unit *known) {
  ek_unit_free(&known->unit);
  free(known);
}

/* Puts the unit at the head of the known ones. */
static ek_status scan(const ek_mark_ *marks, const ek_dialect *dialect, ek_digest digest) {
  known_unit *const known = calloc(1, sizeof *known);
  if (!known) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to read its regions.");
  known->unit.dialect = dialect;
  ek_gather(&known->unit, marks);
  if (!known->unit.status) ek_outline(&known->unit);
  const ek_status status = known->unit.status;
  if (status) {
    forget(known);
  } else {
    known->digest = digest;
    known->next = known_units;
    known_units = known;
  }
  return status;
}

static ek_status find_unit(ek_unit **unit, const ek_mark_ *marks, const ek_dialect *dialect) {
  const ek_digest digest = digest_marks(marks);
  known_unit *known = known_units;
  while (known && (known->digest != digest || known->unit.dialect != dialect)) known = known->next;
  if (!known) {
    const ek_status status = scan(marks, dialect, digest);
    if (status) return status;
    known = known_units;
  }
  known->unit.status = EK_OK; /* another kernel of the unit may have been refused */
  *unit = &known->unit;
  return EK_OK;
}

static void refuse_missing(ek_unit *unit, const ek_kernel_site *kernel) {
  for (size_t i = 0; i < unit->extents.count; i++) {
    const ek_extent *extent = &unit->extents.at[i];
    if (extent->first <= kernel->line && kernel->line <= extent->last && ek_same_file(extent->file, kernel->file))
      ek_unit_refuse(unit, kernel->file, kernel->line, "an #if hides it from the device. Launch it on ek_host_exec().");
  }
  ek_unit_refuse(unit, kernel->file, kernel->line,
                 "it is outside any region. Put it between EK_KERNELS_BEGIN and EK_KERNELS_END.");
}

static ek_status translate(ek_text *source, ek_unit *unit, const ek_kernel_site *kernel) {
  if (!ek_reach(unit, kernel, true)) refuse_missing(unit, kernel);
  if (!unit->status) ek_check_hazards(unit);
  if (unit->status) return unit->status;
  ek_emit(source, unit);
  return source->failed ? ek_error_set(EK_ERROR_MEMORY, "there is no host memory to translate it.") : EK_OK;
}

ek_status ek_unit_translate(ek_text *source, const ek_kernel_site *kernel, const ek_dialect *dialect) {
  ek_unit *unit = NULL;
  pthread_mutex_lock(&lock);
  ek_status status = find_unit(&unit, kernel->unit, dialect);
  if (unit) status = translate(source, unit, kernel);
  pthread_mutex_unlock(&lock);
  if (!status) return EK_OK;
  return ek_error_set(status, "kernel '%s' cannot be compiled for a GPU.\n%s", kernel->name, ek_last_error());
}

bool ek_unit_reaches(const ek_kernel_site *kernel, const ek_dialect *dialect, const char *word) {
  ek_unit *unit = NULL;
  pthread_mutex_lock(&lock);
  (void)find_unit(&unit, kernel->unit, dialect);
  const bool reaches = unit && ek_reach(unit, kernel, false) && ek_reached_word(unit, word);
  pthread_mutex_unlock(&lock);
  return reaches;
}

bool ek_unit_is_cplusplus(const ek_kernel_site *kernel) {
  const ek_mark_ *mark = kernel->unit;
  while (mark && !mark->text) mark = mark->next;
  return mark && mark->values[0] != '_'; /* the first of them is __cplusplus, which only C leaves unexpanded */
}

void ek_units_clear(void) {
  pthread_mutex_lock(&lock);
  while (known_units) {
    known_unit *known = known_units;
    known_units = known->next;
    forget(known);
  }
  pthread_mutex_unlock(&lock);
}
