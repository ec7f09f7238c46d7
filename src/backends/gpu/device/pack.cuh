/* One value for a format as its 64 bits, after printf's promotions. */
#ifndef EK_DEVICE_PACK_CUH
#define EK_DEVICE_PACK_CUH

template <class T> EK_INLINE_ uint64_t ek_pack_(T value) { return (uint64_t)value; }
EK_INLINE_ uint64_t ek_pack_(double value) { return (uint64_t)__double_as_longlong(value); }
EK_INLINE_ uint64_t ek_pack_(float value) { return ek_pack_((double)value); }

#endif
