/* A setting is a field of ek_settings and a row of the table here. Loading is all or nothing, and keeps its own copy of
 * every string, so the program may change argv and its environment afterwards. */
#include "base/settings.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define FLAG_PREFIX "--einkorn-"
#define HELP_FLAG FLAG_PREFIX "help"
#define VARIABLE_PREFIX "EINKORN_"
#define GIB (INT64_C(1) << 30)
#define DEFAULTS                                                                                                    \
  {                                                                                                                 \
    .backend = "auto", .bind = true, .simd = "auto", .fma = true, .arch = "sm_90", .precompile = "", .kernels = "", \
    .record = "", .nvrtc = "", .hiprtc = "", .clang = "", .cache_dir = "", .cache_size = GIB, .block_cache = GIB,   \
    .dump_dir = "", .trace = "", .tune = 1, .fuse = 1, .stack_size = 16 << 10, .mpi_cuda = -1, .mpi_check = true    \
  }

enum { MAX_COUNT = 4096, NAME_SIZE = 64 };

/* The field is a const char * for the first three, an int64_t for the next two, then a bool, and an int with -1 for
 * auto or for all. */
typedef enum kind { TEXT, BACKEND, SIMD, COUNT, SIZE, SWITCH, SWITCH_OR_AUTO, SWITCH_OR_ALL } kind;
typedef enum origin { FROM_DEFAULT, FROM_VARIABLE, FROM_FLAG } origin;

static bool is_text(kind kind) { return kind == TEXT || kind == BACKEND || kind == SIMD; }

typedef struct setting {
  const char *name;
  kind kind;
  size_t offset;
  const char *meaning;
} setting;

#define FIELD(member) offsetof(ek_settings, member)
static const setting table[] = {
    {"backend", BACKEND, FIELD(backend),
     "where kernels run: auto, serial, threads, openmp, sim, or cuda, hip or opencl[:device]"},
    {"device", COUNT, FIELD(device), "the default GPU"},
    {"threads", COUNT, FIELD(threads), "CPU threads; 0 is one for each usable processor"},
    {"bind", SWITCH, FIELD(bind), "bind workers to cores, where hwloc is installed"},
    {"simd", SIMD, FIELD(simd), "the widest loops that einkorn-vector may run: auto, avx512, avx2 or baseline"},
    {"sync", SWITCH, FIELD(sync), "every call waits for its work"},
    {"keep-going", SWITCH, FIELD(keep_going), "einkorn-check reports each site once, and lets the program go on"},
    {"gpu-teams", SWITCH, FIELD(gpu_teams), "sim uses a GPU's team and vector sizes"},
    {"verify", SWITCH_OR_ALL, FIELD(verify), "a CPU launch also compiles for a GPU; all checks every kernel and exits"},
    {"prepare", SWITCH, FIELD(prepare), "load the kernels that the program is expected to launch, at the start"},
    {"fma", SWITCH, FIELD(fma), "device code may fuse a * b + c"},
    {"fast-math", SWITCH, FIELD(fast_math), "device code may approximate float arithmetic and functions"},
    {"tune", SWITCH_OR_ALL, FIELD(tune), "hot GPU kernels tune themselves; all tunes every kernel, and waits for that"},
    {"fuse", SWITCH_OR_ALL, FIELD(fuse),
     "graphs and ek_fuse_begin fuse launches; all fuses the default queue throughout"},
    {"arch", TEXT, FIELD(arch), "the GPU architectures for verify and precompile, with commas between"},
    {"precompile", TEXT, FIELD(precompile), "compile every kernel into this file, and exit"},
    {"kernels", TEXT, FIELD(kernels), "that file, to run from; empty is <program>.kernels, off is none"},
    {"record", TEXT, FIELD(record), "a file for the variants that runs launch, which precompile includes"},
    {"nvrtc", TEXT, FIELD(nvrtc), "the path of libnvrtc; empty searches for it"},
    {"hiprtc", TEXT, FIELD(hiprtc), "the path of libhiprtc; empty searches for it"},
    {"clang", TEXT, FIELD(clang), "the Clang that compiles for opencl; empty searches for it"},
    {"cache-dir", TEXT, FIELD(cache_dir), "compiled kernels; empty is the user's cache folder, off is none"},
    {"cache-size", SIZE, FIELD(cache_size), "the cap on that folder"},
    {"block-cache", SIZE, FIELD(block_cache), "the cap on released blocks kept for reuse, in each space"},
    {"stack-size", SIZE, FIELD(stack_size), "a GPU thread's stack for recursion and variable-length arrays"},
    {"dump-dir", TEXT, FIELD(dump_dir), "a folder for each generated device source"},
    {"profile", SWITCH, FIELD(profile), "print where the time and memory went, at the end"},
    {"trace", TEXT, FIELD(trace), "a file for a timeline that Perfetto opens; %p is the process id"},
    {"mpi-cuda", SWITCH_OR_AUTO, FIELD(mpi_cuda), "MPI is given device memory; auto asks MPI"},
    {"mpi-check", SWITCH, FIELD(mpi_check), "MPI collectives check that all ranks pass the same size"},
};
enum { SETTINGS = sizeof table / sizeof *table };

