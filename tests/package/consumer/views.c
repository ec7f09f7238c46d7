/* Views for gdb to print, in C and in C++. It stops at `stop_here`. */
#include <einkorn/einkorn.h>

typedef struct point {
  int x, y;
} point;
EK_VIEW_TYPES(point)

static void stop_here(void) {}

int main(void) {
  ek_init(NULL, NULL);
  int squares[12];
  for (int k = 0; k < 12; k++) squares[k] = k * k;
  point corners[] = {{1, 2}, {3, 4}};
  static ek_options options;
  options.exec = ek_host_exec();
  options.begin[0] = -1;

  ek_view(int, 2) left, part;
  ek_view(point, 1) points;
  ek_view(double, 1) shifted, huge;
  ek_wrap(&left, squares, EK_HOST, EK_LEFT, 3, 4);
  ek_slice(&part, left, EK_SPAN(1, 3), EK_STEP(0, 4, 2));
  ek_wrap(&points, corners, EK_HOST, EK_RIGHT, 2);
  ek_alloc_with(&shifted, "shifted", options, 2);
  ek_at(shifted, -1) = 0.5;
  ek_const_view(int, 2) constant = ek_const(part);
  ek_any_view any = ek_any(part);
  huge = shifted;
  huge.extent[0] = (ek_index)1 << 40, huge.stride[0] = 0;
  static ek_view(double, 1) unset;
  ek_view(double, 1) elsewhere = shifted;
  elsewhere.data = (double *)64;

  stop_here();
  (void)constant, (void)any, (void)huge, (void)unset, (void)elsewhere;
  ek_release(shifted);
  return ek_finalize();
}
