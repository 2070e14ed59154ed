/* ObjectMedia and ObjectMediaNavigate, on the region's thread. A refusal is a 200 with an `error`,
 * whose code makes a viewer go back to the page that it was on. */
#include <stdlib.h>

#include "base/clock.h"
#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/subjects.h"
#include "world/attachments.h"
#include "world/media.h"

enum { PERMISSION_DENIED = 8002, NAVIGATION_BURST = 20, NAVIGATIONS_PER_S = 2 };

/* It may add to the reply. */
typedef bool media_deed(struct region *region, struct agent *agent, struct prim *prim,
                        const lludp_llsd *body, lludp_llsd *reply, struct error *error);

struct asking {
    struct http_request *request;
    lludp_llsd *body;
    media_deed *deed;
};

static bool describe(struct region *region, struct agent *agent, struct prim *prim,
                     const lludp_llsd *body, lludp_llsd *reply, struct error *error)
{
    (void)region, (void)agent, (void)body;
    lludp_llsd_set(reply, "object_id", lludp_llsd_uuid(prim->id));
    lludp_llsd_set(reply, "object_media_version",
                   lludp_llsd_string(prim_text(prim, PRIM_MEDIA_URL)));
    return lludp_llsd_set(reply, "object_media_data", media_of(prim)) || error_no_memory(error);
}

static bool update(struct region *region, struct agent *agent, struct prim *prim,
                   const lludp_llsd *body, lludp_llsd *reply, struct error *error)
{
    if (authority_to_modify(region, agent, prim, error) &&
        media_replace(prim, lludp_llsd_get(body, "object_media_data"), agent->session.agent_id,
                      error)) {
        changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);
        return describe(region, agent, prim, body, reply, error);
    }
    alert_refusal(client_of(agent), "change the media", error);
    return false;
}

static bool navigate(struct region *region, struct agent *agent, struct prim *prim,
                     const lludp_llsd *body, lludp_llsd *reply, struct error *error)
{
    (void)reply;
    if (!allowance_spend(&agent->navigation_allowance, NAVIGATION_BURST, NAVIGATIONS_PER_S,
                         clock_now_ms()))
        return error_set_kind(error, ERROR_BUSY, "you are changing pages too fast");
    if (!changes_are_possible(region, prim, error) ||
        !media_navigate(prim, lludp_llsd_as_integer(lludp_llsd_get(body, "texture_index")),
                        lludp_llsd_as_string(lludp_llsd_get(body, "current_url")), &agent->actor,
                        error))
        return false;
    /* Each save of an attachment is an asset, and others may turn its pages. */
    (prim->object->wearer ? changes_show : changes_mark)(region, prim, LLUDP_CHANGED_DESCRIPTION);
    return true;
}

/* NULL unless the agent can see it. */
static struct prim *find_prim(const struct world *world, const struct agent *agent, lludp_uuid id)
{
    if (!agent || !agent_can_see(agent))
        return NULL;
    struct prim *prim = world_find_prim_by_id(world, id);
    return prim ? prim : attachments_find_prim_by_id(world, &agent->avatar, id);
}

static void run(struct agent *agent, void *frontend, void *context)
{
    struct region *region = ((struct frontend *)frontend)->region;
    struct asking *asking = context;
    struct prim *prim = find_prim(region->world, agent,
                                  lludp_llsd_as_uuid(lludp_llsd_get(asking->body, "object_id")));
    lludp_llsd *reply = lludp_llsd_map();
    struct error error;
    const bool is_done = prim ? asking->deed(region, agent, prim, asking->body, reply, &error)
                              : error_set_kind(&error, ERROR_REFUSED, "there is no such prim here");
    if (!is_done) {
        lludp_llsd *details = lludp_llsd_set(reply, "error", lludp_llsd_map());
        lludp_llsd_set(details, "code", lludp_llsd_integer(PERMISSION_DENIED));
        lludp_llsd_set(details, "message", lludp_llsd_string(error.text));
    }
    if (is_done || error.kind == ERROR_REFUSED) {
        http_reply_llsd(asking->request, reply);
    } else {
        capability_reply_error(asking->request, &error);
        lludp_llsd_free(reply);
    }
    lludp_llsd_free(asking->body);
    free(asking);
}

static media_deed *deed_of_verb(const lludp_llsd *body)
{
    const char *verb = lludp_llsd_as_string(lludp_llsd_get(body, "verb"));
    return strcmp(verb, "GET") == 0 ? describe : strcmp(verb, "UPDATE") == 0 ? update : NULL;
}

/* Without a `deed`, the body's verb names one. */
static void start(const struct capability_call *call, media_deed *deed)
{
    lludp_llsd *body = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_XML, http_request_body(call->request), &body);
    deed = deed ? deed : deed_of_verb(body);
    struct asking *asking = NULL;
    if (!deed || lludp_llsd_type_of(body) != LLUDP_LLSD_MAP) {
        http_reply_text(call->request, HTTP_BAD_REQUEST,
                        "the body must be an LLSD map, in XML; a verb is GET or UPDATE");
    } else {
        asking = malloc(sizeof *asking);
        if (asking)
            *asking = (struct asking){call->request, body, deed};
        if (capability_call_region(call, run, asking))
            return;
    }
    lludp_llsd_free(body);
    free(asking);
}

void capability_media(const struct capabilities_config *config, const struct capability_call *call)
{
    (void)config;
    start(call, NULL);
}

void capability_media_navigate(const struct capabilities_config *config,
                               const struct capability_call *call)
{
    (void)config;
    start(call, navigate);
}
