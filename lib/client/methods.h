/* Handlers by name, for the second dispatch of GenericMessage and EstateOwnerMessage. */
#pragma once

#include <lludp/events.h>

enum { METHODS_MAX = 64, METHOD_NAME_MAX = 47 };

/* All zeros is an empty one. */
struct method_table {
    struct method *methods;
    size_t count;
};

void method_table_free(struct method_table *table);
