/* ViewerEffect and SoundTrigger, from one viewer to those near. */
#include "region/avatars.h"
#include "viewer/subjects.h"

/* Behind this much they would come too late to mean anything. */
enum { MAX_BACKLOG_BYTES = 16 << 10 };

static bool is_behind(const lludp_client *client)
{
    return lludp_client_statistics_of(client).queued_bytes > MAX_BACKLOG_BYTES;
}

static void on_effect(lludp_client *client, const lludp_viewer_effect *message, void *context)
{
    const struct frontend *frontend = context;
    for (size_t i = 0; i < message->effect_count; i++) {
        const lludp_viewer_effect_effect *block = &message->effect[i];
        struct effect effect = {
            .id = block->id, .type = block->type, .duration_s = block->duration};
        memcpy(effect.color, block->color, sizeof effect.color);
        avatars_show_effect(frontend->region, visit_of(client)->agent, effect, block->type_data);
    }
}

void effects_deliver(struct agent *viewer, const struct effect *const *effects, size_t count)
{
    const struct visit *visit = viewer->viewer;
    if (is_behind(visit->client))
        return;
    lludp_viewer_effect_effect blocks[EFFECTS_MAX_PER_VIEWER];
    for (size_t i = 0; i < count; i++) {
        const struct effect *effect = effects[i];
        blocks[i] = (lludp_viewer_effect_effect){.id = effect->id,
                                                 .agent_id = effect->sender_id,
                                                 .type = effect->type,
                                                 .duration = effect->duration_s,
                                                 .type_data = {effect->data, effect->data_size}};
        memcpy(blocks[i].color, effect->color, sizeof effect->color);
    }
    const lludp_viewer_effect message = {.effect = blocks, .effect_count = count};
    lludp_send_viewer_effect(visit->client, &message);
}

static void on_sound(lludp_client *client, const lludp_sound_trigger *message, void *context)
{
    const struct frontend *frontend = context;
    avatars_play_sound(frontend->region, visit_of(client)->agent, message->sound_id, message->gain);
}

void effects_deliver_sound(struct agent *listener, const struct sound *sound, void *context)
{
    const struct frontend *frontend = context;
    const struct region_identity *identity = &frontend->region->identity;
    const struct visit *visit = listener->viewer;
    const lludp_sound_trigger message = {
        .sound_id = sound->id,
        .owner_id = sound->sender_id,
        .object_id = sound->sender_id,
        .parent_id = sound->sender_id,
        .handle = lludp_region_handle(identity->x_m, identity->y_m),
        .position = sound->origin,
        .gain = sound->gain,
    };
    if (!is_behind(visit->client))
        lludp_send_sound_trigger(visit->client, &message);
}

void effects_subscribe(struct frontend *frontend)
{
    lludp_on_viewer_effect(frontend->lludp, on_effect, frontend);
    lludp_on_sound_trigger(frontend->lludp, on_sound, frontend);
}
