/* Dragging and spinning. A viewer shows neither before it is told, and sends an update for each
 * frame, so a refusal is only worded, and only once. */
#include "region/grabs.h"
#include "viewer/alerts.h"
#include "viewer/subjects.h"

static void move(const struct frontend *frontend, lludp_client *client, struct grab grab)
{
    struct visit *visit = visit_of(client);
    struct error error;
    if (grabs_move(frontend->region, visit->agent, grab, &error) || visit->grab_refused)
        return;
    visit->grab_refused = true;
    alert_refusal(client, "move that", &error);
}

static void let_go(const struct frontend *frontend, lludp_client *client)
{
    visit_of(client)->grab_refused = false;
    grabs_release(frontend->region, visit_of(client)->agent);
}

/* Every click on an object begins with this, so nothing is held until the mouse moves. */
static void on_grab(lludp_client *client, const lludp_object_grab *message, void *context)
{
    (void)message;
    let_go(context, client);
}

static void on_grab_update(lludp_client *client, const lludp_object_grab_update *message,
                           void *context)
{
    move(context, client, (struct grab){message->object_id, .position = &message->grab_position});
}

static void on_degrab(lludp_client *client, const lludp_object_de_grab *message, void *context)
{
    (void)message;
    let_go(context, client);
}

static void on_spin_start(lludp_client *client, const lludp_object_spin_start *message,
                          void *context)
{
    visit_of(client)->grab_refused = false;
    move(context, client, (struct grab){.prim_id = message->object_id});
}

static void on_spin_update(lludp_client *client, const lludp_object_spin_update *message,
                           void *context)
{
    move(context, client, (struct grab){message->object_id, .rotation = &message->rotation});
}

/* If the drag goes on, its next update takes hold again. */
static void on_spin_stop(lludp_client *client, const lludp_object_spin_stop *message, void *context)
{
    (void)message;
    let_go(context, client);
}

void grabbing_subscribe(struct frontend *frontend)
{
    lludp_on_object_grab(frontend->lludp, on_grab, frontend);
    lludp_on_object_grab_update(frontend->lludp, on_grab_update, frontend);
    lludp_on_object_de_grab(frontend->lludp, on_degrab, frontend);
    lludp_on_object_spin_start(frontend->lludp, on_spin_start, frontend);
    lludp_on_object_spin_update(frontend->lludp, on_spin_update, frontend);
    lludp_on_object_spin_stop(frontend->lludp, on_spin_stop, frontend);
}
