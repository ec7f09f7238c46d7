/* <assert.h>, which may be read again after NDEBUG has changed. In C++ the device compiler's own assert serves. */
#undef assert
#if defined(NDEBUG)
#define assert(...) ((void)0)
#elif !EK_AS_CPLUSPLUS_
#define assert(...) ((__VA_ARGS__) ? (void)0 : ek_assertion_failed_(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
