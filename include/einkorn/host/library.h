/* What Einkorn's containers, algorithms, I/O and MPI need besides the user's interface: checks that name their own
 * calls, and facts about memory that they did not allocate. A failure runs the handler, as in any public call.
 * einkorn.h does not include this. */
#ifndef EK_HOST_LIBRARY_H
#define EK_HOST_LIBRARY_H

#include <einkorn/any_view.h>
#include <einkorn/exec.h>

EK_C_BEGIN_

/* Both refuse in the name of `call`, and also outside a run. The first refuses a queue that this thread cannot use now.
 * The second refuses a view that has an impossible shape, is stale, or has elements and was never allocated. */
EK_API ek_status ek_check_exec_(const ek_exec *exec, const char *call);
EK_API ek_status ek_check_view_(ek_any_view view, const char *call);

/* The setting of that name, which is a switch: 1 for on, 0 for off, and -1 for `auto`. */
EK_API int ek_switch_setting_(const char *name);

/* Whether this thread is recording a graph on the queue. */
EK_API bool ek_is_recording_(const ek_exec *exec);

/* Whether a result came from ek_into or ek_into_array, so that only a launch can deliver to it. */
EK_API bool ek_is_into_(const void *result);

/* ek_label for a message: it answers for a stale handle too, while that label is still known. */
EK_API const char *ek_last_label_(uint64_t handle);

/* A queue whose kernels reach the memory: its device's for EK_DEVICE and EK_SHARED, and otherwise the host's. */
EK_API ek_exec *ek_home_exec_(uint64_t handle);

/* Makes the context of the queue's GPU current on this thread, and then restores the caller's: the second takes what
 * the first returned. They do nothing for NULL, or for a processor with no contexts. */
EK_API void *ek_enter_device_(const ek_exec *exec);
EK_API void ek_leave_device_(const ek_exec *exec, void *previous);

/* Where the memory is, as in "host memory", if a launch on the queue would refuse it for that. Otherwise NULL. */
EK_API const char *ek_out_of_reach_(const ek_exec *exec, uint64_t handle);

/* Readies a view for code that follows its pointer, in order with the work on `exec`. It flushes that queue, and fails
 * if held work could not start. With NULL it waits for every queue, and the code may run anywhere. A dual view is
 * synced and marked for `access` as by a launch, and comes to point at the side of `exec`; with NULL it keeps its side.
 * `view` may be NULL, to wait or flush and no more. */
EK_API ek_status ek_access_(ek_any_view *view, ek_exec *exec, int access);

/* Opens a device such as "cuda:1", so that ek_wrap knows its addresses, and gives the handle of wrapped memory in that
 * space of it. NULL stands for the host's memory. */
EK_API ek_status ek_wrapped_handle_(uint64_t *handle, const char *device, ek_space space, const char *call);

/* Wraps a DLPack tensor, which stays its caller's. It takes the tensor's word for where the memory is. `handle`
 * is 0, or that of an earlier tensor on the same device, which saves looking the device up. */
struct DLTensor;
EK_API ek_status ek_wrap_dlpack_(ek_any_view *view, const struct DLTensor *tensor, uint64_t handle, const char *call);

/* Whether a kernel that ek_kernel_launch has run may call ek_report_error. */
struct ek_any_kernel;
EK_API bool ek_kernel_reports_(const struct ek_any_kernel *kernel);

/* The profile of the work that has been waited for, for the caller to free. */
EK_API ek_status ek_profile_text_(char **text);

/* Releases the owner `old`, as ek_resize does: `fresh` takes its place in a scope, and holds all that it held. */
EK_API ek_status ek_replace_owner_(uint64_t fresh, uint64_t old);

/* ek_save_npy's way of writing: the path holds the old file or the new whenever the process dies. */
EK_API ek_status ek_save_bytes_(const char *path, const char *bytes, size_t size, const char *call);

/* Launches work that another library does. It is checked, ordered, recorded and profiled as a kernel of one item is,
 * whose parameters are the members of an EK_STRUCT at `args`. A CPU, or sim, calls the kernel's `run`. A GPU calls
 * `on_stream` with its context current, perhaps while the stream is being captured. That returns NULL or why it failed,
 * and must not call Einkorn. */
struct ek_kernel_;
typedef const char *(*ek_foreign_work_)(const void *args, void *stream);
EK_API ek_status ek_launch_foreign_(struct ek_kernel_ *kernel, ek_exec *exec, void *args, ek_foreign_work_ on_stream);

/* The initialiser of such a kernel's static descriptor. It has no source, so nothing is known of what it touches. */
static struct ek_mark_ *const ek_no_marks_ __attribute__((unused)) = NULL;
#define EK_FOREIGN_KERNEL_(label, S, on_host)                                                             \
  {                                                                                                       \
    .version = EK_KERNEL_VERSION_, .pattern = EK_FLAT_, .rank = 1, .name = (label), .file = __FILE__,     \
    .line = __LINE__, .unit = &ek_no_marks_, .params = EK_PASTE_(S, _ek_members), .args_size = sizeof(S), \
    .acc_alignment = 1, .run = (on_host)                                                                  \
  }

EK_C_END_

#endif
