/* An engine's two calls, as foreign launches. They follow pointers to the host's plan, which a kernel may not, so they
 * stand apart from the kernels that the checker instruments. */
#include "transform.h"

#include <einkorn/einkorn.h>
#include <einkorn/host/library.h>

EK_STRUCT(forward_call, ek_out(char, 1, to), ek_in(char, 1, from), ek_in(char, 1, token), ek_value(ek_fft_plan *, plan))
EK_STRUCT(inverse_call, ek_out(char, 1, to), ek_inout(char, 1, from), ek_in(char, 1, token),
          ek_value(ek_fft_plan *, plan))

static const char *forward_on_stream(const void *args, void *stream) {
  const forward_call *const call = args;
  return call->plan->engine->run(call->plan->state, false, call->to.data, (void *)call->from.data, stream);
}

static const char *inverse_on_stream(const void *args, void *stream) {
  const inverse_call *const call = args;
  return call->plan->engine->run(call->plan->state, true, call->to.data, call->from.data, stream);
}

static void forward_on_host(const ek_task_ *task) { forward_on_stream(task->args, NULL); }
static void inverse_on_host(const ek_task_ *task) { inverse_on_stream(task->args, NULL); }

ek_status ek_fft_call_engine(ek_fft_plan *plan, bool inverse, ek_any_view to, ek_any_view from) {
  static ek_kernel_ forward_kernel = EK_FOREIGN_KERNEL_("ek_fft_forward", forward_call, forward_on_host);
  static ek_kernel_ inverse_kernel = EK_FOREIGN_KERNEL_("ek_fft_inverse", inverse_call, inverse_on_host);
  ek_exec *const exec = plan->problem.exec;
  EK_FFT_LINE(char, output, to);
  EK_FFT_LINE(char, input, from);
  const ek_const_view(char, 1) token = ek_const(plan->token);
  if (inverse)
    return ek_launch_foreign_(&inverse_kernel, exec, &(inverse_call){output, input, token, plan}, inverse_on_stream);
  return ek_launch_foreign_(&forward_kernel, exec, &(forward_call){output, ek_const(input), token, plan},
                            forward_on_stream);
}
