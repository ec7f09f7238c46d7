/* The host's stand-in for a device's printf, puts and putchar. */
#include <stdio.h>
