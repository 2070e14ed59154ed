/* The triangles of a parametric prim, about as viewers draw it from close by. */
#pragma once

#include "geometry/parameters.h"
#include "geometry/solid.h"

/* Adds a closed surface. */
void extrusion_add(struct draft *draft, const struct parameters *parameters);
