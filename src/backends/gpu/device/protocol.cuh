/* What the host and a running kernel tell each other. This file is C as well as C++. */
#ifndef EK_DEVICE_PROTOCOL_CUH
#define EK_DEVICE_PROTOCOL_CUH

#include <einkorn/kernel/view_types.h>

enum {
  EK_WARP_ = 32,
  EK_BLOCK_THREADS_ = 256,     /* of a flat kernel that has enough items, and of every scan */
  EK_REGISTER_PARTIAL_ = 1024, /* a larger partial, or one with arrays, is kept in the workspace */
  EK_WORKSPACE_HEADER_ = 256,  /* holds the count of finished blocks, which is 0 between kernels */
  EK_TILE_COUNTER_ = 128,      /* the place in the header of the count of a scan's tiles, which is likewise */
  EK_SCAN_RADIX_BITS_ = 5,
};

/* A value is posted as 64-bit words, each with 32 bits of it and a flag, so a reader needs no fence to trust a word. */
#define EK_POSTED_ ((uint64_t)1 << 32)
#define EK_POSTED_WORDS_(size) (((size) + 3) / 4)

/* Why a kernel stopped itself: a bad index `happened`, its stack `overflowed`, an `assertion` failed, or a wave's
 * `crowded_lanes` asked for more tokens than there are. Where a kernel cannot trap, a thread sets `claimed`, fills in
 * the rest, and sets `stopped`. Then that is all that tells the host of the fault. */
typedef struct ek_fault_ {
  int claimed, stopped;
  int happened, overflowed, line, rank;
  int crowded_lanes, tokens;
  int stack_bytes; /* that it had, if the device gave it less than the setting asks for */
  uint64_t handle;
  ek_index index[EK_MAX_RANK], begin[EK_MAX_RANK], extent[EK_MAX_RANK];
  char kernel[128], file[512], assertion[256];
} ek_fault_;

/* An item's ek_report_error. A thread sets `claimed`, fills in the rest, and sets `written`. The host clears both. */
enum { EK_REPORT_VALUES_ = 16, EK_REPORT_STRING_ = 256 };
typedef struct ek_report_box_ {
  int claimed, written, line, count;
  uint64_t values[EK_REPORT_VALUES_];                 /* integers and pointers widened, and reals as doubles */
  char strings[EK_REPORT_VALUES_][EK_REPORT_STRING_]; /* what each value points to, if it is a string */
  char kernel[128], file[512], format[512];
} ek_report_box_;

/* A queue's printf calls, as a ring of records. Positions count words and only grow. A record is a header, which holds
 * its length and is written last; the number of values; the values; the format; and the string of each %s. A string is
 * a count of words and then those words, or a count of 0 for NULL. The host zeroes the words that it has read. */
enum { EK_PRINT_WORDS_ = 1 << 20 };
#define EK_PRINT_HEADER_ ((uint64_t)0xFFF5E1C0 << 32)
typedef struct ek_print_log_ {
  uint64_t reserved, apart_[15];      /* the device's, on a cache line of its own */
  uint64_t consumed, also_apart_[15]; /* the host's */
  uint64_t too_long;                  /* a record was left out, because it is larger than the ring */
  uint64_t words[EK_PRINT_WORDS_];
} ek_print_log_;

/* The kernel parameter that follows the user's arguments. */
typedef struct ek_launch_ {
  ek_index lo[6], extent[6]; /* outermost first */
  ek_index rest;             /* the product of all extents but the last two */
  ek_index first_block[3];   /* a kernel with no results may take several grids to cover its range */
  int batch;                 /* items that a thread takes together: 1 or EK_BATCH_ */
  int publish;               /* the kernel writes memory, which must be visible before the result is */
  int backwards;             /* the first blocks take the end of the range */
  int turn_lanes;            /* how many lanes of a wave run their items at once; 0 for all. See tokens.cuh. */
  char *workspace;
  uint64_t *mailbox;      /* pinned; where to post the final result, or NULL */
  ek_fault_ *fault;       /* pinned */
  ek_report_box_ *report; /* pinned; the queue's */
  ek_print_log_ *print;   /* pinned; the queue's, if the kernel prints */
  size_t stack_bytes;     /* for recursion and variable-length arrays */
  size_t partial_size;
  char *scratch; /* for each block in turn, when it does not fit in shared memory */
  size_t team_scratch, thread_scratch;
} ek_launch_;

#endif
