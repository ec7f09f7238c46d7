/* Settings: each is a flag --einkorn-name=value and a variable EINKORN_NAME, and the flag wins. They are read by the
 * outermost ek_init and constant until its ek_finalize. */
#ifndef EK_BASE_SETTINGS_H
#define EK_BASE_SETTINGS_H

#include "base/text.h"

#include <einkorn/exec.h>
#include <stdint.h>

enum { EK_VERIFY_ALL = -1 }; /* ek_init checks every kernel and exits */
enum { EK_TUNE_ALL = -1 };   /* every kernel is tuned from its first launch, whatever that costs */
enum { EK_FUSE_ALL = -1 };   /* the default queue is always fused, and whatever can be fused is, at once */

typedef struct ek_settings {
  const char *backend;    /* "auto", or a name with an optional ":device" */
  int64_t device;         /* the default GPU */
  int64_t threads;        /* 0: as many as the affinity mask and the cgroup quota allow */
  bool bind;              /* bind workers to cores where hwloc is installed */
  const char *simd;       /* the widest CPU loops to run: "auto", "avx512", "avx2" or "baseline" */
  bool sync;              /* every call blocks */
  bool keep_going;        /* the checker reports each site once, and the program goes on */
  bool gpu_teams;         /* sim gives teams the sizes that a GPU would */
  int verify;             /* 1: a CPU launch also compiles the kernel for a GPU; or EK_VERIFY_ALL */
  bool prepare;           /* ek_init calls ek_prepare */
  bool fma;               /* device code may fuse a * b + c */
  bool fast_math;         /* every launch of a user's kernel has that hint */
  int tune;               /* 1: hot GPU kernels tune themselves; or EK_TUNE_ALL */
  int fuse;               /* 1: graphs, and launches after ek_fuse_begin, are fused; or EK_FUSE_ALL */
  const char *arch;       /* what to compile for with no GPU, with commas between; default "sm_90" */
  const char *precompile; /* the kernel file that ek_init writes before it exits; "" is none */
  const char *kernels;    /* the kernel file to run from; "" is any beside the program, "off" is none */
  const char *record;     /* a file to which the run adds its variants; "" is none */
  const char *nvrtc;      /* path of libnvrtc; "" searches */
  const char *hiprtc;     /* path of libhiprtc; "" searches */
  const char *clang;      /* the Clang that makes SPIR-V; "" searches */
  const char *cache_dir;  /* compiled kernels; "" is the user's cache folder, "off" is none */
  int64_t cache_size;     /* cap on that folder, in bytes; default 1 GiB */
  int64_t block_cache;    /* cap on released blocks kept for reuse, in bytes for each space; default 1 GiB */
  int64_t stack_size;     /* bytes of a GPU thread's stack for recursion and variable-length arrays */
  const char *dump_dir;   /* where to write each generated device source; "" is nowhere */
  bool profile;           /* print where the time and memory went */
  const char *trace;      /* a file for the timeline; "" is none */
  int mpi_cuda;           /* whether MPI takes device memory: 1, 0, or -1 to ask MPI */
  bool mpi_check;         /* collectives compare their arguments among the ranks */
  ek_sharing sharing;     /* from ek_init_shared, with no local rank if the user chose the device */
} ek_settings;

/* Holds the defaults until ek_settings_load. */
extern ek_settings ek_config;

/* Reads the environment and the flags (argc may be NULL), and removes the flags from argv. A mistyped name or value
 * changes nothing; the error is set, not raised. */
ek_status ek_settings_load(int *argc, char **argv);

/* For a nested ek_init: removes flags that repeat the running settings. One that would change them is refused, as a
 * mistyped one is. */
ek_status ek_settings_confirm(int *argc, char **argv);

/* Notes the sharing, after a load. */
void ek_settings_share(ek_sharing sharing);

/* The switch of that name: 1 for on, 0 for off, and -1 if it is `auto` or there is none. */
int ek_settings_switch(const char *name);

/* Back to the defaults. */
void ek_settings_reset(void);

/* One line for each setting: its name, value, where that came from, and its meaning. */
void ek_settings_describe(ek_text *text);

#endif
