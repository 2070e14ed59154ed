#include "region/packing.h"

#include <stdio.h>

#include "base/clock.h"
#include "region/wearing.h"
#include "world/seats.h"

/* A save of what has been taken off may fail. Tried again from here, it would undo what has been
 * done to that item in the target, and could bring back contents that cannot be copied. */
bool packing_is_possible(const struct region *region, const struct agent *agent)
{
    const struct object *worn = agent->avatar.attachments;
    while (worn && !worn->is_reserved)
        worn = worn->next_worn;
    return !worn && !worn_saves_await_wearer(&region->worn_saves, agent->actor.id);
}

static uint32_t freeze_left_ms(const struct agent *agent)
{
    const lludp_time_ms now = clock_now_ms();
    if (agent->frozen_until_ms <= now)
        return 0;
    const lludp_time_ms left_ms = agent->frozen_until_ms - now;
    return left_ms < LUGGAGE_FROZEN_FOR_GOOD ? (uint32_t)left_ms : LUGGAGE_FROZEN_FOR_GOOD;
}

/* The saves are ahead of the luggage in the commit queue, so a crash of either region loses no
 * edit. One of them may fail, so the target saves those attachments again. */
void packing_pack(struct region *region, struct agent *agent, struct momentum momentum,
                  struct carried_seat seat, struct buffer *out)
{
    struct luggage luggage = {
        .momentum = momentum,
        .animations = agent->avatar.animations,
        .seat = seat,
        .frozen_ms = freeze_left_ms(agent),
        .uses_god_powers = agent->actor.god_level > 0,
    };
    for (struct object *worn = agent->avatar.attachments; worn; worn = worn->next_worn) {
        worn_saves_flush(region, worn);
        worn->is_reserved = true;
        luggage.attachments[luggage.attachment_count++] = (struct carried_attachment){
            worn, worn_saves_await_item(&region->worn_saves, worn->item_id)};
    }
    agent->is_packed = true;
    luggage_encode(out, &luggage);
}

void packing_undo(struct agent *agent)
{
    if (!agent->is_packed)
        return;
    for (struct object *worn = agent->avatar.attachments; worn; worn = worn->next_worn)
        worn->is_reserved = false;
    agent->is_packed = false;
}

/* A save that was tried again from here could undo a later edit. */
void packing_part_with(struct region *region, struct agent *agent)
{
    for (const struct object *worn = agent->avatar.attachments; worn; worn = worn->next_worn)
        worn_saves_supersede(&region->worn_saves, worn->item_id);
    agent->is_packed = false;
}

static void restore_standing(struct region *region, struct agent *agent,
                             const struct luggage *luggage)
{
    const struct actor before = agent->actor;
    agent->actor.god_level = luggage->uses_god_powers ? agent->account_god_level : 0;
    if (agent->actor.god_level != before.god_level)
        region->observer.standing_changed(agent, &before, region->observer.context);
    if (luggage->frozen_ms == LUGGAGE_FROZEN_FOR_GOOD)
        agent->frozen_until_ms = LLUDP_NEVER;
    else
        agent->frozen_until_ms = luggage->frozen_ms ? clock_now_ms() + luggage->frozen_ms : 0;
}

void packing_resume(struct region *region, struct agent *agent, const struct luggage *luggage,
                    lludp_time_ms since_ms)
{
    const lludp_time_ms now = clock_now_ms();
    restore_standing(region, agent, luggage);
    crowd_resume(&region->crowd, &agent->avatar, &luggage->momentum, &luggage->animations, since_ms,
                 now);
    const struct carried_seat *carried = &luggage->seat;
    struct seat seat = {
        .prim = world_find_prim_by_id(region->world, carried->prim_id),
        .is_on_target = carried->is_on_target,
        .position_on_prim = carried->position,
        .rotation_on_prim = carried->rotation,
    };
    if (seat.prim && !seat.prim->object->is_leaving) {
        seat_follow_prim(&seat);
        crowd_seat(&region->crowd, &agent->avatar, &seat, now);
    }
}

/* One that this region has no room for is still in the inventory. */
void packing_dress(struct region *region, struct agent *agent, struct luggage *luggage)
{
    while (luggage->attachment_count > 0) {
        const struct carried_attachment *carried =
            &luggage->attachments[--luggage->attachment_count];
        struct error error;
        if (!wearing_attach(region, agent, carried->object, false, &error)) {
            char text[ERROR_TEXT_SIZE + 64];
            snprintf(text, sizeof text, "An attachment has gone back to your inventory: %s.",
                     error.text);
            region->observer.agent_told(agent, text);
        } else if (carried->is_unsaved) {
            worn_saves_mark(region, carried->object);
        }
    }
}
