/* Each held launch has its own values of the EK_GLOBAL variables, but those that run together share the variables. */
#ifndef EK_FUSE_HOST_GLOBALS_H
#define EK_FUSE_HOST_GLOBALS_H

#include "fuse/window.h"

/* The end of the longest run of commands, from `first` up to at most `end`, that agree on every variable. */
int ek_globals_agree_until(const ek_window *window, int first, int end);

/* Whether a command reads or writes a variable of one of the `others` as memory: a result, or through a wrapped view.
 * It would see their values there, and what it wrote would be lost when they put back the program's. */
bool ek_touches_globals(const ek_effects *effects, const ek_effects *const *others, int count);

#endif
