/* An image is a function of its key alone: the source, the embedded headers, and what the compiler says of itself. */
#include "backends/gpu/compile.h"

#include "backends/gpu/cache.h"
#include "backends/gpu/shipped.h"
#include "backends/gpu/source.h"
#include "base/error.h"
#include "base/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct compilation {
  const ek_target *target;
  const ek_kernel_site *kernel;
  const ek_device_source *source;
  ek_digest source_key; /* in a kernel file, where the compiler is not known */
  ek_digest key;        /* in the disk cache */
} compilation;

static void digest_source(compilation *work) {
  const ek_compiler *const compiler = work->target->compiler;
  work->key = ek_digest_string(EK_DIGEST_START, work->source->text.data); /* whose macros repeat its options */
  for (const ek_embedded_file *file = compiler->dialect->headers; file->name; file++)
    work->key = ek_digest_string(ek_digest_string(work->key, file->name), file->checksum);
  work->source_key = work->key;
}

void ek_gpu_dump(const char *kernel, ek_digest key, const char *suffix, const void *bytes, size_t size) {
  if (!*ek_config.dump_dir) return;
  char path[PATH_MAX];
  const int length = snprintf(path, sizeof path, "%s/%.200s-%08x%s", ek_config.dump_dir, kernel, (unsigned)key, suffix);
  (void)mkdir(ek_config.dump_dir, S_IRWXU | S_IRWXG | S_IRWXO);
  FILE *file = length < PATH_MAX ? fopen(path, "we") : NULL;
  const bool written = file && fwrite(bytes, 1, size, file) == size;
  if (!file || fclose(file) != 0 || !written) ek_warn("cannot write %s, which the setting 'dump-dir' asks for.", path);
}

static ek_status load_or_compile(ek_image *image, const compilation *work) {
  image->data = ek_cache_load(&image->size, work->key);
  image->cached = image->data != NULL;
  if (image->cached) return EK_OK;
  ek_text log = {0};
  const ek_status status = work->target->compiler->compile(image, &log, work->target, work->kernel, work->source);
  if (!status) ek_cache_store(work->key, image->data, image->size);
  if (log.length) ek_gpu_dump(work->kernel->name, work->key, ".log", log.data, log.length);
  ek_text_free(&log);
  return status;
}

/* An image that is only read, as padding.c reads its own, may be for any architecture. */
static ek_status find_image(ek_image *image, compilation *work, bool only_read) {
  const ek_target *const target = work->target;
  digest_source(work);
  const bool shipped =
      target->shipped_arch && ek_shipped_image(image, only_read ? NULL : target->shipped_arch, work->source_key);
  if (!shipped && target->no_compiler)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "the kernel file lacks a variant of '%s'.", work->kernel->name);
  const ek_status status = shipped ? EK_OK : target->compiler->identify(&work->key, target);
  if (status) return status;
  ek_gpu_dump(work->kernel->name, work->key, target->compiler->source_suffix, work->source->text.data,
              work->source->text.length);
  return shipped ? EK_OK : load_or_compile(image, work);
}

static void collect(const ek_image *image, const compilation *work) {
  const ek_archive_member member = {.key = work->source_key,
                                    .kind = EK_MEMBER_IMAGE,
                                    .name = work->target->arch,
                                    .data = image->data,
                                    .size = image->size};
  ek_archive_add(work->target->collected, &member, SIZE_MAX);
}

static ek_status make_image(ek_image *image, compilation *work, bool only_read) {
  ek_image made = {0};
  const ek_status status = find_image(&made, work, only_read);
  if (status) {
    free(made.data);
    return status;
  }
  made.key = work->key;
  ek_gpu_dump(work->kernel->name, work->key, work->target->image_suffix, made.data, made.size);
  if (work->target->collected) collect(&made, work);
  *image = made;
  return EK_OK;
}

ek_status ek_gpu_compile_source(ek_image *image, const ek_target *target, const ek_kernel_site *kernel,
                                const ek_device_source *source) {
  return make_image(image, &(compilation){.target = target, .kernel = kernel, .source = source}, false);
}

ek_status ek_gpu_compile(ek_image *image, const ek_target *target, const ek_kernel_site *kernel, const char *defines,
                         const char *entry) {
  ek_device_source source = {0};
  ek_status status = ek_source_assemble(&source, target, kernel, defines, entry);
  if (!status) status = make_image(image, &(compilation){.target = target, .kernel = kernel, .source = &source}, true);
  ek_text_free(&source.text);
  return status;
}
