/* A queue of compilations, and threads that start when there is work for them. No thread may be inside a compiler
 * while the process runs that library's exit handlers, so they are stopped before those. */
#include "backends/gpu/tuner/background.h"

#include "backends/gpu/compile.h"
#include "backends/gpu/tasks.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 8 };

struct ek_compilation {
  ek_compilation *next; /* in the queue */
  ek_device_source source;
  const ek_target *target;
  ek_image image;
  atomic_bool ended;
  char kernel[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static ek_compilation *queue;
static pthread_t threads[MOST_THREADS];
static int started;
static atomic_bool stopping;
static _Atomic pid_t owner; /* a child of a fork has none of the threads */

static void append(ek_compilation *compilation) {
  ek_compilation **end = &queue;
  while (*end) end = &(*end)->next;
  compilation->next = NULL;
  *end = compilation;
}

/* Call it with the lock held, which it releases meanwhile. */
static void compile_next(void) {
  ek_compilation *const next = queue;
  queue = next->next;
  pthread_mutex_unlock(&lock);
  const ek_kernel_site site = {.name = next->kernel, .file = ""};
  const ek_status status = ek_gpu_compile_source(&next->image, next->target, &site, &next->source);
  pthread_mutex_lock(&lock);
  if (status && stopping)
    append(next);
  else
    next->ended = true;
  pthread_cond_broadcast(&changed);
}

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  while (!stopping)
    if (queue)
      compile_next();
    else
      pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

/* Exiting. A compiler registers handlers as it works, which would run before any of ours. But glibc runs the exiting
 * thread's own destructors first, and this registers one. */

extern void *__dso_handle; // NOLINT(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *)
    __attribute__((weak)); // NOLINT(bugprone-reserved-identifier)

static void stop_with_thread(void *unused) {
  (void)unused;
  ek_background_stop();
}

static void stop_before_exit(void) {
  static _Thread_local bool registered;
  if (!registered && __cxa_thread_atexit_impl) __cxa_thread_atexit_impl(stop_with_thread, NULL, (void *)&__dso_handle);
  registered = true;
  if (!atomic_exchange(&owner, getpid())) (void)atexit(ek_background_stop);
}

/* One processor is left to the program. */
static void start_threads(void) {
  const ek_index most = ek_clamp_index(ek_own_processors() - 1, 1, MOST_THREADS);
  int waiting = 0;
  for (const ek_compilation *each = queue; each; each = each->next) waiting++;
  for (; waiting && !stopping && started < most && ek_start_compiler_thread(&threads[started], serve, NULL); waiting--)
    started++;
}

ek_compilation *ek_background_compile(ek_device_source *source, const ek_target *target, const char *kernel) {
  ek_compilation *const compilation = calloc(1, sizeof *compilation + strlen(kernel) + 1);
  if (!compilation) return NULL;
  memcpy(compilation->kernel, kernel, strlen(kernel) + 1);
  compilation->source = *source;
  compilation->source.cancelled = &stopping;
  compilation->target = target;
  source->text = (ek_text){0};
  stop_before_exit();
  pthread_mutex_lock(&lock);
  append(compilation);
  start_threads();
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  return compilation;
}

bool ek_compilation_has_ended(ek_compilation *compilation, bool wait) {
  if (compilation->ended) return true;
  pthread_mutex_lock(&lock);
  if (!started && queue) stop_before_exit(), start_threads();
  while (wait && !compilation->ended)
    if (queue && !stopping)
      compile_next();
    else
      pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
  return compilation->ended;
}

const ek_image *ek_compilation_image(const ek_compilation *compilation) {
  return compilation->image.data ? &compilation->image : NULL;
}

void ek_compilation_free(ek_compilation *compilation) {
  pthread_mutex_lock(&lock);
  ek_compilation **link = &queue;
  while (!compilation->ended && *link != compilation)
    if (*link)
      link = &(*link)->next;
    else /* a thread has it */
      pthread_cond_wait(&changed, &lock), link = &queue;
  if (!compilation->ended) *link = compilation->next;
  pthread_mutex_unlock(&lock);
  ek_text_free(&compilation->source.text);
  free(compilation->image.data);
  free(compilation);
}

void ek_background_stop(void) {
  if (owner != getpid()) return;
  pthread_mutex_lock(&lock);
  while (stopping) pthread_cond_wait(&changed, &lock);
  stopping = true;
  pthread_cond_broadcast(&changed);
  const int count = started;
  pthread_mutex_unlock(&lock);
  for (int k = 0; k < count; k++) pthread_join(threads[k], NULL);
  pthread_mutex_lock(&lock);
  started = 0;
  stopping = false;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}
