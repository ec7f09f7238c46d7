/* <inttypes.h>, as an LP64 Linux host has it. */
#ifndef EK_LIBC_INTTYPES_H
#define EK_LIBC_INTTYPES_H

#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

#endif
