/* The command line of a benchmark program. All names are checked before any workload runs, and a time is printed
 * only for a result that was right. */
#include "command.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { SUCCESS, WRONG_RESULT, WRONG_REQUEST };

static const char usage[] =
    "usage: %s [option]... [workload]...\n"
    "Times the named workloads, or all the standard ones, and checks each result.\n"
    "A line gives the name, the median of 7 samples in microseconds, and then key=value details.\n\n"
    "  --extra         with no names, also take the workloads that run only on request\n"
    "  --size N        use about N elements, in odd extents; 1e6 is allowed\n"
    "  --sample-ms T   repeat the work for T milliseconds in each sample (default 20)\n"
    "  --warm-ms T     repeat the work for at least T milliseconds before the samples (default 0)\n"
    "  --list          print the names instead of running them\n"
    "  --stdin         print a line of standard names and one of extra names, then run each line of\n"
    "                  the input, 'name' or 'name size', as it arrives\n"
    "  --help          print this text\n";

typedef struct request {
  const char *program;
  const bench_suite *suite;
  double size, sample_ms, warm_ms;
  bool extra, list, from_stdin, help;
  char **names;
  int name_count;
} request;

static bool parse_number(double *number, const request *r, const char *what, const char *text, double low,
                         double high) {
  char *end = NULL;
  const double value = strtod(text, &end);
  if (end == text || *end != '\0' || !(value >= low && value <= high)) {
    fprintf(stderr, "%s: %s takes a number from %.0f to %.0f, not '%s'.\n", r->program, what, low, high, text);
    return false;
  }
  *number = value;
  return true;
}

static bool parse_size(request *r, const char *text) {
  return parse_number(&r->size, r, "--size", text, BENCH_MIN_SIZE, r->suite->max_size);
}

/* Gathers the names at the front of `argv`. */
static bool parse_arguments(request *r, int argc, char **argv) {
  r->names = argv + 1;
  for (int i = 1; i < argc; i++) {
    const char *argument = argv[i], *value = i + 1 < argc ? argv[i + 1] : "";
    if (argument[0] != '-') {
      r->names[r->name_count++] = argv[i];
    } else if (strcmp(argument, "--size") == 0) {
      if (!parse_size(r, value)) return false;
      i++;
    } else if (strcmp(argument, "--sample-ms") == 0) {
      if (!parse_number(&r->sample_ms, r, argument, value, 0, 60000)) return false;
      i++;
    } else if (strcmp(argument, "--warm-ms") == 0) {
      if (!parse_number(&r->warm_ms, r, argument, value, 0, 60000)) return false;
      i++;
    } else if (strcmp(argument, "--extra") == 0) {
      r->extra = true;
    } else if (strcmp(argument, "--list") == 0) {
      r->list = true;
    } else if (strcmp(argument, "--stdin") == 0) {
      r->from_stdin = true;
    } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
      r->help = true;
    } else {
      fprintf(stderr, "%s: there is no option '%s'. --help lists them.\n", r->program, argument);
      return false;
    }
  }
  return true;
}

/* The index of a workload, or -1 after explaining why it cannot be run. */
static int find(const request *r, const char *name) {
  const char *problem = "does not exist";
  for (int i = 0; i < r->suite->count; i++) {
    const bench_listing listing = r->suite->list(r->suite->side, i);
    if (strcmp(listing.name, name) != 0) continue;
    problem = listing.obstacle;
    if (!problem) return i;
  }
  fprintf(stderr, "%s: workload '%s' %s. --list --extra gives the names.\n", r->program, name, problem);
  return -1;
}

