#include "program.h"

enum { MOST_PROGRAMS = 256, WRONG_ANSWER = 3 };

bool wrong;
ek_exec *exec;

static struct {
  const char *name;
  bool (*run)(void);
} programs[MOST_PROGRAMS];
static int program_count;
static uint64_t seed;

void add_program(const char *name, bool (*run)(void)) {
  programs[program_count].name = name;
  programs[program_count++].run = run;
}

int draw(int low, int high) { return low + (int)(ek_hash_mix(seed += 0x9E3779B97F4A7C15) % (uint64_t)(high - low)); }

doubles ramp(const char *label, ek_space space, ek_index length) {
  doubles values, host;
  ek_alloc_with(&values, label, EK_OPTIONS(.exec = exec, .space = space), length);
  ek_alloc(&host, "ramp", ek_host_exec(), length);
  for (ek_index i = 0; i < length; i++) ek_at(host, i) = (double)i;
  ek_copy(values, host);
  ek_release(host);
  return values;
}

double sum_of(doubles values) {
  double sum = 0;
  ek_reduce_sum(exec, &sum, values);
  return sum;
}

double element_of(doubles values, ek_index index) {
  double value = 0;
  ek_get(&value, values, index);
  return value;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  exec = ek_default_exec();
  wrong = argc > 2 && !strcmp(argv[2], "wrong");
  seed = argc > 3 ? strtoull(argv[3], NULL, 10) << 32 : 0;
  for (int k = 0; argc > 1 && k < program_count; k++) {
    if (strcmp(programs[k].name, argv[1]) != 0) continue;
    ek_scope_begin();
    const bool right = programs[k].run();
    ek_scope_end();
    ek_finalize();
    return right ? EXIT_SUCCESS : WRONG_ANSWER;
  }
  (void)fputs("usage: checked_programs NAME [right|wrong] [SEED]\n", stderr);
  return 2;
}
