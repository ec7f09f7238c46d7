/* Finds out whether Kokkos itself is in this process, without linking to it. */
#ifndef EK_PROFILE_KOKKOS_LIBRARY_H
#define EK_PROFILE_KOKKOS_LIBRARY_H

#include <stdbool.h>

typedef bool (*ek_kokkos_query)(void);

/* The address of Kokkos::is_initialized, or NULL if no Kokkos has been linked or loaded so far. */
ek_kokkos_query ek_find_kokkos(void);

#endif
