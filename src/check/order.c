/* Queues share a clock when there are very many, and very old commands are forgotten. Both only add order, and so may
 * hide a mistake but never invent one. */
#include "check/order.h"

#include "check/strands.h"

enum { CLOCKS = 64, REMEMBERED = 1 << 14 };

/* For each queue, the time before which its commands are known to have run. */
typedef struct vector_clock {
  ek_time of[CLOCKS];
} vector_clock;

static vector_clock queues[CLOCKS], host;
static int clocks_in_use;

static ek_work history[REMEMBERED]; /* a ring */
static size_t begun, pending_from;  /* commands are counted, and none before `pending_from` is pending */

const ek_work *ek_running_work;
ek_time ek_waited_until;

static ek_work *numbered(size_t number) { return &history[number % REMEMBERED]; }
static bool follows(const vector_clock *clock, const ek_work *work) {
  return work->began < clock->of[work->queue % CLOCKS];
}

static void join(vector_clock *to, const vector_clock *from) {
  for (int k = 0; k < clocks_in_use; k++)
    if (from->of[k] > to->of[k]) to->of[k] = from->of[k];
}

static void find_oldest_pending(void) {
  while (pending_from < begun && (begun - pending_from >= REMEMBERED || follows(&host, numbered(pending_from))))
    pending_from++;
  ek_waited_until = pending_from < begun ? numbered(pending_from)->began : ek_clock.now + EK_TICK;
}

void ek_order_reset(void) {
  pending_from = begun;
  find_oldest_pending();
}

void ek_order_begin(ek_work work) {
  const int own = work.queue % CLOCKS;
  if (own >= clocks_in_use) clocks_in_use = own + 1;
  queues[own].of[own] = work.began + EK_TICK;
  *numbered(begun) = work;
  ek_running_work = numbered(begun++);
  find_oldest_pending();
}

void ek_order_end(void) { ek_running_work = NULL; }

void ek_order_waited(int queue) {
  join(&host, &queues[queue % CLOCKS]);
  find_oldest_pending();
}

void ek_order_wait_for(int later, int earlier) { join(&queues[later % CLOCKS], &queues[earlier % CLOCKS]); }

/* Neighbouring cells mostly come from one command, so the last answer is tried first. */
static const ek_work *work_at(ek_time time) {
  static size_t last;
  if (last < pending_from || time < numbered(last)->began || (last + 1 < begun && time >= numbered(last + 1)->began)) {
    last = pending_from;
    for (size_t end = begun; end - last > 1;) {
      const size_t middle = last + (end - last) / 2;
      *(numbered(middle)->began <= time ? &last : &end) = middle;
    }
  }
  return numbered(last);
}

const ek_work *ek_unordered_work(ek_time time) {
  if (time < ek_waited_until) return NULL;
  const ek_work *const work = work_at(time);
  if (follows(&host, work)) return NULL;
  return ek_running_work && follows(&queues[ek_running_work->queue % CLOCKS], work) ? NULL : work;
}
