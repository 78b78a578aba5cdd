# `source use_prefix.sh PREFIX` lets pkg-config, CMake and the loader find the sheaf under PREFIX.
sheaf_libdir=$(dirname "$(find "$1" -name libsheaf.so.1)")
export PKG_CONFIG_PATH=$sheaf_libdir/pkgconfig LD_LIBRARY_PATH=$sheaf_libdir CMAKE_PREFIX_PATH=$1