/* Of the whole process so far. getrusage is the second choice, because its peak starts at the parent's size. */
static double peak_host_megabytes(void) {
  double kibibytes = 0;
  FILE *status = fopen("/proc/self/status", "r");
  if (status) {
    static const char key[] = "VmHWM:";
    for (char line[256]; fgets(line, sizeof line, status);)
      if (strncmp(line, key, sizeof key - 1) == 0) kibibytes = strtod(line + sizeof key - 1, NULL);
    fclose(status);
  }
  struct rusage resources;
  if (kibibytes == 0 && getrusage(RUSAGE_SELF, &resources) == 0) kibibytes = (double)resources.ru_maxrss;
  return 1024e-6 * kibibytes;
}

static int measure(const request *r, int workload) {
  const char *name = r->suite->list(r->suite->side, workload).name;
  bench_timer timer = {.fence = r->suite->fence, .sample_seconds = 1e-3 * r->sample_ms, .warm_left = 1e-3 * r->warm_ms};
  const bench_outcome outcome = r->suite->run(r->suite->side, workload, (int64_t)r->size, &timer);
  if (outcome.error[0]) {
    fprintf(stderr, "%s: %s is wrong at size %" PRId64 ": %s.\n", r->program, name, outcome.size, outcome.error);
    return WRONG_RESULT;
  }

  const double median = bench_median(&timer);
  const double spread = (timer.samples[BENCH_SAMPLES - 2] - timer.samples[1]) / median;
  printf("%-22s %12.3f us  spread=%.3f GB/s=%.1f first_us=%.1f size=%" PRId64 " bytes=%" PRId64 " peak_MB=%.1f\n", name,
         1e6 * median, spread, 1e-9 * (double)outcome.bytes / median, 1e6 * timer.first, outcome.size, outcome.bytes,
         peak_host_megabytes());
  fflush(stdout);
  return SUCCESS;
}

static int take(const request *r, int workload) {
  if (!r->list) return measure(r, workload);
  puts(r->suite->list(r->suite->side, workload).name);
  return SUCCESS;
}

static int take_all(const request *r) {
  int status = SUCCESS;
  for (int i = 0; i < r->suite->count; i++) {
    const bench_listing listing = r->suite->list(r->suite->side, i);
    if ((r->extra || !listing.extra) && !listing.obstacle && take(r, i) != SUCCESS) status = WRONG_RESULT;
  }
  return status;
}

static int take_named(const request *r) {
  for (int i = 0; i < r->name_count; i++)
    if (find(r, r->names[i]) < 0) return WRONG_REQUEST;
  int status = SUCCESS;
  for (int i = 0; i < r->name_count; i++)
    if (take(r, find(r, r->names[i])) != SUCCESS) status = WRONG_RESULT;
  return status;
}

static void announce(const bench_suite *suite, bool extra) {
  for (int i = 0; i < suite->count; i++) {
    const bench_listing listing = suite->list(suite->side, i);
    if (listing.extra == extra && !listing.obstacle) printf("%s ", listing.name);
  }
  putchar('\n');
  fflush(stdout);
}

/* Stops at the first failure, so that whoever waits for a line sees the end of the output instead. */
static int take_from_stdin(const request *r) {
  announce(r->suite, false);
  announce(r->suite, true);
  int status = SUCCESS;
  char line[256], name[sizeof line], size[sizeof line];
  while (status == SUCCESS && fgets(line, sizeof line, stdin)) {
    request one = *r;
    const int fields = sscanf(line, "%255s %255s", name, size);
    if (fields < 1) continue;
    const int workload = find(r, name);
    status = workload >= 0 && (fields == 1 || parse_size(&one, size)) ? take(&one, workload) : WRONG_REQUEST;
  }
  return status;
}

int bench_command(const bench_suite *suite, int argc, char **argv) {
  const char *slash = strrchr(argv[0], '/');
  request r = {.program = slash ? slash + 1 : argv[0], .suite = suite, .sample_ms = 20};
  if (!parse_arguments(&r, argc, argv)) return WRONG_REQUEST;
  if (r.help) {
    printf(usage, r.program);
    return SUCCESS;
  }
  if (r.from_stdin) return take_from_stdin(&r);
  return r.name_count > 0 ? take_named(&r) : take_all(&r);
}
