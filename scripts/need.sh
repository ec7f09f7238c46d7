#!/usr/bin/env bash
# need.sh PACKAGE... installs those of the named Debian packages whose job nothing on this machine does yet.
# need.sh --check PACKAGE... only names them, and fails if there are any.
set -euo pipefail

installs=true
if [[ ${1:-} == --check ]]; then installs=false && shift; fi

has_command() { command -v "$1" >/dev/null; }
has_header() { "${CC:-cc}" -E -include "$1" -x c /dev/null &>/dev/null; }
has_package() { [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

present() {
  case $1 in
    gcc) has_command "${CC:-cc}" ;;
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja ;;
    libc6-dev) has_header stdio.h ;;
    libcmocka-dev) has_header cmocka.h ;;
    libmpfr-dev) has_header mpfr.h ;;
    libopenmpi-dev) mpicc -E -include mpi.h -x c /dev/null &>/dev/null ;;
    openmpi-bin) has_command mpiexec ;;
    python3-numpy) python3 -c 'import numpy' &>/dev/null || has_package "$1" ;;
    *) has_command "$1" || has_package "$1" ;;
  esac
}

missing=()
for package; do present "$package" || missing+=("$package"); done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
if ! $installs || ! has_command apt-get || ! has_command "${apt[0]}"; then
  echo "Einkorn needs these, by their Debian names: ${missing[*]}. Install them and try again." >&2
  exit 1
fi
echo "Installing with apt-get: ${missing[*]}"
"${apt[@]}" update || echo "The package lists could not all be updated; trying with those at hand." >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
