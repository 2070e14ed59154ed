#include "load/crowd.h"

#include <stdlib.h>

#define AGREEMENT_M 0.05F
enum { IDS_PER_AVATAR = 2 }; /* leaves room for a server that renumbers */

void crowd_init(struct crowd *crowd, unsigned size)
{
    *crowd = (struct crowd){.size = size,
                            .agent_ids = allocate(size, sizeof *crowd->agent_ids),
                            .walkers = allocate(size, sizeof *crowd->walkers),
                            .sightings = allocate((size_t)size * size, sizeof *crowd->sightings)};
    id_table_init(&crowd->ids, IDS_PER_AVATAR * size);
}

void crowd_free(struct crowd *crowd)
{
    id_table_free(&crowd->ids);
    free(crowd->agent_ids);
    free(crowd->walkers);
    free(crowd->sightings);
}

bool crowd_steer(struct crowd *crowd, unsigned viewer, time_us now)
{
    bool changed = walker_steer(&crowd->walkers[viewer], now, crowd->measuring);
    crowd->turns += changed && crowd->measuring;
    return changed;
}

static struct sighting *sighting_of(const struct crowd *crowd, unsigned viewer, unsigned avatar)
{
    return &crowd->sightings[(size_t)viewer * crowd->size + avatar];
}

static void set_known(struct crowd *crowd, unsigned viewer, uint32_t id, bool known)
{
    int32_t avatar = id_table_find(&crowd->ids, id);
    if (avatar != ID_ABSENT) {
        struct sighting *sighting = sighting_of(crowd, viewer, (unsigned)avatar);
        crowd->known = crowd->known + known - sighting->known;
        sighting->known = known;
    }
}

void crowd_introduce(struct crowd *crowd, unsigned viewer, uint32_t id, lludp_uuid agent_id)
{
    if (id_table_find(&crowd->ids, id) == ID_ABSENT) {
        for (unsigned avatar = 0; avatar < crowd->size; avatar++) {
            if (lludp_uuid_equal(crowd->agent_ids[avatar], agent_id))
                id_table_add(&crowd->ids, id, (int32_t)avatar);
        }
    }
    set_known(crowd, viewer, id, true);
}

void crowd_kill(struct crowd *crowd, unsigned viewer, uint32_t id)
{
    set_known(crowd, viewer, id, false);
}

static const struct turn *turn_of(const struct walker *walker, unsigned number)
{
    return &walker->turns[number % WALKER_TURNS_KEPT];
}

/* Finds the newest unseen turn that the update shows. Those before it are superseded. */
static void match_turns(struct crowd *crowd, const struct walker *walker, bool own,
                        struct sighting *sighting, const struct pose *pose, time_us now)
{
    unsigned first = sighting->turns_seen, end = walker->turn_count;
    if (end - first > WALKER_TURNS_KEPT)
        first = end - WALKER_TURNS_KEPT;
    while (end > first && (turn_of(walker, end - 1)->sent > now ||
                           !pose_shows_turn(pose, turn_of(walker, end - 1), crowd->has_obstacles)))
        end--;

    for (unsigned number = first; number < end; number++) {
        const struct turn *turn = turn_of(walker, number);
        sighting->turns_seen = (uint16_t)end;
        if (turn->measured && number == end - 1)
            histogram_add(own ? &crowd->own_turns : &crowd->others_turns, now - turn->sent);
        if (turn->measured && !own)
            histogram_add(&crowd->others_staleness, now - turn->sent);
    }
}

void crowd_see(struct crowd *crowd, unsigned viewer, uint32_t id, const struct pose *pose,
               struct stamp stamp)
{
    int32_t avatar = id_table_find(&crowd->ids, id);
    if (avatar == ID_ABSENT)
        return;
    struct sighting *sighting = sighting_of(crowd, viewer, (unsigned)avatar);
    if (!sighting->known)
        return;
    sighting->moving = pose_is_moving(pose);
    if (stamp.sequence < sighting->sequence)
        return;
    sighting->sequence = stamp.sequence;
    sighting->position = pose->position;

    struct walker *walker = &crowd->walkers[avatar];
    bool own = (unsigned)avatar == viewer;
    if (sighting->turns_seen < walker->turn_count)
        match_turns(crowd, walker, own, sighting, pose, stamp.time);
    if (own) {
        if (walker->gait == GAIT_CIRCLE && crowd->measuring)
            histogram_add(&crowd->circling_gaps, stamp.time - walker->pose_time);
        walker->pose = *pose;
        walker->pose_time = stamp.time;
    }
}

uint64_t crowd_disagreements(const struct crowd *crowd)
{
    uint64_t count = 0;
    for (unsigned viewer = 0; viewer < crowd->size; viewer++) {
        for (unsigned avatar = 0; avatar < crowd->size; avatar++) {
            const struct sighting *seen = sighting_of(crowd, viewer, avatar);
            lludp_vec3 own = crowd->walkers[avatar].pose.position;
            float x = seen->position.x - own.x, y = seen->position.y - own.y,
                  z = seen->position.z - own.z;
            bool close = x * x + y * y + z * z <= AGREEMENT_M * AGREEMENT_M;
            count += !seen->known || seen->moving || !close;
        }
    }
    return count;
}
