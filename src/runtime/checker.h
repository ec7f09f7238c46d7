/* What the library tells the checker of src/check. Only the library einkorn-check has one, and elsewhere testing
 * ek_checking is all that it costs. Under the checker, sim runs each command as soon as it is queued. */
#ifndef EK_RUNTIME_CHECKER_H
#define EK_RUNTIME_CHECKER_H

#include "runtime/backend.h"

/* Unused bytes around each block, and after each scratch view, where an access that overruns it lands. */
enum { EK_BLOCK_MARGIN = 2048, EK_SCRATCH_MARGIN = 256 };

/* What sim is about to begin, within a command. Each also begins all that follow it here, up to the lane. */
typedef enum ek_step {
  EK_STEP_PASS,   /* a pass over the items, after all earlier ones */
  EK_STEP_TEAM,   /* a team */
  EK_STEP_PHASE,  /* the team's run from one barrier or collective to the next */
  EK_STEP_THREAD, /* one thread's part of that */
  EK_STEP_ROUND,  /* the thread's run from one meeting of its lanes to the next */
  EK_STEP_LANE,   /* one lane's part of that */
  EK_STEP_DELIVER /* the delivery of the results */
} ek_step;

/* What sim lends to a kernel's loops. A stack of no size is all that lies below its start. */
typedef enum ek_loan { EK_LOAN_BOOKKEEPING, EK_LOAN_STACK, EK_LOAN_PARTIALS, EK_LOAN_SCRATCH } ek_loan;

typedef struct ek_checker {
  /* Just after the settings are read, which `start` may change; and after all memory has been freed. */
  ek_status (*start)(void);
  void (*stop)(void);

  /* The memory of blocks in EK_HOST. */
  void *(*allocate)(size_t size);
  void (*deallocate)(void *data, size_t size);

  /* A block's memory has its first contents, or has lost its last owner. `shape` may be NULL. */
  void (*created)(ek_span bytes, ek_place place, const char *label, const ek_any_view *shape, bool unwritten);
  void (*released)(void *data, bool keeps_contents);

  /* A CPU queue is about to copy or set bytes. */
  void (*host_transfer)(const ek_command *command);

  /* The order of sim's queues, which are numbered as they are opened. These and the rest come under sim's lock. */
  void (*waited)(int queue);
  void (*wait_for)(int later, int earlier);

  /* Around each command. */
  void (*begin)(int queue, const ek_exec *exec, const ek_command *command);
  void (*end)(void);

  /* `task` is that of the team or the lane, and otherwise NULL. */
  void (*step)(ek_step step, const ek_task_ *task);
  void (*lend)(ek_loan loan, ek_span bytes);

  /* A row of items is about to run. The first is that `number` in the job, counting from 0. */
  void (*row)(const ek_task_ *task, ek_index number);

  /* The running lane has reached a barrier or a collective. */
  void (*meet)(ek_level_ level, const char *file, int line);
} ek_checker;

/* Constant once the library is loaded. */
extern const ek_checker *ek_checking;

#define EK_TELL_CHECKER(what, ...) (__builtin_expect(ek_checking != NULL, 0) ? ek_checking->what(__VA_ARGS__) : (void)0)

#endif
