#include "core/memory/buffer.h"

#include <sys/mman.h>

#include "core/error.h"

namespace sheaf {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;

// Faulting in small pages costs more than most kernels spend on their contents.
void prefer_huge_pages(void* start, size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
  }
}

}  // namespace

// calloc has no aligned form, and it alone gets zeros from the kernel without touching them.
Buffer::Buffer(int64_t bytes, Fill fill) : bytes_(bytes) {
  size_t padded = static_cast<size_t>(bytes) + kAlignment;
  block_.reset(fill == Fill::kZeros ? std::calloc(padded, 1) : std::malloc(padded));
  if (!block_) fail(SHEAF_ERROR_MEMORY, "could not allocate ", bytes, " bytes");
  data_ = block_.get();
  std::align(kAlignment, bytes, data_, padded);
  prefer_huge_pages(data_, bytes);
}

}  // namespace sheaf
