/* For hosts that load libsheaf with dlopen. */
#pragma once

#include <dlfcn.h>

/* Declares `function_`, from the handle named `library`. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define LOAD(function) __typeof__(function)* function##_ = dlsym(library, #function)

#ifndef SHARED_BLAS
#define SHARED_BLAS 0 /* a shared OpenBLAS starts its own threads, and maps its own buffers */
#endif
