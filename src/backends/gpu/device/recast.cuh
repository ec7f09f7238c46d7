/* The same bytes as another type, such as one struct as two files declare it. */
#ifndef EK_DEVICE_RECAST_CUH
#define EK_DEVICE_RECAST_CUH

template <class To, class From> EK_INLINE_ To ek_recast_(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

#endif
