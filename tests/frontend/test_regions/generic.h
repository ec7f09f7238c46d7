/* Included once for each T. */
EK_IMPORT(T)
EK_KERNELS_BEGIN
#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
static inline T PASTE(half_, T)(T x) { return x / 2; }
EK_KERNELS_END
#undef T
