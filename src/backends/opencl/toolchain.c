/* Each compilation has a private folder, with the headers, the source, and what the two programs write. No shell is
 * involved. A program has succeeded if its output exists, since the user's own handler may have taken its exit status.
 */
#include "backends/opencl/toolchain.h"

#include "backends/gpu/installation.h"
#include "backends/opencl/spirv.h"
#include "base/error.h"
#include "base/file.h"
#include "base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define REMEDY "Install clang-19 and llvm-spirv-19, or set EINKORN_CLANG to the path of that Clang."

/* The driver vectorises and unrolls for its own device. Clang must still inline, which removes function pointers, and
 * then makes integers of odd widths from the padding of structs. */
#define CLANG_OPTIONS                                                                                                 \
  "-x", "hip", "--offload=spirv64", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-nostdinc", "-std=c++20", "-O2", \
      "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-fno-strict-aliasing", "-Wno-c++11-narrowing",    \
      "-w", "-emit-llvm"
#define TRANSLATOR_OPTIONS                              \
  "--spirv-max-version=1.3", "--spirv-fp-contract=off", \
      "--spirv-ext=-all,+SPV_EXT_shader_atomic_float_add,+SPV_INTEL_arbitrary_precision_integers"

typedef struct program {
  ek_digest identity;
  char path[PATH_MAX];
} program;

typedef struct toolchain {
  program clang, translator;
} toolchain;

typedef struct path {
  char text[PATH_MAX];
} path;

static bool try_program(void *context, const char *file) {
  program *const found = context;
  return snprintf(found->path, sizeof found->path, "%s", file) < PATH_MAX && access(file, X_OK) == 0 &&
         ek_identify_file(&found->identity, file);
}

static bool search_path(program *found, const char *name) {
  return ek_search_folders(secure_getenv("PATH"), "", (const char *[]){name, NULL}, try_program, found);
}

/* The translator has Clang's suffix, and is beside it or on the path. */
static ek_status find(toolchain *tools) {
  const char *const name = *ek_config.clang ? ek_config.clang : "clang-19";
  if (!(strchr(name, '/') ? try_program(&tools->clang, name) : search_path(&tools->clang, name)))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "there is no program \"%s\", which compiles kernels for opencl. " REMEDY,
                        name);
  const char *const file = strrchr(tools->clang.path, '/') + 1, *const dash = strrchr(file, '-');
  const size_t folder = (size_t)(file - tools->clang.path);
  char beside[PATH_MAX + sizeof "llvm-spirv"];
  (void)snprintf(beside, sizeof beside, "%.*sllvm-spirv%s", (int)folder, tools->clang.path, dash ? dash : "");
  if (try_program(&tools->translator, beside) || search_path(&tools->translator, beside + folder)) return EK_OK;
  return ek_error_set(EK_ERROR_UNAVAILABLE, "there is no program \"%s\" to go with %s. " REMEDY, beside + folder,
                      tools->clang.path);
}

ek_status ek_toolchain_identify(ek_digest *key) {
  static const char *const options[] = {CLANG_OPTIONS, TRANSLATOR_OPTIONS};
  toolchain tools;
  const ek_status status = find(&tools);
  if (status) return status;
  const ek_digest builds[] = {tools.clang.identity, tools.translator.identity};
  *key = ek_digest_bytes(*key, builds, sizeof builds);
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) *key = ek_digest_string(*key, options[i]);
  return EK_OK;
}

ek_status ek_toolchain_probe(ek_text *description) {
  toolchain tools;
  const ek_status status = find(&tools);
  if (!status) ek_text_printf(description, "Clang for SPIR-V (%s, %s)", tools.clang.path, tools.translator.path);
  return status;
}

/* A path that is too long is empty, and then fails to open. */
static path inside(const char *folder, const char *name) {
  path joined;
  if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= PATH_MAX) *joined.text = '\0';
  return joined;
}

