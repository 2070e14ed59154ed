/* The one way to refuse an edit. A viewer shows its user's edit before it asks, so besides telling
 * the user, this sends that viewer the prim and its properties as they really are.
 *
 *     struct refusals refusals = {.client = client, .action = "move that"};
 *     for (each prim of the message)
 *         if (!edit(prim, &error))
 *             refusals_add(&refusals, prim, &error);
 */
#pragma once

#include <lludp/client.h>

#include "world/prim.h"

/* Of one request, whose user is told only the first. */
struct refusals {
    lludp_client *client;
    const char *action; /* as for alert_refusal() */
    bool has_told;
};

/* For a root, every prim of its object is put back, except in a flood of refusals. `prim` is NULL
 * for one that was not found. */
void refusals_add(struct refusals *refusals, const struct prim *prim, const struct error *error);
