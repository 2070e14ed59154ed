#include "viewer/refusals.h"

#include "viewer/alerts.h"
#include "viewer/subjects.h"

void refusals_add(struct refusals *refusals, const struct prim *prim, const struct error *error)
{
    if (!refusals->has_told)
        alert_refusal(refusals->client, refusals->action, error);
    refusals->has_told = true;
    if (!prim)
        return;
    lludp_client_send_properties(refusals->client, prim->local_id);
    lludp_client_resend_entity(refusals->client, prim->local_id);
    struct effort *effort = &agent_of(refusals->client)->sending_effort;
    struct error ignored;
    if (!prim_is_root(prim) || !effort_remains(effort, &ignored))
        return;
    effort_spend(effort, prim->object->prim_count / EFFORT_LOOKS_PER_PRIM);
    for (size_t i = 1; i < prim->object->prim_count; i++)
        lludp_client_resend_entity(refusals->client, prim->object->prims[i]->local_id);
}
