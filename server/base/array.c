/* Arrays that grow by one element at a time. */
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

void *array_extend(void *array, size_t count, size_t element_size)
{
    if ((count & (count - 1)) == 0)
        array = reallocarray(array, count ? count * 2 : 1, element_size);
    if (array)
        memset((char *)array + count * element_size, 0, element_size);
    return array;
}