static ek_status write_file(const char *folder, const char *name, const char *text, size_t size) {
  path file = inside(folder, name);
  for (char *slash = file.text + strlen(folder); *file.text && (slash = strchr(slash + 1, '/')); *slash = '/')
    *slash = '\0', (void)mkdir(file.text, S_IRWXU);
  const int descriptor = open(file.text, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return ek_system_error();
  const ek_status status = ek_write_all(descriptor, text, size);
  return close(descriptor) && !status ? ek_system_error() : status;
}

/* Leaves `contents` empty if there is no such file. */
static void read_file(ek_text *contents, const char *file) {
  FILE *const stream = fopen(file, "re");
  if (!stream) return;
  char part[BUFSIZ];
  for (size_t count; (count = fread(part, 1, sizeof part, stream)) > 0;) ek_text_append(contents, part, count);
  (void)fclose(stream);
}

/* Whatever the program prints is added to the file `log`. */
static ek_status run(const char *const *arguments, const char *log) {
  posix_spawn_file_actions_t actions;
  pid_t child = 0;
  int error = posix_spawn_file_actions_init(&actions);
  if (error) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to run %s.", *arguments);
  error =
      posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!error) error = posix_spawn(&child, *arguments, &actions, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s cannot be run: %s.", *arguments, strerror(error));
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return EK_OK;
}

/* The translator has a fault in this intrinsic, which Clang makes of tests such as `x > 0 && x < INFINITY`: it takes
 * subnormal numbers for others. So its calls go to device/classify.cuh, under a name of the same length. */
#define CLASS_TEST "llvm.is.fpclass."
#define OWN_CLASS_TEST "ek_has_class_as_"

static bool has_class_test(const char *bitcode) {
  ek_text bytes = {0};
  read_file(&bytes, bitcode);
  const bool found = bytes.failed || memmem(ek_text_string(&bytes), bytes.length, CLASS_TEST, strlen(CLASS_TEST));
  ek_text_free(&bytes);
  return found;
}

/* Copies the assembly to "mended.ll". A semicolon makes a comment of the intrinsic's declaration. */
static ek_status redirect_class_tests(const char *folder, const char *assembly) {
  static const char declaration[] = "declare i1 ";
  ek_text code = {0};
  read_file(&code, assembly);
  for (char *at = code.data; at && (at = strstr(at, "@" CLASS_TEST));) {
    char *const line = at - ek_min_size(sizeof declaration - 1, (size_t)(at - code.data));
    if (!strncmp(line, declaration, sizeof declaration - 1)) *line = ';';
    memcpy(++at, OWN_CLASS_TEST, sizeof OWN_CLASS_TEST - 1);
  }
  const bool written = !code.failed && !write_file(folder, "mended.ll", ek_text_string(&code), code.length);
  ek_text_free(&code);
  return written ? EK_OK : ek_error_set(EK_ERROR_MEMORY, "there is no room to compile a kernel in \"%s\".", folder);
}

static ek_status make_bitcode(const char *folder, const char *clang, const char *bitcode, const char *log,
                              bool contract, unsigned lanes) {
  const path source = inside(folder, "einkorn-kernel"), assembly = inside(folder, "kernel.ll"),
             mended = inside(folder, "mended.ll");
  char wave[32];
  (void)snprintf(wave, sizeof wave, "-DEK_WAVE_=%u", lanes);
#define COMPILE \
  clang, CLANG_OPTIONS, wave, contract ? "-ffp-contract=on" : "-ffp-contract=off", "-I", folder, source.text
  ek_status status = run((const char *[]){COMPILE, "-c", "-o", bitcode, NULL}, log);
  if (status || !has_class_test(bitcode)) return status;
  (void)remove(bitcode);
  status = run((const char *[]){COMPILE, "-include", "device/classify.cuh", "-S", "-o", assembly.text, NULL}, log);
  if (!status) status = redirect_class_tests(folder, assembly.text);
  if (status) return status;
  return run((const char *[]){clang, "--target=spirv64", "-emit-llvm", "-c", mended.text, "-o", bitcode, NULL}, log);
}

static ek_status compile_in(const char *folder, const toolchain *tools, ek_image *image, ek_text *log, bool contract,
                            unsigned lanes) {
  const path bitcode = inside(folder, "kernel.bc"), module = inside(folder, "kernel.spv"), said = inside(folder, "log");
  ek_status status = make_bitcode(folder, tools->clang.path, bitcode.text, said.text, contract, lanes);
  if (!status && access(bitcode.text, F_OK) == 0)
    status = run((const char *[]){tools->translator.path, TRANSLATOR_OPTIONS, bitcode.text, "-o", module.text, NULL},
                 said.text);
  if (status) return status;
  ek_text made = {0};
  read_file(&made, module.text);
  *image = (ek_image){.data = made.data, .size = made.length};
  if (made.failed) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for a compiled kernel.");
  if (ek_spirv_finish(image, lanes)) return EK_OK;
  read_file(log, said.text);
  return EK_ERROR_COMPILE;
}

static int remove_entry(const char *file, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(file);
}

ek_status ek_toolchain_compile(ek_image *image, ek_text *log, const ek_device_source *source,
                               const ek_embedded_file *headers, unsigned lanes) {
  toolchain tools;
  ek_status status = find(&tools);
  if (status) return status;
  const char *const chosen = secure_getenv("TMPDIR"), *const temporary = chosen && *chosen ? chosen : "/tmp";
  path folder = inside(temporary, "einkorn-XXXXXX");
  const bool made = mkdtemp(folder.text) != NULL;
  status = made ? write_file(folder.text, "einkorn-kernel", source->text.data, source->text.length) : ek_system_error();
  for (; headers->name && !status; headers++)
    status = write_file(folder.text, headers->name, headers->text, headers->size);
  if (status)
    ek_error_set(status, "a kernel cannot be compiled in \"%s\", which TMPDIR can change: %s", temporary,
                 ek_last_error());
  else
    status = compile_in(folder.text, &tools, image, log, source->contract, lanes);
  if (made) (void)nftw(folder.text, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  return status;
}
