/* The parts of <stdlib.h> and <stdio.h> that a device has. */
#ifndef EK_LIBC_STDLIB_H
#define EK_LIBC_STDLIB_H

int abs(int x);
long labs(long x);
long long llabs(long long x);

int printf(const char *format, ...);
int puts(const char *text);
int putchar(int character);

#endif
