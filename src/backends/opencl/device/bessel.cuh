/* OpenCL's library has no Bessel functions. compiler.c refuses a kernel that calls one. */
#ifndef EK_DEVICE_BESSEL_CUH
#define EK_DEVICE_BESSEL_CUH

__device__ double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
__device__ float j0f(float), j1f(float), jnf(int, float), y0f(float), y1f(float), ynf(int, float);

#endif
