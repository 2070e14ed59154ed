/* Keeping the process small. Both do nothing where the C library has no such control. */
#pragma once

/* Call it before any thread starts. Otherwise each thread gets a heap that stays at its peak. */
void memory_share_heaps(void);

/* Gives freed memory back to the system. It takes time in proportion to the heap. */
void memory_return_unused(void);
