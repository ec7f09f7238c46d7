/* A fiber is one mapping: a guard, a stack, and at its top the fiber's own state. On x86-64 a switch saves six
 * registers. Other processors use ucontext, which costs a system call. */
#include "backends/sim/fiber.h"

#include "base/sanitizers.h"

#include <stdint.h>
#include <sys/mman.h>

/* A GPU thread has at most 512 KiB of locals. The guard is wide so that a large frame cannot step over it. */
enum { STACK_SIZE = 1 << 20, GUARD_SIZE = 1 << 19, MAPPING_SIZE = GUARD_SIZE + STACK_SIZE, CACHE_LINE = 64 };

#ifdef __x86_64__

typedef struct machine {
  void *stack_pointer;
} machine;

/* It leaves by a jump, because a return to another stack would be mispredicted every time. */
void ek_machine_switch(machine *from, const machine *to) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".globl ek_machine_switch\n"
        ".hidden ek_machine_switch\n"
        ".type ek_machine_switch, @function\n"
        "ek_machine_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  pop %rax\n"
        "  jmp *%rax\n"
        ".size ek_machine_switch, . - ek_machine_switch\n"
        ".popsection");

static void machine_arrive(void) {}

/* The stack is zeros: six registers, then `entry`, then a null return address that ends a backtrace. */
static void machine_prepare(machine *state, char *stack, size_t size, void (*entry)(void)) {
  uintptr_t *const frame = (uintptr_t *)(void *)(stack + size) - 8;
  frame[6] = (uintptr_t)entry;
  state->stack_pointer = frame;
}

#else

#include "base/fp_mode.h"

#include <ucontext.h>

typedef ucontext_t machine;

/* A context has a floating-point mode of its own, but a fiber is to run in that of the thread which resumes it. */
static _Thread_local ek_fp_mode carried_mode;
static void machine_arrive(void) { ek_fp_mode_swap(carried_mode); }

static void ek_machine_switch(machine *from, const machine *to) {
  carried_mode = ek_fp_mode_get();
  (void)swapcontext(from, to);
}

static void machine_prepare(machine *state, char *stack, size_t size, void (*entry)(void)) {
  (void)getcontext(state);
  state->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  state->uc_link = NULL;
  makecontext(state, entry, 0);
}

#endif

/* One end of a switch. */
typedef struct side {
  machine state;
  const void *stack;
  size_t stack_size;
  void *asan_frames, *tsan_fiber;
} side;

struct ek_fiber {
  side inside, outside;
  void (*body)(ek_fiber *self);
  char *mapping;
};

static _Thread_local ek_fiber *resumed;

/* Returns when `to` switches back. */
static inline __attribute__((always_inline)) void cross(side *from, side *to) {
  if (ek_asan_leave) ek_asan_leave(&from->asan_frames, to->stack, to->stack_size);
  if (ek_tsan_switch) ek_tsan_switch(to->tsan_fiber, 0);
  ek_machine_switch(&from->state, &to->state);
  machine_arrive();
  if (ek_asan_arrive) ek_asan_arrive(from->asan_frames, &to->stack, &to->stack_size);
}

static void begin(void) {
  ek_fiber *const self = resumed;
  machine_arrive();
  if (ek_asan_arrive) ek_asan_arrive(NULL, &self->outside.stack, &self->outside.stack_size);
  self->body(self);
}

ek_fiber *ek_fiber_create(void (*body)(ek_fiber *self)) {
  char *const mapping = mmap(NULL, MAPPING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return NULL;
  char *const stack = mapping + GUARD_SIZE;
  if (mprotect(stack, STACK_SIZE, PROT_READ | PROT_WRITE)) {
    (void)munmap(mapping, MAPPING_SIZE);
    return NULL;
  }

  /* Neighbours start at different depths, or all their hot frames would share a few cache sets. */
  const size_t stagger = (uintptr_t)mapping / MAPPING_SIZE * 11 % 64 * CACHE_LINE;
  const size_t size = (STACK_SIZE - sizeof(ek_fiber) - stagger) / CACHE_LINE * CACHE_LINE;
  ek_fiber *const fiber = (ek_fiber *)(void *)(stack + size);
  *fiber = (ek_fiber){.inside = {.stack = stack, .stack_size = size}, .body = body, .mapping = mapping};
  if (ek_tsan_create) fiber->inside.tsan_fiber = ek_tsan_create(0);
  machine_prepare(&fiber->inside.state, stack, size, begin);
  return fiber;
}

void ek_fiber_destroy(ek_fiber *fiber) {
  if (ek_tsan_destroy) ek_tsan_destroy(fiber->inside.tsan_fiber);
  if (ek_asan_allow) ek_asan_allow(fiber->mapping + GUARD_SIZE, STACK_SIZE);
  (void)munmap(fiber->mapping, MAPPING_SIZE);
}

ek_span ek_fiber_stack(const ek_fiber *fiber) { return (ek_span){fiber->mapping + GUARD_SIZE, STACK_SIZE}; }

void ek_fiber_resume(ek_fiber *fiber) {
  resumed = fiber;
  if (ek_tsan_current) fiber->outside.tsan_fiber = ek_tsan_current();
  cross(&fiber->outside, &fiber->inside);
}

void ek_fiber_pause(ek_fiber *self) { cross(&self->inside, &self->outside); }
