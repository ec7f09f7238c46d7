/* A kernel for the type T. Include this once for each type. */
EK_IMPORT(T)
EK_KERNELS_BEGIN
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
EK_REDUCE(JOIN(scaled_sum_, T), (i), (ek_sum(T, total)), ek_value(T, by)) { *total += by * (T)i; }
#undef T
EK_KERNELS_END
