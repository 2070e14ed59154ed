/* What people may do with an object. */
#pragma once

#include "world/prim.h"

/* PERMISSION_... bits, by the masks of the root prim. */
uint32_t rights_of_owner(const struct object *object);
uint32_t rights_of_everyone(const struct object *object);