static const char *const backend_names[] = {"auto", "serial", "threads", "openmp", "cuda",
                                            "hip",  "opencl", "sim",     NULL};
static const char *const simd_names[] = {"auto", "avx512", "avx2", "baseline", NULL};
static const char *const switch_words[] = {"off", "on", "false", "true", "0", "1", NULL}; /* the odd ones are on */
static const char size_units[] = "KMGT";

/* What the user wrote for each setting. */
typedef struct choices {
  char *text[SETTINGS];
  origin origin[SETTINGS];
} choices;

ek_settings ek_config = DEFAULTS;
static choices loaded;

typedef struct spelled {
  char text[NAME_SIZE];
} spelled;

/* "--einkorn-cache-dir" or "EINKORN_CACHE_DIR". */
static spelled spell(const char *name, origin origin) {
  spelled result;
  snprintf(result.text, sizeof result.text, "%s%s", origin == FROM_FLAG ? FLAG_PREFIX : VARIABLE_PREFIX, name);
  for (char *letter = result.text; origin != FROM_FLAG && *letter; letter++) {
    if (*letter >= 'a' && *letter <= 'z') *letter = (char)(*letter - 'a' + 'A');
    if (*letter == '-') *letter = '_';
  }
  return result;
}

/* Whether `entry` is "name" or "name=value". */
static bool is_named(const char *entry, const char *name) {
  return ek_starts_with(entry, name) && strcspn(entry, "=") == strlen(name);
}

/* Reads digits alone, and returns what follows them, or NULL. */
static const char *parse_digits(int64_t *number, const char *text) {
  if (*text < '0' || *text > '9') return NULL;
  char *end = NULL;
  errno = 0;
  *number = strtoll(text, &end, 10);
  return errno ? NULL : end;
}

static bool parse_count(int64_t *count, const char *text) {
  const char *rest = parse_digits(count, text);
  return rest && !*rest && *count <= MAX_COUNT;
}

static bool parse_size(int64_t *bytes, const char *text) {
  const char *rest = parse_digits(bytes, text);
  if (!rest) return false;
  int shift = 0;
  for (int unit = 0; size_units[unit] && !shift; unit++)
    if (strncasecmp(rest, &size_units[unit], 1) == 0) shift = 10 * (unit + 1);
  if (shift) rest++;
  const bool ends = !*rest || strcasecmp(rest, "B") == 0 || (shift && strcasecmp(rest, "iB") == 0);
  return ends && !__builtin_mul_overflow(*bytes, INT64_C(1) << shift, bytes);
}

static bool parse_switch(bool *on, const char *text) {
  for (int i = 0; switch_words[i]; i++)
    if (strcasecmp(text, switch_words[i]) == 0) {
      *on = i % 2;
      return true;
    }
  return false;
}

static bool parse_switch_or(int *value, const char *text, const char *third) {
  bool on = false;
  const bool chosen = parse_switch(&on, text);
  *value = chosen ? on : -1;
  return chosen || strcasecmp(text, third) == 0;
}

