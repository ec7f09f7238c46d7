/* Graphs: a sequence of launches, recorded once and replayed at a fraction of the cost on a GPU. A graph owns no
 * view, and a replay is ordered on its queue as a launch is. */
#ifndef EK_GRAPH_H
#define EK_GRAPH_H

#include <einkorn/any_view.h>
#include <einkorn/exec.h>

EK_C_BEGIN_

/* Recorded work. It can be replayed until its queue is destroyed. */
typedef struct ek_graph ek_graph;

/* From begin to end, launches and _on calls that this thread makes on `exec` are checked and recorded, and do not run.
 * Values and EK_GLOBAL variables are recorded as they are now; views are read at each replay. Whatever would wait for
 * the recorded work is refused, so a reduction delivers through ek_into. A thread records one graph at a time. */
EK_API ek_status ek_graph_begin(ek_exec *exec);
EK_API ek_status ek_graph_end(ek_graph **graph, ek_exec *exec);

/* Queues the recorded work on the queue it was recorded on. Refuses, with nothing run, if a view has been released. */
EK_API ek_status ek_graph_launch(ek_graph *graph);

/* Replays the graph until `done`, a view of one int, is not 0, and at most `most` times. The flag is tested before each
 * replay, in the order of the queue. Where the device cannot loop by itself, the host waits for each test. */
#define ek_graph_repeat(graph, done, most) ek_graph_repeat_any(graph, ek_any(done), most)
EK_API ek_status ek_graph_repeat_any(ek_graph *graph, ek_any_view done, ek_index most);

/* Waits for its replays and frees it. NULL is ignored. */
EK_API ek_status ek_graph_destroy(ek_graph *graph);

EK_C_END_

#endif
