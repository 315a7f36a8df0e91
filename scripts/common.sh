# shellcheck shell=bash
# Shared by the scripts here, which source it from the project's root.

is_x86() { [[ $(uname -m) == x86_64 ]]; }

packages=(g++ cmake make pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev libeigen3-dev libboost-dev
  libyaml-cpp-dev libfmt-dev libcli11-dev libxxhash-dev nlohmann-json3-dev
  libhowardhinnant-date-dev libgtest-dev libgmock-dev gnuplot-nox fonts-dejavu-core)
# Elsewhere there is no such package, and typed-in equations are interpreted.
if is_x86; then packages+=(libxbyak-dev); fi

# Installs those of these Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is no Debian or Ubuntu; docs/install.md lists what to provide in place of: $*" >&2
    return 1
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# Configures build/. A user is asked for root only if that fails, so a cluster's modules or a conda environment
# are enough.
configure() {
  if ((EUID == 0)) || ! command -v mpirun >/dev/null || ! cmake -S . -B build "$@" >/dev/null 2>&1; then
    # CMake would remember the serial HDF5 or the missing MPI of a failed attempt.
    [[ -e build/cmake_install.cmake ]] || rm -f build/CMakeCache.txt
    # If this fails, CMake says what is missing.
    install_packages "${packages[@]}" || true
  fi
  cmake -S . -B build "$@" >/dev/null
}

# A compiler can take 1.5 GB, and a login node may have more cores than it has memory for.
parallel_jobs() {
  local cores by_memory
  cores=$(nproc)
  by_memory=$(awk '/^MemAvailable/ { print int($2 / 1500000) + 1 }' /proc/meminfo)
  echo $((cores < by_memory ? cores : by_memory))
}
