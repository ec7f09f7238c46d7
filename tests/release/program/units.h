/* A header without markers that is found on the include path. */
#ifndef RELEASE_UNITS_H
#define RELEASE_UNITS_H

static const int weights[] = {2, 3, 5, 7};

#endif
