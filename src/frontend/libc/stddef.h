/* <stdarg.h>, and the part of <stddef.h> that every unit reads. The rest is in types.h. */
#ifndef EK_LIBC_STDDEF_H
#define EK_LIBC_STDDEF_H

typedef unsigned long size_t;
typedef long ptrdiff_t;
#define NULL ((void *)0)
#define offsetof(T, member) __builtin_offsetof(T, member)

/* The further arguments of a call lie in an array: see parse/call.c. */
typedef unsigned char *va_list, *__builtin_va_list;
#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_copy __builtin_va_copy
#define va_end __builtin_va_end
#define __builtin_va_copy(to, from) ((void)((to) = (from)))
#define __builtin_va_end(list) ((void)(list))

#endif
