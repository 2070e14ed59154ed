/* Controls and animations from a viewer, and the resulting changes of its avatar. */
#include "region/avatars.h"
#include "viewer/subjects.h"

static void on_agent_update(lludp_client *client, const lludp_agent_update *update, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    visit->has_settled = true;
    visit->controls.flags = update->control_flags;
    visit->controls.rotation = update->body_rotation;
    visit->controls.state = update->state;
    avatars_steer(frontend->region, visit->agent, &visit->controls);
}

static void on_always_run(lludp_client *client, const lludp_set_always_run *message, void *context)
{
    const struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    visit->controls.run = message->always_run;
    avatars_steer(frontend->region, visit->agent, &visit->controls);
}

static void on_animation(lludp_client *client, const lludp_agent_animation *message, void *context)
{
    const struct frontend *frontend = context;
    for (size_t i = 0; i < message->animation_list_count; i++)
        avatars_animate(frontend->region, visit_of(client)->agent,
                        message->animation_list[i].anim_id, message->animation_list[i].start_anim);
    avatars_publish(frontend->region);
}

static void on_autopilot(lludp_client *client, lludp_vec3 target, void *context)
{
    const struct frontend *frontend = context;
    avatars_pilot(frontend->region, visit_of(client)->agent, target);
}

void movement_publish(struct agent *agent, unsigned changes, void *context)
{
    const struct frontend *frontend = context;
    const struct avatar *avatar = &agent->avatar;
    const lludp_motion motion = avatar_shown_motion(avatar);
    if (changes & (AVATAR_CHANGED_SEAT | AVATAR_RESIZED))
        lludp_entity_changed(frontend->lludp, avatar->local_id, LLUDP_CHANGED_DESCRIPTION);
    if (changes & AVATAR_MOVED)
        lludp_entity_moved(frontend->lludp, avatar->local_id, &motion, avatar->body.advanced_ms);
    if (changes & AVATAR_ANIMATED)
        lludp_entity_changed(frontend->lludp, avatar->local_id, LLUDP_CHANGED_ANIMATIONS);
    if (changes & AVATAR_ENTERED_PARCEL)
        parcels_send_entered(frontend, agent->viewer);
}

void movement_subscribe(struct frontend *frontend)
{
    lludp_on_agent_update(frontend->lludp, on_agent_update, frontend);
    lludp_on_set_always_run(frontend->lludp, on_always_run, frontend);
    lludp_on_agent_animation(frontend->lludp, on_animation, frontend);
    lludp_on_autopilot(frontend->lludp, on_autopilot, frontend);
}
