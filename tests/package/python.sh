# Sourced by `./dev python`: lints the Python package, builds its wheel into build/packages, and tests that wheel.
package=$PWD/capi/bindings/python
scratch=$PWD/build/python

# Debian has the oldest Python and NumPy that the package takes. All else is conda-forge's, and recent.
need python3-numpy python3-pytest
wanted=(python=3.12 pip scikit-build-core auditwheel patchelf ruff mypy pytest numpy scipy pandas pytorch-cpu jax
  dask-core distributed)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/sheaf/python-$(echo "${wanted[*]}" | sha256sum | cut -c1-8)
if [[ ! -e $tools/complete ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, to fetch ${wanted[*]}." >&2; exit 1; }
  echo "Installing ${wanted[*]} into $tools"
  rm -rf "$tools"
  micromamba create -y -q -p "$tools" -c conda-forge "${wanted[@]}"
  touch "$tools/complete"
fi

lint_package() {
  "$tools/bin/ruff" format --no-cache --check "$package"
  "$tools/bin/ruff" check --no-cache "$package"
  "$tools/bin/mypy" --cache-dir build/mypy "$package/sheaf" "$package/bench"
}

build_wheel() {
  build sheaf
  rm -rf "$scratch" build/packages/sheaf-*.whl
  cmake --install build --prefix "$scratch/prefix" >/dev/null
  # auditwheel adds the shared libraries that libsheaf needs, so the Fortran runtime's notices go along.
  local notices=$scratch/prefix/share/doc/sheaf
  cp /usr/share/doc/libgfortran5/copyright "$notices/NOTICE.GCC-runtime"
  cp /usr/share/common-licenses/GPL-3 "$notices/LICENSE.GPL-3"
  cp /usr/share/common-licenses/LGPL-2.1 "$notices/LICENSE.LGPL-2.1"
  "$tools/bin/pip" wheel -q --no-index --no-deps --no-build-isolation -w "$scratch" . \
    -C cmake.define.SHEAF_PREFIX="$scratch/prefix" -C cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR="${CI:-false}"
  PATH=$tools/bin:$PATH auditwheel repair -w build/packages "$scratch"/sheaf-*.whl 2>"$scratch/repair.log" ||
    { cat "$scratch/repair.log" >&2; exit 1; }
}

# Takes the environment's name, its Python, and the tests to run.
test_wheel() {
  local environment=$scratch/$1
  "$2" -m venv --without-pip --system-site-packages "$environment"
  "$tools/bin/pip" --python "$environment" install -q --no-index --root-user-action ignore build/packages/sheaf-*.whl
  "$environment/bin/python" -B -P -m pytest -q -p no:cacheprovider "${@:3}"
}

lint_package
build_wheel
test_wheel debian /usr/bin/python3 "$package"/tests/test_{calls,inputs,linalg,quantile}.py
test_wheel recent "$tools/bin/python" "$package/tests"
ls build/packages/sheaf-*.whl
