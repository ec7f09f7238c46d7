/* The kernels of from_python.py, and the same launches made from C. */

EK_FOR(step, (i, j), ek_out(double, 2, next), ek_in(double, 2, u), ek_value(double, rate)) {
  const double around = ek_at(u, i - 1, j) + ek_at(u, i + 1, j) + ek_at(u, i, j - 1) + ek_at(u, i, j + 1);
  ek_at(next, i, j) = ek_at(u, i, j) + rate * (around - 4 * ek_at(u, i, j));
}

EK_REDUCE(distance, (i, j), (ek_sum(double, total)), ek_in(double, 2, a), ek_in(double, 2, b)) {
  const double difference = ek_at(a, i, j) - ek_at(b, i, j);
  *total += difference * difference;
}

/* Launches one of them `count` times on an n by n grid, and returns the seconds that takes. */
double launch_from_c(bool on_host, bool reduce, int n, int count) {
  ek_exec *const exec = on_host ? ek_host_exec() : ek_default_exec();
  ek_view(double, 2) a, b;
  ek_alloc(&a, "a", exec, n, n);
  ek_alloc(&b, "b", exec, n, n);
  double total;
  const double began = ek_seconds();
  for (int k = 0; k < count; k++)
    if (reduce)
      distance(ek_range2(exec, 0, n, 0, n), &total, a, b);
    else
      step(ek_range2(exec, 1, n - 1, 1, n - 1), b, a, 0.2);
  ek_fence(exec);
  const double seconds = ek_seconds() - began;
  ek_release(a, b);
  return seconds;
}
