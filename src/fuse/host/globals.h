/* Each held launch has its own values of the EK_GLOBAL variables, but those that run together share the variables. */
#ifndef EK_FUSE_HOST_GLOBALS_H
#define EK_FUSE_HOST_GLOBALS_H

#include "fuse/window.h"

/* The end of the longest run of commands, from `first` up to at most `end`, that agree on every variable. */
int ek_globals_agree_until(const ek_window *window, int first, int end);

#endif
