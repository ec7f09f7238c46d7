#!/usr/bin/env bash
# Each public header compiles alone, and twice, without a warning: as strict C11 and as C++17, in GCC and Clang.
source "$(dirname "$0")/common.sh"

flags=(-Wall -Wextra -Wconversion -pedantic -Werror -Wfatal-errors -fsyntax-only -I"$EK_SOURCE_DIR/include")
mapfile -t headers < <(cd "$EK_SOURCE_DIR/include" && ls einkorn/*.h) # the subfolders hold parts of these
mpi_flags=$(mpicc --showme:compile 2>/dev/null) || mpi_flags=
read -ra mpi_flags <<<"${mpi_flags//-I/-isystem }"

# The Fortran compiler's folder also holds C headers that only its own C compiler may see.
binding=$(gfortran -print-file-name=include/ISO_Fortran_binding.h 2>/dev/null) || binding=
if [[ -f $binding ]]; then cp "$binding" . && flags+=(-isystem .); fi

# These need another library's own headers.
declare -A needs=([einkorn/hdf5.h]=hdf5.h [einkorn/sundials.h]=sundials/sundials_context.h)
hdf5_folder=$(pkg-config --variable=includedir hdf5 2>/dev/null) && flags+=(-idirafter "$hdf5_folder")

units=()
for header in "${headers[@]}"; do
  if [[ $header == einkorn/mpi* ]] && ((${#mpi_flags[@]} == 0)); then continue; fi
  if [[ $header == einkorn/fortran.h && ! -f $binding ]]; then continue; fi
  if [[ -v needs[$header] ]] && ! "$CC" -E "${flags[@]}" -include "${needs[$header]}" -x c /dev/null &>/dev/null; then
    continue
  fi
  units+=("${header//\//_}.c")
  printf '#include <%s>\n#include <%s>\nint main(void) { return 0; }\n' "$header" "$header" >"${units[-1]}"
done

checked=0
for compiler in 'gcc -std=c11' 'clang -std=c11' 'g++ -x c++ -std=c++17' 'clang++ -x c++ -std=c++17'; do
  read -ra command <<<"$compiler"
  command -v "${command[0]}" >/dev/null || continue
  echo "$compiler: ${#units[@]} headers"
  "${command[@]}" "${flags[@]}" "${mpi_flags[@]}" "${units[@]}"
  "${command[@]}" "${flags[@]}" -fopenmp-simd -DEK_OPENMP_SIMD -DEK_CHECK "$consumer/yax.c"
  checked=$((checked + 1))
done
((checked)) || skip "neither GCC nor Clang is installed"