static bool is_simd(const char *text) {
  for (const char *const *name = simd_names; *name; name++)
    if (strcmp(text, *name) == 0) return true;
  return false;
}

static bool is_backend(const char *text) {
  for (const char *const *name = backend_names; *name; name++) {
    if (!ek_starts_with(text, *name)) continue;
    const char *rest = text + strlen(*name);
    int64_t device = 0;
    if (!*rest || (*rest == ':' && parse_count(&device, rest + 1))) return true;
  }
  return false;
}

enum { LONGEST_SUGGESTION = 32 };

static int fold(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A' + 'a';
  return letter == '_' ? '-' : letter;
}

/* The number of letters inserted, removed, replaced or swapped with a neighbour. It ignores case, and takes '-' and
 * '_' as one letter. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t cost[LONGEST_SUGGESTION + 1]
             [LONGEST_SUGGESTION + 1]; /* between the first i letters of a and the first j of b */
  for (size_t i = 0; i <= a_length; i++)
    for (size_t j = 0; j <= b_length; j++) {
      size_t best = i + j;
      if (i > 0 && j > 0)
        best = ek_min_size(ek_min_size(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
      if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) && fold(a[i - 2]) == fold(b[j - 1]))
        best = ek_min_size(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  return cost[a_length][b_length];
}

/* The search for the name that a mistyped word was meant to be. */
typedef struct suggestion {
  const char *word;
  size_t length;
  const char *nearest; /* NULL while no name is near enough to suggest */
  size_t distance;
} suggestion;

/* Of two equally near names, the earlier stays. */
static void consider_name(suggestion *best, const char *name) {
  const size_t length = strlen(name);
  if (length > LONGEST_SUGGESTION || best->length > LONGEST_SUGGESTION) return;
  const size_t distance = edit_distance(best->word, best->length, name, length);
  const bool plausible = 2 * distance <= ek_max_size(length, best->length);
  if (plausible && (!best->nearest || distance < best->distance)) {
    best->nearest = name;
    best->distance = distance;
  }
}

static ek_status refuse_value(const char *name, const char *text, const char *takes, const char *const *words) {
  suggestion best = {.word = text, .length = strlen(text)};
  for (; words && *words; words++) consider_name(&best, *words);
  ek_error_set(EK_ERROR_ARGUMENT, "%s is \"%.200s\", but it takes %s.", name, text, takes);
  if (best.nearest) ek_error_set(EK_ERROR_ARGUMENT, "%s Did you mean %s?", ek_last_error(), best.nearest);
  return EK_ERROR_ARGUMENT;
}

static ek_status parse(ek_settings *settings, const setting *row, const char *text, origin origin) {
  void *field = (char *)settings + row->offset;
  const spelled name = spell(row->name, origin);
  if (row->kind == SWITCH && !parse_switch(field, text))
    return refuse_value(name.text, text, "on, off, true, false, 1 or 0", switch_words);
  if (row->kind == SWITCH_OR_AUTO && !parse_switch_or(field, text, "auto"))
    return refuse_value(name.text, text, "auto, on or off", switch_words);
  if (row->kind == SWITCH_OR_ALL && !parse_switch_or(field, text, "all"))
    return refuse_value(name.text, text, "all, on or off", switch_words);
  if (row->kind == COUNT && !parse_count(field, text))
    return refuse_value(name.text, text, "a whole number from 0 to 4096", NULL);
  if (row->kind == SIZE && !parse_size(field, text))
    return refuse_value(name.text, text, "a whole number of bytes, or of K, M, G or T, such as 512M", NULL);
  if (row->kind == BACKEND && !is_backend(text))
    return refuse_value(name.text, text, "auto, serial, threads, openmp, cuda, cuda:<device>, hip, opencl or sim",
                        backend_names);
  if (row->kind == SIMD && !is_simd(text))
    return refuse_value(name.text, text, "auto, avx512, avx2 or baseline", simd_names);
  if (is_text(row->kind)) *(const char **)field = text;
  return EK_OK;
}

static void forget(choices *chosen) {
  for (int i = 0; i < SETTINGS; i++) free(chosen->text[i]);
  *chosen = (choices){0};
}

/* An unknown variable only warns: it may be meant for another version. */
static ek_status refuse_name(const char *entry, origin origin) {
  const size_t length = strcspn(entry, "="), prefix = strlen(spell("", origin).text);
  suggestion best = {.word = entry + prefix, .length = length - prefix};
  for (int i = 0; i < SETTINGS; i++) consider_name(&best, table[i].name);
  if (origin == FROM_FLAG) consider_name(&best, "help");
  char hint[2 * NAME_SIZE] = HELP_FLAG " lists them.", message[4 * NAME_SIZE];
  if (best.nearest) snprintf(hint, sizeof hint, "Did you mean %s?", spell(best.nearest, origin).text);
  snprintf(message, sizeof message, "%.*s is not a setting. %s", length < NAME_SIZE ? (int)length : NAME_SIZE, entry,
           hint);
  if (origin == FROM_FLAG) return ek_error_set(EK_ERROR_ARGUMENT, "%s", message);
  ek_warn("%s", message);
  return EK_OK;
}

/* Notes one flag or variable. */
static ek_status choose(choices *chosen, const char *entry, origin origin) {
  int i = 0;
  while (i < SETTINGS && !is_named(entry, spell(table[i].name, origin).text)) i++;
  if (i == SETTINGS) return refuse_name(entry, origin);
  const char *equals = strchr(entry, '=');
  if (origin == FROM_VARIABLE && (!equals || !equals[1])) return EK_OK;
  if (!equals && table[i].kind < SWITCH)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s needs a value. Write %s=value, with no spaces.", entry, entry);
  free(chosen->text[i]);
  chosen->text[i] = strdup(equals ? equals + 1 : "on");
  chosen->origin[i] = origin;
  return chosen->text[i] ? EK_OK : ek_error_set(EK_ERROR_MEMORY, "there is no host memory left for the settings.");
}

/* EINKORN_ROOT and EINKORN_DIR are what module systems and build tools call the install prefix. */
static bool is_variable(const char *entry) {
  return ek_starts_with(entry, VARIABLE_PREFIX) && !is_named(entry, "EINKORN_ROOT") && !is_named(entry, "EINKORN_DIR");
}

/* Where the program's options end: at "--", or with the last argument. */
static int end_of_options(const int *argc, char *const *argv) {
  if (!argc || !argv || *argc < 1) return 0;
  int end = 1;
  while (end < *argc && argv[end] && strcmp(argv[end], "--") != 0) end++;
  return end;
}

static void print_help(void) {
  ek_text text = {0};
  ek_settings_describe(&text);
  printf("Einkorn's settings. Each is a flag " FLAG_PREFIX "name=value and a variable " VARIABLE_PREFIX "NAME.\n%s",
         ek_text_string(&text));
  ek_text_free(&text);
}

/* Adds the flags to what is chosen already, and parses all of that into *settings. */
static ek_status read_flags(ek_settings *settings, choices *chosen, const int *argc, char *const *argv) {
  const int end = end_of_options(argc, argv);
  ek_status status = EK_OK;
  for (int i = 1; i < end && !status; i++)
    if (ek_starts_with(argv[i], FLAG_PREFIX) && !is_named(argv[i], HELP_FLAG))
      status = choose(chosen, argv[i], FROM_FLAG);
  for (int i = 0; i < SETTINGS && !status; i++)
    if (chosen->text[i]) status = parse(settings, &table[i], chosen->text[i], chosen->origin[i]);
  return status;
}

/* Removes the flags from the arguments, and prints the help if one asks for it. */
static void consume_flags(int *argc, char **argv) {
  const int end = end_of_options(argc, argv);
  if (!end) return;
  int kept = 1;
  bool help = false;
  for (int i = 1; i < *argc; i++) {
    if (i >= end || !ek_starts_with(argv[i], FLAG_PREFIX))
      argv[kept++] = argv[i];
    else if (is_named(argv[i], HELP_FLAG))
      help = true;
  }
  if (kept < *argc) argv[kept] = NULL;
  *argc = kept;
  if (help) print_help();
}

ek_status ek_settings_load(int *argc, char **argv) {
  ek_settings settings = DEFAULTS;
  choices chosen = {0};
  ek_status status = EK_OK;
  for (char *const *entry = environ; entry && *entry && !status; entry++)
    if (is_variable(*entry)) status = choose(&chosen, *entry, FROM_VARIABLE);
  if (!status) status = read_flags(&settings, &chosen, argc, argv);
  if (status) {
    forget(&chosen);
    return status;
  }
  forget(&loaded);
  loaded = chosen;
  ek_config = settings;
  consume_flags(argc, argv);
  return EK_OK;
}

void ek_settings_share(ek_sharing sharing) {
  for (int i = 0; i < SETTINGS; i++)
    if (table[i].offset == FIELD(device) && loaded.text[i]) sharing.local_rank = 0;
  ek_config.sharing = sharing;
}

int ek_settings_switch(const char *name) {
  for (const setting *row = table; row < table + SETTINGS; row++) {
    const void *const field = (const char *)&ek_config + row->offset;
    if (row->kind == SWITCH && !strcmp(row->name, name)) return *(const bool *)field;
    if (row->kind > SWITCH && !strcmp(row->name, name)) return *(const int *)field;
  }
  return -1;
}

void ek_settings_reset(void) {
  ek_config = (ek_settings)DEFAULTS;
  forget(&loaded);
}

/* Appends the value in a form that would load again. */
static void describe_value(ek_text *text, const ek_settings *settings, const setting *row) {
  const void *field = (const char *)settings + row->offset;
  if (row->kind == SWITCH) {
    ek_text_printf(text, "%s", switch_words[*(const bool *)field]);
  } else if (row->kind > SWITCH) {
    const char *const third = row->kind == SWITCH_OR_AUTO ? "auto" : "all";
    ek_text_printf(text, "%s", *(const int *)field < 0 ? third : switch_words[*(const int *)field]);
  } else if (is_text(row->kind)) {
    ek_text_printf(text, "%s", *(const char *const *)field);
  } else {
    int64_t number = *(const int64_t *)field;
    int units = 0;
    for (; row->kind == SIZE && size_units[units] && number > 0 && number % 1024 == 0; units++) number /= 1024;
    ek_text_printf(text, "%" PRId64, number);
    if (units) ek_text_append(text, &size_units[units - 1], 1);
  }
}

static ek_status confirm(const ek_settings *asked, const setting *row) {
  ek_text wanted = {0}, running = {0};
  describe_value(&wanted, asked, row);
  describe_value(&running, &ek_config, row);
  ek_status status = EK_OK;
  if (strcmp(ek_text_string(&wanted), ek_text_string(&running)) != 0)
    status = ek_error_set(EK_ERROR_STATE,
                          "%s is \"%.200s\", but Einkorn is already running with \"%.200s\". Give the flag to the "
                          "first ek_init, before any library calls it, or set %s.",
                          spell(row->name, FROM_FLAG).text, ek_text_string(&wanted), ek_text_string(&running),
                          spell(row->name, FROM_VARIABLE).text);
  ek_text_free(&wanted);
  ek_text_free(&running);
  return status;
}

ek_status ek_settings_confirm(int *argc, char **argv) {
  ek_settings asked = DEFAULTS;
  choices chosen = {0};
  ek_status status = read_flags(&asked, &chosen, argc, argv);
  for (int i = 0; i < SETTINGS && !status; i++)
    if (chosen.text[i]) status = confirm(&asked, &table[i]);
  forget(&chosen);
  if (!status) consume_flags(argc, argv);
  return status;
}

void ek_settings_describe(ek_text *text) {
  static const char *const origins[] = {"default", "variable", "flag"};
  for (int i = 0; i < SETTINGS; i++) {
    ek_text value = {0};
    describe_value(&value, &ek_config, &table[i]);
    ek_text_printf(text, "  %-12s %-8s %-9s %s\n", table[i].name, ek_text_string(&value), origins[loaded.origin[i]],
                   table[i].meaning);
    ek_text_free(&value);
  }
}
