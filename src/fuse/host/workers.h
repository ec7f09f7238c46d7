/* Running groups on the back end's threads. */
#ifndef EK_FUSE_HOST_WORKERS_H
#define EK_FUSE_HOST_WORKERS_H

#include "fuse/host/sweep.h"

/* Runs the groups in one parallel run, and returns when all are done. */
void ek_host_run_groups(const ek_host_flush *flush, const ek_exec *exec, ek_host_run groups, int workers);

#endif
