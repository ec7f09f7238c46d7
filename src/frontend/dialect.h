/* The words that the device compiler has and C lacks. The scanner knows none of them itself: the back end that compiles
 * its output defines this. Single spaces separate the words of each list. */
#ifndef EK_FRONTEND_DIALECT_H
#define EK_FRONTEND_DIALECT_H

typedef struct ek_dialect {
  const char *macros;  /* predefined, so a condition on one is left to the device compiler */
  const char *pragmas; /* that it obeys, and is given */
  const char *names;   /* built in where no namespace can hide them, so a region's own are renamed */
} ek_dialect;

extern const ek_dialect ek_device_dialect;

#endif
