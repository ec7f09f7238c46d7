/* Compiling a variant while the program goes on without it. A failure only means that it is never there. */
#include "backends/gpu/ahead.h"

#include "backends/gpu/tuner/background.h"
#include "base/error.h"
#include "base/settings.h"

#include <alloca.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct request {
  struct request *next;
  const ek_gpu *gpu;
  const ek_plan *plan;
  ek_compilation *compilation; /* NULL once it has ended */
  ek_traits *traits;
} request;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static request *requests;

static request *find_or_start(const ek_gpu *gpu, const ek_plan *plan, const ek_traits *traits) {
  for (request *old = requests; old; old = old->next)
    if (old->gpu == gpu && old->plan == plan && ek_traits_equal(old->traits, traits)) return old;
  request *const made = malloc(sizeof *made + ek_traits_size(traits));
  if (!made) return NULL;
  *made = (request){requests, gpu, plan, NULL, memcpy(made + 1, traits, ek_traits_size(traits))};
  const ek_entry entry = ek_untuned_entry(plan, &gpu->target, traits);
  ek_device_source source;
  if (!ek_variant_source(&source, &entry))
    made->compilation = ek_background_compile(&source, &gpu->target, plan->site.name);
  ek_text_free(&source.text);
  return requests = made;
}

static bool advance(const ek_gpu *gpu, ek_plan *plan, const ek_traits *traits, bool wait) {
  if (ek_variant_exists(plan, gpu, traits)) return true;
  request *const own = find_or_start(gpu, plan, traits);
  if (!own || !own->compilation || !ek_compilation_has_ended(own->compilation, wait)) return false;
  const ek_image *const image = ek_compilation_image(own->compilation);
  const bool loaded = image && !ek_variant_adopt(plan, gpu, traits, image);
  if (!loaded && ek_config.fuse == EK_FUSE_ALL)
    ek_warn("kernel '%s' failed to build, and is left out.", plan->site.name);
  ek_compilation_free(own->compilation);
  own->compilation = NULL;
  return loaded;
}

bool ek_gpu_is_compiled(ek_exec *exec, const ek_job *job, bool wait) {
  const ek_gpu *const gpu = exec->device->state;
  if (gpu->target.no_compiler) return false;
  ek_traits *const traits = alloca(ek_traits_room(job));
  ek_traits_find(traits, job, &gpu->target);
  ek_driver_context *const previous = ek_gpu_enter(gpu);
  pthread_mutex_lock(&lock);
  const bool compiled = advance(gpu, job->plan, traits, wait);
  pthread_mutex_unlock(&lock);
  ek_gpu_leave(gpu, previous);
  return compiled;
}

void ek_ahead_close(const ek_gpu *gpu) {
  for (request **link = &requests, *own = NULL; (own = *link);) {
    if (own->gpu != gpu) {
      link = &own->next;
      continue;
    }
    *link = own->next;
    if (own->compilation) ek_compilation_free(own->compilation);
    free(own);
  }
}
