/* What EK_COMPARISON and EK_PREDICATE share. Their kernels take the user's parameters too, and pass them on. */
#ifndef EK_KERNEL_CALLBACK_H
#define EK_KERNEL_CALLBACK_H

#include <einkorn/kernel/define.h>

/* A rank-1 view's element, counted from 0. */
#define EK_NTH_(v, k) ek_at(v, ek_begin(v, 0) + (k))

/* These forward a user's parameter: the first to another kernel's definition, and the second to a call. */
#define EK_PARAM_AGAIN_(c, ...) , (__VA_ARGS__)
#define EK_PARAM_NAME_(c, FORM, name, access, A, B) , name

#endif
