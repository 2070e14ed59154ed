/* Script control, on a server that keeps scripts but runs none. Whether one is meant to run is
 * stored; whether it is running is always answered with no. */
#include "region/authority.h"
#include "region/contents.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void send_not_running(lludp_client *client, lludp_uuid prim_id, lludp_uuid item_id)
{
    lludp_send_script_running_reply(
        client, &(lludp_script_running_reply){.object_id = prim_id, .item_id = item_id});
}

static void on_get_running(lludp_client *client, const lludp_get_script_running *request,
                           void *context)
{
    const struct frontend *frontend = context;
    const struct prim *prim =
        authority_find_prim_by_id(frontend->region, agent_of(client), request->object_id);
    if (prim && prim_find_item(prim, request->item_id))
        send_not_running(client, prim->id, request->item_id);
}

static void on_set_running(lludp_client *client, const lludp_set_script_running *request,
                           void *context)
{
    struct region *region = ((struct frontend *)context)->region;
    struct prim *prim = authority_find_prim_by_id(region, agent_of(client), request->object_id);
    struct error error;
    if (!contents_set_script_stopped(region, agent_of(client), prim, request->item_id,
                                     !request->running, &error))
        alert_refusal(client, request->running ? "start the script" : "stop the script", &error);
    else if (request->running)
        alert_send(client, "The script is set to run, but this server does not run scripts yet.");
    send_not_running(client, request->object_id, request->item_id);
}

/* A script that has never run is as a reset would leave it. */
static void on_reset(lludp_client *client, const lludp_script_reset *request, void *context)
{
    const struct region *region = ((struct frontend *)context)->region;
    const struct prim *prim =
        authority_find_prim_by_id(region, agent_of(client), request->object_id);
    struct error error;
    if (!contents_find_script(region, agent_of(client), prim, request->item_id, &error))
        alert_refusal(client, "reset the script", &error);
}

/* The viewer may have brought taken controls from a region that does run scripts. */
static void on_release(lludp_client *client, const lludp_force_script_control_release *request,
                       void *context)
{
    (void)request, (void)context;
    const lludp_script_control_change_data all[] = {
        {.controls = UINT32_MAX}, {.controls = UINT32_MAX, .pass_to_agent = true}};
    lludp_send_script_control_change(client,
                                     &(lludp_script_control_change){all, sizeof all / sizeof *all});
}

void scripts_subscribe(struct frontend *frontend)
{
    lludp_on_get_script_running(frontend->lludp, on_get_running, frontend);
    lludp_on_set_script_running(frontend->lludp, on_set_running, frontend);
    lludp_on_script_reset(frontend->lludp, on_reset, frontend);
    lludp_on_force_script_control_release(frontend->lludp, on_release, frontend);
}
