/* An allocator's sized frees, which do not go through free. They say that they were reached. */
#include <stdio.h>

void __libc_free(void *memory);

void free_sized(void *ptr, size_t size)
{
    fprintf(stderr, "free_sized %zu\n", size);
    __libc_free(ptr);
}

void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
    fprintf(stderr, "free_aligned_sized %zu %zu\n", alignment, size);
    __libc_free(ptr);
}
