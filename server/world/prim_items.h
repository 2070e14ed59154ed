/* The contents of one prim. These check no rights, and leave the world's counts to the caller. Each
 * change raises the prim's serial by one, as viewers expect. */
#pragma once

#include "world/prim.h"

/* Adds a copy of `item`. A name that is taken gets a number. */
bool prim_items_add(struct prim *prim, const struct prim_item *item, struct error *error);

/* Later items move. */
void prim_items_remove(struct prim *prim, struct prim_item *item);

/* Takes from `wanted` the name, description and masks. */
bool prim_items_update(struct prim *prim, struct prim_item *item, const struct prim_item *wanted,
                       struct error *error);

/* Exchanges the contents and serials of two prims. It cannot fail. */
void prim_items_swap(struct prim *a, struct prim *b);
