/* Arrays that grow by one element at a time and record only their count. */
#pragma once

#include <stddef.h>

/* Gives `array`, perhaps moved, with an element of zeros after its `count` elements. Its room
 * doubles whenever the count is a power of two, so nothing else may size it. Without memory the
 * result is NULL and `array` is untouched. */
void *array_extend(void *array, size_t count, size_t element_size);
