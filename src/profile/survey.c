/* Surveys are kept in a table of fixed size, under a digest of all that they depend on. That leaves out the views'
 * addresses, so a program that swaps two views at each step has one entry. */
#include "profile/survey.h"

#include "base/digest.h"
#include "memory/handle.h"
#include "profile/narrowing.h"
#include "runtime/backend.h"

#include <pthread.h>

enum { ENTRIES = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool used;
static struct {
  ek_digest key;
  ek_survey survey;
} entries[ENTRIES];

/* The fields whose strides on a CPU say nothing of a GPU. With several indices they decide the loop order too. */
static uint64_t native_fields(const ek_job *job) {
  uint64_t fields = 0;
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    ek_block_info block;
    if (ek_field_is_view(field) &&
        ek_handle_lookup(&block, ((ek_packed_view *)ek_field_in(job->args, field))->handle) && block.native)
      fields |= ek_field_bit(k);
  }
  return job->rank > 1 && (fields || job->hints.order == EK_NATIVE) ? UINT64_MAX : fields;
}

static ek_digest digest_of(const ek_job *job, const ek_translation *translation, uint64_t ignored) {
  const uint64_t words[] = {(uintptr_t)job->plan,
                            (uintptr_t)translation,
                            ignored,
                            job->left,
                            (uint64_t)job->vector_size,
                            (uint64_t)job->hints.tile[job->rank - 1]};
  ek_digest digest = ek_digest_bytes(EK_DIGEST_START, words, sizeof words);
  digest = ek_digest_bytes(digest, job->lo, (size_t)job->rank * sizeof *job->lo);
  digest = ek_digest_bytes(digest, job->hi, (size_t)job->rank * sizeof *job->hi);
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + job->plan->field_count; field++) {
    if (!ek_field_is_view(field)) continue;
    ek_packed_view *const view = ek_field_in(job->args, field);
    digest = ek_digest_bytes(digest, &(bool){view->data != NULL}, sizeof(bool));
    digest = ek_digest_bytes(digest, view->shape, 3 * (size_t)field->rank * sizeof *view->shape);
  }
  for (const ek_factor *integer = translation->facts.footprint.arguments; integer; integer = integer->next)
    digest = ek_digest_bytes(digest, (const char *)job->args + integer->offset, integer->size);
  return digest;
}

ek_survey ek_survey_of(const ek_job *job, bool on_host) {
  ek_survey survey = {.traffic.exact = true};
  if (!job->count) return survey;
  const ek_translation *const translation = ek_translate(&job->plan->site, ek_automatic_gpu->dialect, "");
  const uint64_t ignored = on_host ? native_fields(job) : 0;
  const ek_digest key = digest_of(job, translation, ignored);
  const size_t slot = (size_t)(key >> 96 ^ key >> 32 ^ key) % ENTRIES;
  pthread_mutex_lock(&lock);
  const bool found = entries[slot].key == key;
  if (found) survey = entries[slot].survey;
  pthread_mutex_unlock(&lock);
  if (found) return survey;

  survey.traffic = ek_traffic_of(job, translation);
  if (!translation->status) survey.narrowed = ek_find_narrowed(job, &translation->facts);
  survey.loops = translation->facts.user_loops || job->plan->kernel->pattern == EK_TEAM_;
  if (!translation->status) survey.strided = ek_find_strided(&survey.accesses, job, &translation->facts, ignored);
  pthread_mutex_lock(&lock);
  entries[slot].key = key, entries[slot].survey = survey;
  used = true;
  pthread_mutex_unlock(&lock);
  return survey;
}

void ek_surveys_clear(void) {
  if (used) memset(entries, 0, sizeof entries);
  used = false;
}
